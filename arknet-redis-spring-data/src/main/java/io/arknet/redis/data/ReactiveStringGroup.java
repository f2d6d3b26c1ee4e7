package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.util.List;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactiveClusterStringCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.ByteBufferResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.RangeCommand;
import org.springframework.data.redis.connection.RedisStringCommands.SetOption;
import org.springframework.data.redis.connection.SetCondition;
import org.springframework.data.redis.core.types.Expiration;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive commands on strings and bitmaps. */
final class ReactiveStringGroup extends ReactiveGroup<StringGroup> implements ReactiveClusterStringCommands {
    ReactiveStringGroup(ReactiveSession session) {
        super(session, StringGroup::new);
    }

    /** The commonest call skips the inherited method's four operators. */
    @Override
    public Mono<ByteBuffer> get(ByteBuffer key) {
        Assert.notNull(key, "The key is null");
        return call(strings -> strings.get(bytes(key)), Buffers::wrap);
    }

    @Override
    public Flux<ByteBufferResponse<KeyCommand>> get(Publisher<KeyCommand> commands) {
        return buffersOrAbsent(commands, (strings, command) -> strings.get(key(command)));
    }

    @Override
    public Flux<ByteBufferResponse<KeyCommand>> getDel(Publisher<KeyCommand> commands) {
        return buffersOrAbsent(commands, (strings, command) -> strings.getDel(key(command)));
    }

    @Override
    public Flux<ByteBufferResponse<GetExCommand>> getEx(Publisher<GetExCommand> commands) {
        return buffersOrAbsent(commands, (strings, command) -> strings.getEx(key(command), command.getExpiration()));
    }

    @Override
    public Flux<ByteBufferResponse<SetCommand>> getSet(Publisher<SetCommand> commands) {
        return buffersOrAbsent(commands, (strings, command) -> {
            Assert.isTrue(isPlain(command), "GETSET takes no expiry or condition");
            return strings.getSet(key(command), bytes(command.getValue()));
        });
    }

