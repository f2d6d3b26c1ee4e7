package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.read;
import static io.arknet.redis.data.CustomCommand.write;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.args.StreamTrim;
import io.arknet.redis.internal.definitions.StreamCommands;
import io.arknet.redis.internal.definitions.StreamGroupCommands;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.RedisStreamCommands;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.PendingMessages;
import org.springframework.data.redis.connection.stream.PendingMessagesSummary;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamInfo;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;

/** Commands on streams and their consumer groups. Spring passes IDs and offsets as free text, such as {@code 5-*}. */
final class StreamGroup extends CommandGroup implements RedisStreamCommands {
    private static final StreamCommands<byte[], byte[]> STREAMS = new StreamCommands<>(BYTES);
    private static final StreamGroupCommands<byte[], byte[]> GROUPS = new StreamGroupCommands<>(BYTES);

    StreamGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable RecordId xAdd(MapRecord<byte[], byte[], byte[]> record, XAddOptions options) {
        return call(() -> {
            CustomCommand command =
                    write("XADD").key(requireNonNull(record.getStream())).flag("NOMKSTREAM", options.isNoMkStream());
            TrimOptions trim = options.getTrimOptions();
            return (trim == null ? command : trimming(command, trim))
                    .arg(record.getId().getValue())
                    .pairs(record.getValue())
                    .returns(id -> id.isNull() ? null : RecordId.of(id.asString()));
        });
    }

    @Override
    public @Nullable Long xLen(byte[] key) {
        return call(() -> STREAMS.xlen(key));
    }

    @Override
    public @Nullable Long xDel(byte[] key, RecordId... ids) {
        return call(() -> STREAMS.xdel(key, parse(List.of(ids))));
    }

    @Override
    public @Nullable List<StreamEntryDeletionResult> xDelEx(byte[] key, XDelOptions options, RecordId... ids) {
        return call(() -> deleting(write("XDELEX").key(key), options, ids));
    }

    @Override
    public @Nullable List<StreamEntryDeletionResult> xAckDel(
            byte[] key, String group, XDelOptions options, RecordId... ids) {
        return call(() -> deleting(write("XACKDEL").key(key).arg(group), options, ids));
    }

    @Override
    public @Nullable Long xTrim(byte[] key, long length) {
        return xTrim(key, length, false);
    }

    @Override
    public @Nullable Long xTrim(byte[] key, long length, boolean approximate) {
        return call(() -> STREAMS.xtrim(key, new StreamTrim(length, null, approximate, null)));
    }

    @Override
    public @Nullable Long xTrim(byte[] key, XTrimOptions options) {
        return call(() ->
                trimming(write("XTRIM").key(key), options.getTrimOptions()).returns(Reply::asLong));
    }

    @Override
    public @Nullable List<ByteRecord> xRange(byte[] key, Range<String> range, Limit limit) {
        return call(() -> ranging("XRANGE", key, Bounds.firstId(range), Bounds.lastId(range), limit));
    }

    @Override
    public @Nullable List<ByteRecord> xRevRange(byte[] key, Range<String> range, Limit limit) {
        return call(() -> ranging("XREVRANGE", key, Bounds.lastId(range), Bounds.firstId(range), limit));
    }

    @Override
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final @Nullable List<ByteRecord> xRead(StreamReadOptions options, StreamOffset<byte[]>... offsets) {
        return call(() -> reading(read("XREAD"), options, List.of(offsets)));
    }

    @Override
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final @Nullable List<ByteRecord> xReadGroup(
            Consumer consumer, StreamReadOptions options, StreamOffset<byte[]>... offsets) {
        return call(() -> reading(
                write("XREADGROUP").arg("GROUP").arg(consumer.getGroup()).arg(consumer.getName()),
                options,
                List.of(offsets)));
    }

    @Override
    public @Nullable Long xAck(byte[] key, String group, RecordId... ids) {
        return call(() -> GROUPS.xack(key, group, parse(List.of(ids))));
    }

    @Override
    public @Nullable List<RecordId> xClaimJustId(byte[] key, String group, String owner, XClaimOptions options) {
        return call(
                () -> GROUPS.xclaimJustId(
                        key, group, owner, options.getMinIdleTime(), claim(options), parse(options.getIds())),
                ids -> each(ids, id -> RecordId.of(id.toString())));
    }

    @Override
    public @Nullable List<ByteRecord> xClaim(byte[] key, String group, String owner, XClaimOptions options) {
        return call(
                () -> GROUPS.xclaim(
                        key, group, owner, options.getMinIdleTime(), claim(options), parse(options.getIds())),
                entries -> each(
                        entries,
                        entry -> StreamResults.record(entry.key(), entry.id().toString(), entry.fields())));
    }

    @Override
    public @Nullable String xGroupCreate(byte[] key, String group, ReadOffset offset) {
        return xGroupCreate(key, group, offset, false);
    }

    @Override
    public @Nullable String xGroupCreate(byte[] key, String group, ReadOffset offset, boolean createStream) {
        return call(() -> write("XGROUP")
                .arg("CREATE")
                .key(key)
                .arg(group)
                .arg(offset.getOffset())
                .flag("MKSTREAM", createStream)
                .returns(Reply::asString));
    }

