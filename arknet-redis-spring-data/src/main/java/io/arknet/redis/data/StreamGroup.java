package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.StreamTrim;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.result.EntryDeletion;
import io.arknet.redis.result.PendingEntry;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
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
import org.springframework.util.Assert;

/** Commands on streams and their consumer groups. Spring passes IDs and offsets as free text, such as {@code 5-*}. */
final class StreamGroup extends CommandGroup implements RedisStreamCommands {
    StreamGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable RecordId xAdd(MapRecord<byte[], byte[], byte[]> record, XAddOptions options) {
        if (!SpringDataVersion.AT_LEAST_4_1) {
            StreamTrim trim = trimming(options.getMaxlen(), options.getMinId(), options.isApproximateTrimming());
            return xAdd(record, trim, options.isNoMkStream());
        }
        return xAdd(record, () -> {
            TrimOptions trim = options.getTrimOptions();
            return adding(record.getId(), trim == null ? null : trimming(trim), options.isNoMkStream());
        });
    }

    /** For Spring Data Redis 4.0, whose options cannot hold every combination. */
    @Nullable
    RecordId xAdd(MapRecord<byte[], byte[], byte[]> record, @Nullable StreamTrim trim, boolean noMkStream) {
        return xAdd(record, () -> adding(record.getId(), trim, noMkStream));
    }

    private @Nullable RecordId xAdd(
            MapRecord<byte[], byte[], byte[]> record, Supplier<io.arknet.redis.args.XAddOptions> options) {
        return call(
                () -> COMMANDS.xadd(requireNonNull(record.getStream()), options.get(), record.getValue()),
                id -> id == null ? null : RecordId.of(id.toString()));
    }

    @Override
    public @Nullable Long xLen(byte[] key) {
        return call(() -> COMMANDS.xlen(key));
    }

    @Override
    public @Nullable Long xDel(byte[] key, RecordId... ids) {
        return call(() -> COMMANDS.xdel(key, parse(List.of(ids))));
    }

    @Override
    public @Nullable List<StreamEntryDeletionResult> xDelEx(byte[] key, XDelOptions options, RecordId... ids) {
        return call(
                () -> COMMANDS.xdelex(key, policy(options.getDeletionPolicy()), parse(List.of(ids))),
                StreamGroup::deletions);
    }

    @Override
    public @Nullable List<StreamEntryDeletionResult> xAckDel(
            byte[] key, String group, XDelOptions options, RecordId... ids) {
        return call(
                () -> COMMANDS.xackdel(key, group, policy(options.getDeletionPolicy()), parse(List.of(ids))),
                StreamGroup::deletions);
    }

    @Override
    public @Nullable Long xTrim(byte[] key, long length) {
        return xTrim(key, length, false);
    }

    @Override
    public @Nullable Long xTrim(byte[] key, long length, boolean approximate) {
        return call(() -> COMMANDS.xtrim(
                key, approximate ? StreamTrim.maxLength(length).approximately() : StreamTrim.maxLength(length)));
    }

    @Override
    public @Nullable Long xTrim(byte[] key, XTrimOptions options) {
        return call(() -> COMMANDS.xtrim(key, trimming(options.getTrimOptions())));
    }

    @Override
    public @Nullable List<ByteRecord> xRange(byte[] key, Range<String> range, Limit limit) {
        return call(
                () -> limit.isUnlimited()
                        ? COMMANDS.xrange(key, Bounds.ids(range))
                        : COMMANDS.xrange(key, Bounds.ids(range), limit.getCount()),
                StreamResults::records);
    }

    @Override
    public @Nullable List<ByteRecord> xRevRange(byte[] key, Range<String> range, Limit limit) {
        return call(
                () -> limit.isUnlimited()
                        ? COMMANDS.xrevrange(key, Bounds.ids(range))
                        : COMMANDS.xrevrange(key, Bounds.ids(range), limit.getCount()),
                StreamResults::records);
    }

    @Override
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final @Nullable List<ByteRecord> xRead(StreamReadOptions options, StreamOffset<byte[]>... offsets) {
        return read(
                options,
                () -> COMMANDS.xread(reading(options), offsets(List.of(offsets), ReadOffset.latest())),
                StreamResults::records);
    }

    @Override
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final @Nullable List<ByteRecord> xReadGroup(
            Consumer consumer, StreamReadOptions options, StreamOffset<byte[]>... offsets) {
        return read(
                options,
                () -> COMMANDS.xreadgroup(
                        consumer.getGroup(),
                        consumer.getName(),
                        reading(options),
                        offsets(List.of(offsets), ReadOffset.lastConsumed())),
                StreamResults::records);
    }