    @Override
    public Flux<MultiValueResponse<List<ByteBuffer>, ByteBuffer>> mGet(Publisher<List<ByteBuffer>> commands) {
        return bufferLists(commands, (strings, command) -> strings.mGet(arrays(command)));
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"}) // Spring Data Redis 4.0 has only SetOption.
    public Flux<BooleanResponse<SetCommand>> set(Publisher<SetCommand> commands) {
        return booleans(
                commands,
                (strings, command) -> SpringDataVersion.AT_LEAST_4_1
                        ? strings.set(
                                key(command),
                                bytes(command.getValue()),
                                command.getCondition().orElseGet(() -> SetCondition.upsert()),
                                expiry(command))
                        : strings.set(
                                key(command),
                                bytes(command.getValue()),
                                expiry(command),
                                command.getOption().orElse(SetOption.UPSERT)));
    }

    @Override
    @SuppressWarnings({"deprecation", "removal"}) // As above.
    public Flux<ByteBufferResponse<SetCommand>> setGet(Publisher<SetCommand> commands) {
        return buffers(
                commands,
                (strings, command) -> SpringDataVersion.AT_LEAST_4_1
                        ? strings.setGet(
                                key(command),
                                bytes(command.getValue()),
                                command.getCondition().orElseGet(() -> SetCondition.upsert()),
                                expiry(command))
                        : strings.setGet(
                                key(command),
                                bytes(command.getValue()),
                                expiry(command),
                                command.getOption().orElse(SetOption.UPSERT)));
    }

    @Override
    public Flux<BooleanResponse<SetCommand>> setNX(Publisher<SetCommand> commands) {
        return booleans(commands, (strings, command) -> strings.setNX(key(command), bytes(command.getValue())));
    }

    @Override
    public Flux<BooleanResponse<SetCommand>> setEX(Publisher<SetCommand> commands) {
        return booleans(
                commands,
                (strings, command) -> strings.setEx(
                        key(command),
                        given(command.getExpiration().orElse(null)).getExpirationTimeInSeconds(),
                        bytes(command.getValue())));
    }

    @Override
    public Flux<BooleanResponse<SetCommand>> pSetEX(Publisher<SetCommand> commands) {
        return booleans(
                commands,
                (strings, command) -> strings.pSetEx(
                        key(command),
                        given(command.getExpiration().orElse(null)).getExpirationTimeInMilliseconds(),
                        bytes(command.getValue())));
    }

    @Override
    public Flux<BooleanResponse<MSetCommand>> mSet(Publisher<MSetCommand> commands) {
        return booleans(commands, (strings, command) -> strings.mSet(arrays(command.getKeyValuePairs())));
    }

    @Override
    public Flux<BooleanResponse<MSetCommand>> mSetNX(Publisher<MSetCommand> commands) {
        return booleans(commands, (strings, command) -> strings.mSetNX(arrays(command.getKeyValuePairs())));
    }

    @Override
    public Flux<NumericResponse<AppendCommand, Long>> append(Publisher<AppendCommand> commands) {
        return numbers(commands, (strings, command) -> strings.append(key(command), bytes(command.getValue())));
    }

    @Override
    public Flux<ByteBufferResponse<RangeCommand>> getRange(Publisher<RangeCommand> commands) {
        return buffers(
                commands,
                (strings, command) ->
                        strings.getRange(key(command), first(command.getRange()), last(command.getRange())));
    }

    @Override
    public Flux<NumericResponse<SetRangeCommand, Long>> setRange(Publisher<SetRangeCommand> commands) {
        return numbers(
                commands,
                (strings, command) ->
                        strings.setRangeForLength(key(command), bytes(command.getValue()), given(command.getOffset())));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> strLen(Publisher<KeyCommand> commands) {
        return numbers(commands, (strings, command) -> strings.strLen(key(command)));
    }

    @Override
    public Flux<BooleanResponse<GetBitCommand>> getBit(Publisher<GetBitCommand> commands) {
        return booleans(commands, (strings, command) -> strings.getBit(key(command), given(command.getOffset())));
    }

    @Override
    public Flux<BooleanResponse<SetBitCommand>> setBit(Publisher<SetBitCommand> commands) {
        return booleans(
                commands,
                (strings, command) -> strings.setBit(key(command), given(command.getOffset()), command.getValue()));
    }

    @Override
    public Flux<NumericResponse<BitCountCommand, Long>> bitCount(Publisher<BitCountCommand> commands) {
        return numbers(
                commands,
                (strings, command) ->
                        strings.bitCount(key(command), first(command.getRange()), last(command.getRange())));
    }

    @Override
    public Flux<MultiValueResponse<BitFieldCommand, Long>> bitField(Publisher<BitFieldCommand> commands) {
        return lists(commands, (strings, command) -> strings.bitField(key(command), given(command.getSubCommands())));
    }

    @Override
    public Flux<NumericResponse<BitOpCommand, Long>> bitOp(Publisher<BitOpCommand> commands) {
        return numbers(
                commands,
                (strings, command) -> strings.bitOp(
                        command.getBitOp(), bytes(command.getDestinationKey()), arrays(command.getKeys())));
    }

    @Override
    public Flux<NumericResponse<BitPosCommand, Long>> bitPos(Publisher<BitPosCommand> commands) {
        return numbers(
                commands, (strings, command) -> strings.bitPos(key(command), command.getBit(), command.getRange()));
    }

    private static Expiration expiry(SetCommand command) {
        return command.getExpiration().orElseGet(Expiration::persistent);
    }

    @SuppressWarnings({"deprecation", "removal"}) // As above.
    private static boolean isPlain(SetCommand command) {
        boolean unconditional = SpringDataVersion.AT_LEAST_4_1
                ? command.getCondition().isEmpty()
                        || (command.getCondition().get().getKeyCondition() == SetCondition.KeyCondition.UPSERT
                                && command.getCondition().get().getCompareCondition() == null)
                : command.getOption().orElse(SetOption.UPSERT) == SetOption.UPSERT;
        return unconditional && expiry(command).isPersistent();
    }
}
