package io.arknet.redis.commands;

import static io.arknet.redis.args.StreamOffset.after;
import static io.arknet.redis.args.StreamOffset.beginning;
import static io.arknet.redis.args.StreamOffset.newEntries;
import static io.arknet.redis.args.StreamTrim.maxLength;
import static io.arknet.redis.args.StreamTrim.minId;
import static io.arknet.redis.args.XAddOptions.generatedId;
import static io.arknet.redis.commands.Blocked.BRIEFLY;
import static io.arknet.redis.commands.Blocked.FOR_EVER;
import static io.arknet.redis.commands.Blocked.woken;
import static io.arknet.redis.commands.StreamFixture.entries;
import static io.arknet.redis.commands.StreamFixture.fill;
import static io.arknet.redis.commands.StreamFixture.id;
import static io.arknet.redis.commands.StreamFixture.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.StreamTrim;
import io.arknet.redis.args.XAddOptions;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.result.EntryDeletion;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.result.StreamInfo;
import io.arknet.redis.result.StreamStats;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamCommandsTest extends TypedCommandTest {
    private static final Map<String, String> FIELDS = Map.of("f", "v");

    @Test
    void entriesGetRisingIdsAndKeepTheirFieldsInOrder() {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("z", "");
        fields.put(NON_ASCII, NON_ASCII);

        StreamId first = redis.xadd("s", "f", "v");
        StreamId second = redis.xadd("s", fields);

        assertThat(first.time()).isCloseTo(Instant.now(), within(5, ChronoUnit.MINUTES));
        assertThat(second).isGreaterThan(first);
        assertThat(redis.xlen("s")).isEqualTo(2);
        List<StreamEntry<String, String>> entries = redis.xrange("s", Range.all());
        assertThat(entries)
                .containsExactly(new StreamEntry<>("s", first, FIELDS), new StreamEntry<>("s", second, fields));
        assertThat(entries.get(1).fields()).containsExactlyEntriesOf(fields);
    }

    @Test
    void producersMayChooseIdsUpToTheUnsignedMaximum() {
        StreamId highest = StreamId.parse("18446744073709551615-18446744073709551615");

        assertThat(redis.xadd("s", XAddOptions.id(new StreamId(5, 7)), FIELDS)).hasToString("5-7");
        assertThat(redis.xadd("s", XAddOptions.at(Instant.ofEpochMilli(5)), FIELDS))
                .hasToString("5-8");
        assertThat(redis.xadd("s", XAddOptions.id(highest), FIELDS))
                .isEqualTo(highest)
                .isGreaterThan(id(5))
                .isGreaterThan(new StreamId(-1, 0));
        assertThat(redis.xrange("s", Range.atLeast(highest))).hasSize(1);
    }

    @Test
    void idsAreParsedOrRefused() {
        assertThat(StreamId.parse("12")).isEqualTo(id(12)).isEqualTo(StreamId.at(Instant.ofEpochMilli(12)));
        for (String text : List.of("", "$", "-1", "1-", "1--2", "1-2-3", "18446744073709551616-0")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> StreamId.parse(text))
                    .withMessageContaining("A stream ID is");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> StreamId.at(Instant.ofEpochMilli(-1)));
    }

    @Test
    void impossibleInputIsRefused() {
        assertThatThrownBy(() -> redis.xadd("s", Map.of())).hasMessageContaining("wrong number of arguments");
        assertThatIllegalArgumentException().isThrownBy(() -> XReadOptions.count(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> redis.xread(XReadOptions.all().withNoAck(), beginning("s")));
    }

    @Test
    void missingKeyIsAnEmptyStream() {
        assertThat(redis.xadd("s", generatedId().withoutCreating(), FIELDS)).isNull();
        assertThat(redis.xlen("s")).isZero();
        assertThat(redis.xdel("s", id(1))).isZero();
        assertThat(redis.xtrim("s", maxLength(0))).isZero();
        assertThat(redis.xrange("s", Range.all())).isEmpty();
        assertThat(redis.xread(beginning("s"))).isEmpty();
        assertThatThrownBy(() -> redis.xinfoStream("s")).hasMessageContaining("no such key");
    }

    @Test
    void rangesAreReadInEitherOrder() {
        fill(redis, "s", 4);

        assertThat(redis.xrange("s", Range.closedOpen(id(2), id(4)))).isEqualTo(entries("s", 2, 3));
        assertThat(redis.xrange("s", Range.greaterThan(id(1)), 2)).isEqualTo(entries("s", 2, 3));
        assertThat(redis.xrange("s", Range.all(), 0)).isEmpty();
        assertThat(redis.xrevrange("s", Range.openClosed(id(1), id(3)))).isEqualTo(entries("s", 3, 2));
        assertThat(redis.xrevrange("s", Range.all(), 1)).isEqualTo(entries("s", 4));
    }

    @Test
    void entriesAreDeletedAndTrimmed() {
        fill(redis, "s", 9);

        assertThat(redis.xdel("s", id(8), id(99))).isEqualTo(1);
        assertThat(redis.xdel("s", List.of(id(7), id(8)))).isEqualTo(1);
        assertThat(redis.xtrim("s", minId(id(3)))).isEqualTo(2);
        assertThat(redis.xtrim("s", maxLength(4))).isEqualTo(1);
        assertThat(redis.xadd("s", XAddOptions.id(id(10)).withTrim(maxLength(3)), Map.of("n", "10")))
                .isEqualTo(id(10));
        assertThat(redis.xrange("s", Range.all())).isEqualTo(entries("s", 6, 9, 10));
    }

    @Test
    void approximateTrimsRemoveWholeBlocksWithinTheirLimit() {
        client.call("CONFIG", "SET", "stream-node-max-entries", "3");
        fill(redis, "s", 12);
        client.call("CONFIG", "SET", "stream-node-max-entries", "100");

        assertThat(redis.xtrim("s", maxLength(1).approximately(4))).isEqualTo(3);
        assertThat(redis.xtrim("s", minId(id(12)).approximately())).isEqualTo(6);
    }

    @Test
    void readGivesTheEntriesOfSeveralStreams() {
        String other = "{s}" + NON_ASCII;
        fill(redis, "s", 3);
        fill(redis, other, 2);

        assertThat(redis.xread(after("s", id(2)), beginning("{s}missing"), beginning(other)))
                .containsExactly(numbered("s", 3), numbered(other, 1), numbered(other, 2));
        assertThat(redis.xread(XReadOptions.count(1), List.of(beginning("s"), beginning(other))))
                .containsExactly(numbered("s", 1), numbered(other, 1));
        assertThat(redis.xread(XReadOptions.all().withBlock(BRIEFLY), newEntries("s")))
                .isEmpty();
    }

    @Test
    void blockingReadWaitsForAnEntry() throws Exception {
        var read = client.async().xread(XReadOptions.all().withBlock(FOR_EVER), newEntries("s"));

        assertThat(woken(servers(), read, () -> fill(redis, "s", 1))).isEqualTo(entries("s", 1));
    }

    @Test
    void infoDescribesAStream() {
        fill(redis, "s", 4);
        redis.xdel("s", id(2));
        redis.xgroupCreate(beginning("s"), "g");

        StreamStats stats = version().isAtLeast("Redis 7.0")
                ? new StreamStats(3, 4L, id(4), id(2), id(1), 1, 2)
                : new StreamStats(3, null, id(4), null, null, 1, 2);
        assertThat(redis.xinfoStream("s")).isEqualTo(new StreamInfo<>(stats, 1, numbered("s", 1), numbered("s", 4)));
        redis.xtrim("s", maxLength(0));
        assertThat(redis.xinfoStream("s"))
                .extracting(StreamInfo::firstEntry, StreamInfo::lastEntry)
                .containsOnlyNulls();
    }

    @Test
    void setIdMovesTheStreamsCounters() {
        fill(redis, "s", 1);

        redis.xsetid("s", id(50));
        assertThat(redis.xinfoStream("s").stats().lastGeneratedId()).isEqualTo(id(50));
        redis.xsetid("s", id(60), 7L, id(40));
        assertThat(redis.xinfoStream("s").stats()).isEqualTo(new StreamStats(1, 7L, id(60), id(40), id(1), 1, 2));
    }

    @Test
    void anyBytesSurvive() {
        binary.xadd(BINARY, BINARY, BINARY);

        StreamEntry<byte[], byte[]> read = binary.xread(beginning(BINARY)).get(0);

        assertThat(read.key()).isEqualTo(BINARY);
        assertThat(read.fields().keySet()).containsExactly(BINARY);
        assertThat(read.fields().values()).containsExactly(BINARY);
    }

    @Test
    void xdelexDeletesAsThePolicyAllows() {
        fill(redis, "s", 3);
        redis.xgroupCreate(StreamOffset.beginning("s"), "g");
        redis.xreadgroup("g", "c", StreamOffset.newEntries("s"));

        assertThat(redis.xdelex("s", DeletionPolicy.ACKED, id(1), new StreamId(1, 9)))
                .containsExactly(EntryDeletion.STILL_REFERENCED, EntryDeletion.MISSING);
        assertThat(redis.xdelex("s", DeletionPolicy.KEEPREF, id(1))).containsExactly(EntryDeletion.DELETED);
        assertThat(redis.xdelex("s", DeletionPolicy.DELREF, List.of(id(2)))).containsExactly(EntryDeletion.DELETED);
        assertThat(redis.xpending("s", "g").count()).isEqualTo(2);

        assertThat(redis.xtrim("s", StreamTrim.maxLength(0).withPolicy(DeletionPolicy.ACKED)))
                .isZero();
        assertThat(redis.xtrim("s", StreamTrim.maxLength(0).withPolicy(DeletionPolicy.DELREF)))
                .isEqualTo(1);
        assertThat(redis.xpending("s", "g").count()).isEqualTo(1);
    }

    @Test
    void anIdempotentEntryIsAddedOnce() {
        XAddOptions named = XAddOptions.idempotent("producer", "m1").withTrim(StreamTrim.maxLength(10));
        StreamId first = redis.xadd("s", named, Map.of("n", "1"));
        assertThat(redis.xadd("s", named, Map.of("n", "2"))).isEqualTo(first);

        XAddOptions byContent = XAddOptions.idempotentByContent("other");
        StreamId second = redis.xadd("s", byContent, Map.of("n", "1"));
        assertThat(redis.xadd("s", byContent, Map.of("n", "1"))).isEqualTo(second);
        assertThat(redis.xlen("s")).isEqualTo(2);

        redis.xcfgset("s", 600L, 5L);
        assertThat(redis.xadd("s", named, Map.of("n", "1"))).isGreaterThan(second);
        assertThat(client.call("XINFO", "STREAM", "s").asMap())
                .hasEntrySatisfying(
                        "idmp-duration", seconds -> assertThat(seconds.asLong()).isEqualTo(600))
                .hasEntrySatisfying(
                        "idmp-maxsize", size -> assertThat(size.asLong()).isEqualTo(5));
    }

    @Test
    void theLastEntryIsReadWithoutItsId() {
        fill(redis, "s", 3);

        assertThat(redis.xread(StreamOffset.lastEntry("s"))).isEqualTo(entries("s", 3));
    }
}