    @Override
    public @Nullable Boolean xGroupDelConsumer(byte[] key, Consumer consumer) {
        return callForTrue(() -> GROUPS.xgroupDelconsumer(key, consumer.getGroup(), consumer.getName()));
    }

    @Override
    public @Nullable Boolean xGroupDestroy(byte[] key, String group) {
        return call(() -> GROUPS.xgroupDestroy(key, group));
    }

    @Override
    public StreamInfo.@Nullable XInfoStream xInfo(byte[] key) {
        return call(
                () -> read("XINFO").arg("STREAM").key(key).returns(Replies::plainList),
                StreamInfo.XInfoStream::fromList);
    }

    @Override
    public StreamInfo.@Nullable XInfoGroups xInfoGroups(byte[] key) {
        return call(
                () -> read("XINFO").arg("GROUPS").key(key).returns(Replies::plainList),
                StreamInfo.XInfoGroups::fromList);
    }

    @Override
    public StreamInfo.@Nullable XInfoConsumers xInfoConsumers(byte[] key, String group) {
        return call(
                () -> read("XINFO").arg("CONSUMERS").key(key).arg(group).returns(Replies::plainList),
                consumers -> StreamInfo.XInfoConsumers.fromList(group, consumers));
    }

    @Override
    public @Nullable PendingMessagesSummary xPending(byte[] key, String group) {
        return call(() -> GROUPS.xpending(key, group), summary -> StreamResults.summary(group, summary));
    }

    @Override
    public @Nullable PendingMessages xPending(byte[] key, String group, XPendingOptions options) {
        return call(() -> {
            Duration minIdle = options.getMinIdleTime();
            Range<String> ids = Bounds.closedIds(options.getRange());
            Long count = options.getCount();
            String consumer = options.getConsumerName();
            CustomCommand command = read("XPENDING")
                    .key(key)
                    .arg(group)
                    .option("IDLE", minIdle == null ? null : minIdle.toMillis())
                    .arg(Bounds.firstId(ids))
                    .arg(Bounds.lastId(ids))
                    .arg(count != null && options.isLimited() ? count : Long.MAX_VALUE);
            return (consumer != null && options.hasConsumer() ? command.arg(consumer) : command)
                    .returns(reply -> StreamResults.pending(group, reply).withinRange(options.getRange()));
        });
    }

    private static Command<List<ByteRecord>> ranging(String name, byte[] key, String from, String to, Limit limit) {
        return read(name)
                .key(key)
                .arg(from)
                .arg(to)
                .option("COUNT", limit.isUnlimited() ? null : Long.valueOf(limit.getCount()))
                .returns(entries -> StreamResults.records(key, entries));
    }

    private static Command<List<ByteRecord>> reading(
            CustomCommand command, StreamReadOptions options, List<StreamOffset<byte[]>> offsets) {
        command.option("COUNT", options.getCount())
                .option("BLOCK", options.getBlock())
                .flag("NOACK", options.isNoack())
                .arg("STREAMS");
        offsets.forEach(offset -> command.key(offset.getKey()));
        offsets.forEach(offset -> command.arg(offset.getOffset().getOffset()));
        return command.returns(StreamResults::recordsOfStreams);
    }

    private static CustomCommand trimming(CustomCommand command, TrimOptions trim) {
        boolean approximate = trim.getTrimOperator() == TrimOperator.APPROXIMATE;
        if (trim.getTrimStrategy() instanceof MinIdTrimStrategy minId) {
            command.arg("MINID").flag("~", approximate).arg(minId.threshold().getValue());
        } else {
            command.arg("MAXLEN").flag("~", approximate).arg(((MaxLenTrimStrategy) trim.getTrimStrategy()).threshold());
        }
        // The server refuses a limit on an exact trim.
        command.option("LIMIT", approximate ? trim.getLimit() : null);
        StreamDeletionPolicy policy = trim.getDeletionPolicy();
        return policy == null ? command : command.arg(keyword(policy));
    }

    private static Command<List<StreamEntryDeletionResult>> deleting(
            CustomCommand command, XDelOptions options, RecordId[] ids) {
        command.arg(keyword(options.getDeletionPolicy())).arg("IDS").arg(ids.length);
        Arrays.stream(ids).forEach(id -> command.arg(id.getValue()));
        return command.returns(
                codes -> each(codes.asList(), code -> StreamEntryDeletionResult.fromCode(code.asLong())));
    }

    private static String keyword(StreamDeletionPolicy policy) {
        return switch (policy) {
            case KEEP_REFERENCES -> "KEEPREF";
            case DELETE_REFERENCES -> "DELREF";
            case ACKNOWLEDGED -> "ACKED";
        };
    }

    /** Given both an idle time and a time of delivery, the server would go by the second. */
    private static io.arknet.redis.args.XClaimOptions claim(XClaimOptions options) {
        Instant deliveredAt = options.getUnixTime();
        return new io.arknet.redis.args.XClaimOptions(
                deliveredAt == null ? options.getIdleTime() : null,
                deliveredAt,
                options.getRetryCount(),
                options.isForce(),
                null);
    }

    private static List<StreamId> parse(List<RecordId> ids) {
        return each(ids, id -> StreamId.parse(id.getValue()));
    }
}