    private <T extends @Nullable Object> @Nullable List<ByteRecord> read(
            StreamReadOptions options, Supplier<Command<T>> command, Function<T, List<ByteRecord>> converter) {
        return session.defers() || !Callers.isStreamContainer()
                ? call(command, converter)
                : session.callAlone(runner ->
                        StreamConsumers.poll(session.client(), runner, build(command), options.getBlock(), converter));
    }

    @Override
    public @Nullable Long xAck(byte[] key, String group, RecordId... ids) {
        return StreamConsumers.acknowledge(() -> call(() -> COMMANDS.xack(key, group, parse(List.of(ids)))));
    }

    @Override
    public @Nullable List<RecordId> xClaimJustId(byte[] key, String group, String owner, XClaimOptions options) {
        return call(
                () -> COMMANDS.xclaimJustId(
                        key, group, owner, options.getMinIdleTime(), claim(options), parse(options.getIds())),
                ids -> each(ids, id -> RecordId.of(id.toString())));
    }

    @Override
    public @Nullable List<ByteRecord> xClaim(byte[] key, String group, String owner, XClaimOptions options) {
        return call(
                () -> COMMANDS.xclaim(
                        key, group, owner, options.getMinIdleTime(), claim(options), parse(options.getIds())),
                StreamResults::records);
    }

    @Override
    public @Nullable String xGroupCreate(byte[] key, String group, ReadOffset offset) {
        return xGroupCreate(key, group, offset, false);
    }

    @Override
    public @Nullable String xGroupCreate(byte[] key, String group, ReadOffset offset, boolean createStream) {
        return call(
                () -> COMMANDS.xgroupCreate(offset(key, offset, ReadOffset.latest()), group, createStream),
                done -> "OK");
    }

    @Override
    public @Nullable Boolean xGroupDelConsumer(byte[] key, Consumer consumer) {
        return callForTrue(() -> COMMANDS.xgroupDelconsumer(key, consumer.getGroup(), consumer.getName()));
    }

    @Override
    public @Nullable Boolean xGroupDestroy(byte[] key, String group) {
        return call(() -> COMMANDS.xgroupDestroy(key, group));
    }

    @Override
    public StreamInfo.@Nullable XInfoStream xInfo(byte[] key) {
        return xInfo(key, StreamInfo.XInfoStream::fromList);
    }

    <R> @Nullable R xInfo(byte[] key, Function<List<@Nullable Object>, R> converter) {
        return call(() -> COMMANDS.xinfoStream(key).decodedBy(Replies::plainList), converter);
    }

    @Override
    public StreamInfo.@Nullable XInfoGroups xInfoGroups(byte[] key) {
        return call(() -> COMMANDS.xinfoGroups(key).decodedBy(Replies::plainList), StreamInfo.XInfoGroups::fromList);
    }

    @Override
    public StreamInfo.@Nullable XInfoConsumers xInfoConsumers(byte[] key, String group) {
        return call(
                () -> COMMANDS.xinfoConsumers(key, group).decodedBy(Replies::plainList),
                consumers -> StreamInfo.XInfoConsumers.fromList(group, consumers));
    }

    @Override
    public @Nullable PendingMessagesSummary xPending(byte[] key, String group) {
        return call(() -> COMMANDS.xpending(key, group), summary -> StreamResults.summary(group, summary));
    }

    @Override
    public @Nullable PendingMessages xPending(byte[] key, String group, XPendingOptions options) {
        return call(
                () -> pending(key, group, options),
                entries -> StreamResults.pending(group, entries).withinRange(options.getRange()));
    }

    private static Command<List<PendingEntry>> pending(byte[] key, String group, XPendingOptions options) {
        Duration minIdle = options.getMinIdleTime();
        var ids = Bounds.ids(Bounds.closedIds(options.getRange()));
        Long limit = options.getCount();
        long count = limit != null && options.isLimited() ? limit : Long.MAX_VALUE;
        String consumer = options.getConsumerName();
        if (consumer == null || !options.hasConsumer()) {
            return minIdle == null
                    ? COMMANDS.xpending(key, group, ids, count)
                    : COMMANDS.xpending(key, group, minIdle, ids, count);
        }
        return minIdle == null
                ? COMMANDS.xpending(key, group, consumer, ids, count)
                : COMMANDS.xpending(key, group, consumer, minIdle, ids, count);
    }

