package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import io.arknet.redis.RedisException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactiveClusterStreamCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.connection.RedisStreamCommands.StreamEntryDeletionResult;
import org.springframework.data.redis.connection.RedisStreamCommands.XPendingOptions;
import org.springframework.data.redis.connection.stream.ByteBufferRecord;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.PendingMessages;
import org.springframework.data.redis.connection.stream.PendingMessagesSummary;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamInfo;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.connection.stream.StreamRecords;
import org.springframework.data.redis.stream.StreamReceiver;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Reactive commands on streams and their consumer groups. */
final class ReactiveStreamGroup extends ReactiveGroup<StreamGroup> implements ReactiveClusterStreamCommands {
    private final PolledGroups polled;

    ReactiveStreamGroup(ReactiveSession session, PolledGroups polled) {
        super(session, StreamGroup::new);
        this.polled = polled;
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"}) // Spring Data Redis 4.0 keeps the options in the command itself.
    public Flux<CommandResponse<AddStreamRecord, RecordId>> xAdd(Publisher<AddStreamRecord> commands) {
        return values(commands, (streams, command) -> {
            MapRecord<byte[], byte[], byte[]> record = StreamRecords.newRecord()
                    .in(key(command))
                    .withId(command.getRecord().getId())
                    .ofMap(arrays(command.getBody()));
            return SpringDataVersion.AT_LEAST_4_1
                    ? streams.xAdd(record, command.getOptions())
                    : streams.xAdd(
                            record,
                            StreamGroup.trimming(
                                    command.getMaxlen(), command.getMinId(), command.isApproximateTrimming()),
                            command.isNoMkStream());
        });
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> xLen(Publisher<KeyCommand> commands) {
        return numbers(commands, (streams, command) -> streams.xLen(key(command)));
    }

    @Override
    public Flux<CommandResponse<DeleteCommand, Long>> xDel(Publisher<DeleteCommand> commands) {
        return each(
                commands,
                (StreamGroup streams, DeleteCommand command) -> streams.xDel(key(command), ids(command.getRecordIds())),
                NumericResponse::new);
    }

    /** Passing the command on as a supertype would make the JVM look for its class, which Spring Data Redis 4.0 lacks. */
    @Override
    public Flux<CommandResponse<DeleteExCommand, List<StreamEntryDeletionResult>>> xDelEx(
            Publisher<DeleteExCommand> commands) {
        return values(
                commands,
                (streams, command) ->
                        streams.xDelEx(bytes(command.getKey()), command.getOptions(), ids(command.getRecordIds())));
    }

    @Override
    public Flux<CommandResponse<AcknowledgeDeleteCommand, List<StreamEntryDeletionResult>>> xAckDel(
            Publisher<AcknowledgeDeleteCommand> commands) {
        return values(
                commands,
                (streams, command) -> streams.xAckDel(
                        bytes(command.getKey()),
                        given(command.getGroup()),
                        command.getOptions(),
                        ids(command.getRecordIds())));
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"}) // Spring Data Redis 4.0 has only the count.
    public Flux<NumericResponse<KeyCommand, Long>> xTrim(Publisher<TrimCommand> commands) {
        return each(
                commands,
                (StreamGroup streams, TrimCommand command) -> SpringDataVersion.AT_LEAST_4_1
                        ? streams.xTrim(key(command), command.getOptions())
                        : streams.xTrim(key(command), given(command.getCount()), command.isApproximateTrimming()),
                NumericResponse::new);
    }

    @Override
    public Flux<CommandResponse<RangeCommand, Flux<ByteBufferRecord>>> xRange(Publisher<RangeCommand> commands) {
        return fluxes(
                commands,
                (streams, command) -> streams.xRange(key(command), command.getRange(), command.getLimit()),
                ReactiveStreamGroup::record);
    }

    @Override
    public Flux<CommandResponse<RangeCommand, Flux<ByteBufferRecord>>> xRevRange(Publisher<RangeCommand> commands) {
        return fluxes(
                commands,
                (streams, command) -> streams.xRevRange(key(command), command.getRange(), command.getLimit()),
                ReactiveStreamGroup::record);
    }

    @Override
    public Flux<CommandResponse<ReadCommand, Flux<ByteBufferRecord>>> read(Publisher<ReadCommand> commands) {
        return Callers.isStreamReceiver()
                ? deferred(commands, this::poll)
                : fluxes(commands, ReactiveStreamGroup::read, ReactiveStreamGroup::record);
    }

    @Override
    public Flux<NumericResponse<AcknowledgeCommand, Long>> xAck(Publisher<AcknowledgeCommand> commands) {
        return inTurn(
                commands,
                (AcknowledgeCommand command) ->
                        acknowledge(command).map(count -> new NumericResponse<>(command, count)));
    }

    /** A failure would end the flux of a {@link StreamReceiver}, so its {@code XACK} is repeated as a container's is. */
    private Mono<Long> acknowledge(AcknowledgeCommand command) {
        return mono(streams -> streams.xAck(key(command), given(command.getGroup()), ids(command.getRecordIds())))
                .retryWhen(Retry.from(failures ->
                        failures.concatMap(signal -> signal.failure().getCause() instanceof RedisException cause
                                        && StreamConsumers.isOutage(cause)
                                        && polled.contains(given(command.getKey()), given(command.getGroup()))
                                ? Mono.delay(StreamConsumers.PAUSE)
                                : Mono.error(signal.failure()))));
    }

    @Override
    public Flux<CommandResponse<XClaimCommand, Flux<RecordId>>> xClaimJustId(Publisher<XClaimCommand> commands) {
        return fluxes(
                commands,
                (streams, command) -> streams.xClaimJustId(
                        key(command), command.getGroupName(), command.getNewOwner(), command.getOptions()),
                id -> id);
    }

    @Override
    public Flux<CommandResponse<XClaimCommand, Flux<ByteBufferRecord>>> xClaim(Publisher<XClaimCommand> commands) {
        return fluxes(
                commands,
                (streams, command) -> streams.xClaim(
                        key(command), command.getGroupName(), command.getNewOwner(), command.getOptions()),
                ReactiveStreamGroup::record);
    }

    @Override
    public Flux<CommandResponse<GroupCommand, String>> xGroup(Publisher<GroupCommand> commands) {
        return inTurn(
                commands,
                (GroupCommand command) -> change(command).map(status -> new CommandResponse<>(command, status)));
    }

    @Override
    public Flux<CommandResponse<XInfoCommand, StreamInfo.XInfoStream>> xInfo(Publisher<XInfoCommand> commands) {
        return values(
                commands,
                (streams, command) ->
                        streams.xInfo(key(command), info -> StreamInfo.XInfoStream.fromList(withBuffers(info))));
    }

    @Override
    public Flux<CommandResponse<XInfoCommand, Flux<StreamInfo.XInfoGroup>>> xInfoGroups(
            Publisher<XInfoCommand> commands) {
        return fluxes(commands, (streams, command) -> streams.xInfoGroups(key(command)), group -> group);
    }

    @Override
    public Flux<CommandResponse<XInfoCommand, Flux<StreamInfo.XInfoConsumer>>> xInfoConsumers(
            Publisher<XInfoCommand> commands) {
        return fluxes(
                commands,
                (streams, command) -> streams.xInfoConsumers(key(command), given(command.getGroupName())),
                consumer -> consumer);
    }

    @Override
    public Flux<CommandResponse<PendingRecordsCommand, PendingMessagesSummary>> xPendingSummary(
            Publisher<PendingRecordsCommand> commands) {
        return values(commands, (streams, command) -> streams.xPending(key(command), command.getGroupName()));
    }

    @Override
    public Flux<CommandResponse<PendingRecordsCommand, PendingMessages>> xPending(
            Publisher<PendingRecordsCommand> commands) {
        return values(
                commands,
                (streams, command) -> streams.xPending(key(command), command.getGroupName(), pending(command)));
    }

    /** One poll of a {@link StreamReceiver}, which by default ends at its first error. See {@link StreamConsumers}. */
    private Flux<ByteBufferRecord> poll(ReadCommand command) {
        Duration timeout =
                StreamConsumers.pollTimeout(session.client(), options(command).getBlock());
        Consumer consumer = command.getConsumer();
        if (consumer != null) {
            command.getStreamOffsets().forEach(offset -> polled.add(offset.getKey(), consumer.getGroup()));
        }
        return new ReactiveStreamGroup(session.withTimeout(timeout), polled)
                .flux(streams -> read(streams, command))
                .map(ReactiveStreamGroup::record)
                .onErrorResume(failure -> {
                    if (!(failure.getCause() instanceof RedisException cause && StreamConsumers.isOutage(cause))) {
                        return Mono.error(failure);
                    }
                    StreamConsumers.warnOfLostEntries(cause, consumer != null);
                    return Mono.delay(StreamConsumers.PAUSE).then(Mono.empty());
                });
    }

    private static StreamReadOptions options(ReadCommand command) {
        return Objects.requireNonNullElse(command.getReadOptions(), StreamReadOptions.empty());
    }

    private Mono<String> change(GroupCommand command) {
        byte[] key = key(command);
        String group = given(command.getGroupName());
        return switch (command.getAction()) {
            case CREATE ->
                mono(streams -> streams.xGroupCreate(key, group, given(command.getReadOffset()), command.isMkStream()));
            case DELETE_CONSUMER ->
                ok(streams -> streams.xGroupDelConsumer(key, Consumer.from(group, given(command.getConsumerName()))));
            case DESTROY -> mono(streams -> streams.xGroupDestroy(key, group)).map(existed -> existed ? "OK" : "Error");
            default ->
                Mono.error(new IllegalArgumentException("No command is made with the action " + command.getAction()));
        };
    }

    @SuppressWarnings("unchecked") // The array holds only offsets of byte[] keys.
    private static @Nullable List<ByteRecord> read(StreamGroup streams, ReadCommand command) {
        var offsets = (StreamOffset<byte[]>[]) command.getStreamOffsets().stream()
                .map(offset -> StreamOffset.create(bytes(offset.getKey()), offset.getOffset()))
                .toArray(StreamOffset<?>[]::new);
        StreamReadOptions options = options(command);
        Consumer consumer = command.getConsumer();
        return consumer == null ? streams.xRead(options, offsets) : streams.xReadGroup(consumer, options, offsets);
    }

    private static XPendingOptions pending(PendingRecordsCommand command) {
        XPendingOptions options = XPendingOptions.range(
                command.getRange(), Objects.requireNonNullElse(command.getCount(), Long.MAX_VALUE));
        String consumer = command.getConsumerName();
        Duration minIdle = command.getMinIdleTime();
        options = consumer == null || !command.hasConsumer() ? options : options.consumer(consumer);
        return minIdle == null ? options : options.minIdleTime(minIdle);
    }

    /** Spring names an entry's fields by their {@code toString()}, which two buffers can share. So only values are wrapped. */
    private static List<@Nullable Object> withBuffers(List<?> namesAndValues) {
        List<@Nullable Object> converted = new ArrayList<>(namesAndValues);
        for (int i = 1; i < converted.size(); i += 2) {
            if (converted.get(i) instanceof byte[] value) {
                converted.set(i, ByteBuffer.wrap(value));
            } else if (converted.get(i) instanceof List<?> nested) {
                converted.set(i, withBuffers(nested));
            }
        }
        return converted;
    }

    private static RecordId[] ids(List<RecordId> ids) {
        return ids.toArray(RecordId[]::new);
    }

    private static ByteBufferRecord record(ByteRecord record) {
        Map<ByteBuffer, ByteBuffer> fields = new LinkedHashMap<>();
        record.getValue().forEach((name, value) -> fields.put(ByteBuffer.wrap(name), ByteBuffer.wrap(value)));
        return StreamRecords.newRecord()
                .in(ByteBuffer.wrap(record.getRequiredStream()))
                .withId(record.getId())
                .ofBuffer(fields);
    }
}
