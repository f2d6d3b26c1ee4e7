package io.arknet.redis.data;

import static io.arknet.redis.data.Dataset.LATE_STREAM;
import static io.arknet.redis.data.Dataset.LIST;
import static io.arknet.redis.data.Dataset.MISSING;
import static io.arknet.redis.data.Dataset.NEW;
import static io.arknet.redis.data.Dataset.STREAM;

import java.time.Duration;
import java.time.Instant;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.RedisStreamCommands.TrimOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XAddOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XClaimOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XPendingOptions;
import org.springframework.data.redis.connection.RedisStreamCommands.XTrimOptions;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.connection.stream.StreamRecords;

@SuppressWarnings({"unchecked", "deprecation", "removal"}) // Spring's generic varargs and deprecated methods.
final class StreamCases extends Cases {
    private static final Consumer ANN = Consumer.from("group", "ann");
    private static final RecordId FIRST = RecordId.of(1, 1);
    private static final Duration HOUR = Duration.ofHours(1);

    StreamCases() {
        writes();
        reads();
        groups();
        pending();
    }

    static MapRecord<byte[], byte[], byte[]> entry(byte[] key, String id) {
        return StreamRecords.newRecord().in(key).withId(id).ofMap(map("f", "ÿ"));
    }

    private void writes() {
        once().xAdd(LATE_STREAM, map("f", "v", "g", "w"));
        call().xAdd(entry(STREAM, "5-*"));
        call().xAdd(entry(STREAM, "1-1"));
        call().xAdd(entry(NEW, "7-7"), XAddOptions.none());
        call().xAdd(entry(MISSING, "7-7"), XAddOptions.makeNoStream());
        call().xAdd(entry(STREAM, "7-7"), XAddOptions.maxlen(2));
        call().xAdd(
                        entry(STREAM, "7-7"),
                        XAddOptions.trim(TrimOptions.minId(RecordId.of(3, 0)).exact()));
        call().xAdd(
                        entry(STREAM, "7-7"),
                        XAddOptions.trim(TrimOptions.maxLen(1).approximate().limit(1)));
        differs("Lettuce refuses a length of 0, which the server takes", "7-7")
                .xAdd(entry(STREAM, "7-7"), XAddOptions.maxlen(0));
        call().xDel(STREAM, "1-1", "9-9");
        call().xDel(STREAM, FIRST);
        call().xTrim(STREAM, 2);
        call().xTrim(STREAM, 2, true);
        call().xTrim(STREAM, XTrimOptions.of(TrimOptions.minId(RecordId.of(3, 0))));
        call().xTrim(STREAM, XTrimOptions.of(TrimOptions.maxLen(0).approximate().limit(1)));
        call().xTrim(STREAM, XTrimOptions.of(TrimOptions.maxLen(1).exact().limit(1)));
    }

    private void reads() {
        StreamReadOptions briefly = StreamReadOptions.empty().block(Duration.ofMillis(10));
        call().xLen(STREAM);
        call().xInfo(STREAM);
        call().xRange(STREAM, Range.unbounded());
        call().xRange(STREAM, Range.closed("2", "3"));
        call().xRange(STREAM, Range.open("1-1", "5-1"));
        call().xRange(STREAM, Range.closed("-", "+"), Limit.limit().count(2));
        once().xRange(STREAM, Range.open("2", "4"));
        once().xRange(STREAM, Range.closed("(2-1", "(5-1"));
        call().xRevRange(STREAM, Range.rightOpen("1-1", "5-1"));
        call().xRevRange(STREAM, Range.unbounded(), Limit.limit().count(2));
        call().xRead(StreamOffset.create(STREAM, ReadOffset.from("2-1")), StreamOffset.fromStart(LATE_STREAM));
        call().xRead(StreamOffset.latest(STREAM));
        call().xRead(StreamOffset.fromStart(LIST));
        call().xRead(briefly.count(1), StreamOffset.fromStart(STREAM));
        call().xRead(briefly, StreamOffset.latest(STREAM));
        call().xReadGroup(ANN, StreamOffset.create(STREAM, ReadOffset.lastConsumed()));
        call().xReadGroup(ANN, StreamOffset.fromStart(STREAM));
        call().xReadGroup(ANN, StreamOffset.fromStart(MISSING));
        call().xReadGroup(ANN, briefly.noack(), StreamOffset.create(STREAM, ReadOffset.lastConsumed()));
    }

    private void groups() {
        call().xGroupCreate(STREAM, "new", ReadOffset.latest());
        call().xGroupCreate(STREAM, "group", ReadOffset.from("0"), true);
        call().xGroupDelConsumer(STREAM, "group", "nobody");
        call().xGroupDelConsumer(STREAM, ANN);
        call().xGroupDestroy(STREAM, "group");
        call().xGroupDestroy(STREAM, "nobody");
        call().xInfoGroups(STREAM);
        call().xInfoConsumers(STREAM, "group");
        call().xAck(STREAM, "group", "1-1", "5-1");
        call().xAck(STREAM, "group", FIRST);
        call().xClaim(STREAM, "group", "cy", HOUR, FIRST, RecordId.of(3, 1));
        call().xClaim(
                        STREAM,
                        "group",
                        "cy",
                        XClaimOptions.minIdleMs(0)
                                .ids("5-1")
                                .force()
                                .idle(Duration.ofMinutes(90))
                                .retryCount(7));
        call().xClaimJustId(
                        STREAM,
                        "group",
                        "cy",
                        XClaimOptions.minIdle(HOUR)
                                .ids("1-1", "3-1")
                                .time(Instant.now().minusSeconds(19_800)));
    }

    private void pending() {
        Range<String> some = Range.closed("2-1", "3-1");
        call().xPending(STREAM, "group");
        call().xPending(STREAM, "idle");
        call().xPending(STREAM, ANN);
        call().xPending(STREAM, "group", "bob");
        call().xPending(STREAM, "group", some, 5L);
        call().xPending(STREAM, "group", Range.open("1-1", "4-1"), 5L);
        call().xPending(STREAM, "group", some, 5L, HOUR);
        call().xPending(STREAM, ANN, Range.unbounded(), 2L);
        call().xPending(STREAM, ANN, some, 5L, HOUR);
        call().xPending(STREAM, "group", "ann", some, 5L);
        call().xPending(STREAM, "group", "bob", some, 5L, HOUR);
        call().xPending(STREAM, "group", XPendingOptions.unbounded());
    }
}