    private static io.arknet.redis.args.XAddOptions adding(RecordId id, @Nullable StreamTrim trim, boolean noMkStream) {
        String text = id.getValue();
        var adding = io.arknet.redis.args.XAddOptions.generatedId();
        if (text.endsWith("-*")) {
            adding = io.arknet.redis.args.XAddOptions.at(
                    StreamId.parse(text.substring(0, text.length() - 2)).time());
        } else if (!id.shouldBeAutoGenerated()) {
            adding = io.arknet.redis.args.XAddOptions.id(StreamId.parse(text));
        }
        adding = trim == null ? adding : adding.withTrim(trim);
        return noMkStream ? adding.withoutCreating() : adding;
    }

    private static XReadOptions reading(StreamReadOptions options) {
        Long count = options.getCount();
        Long block = options.getBlock();
        XReadOptions reading = count == null || count <= 0 ? XReadOptions.all() : XReadOptions.count(count);
        reading = block == null ? reading : reading.withBlock(Duration.ofMillis(block));
        return options.isNoack() ? reading.withNoAck() : reading;
    }

    private static List<io.arknet.redis.args.StreamOffset<byte[]>> offsets(
            List<StreamOffset<byte[]>> offsets, ReadOffset newEntries) {
        return each(offsets, offset -> offset(offset.getKey(), offset.getOffset(), newEntries));
    }

    /** @param newEntries the one of {@code $} and {@code >} that the command takes */
    private static io.arknet.redis.args.StreamOffset<byte[]> offset(
            byte[] key, ReadOffset offset, ReadOffset newEntries) {
        String text = offset.getOffset();
        if (text.equals(newEntries.getOffset())) {
            return io.arknet.redis.args.StreamOffset.newEntries(key);
        }
        return text.equals("+")
                ? io.arknet.redis.args.StreamOffset.lastEntry(key)
                : io.arknet.redis.args.StreamOffset.after(key, StreamId.parse(text));
    }

    /** A trim as Spring Data Redis 4.0 describes it. */
    static @Nullable StreamTrim trimming(@Nullable Long length, @Nullable RecordId minId, boolean approximate) {
        Assert.isTrue(length == null || minId == null, "Trim by length or by ID, not both");
        StreamTrim trim = length != null
                ? StreamTrim.maxLength(length)
                : minId != null ? StreamTrim.minId(StreamId.parse(minId.getValue())) : null;
        return trim != null && approximate ? trim.approximately() : trim;
    }

    private static StreamTrim trimming(TrimOptions options) {
        StreamTrim trim = options.getTrimStrategy() instanceof MinIdTrimStrategy minId
                ? StreamTrim.minId(StreamId.parse(minId.threshold().getValue()))
                : StreamTrim.maxLength(((MaxLenTrimStrategy) options.getTrimStrategy()).threshold());
        // The server refuses a limit on an exact trim.
        if (options.getTrimOperator() == TrimOperator.APPROXIMATE) {
            Long limit = options.getLimit();
            trim = limit == null ? trim.approximately() : trim.approximately(limit);
        }
        StreamDeletionPolicy policy = options.getDeletionPolicy();
        return policy == null ? trim : trim.withPolicy(policy(policy));
    }

    private static List<StreamEntryDeletionResult> deletions(List<EntryDeletion> outcomes) {
        return each(
                outcomes,
                outcome -> StreamEntryDeletionResult.fromCode(
                        switch (outcome) {
                            case MISSING -> -1;
                            case DELETED -> 1;
                            case STILL_REFERENCED -> 2;
                        }));
    }

    private static DeletionPolicy policy(StreamDeletionPolicy policy) {
        return switch (policy) {
            case KEEP_REFERENCES -> DeletionPolicy.KEEPREF;
            case DELETE_REFERENCES -> DeletionPolicy.DELREF;
            case ACKNOWLEDGED -> DeletionPolicy.ACKED;
        };
    }

    /** Given both an idle time and a time of delivery, the server would go by the second. */
    private static io.arknet.redis.args.XClaimOptions claim(XClaimOptions options) {
        Instant deliveredAt = options.getUnixTime();
        Duration idle = options.getIdleTime();
        Long deliveries = options.getRetryCount();
        var claim = io.arknet.redis.args.XClaimOptions.defaults();
        if (deliveredAt != null) {
            claim = claim.withDeliveredAt(deliveredAt);
        } else if (idle != null) {
            claim = claim.withIdle(idle);
        }
        claim = deliveries == null ? claim : claim.withDeliveryCount(deliveries);
        return options.isForce() ? claim.withForce() : claim;
    }

    private static List<StreamId> parse(List<RecordId> ids) {
        return each(ids, id -> StreamId.parse(id.getValue()));
    }
}
