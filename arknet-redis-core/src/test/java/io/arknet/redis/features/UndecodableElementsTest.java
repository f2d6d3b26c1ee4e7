package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CODEC_ERROR;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arknet.redis.Codec;
import io.arknet.redis.CodecException;
import io.arknet.redis.Decoded;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.args.ListEnd;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredValue;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.result.Undecodable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UndecodableElementsTest extends EveryServerTest {
    private static final String BAD = "secret";
    private static final Codec<Integer> NUMBERS =
            Codec.of(number -> number.toString().getBytes(UTF_8), bytes -> Integer.valueOf(new String(bytes, UTF_8)));

    RedisCommands<String, Integer> numbers;

    @BeforeEach
    void chooseCodec() {
        numbers = client.sync(NUMBERS);
    }

    @Test
    void aPopKeepsItsGoodElementsInEveryView() {
        for (int i = 0; i < 5; i++) {
            redis.rpush("jobs", "1", BAD, "3");
        }
        var pipeline = client.pipeline(NUMBERS);
        var pipelined = pipeline.lpop("jobs", 3);
        pipeline.execute();
        var transaction = client.transaction(NUMBERS);
        transaction.llen("jobs");
        var transacted = transaction.lpop("jobs", 3);
        transaction.execute();

        List<Decoded<List<Integer>>> outcomes = List.of(
                Decoded.of(pipelined::get),
                Decoded.of(transacted::get),
                Decoded.of(() -> numbers.lpop("jobs", 3)),
                client.async(NUMBERS).lpop("jobs", 3).handle(Decoded::of).join(),
                Decoded.of(client.reactive(NUMBERS).lpop("jobs", 3)::block));

        for (Decoded<List<Integer>> outcome : outcomes) {
            assertThat(outcome.value()).containsExactly(1, 3);
            assertThat(onlyBad(outcome).index()).isEqualTo(1);
        }
    }

    @Test
    void theFailureHasItsOwnCodeAndShowsNoBytes() {
        redis.set("k", BAD);

        var failure = (CodecException) mayHaveRun(CODEC_ERROR, () -> numbers.getdel("k"));

        assertThat(failure).hasCauseInstanceOf(NumberFormatException.class);
        assertThat(failure.getMessage() + failure.undecodable()).doesNotContain(BAD);
        assertThat(failure.<Integer>partial()).isNull();
        assertThat(failure.undecodable().get(0).bytes()).asString().isEqualTo(BAD);
    }

    @Test
    void otherOutcomesPassThroughDecoded() {
        redis.set("k", "1");

        assertThat(Decoded.of(() -> numbers.get("k"))).isEqualTo(new Decoded<>(1, List.of()));
        mayHaveRun(SERVER_ERROR, () -> Decoded.of(() -> numbers.lpop("k", 2)));
    }

    @Test
    void mgetKeepsEveryValueInItsKeysPlace() {
        redis.mset(Map.of("a", BAD, "c", "3"));

        var values = Decoded.of(() -> numbers.mget("absent", "a", "c"));

        assertThat(values.value()).containsExactly(null, null, 3);
        assertThat(onlyBad(values).index()).isEqualTo(1);
    }

    @Test
    void aPopFromSeveralKeysNamesTheKey() {
        redis.rpush("jobs", BAD, "2", BAD);

        var one = Decoded.of(() -> numbers.blpop(LONG, "empty", "jobs"));
        var several = Decoded.of(() -> numbers.lmpop(ListEnd.LEFT, 5, "empty", "jobs"));

        assertThat(one.value()).isNull();
        assertThat(onlyBad(one).key()).asString().isEqualTo("jobs");
        assertThat(several.value()).isEqualTo(new KeyValue<>("jobs", List.of(2)));
        assertThat(onlyBad(several).key()).asString().isEqualTo("jobs");
    }

    @Test
    void aPoppedElementSurvivesACodecThatRefusesItsKey() {
        Codec<String> writeOnly = Codec.of(Codec.utf8()::encode, bytes -> {
            throw new UnsupportedOperationException();
        });
        redis.rpush("jobs", BAD);

        var popped = Decoded.of(() -> client.sync(writeOnly, Codec.utf8()).blpop(LONG, "jobs"));

        assertThat(popped.value()).isNull();
        assertThat(onlyBad(popped).key()).asString().isEqualTo("jobs");
    }

    @Test
    void membersKeepTheirScoresAndFieldsTheirNames() {
        server.command("ZADD", "z", "1", "10", "2.5", BAD);
        redis.sadd("s", "1", BAD);
        redis.hset("h", Map.of("good", "1", "bad", BAD));

        var scored = Decoded.of(() -> numbers.zpopmin("z", 2));
        var members = Decoded.of(() -> numbers.spop("s", 2));
        var hash = Decoded.of(() -> numbers.hgetall("h"));

        assertThat(scored.value()).containsExactly(new ScoredValue<>(10, 1));
        assertThat(onlyBad(scored).score()).isEqualTo(2.5);
        assertThat(members.value()).isEqualTo(Set.of(1));
        onlyBad(members);
        assertThat(hash.value()).isEqualTo(Map.of("good", 1));
        assertThat(onlyBad(hash).field()).asString().isEqualTo("bad");
    }

    @Test
    void aStreamConsumerCanDeadLetterAndAcknowledgeABadEntry() {
        server.command("XADD", "s", "1-0", "n", "1");
        server.command("XADD", "s", "2-0", "first", "2", "n", BAD);
        server.command("XGROUP", "CREATE", "s", "g", "0");
        var good = new StreamEntry<>("s", StreamId.parse("1-0"), Map.of("n", 1));

        var read = Decoded.of(() -> numbers.xreadgroup("g", "c", StreamOffset.newEntries("s")));
        var claimed = Decoded.of(() -> numbers.xautoclaim("s", "g", "d", Duration.ZERO, StreamId.ZERO, 10));
        var range = Decoded.of(() -> numbers.xrange("s", Range.all()));
        var info = Decoded.of(() -> numbers.xinfoStream("s"));

        assertThat(List.of(read.value(), claimed.value().claimed(), range.value()))
                .containsOnly(List.of(good));
        assertThat(info.value().firstEntry()).isEqualTo(good);
        for (Undecodable bad : List.of(onlyBad(read), onlyBad(claimed), onlyBad(range), onlyBad(info))) {
            assertThat(bad.key()).asString().isEqualTo("s");
            assertThat(bad.id()).hasToString("2-0");
            assertThat(bad.field()).asString().isEqualTo("n");
        }
        client.sync(Codec.bytes(), Codec.bytes())
                .xadd("dead".getBytes(UTF_8), onlyBad(read).fields());
        assertThat(redis.xrange("dead", Range.all()).get(0).fields()).isEqualTo(Map.of("first", "2", "n", BAD));
        assertThat(redis.xack("s", "g", onlyBad(read).id())).isEqualTo(1);
    }

    @Test
    void aScanGoesOnPastABadElement() {
        List<Integer> all = IntStream.range(0, 600).boxed().toList();
        numbers.sadd("s", all);
        redis.sadd("s", BAD);
        ScanOptions small = ScanOptions.matching("*").withCount(20);
        List<Undecodable> bad = new CopyOnWriteArrayList<>();

        assertThat(numbers.sscanAll("s", small).onUndecodable(bad::add)).hasSameElementsAs(all);
        assertThat(client.reactive(NUMBERS).sscanAll("s", small, bad::add).toIterable())
                .hasSameElementsAs(all);

        List<Integer> found = new ArrayList<>();
        Iterator<Integer> scan = numbers.sscanAll("s", small).iterator();
        bad.addAll(catchThrowableOfType(CodecException.class, () -> scan.forEachRemaining(found::add))
                .undecodable());
        scan.forEachRemaining(found::add);
        assertThat(found).hasSameElementsAs(all);
        assertThat(bad)
                .hasSize(3)
                .allSatisfy(element -> assertThat(element.bytes()).asString().isEqualTo(BAD));
    }

    @Test
    void aScriptsReplyOutlivesItsDecoder() {
        redis.rpush("jobs", "1", BAD);
        Script<Long> pop = Script.of("return redis.call('LPOP', KEYS[1], 2)", Reply::asLong);

        var failure = (CodecException) mayHaveRun(CODEC_ERROR, () -> redis.eval(pop, List.of("jobs")));

        assertThat(failure.reply().asList()).extracting(Reply::asString).containsExactly("1", BAD);
    }

    @Test
    void aCodecThatFailsOnEverythingKeepsAllTheBytesButFewStackTraces() {
        redis.rpush("jobs", IntStream.range(0, 1500).mapToObj(i -> BAD + i).toList());

        var popped = Decoded.of(() -> numbers.lpop("jobs", 1500));

        assertThat(popped.undecodable().get(1499).bytes()).asString().isEqualTo(BAD + 1499);
        assertThat(popped.undecodable()).filteredOn(bad -> bad.cause() != null).hasSize(1000);
    }

    private static Undecodable onlyBad(Decoded<?> outcome) {
        assertThat(outcome.undecodable()).hasSize(1);
        assertThat(outcome.undecodable().get(0).bytes()).asString().isEqualTo(BAD);
        return outcome.undecodable().get(0);
    }
}
