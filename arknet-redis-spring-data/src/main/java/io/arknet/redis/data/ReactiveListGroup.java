package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.connection.ReactiveClusterListCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.ByteBufferResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.RangeCommand;
import org.springframework.data.redis.connection.RedisListCommands;
import reactor.core.publisher.Flux;

/** Reactive commands on lists. */
final class ReactiveListGroup extends ReactiveGroup<ListGroup> implements ReactiveClusterListCommands {
    ReactiveListGroup(ReactiveSession session) {
        super(session, ListGroup::new);
    }

    @Override
    public Flux<NumericResponse<PushCommand, Long>> push(Publisher<PushCommand> commands) {
        return numbers(commands, (lists, command) -> {
            byte[][] values = arrays(command.getValues());
            boolean right = command.getDirection() == Direction.RIGHT;
            if (command.getUpsert()) {
                return right ? lists.rPush(key(command), values) : lists.lPush(key(command), values);
            }
            if (values.length != 1) {
                throw new InvalidDataAccessApiUsageException("A push to a list that must exist takes one value");
            }
            return right ? lists.rPushX(key(command), values[0]) : lists.lPushX(key(command), values[0]);
        });
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> lLen(Publisher<KeyCommand> commands) {
        return numbers(commands, (lists, command) -> lists.lLen(key(command)));
    }

    @Override
    public Flux<CommandResponse<RangeCommand, Flux<ByteBuffer>>> lRange(Publisher<RangeCommand> commands) {
        return fluxes(
                commands,
                (lists, command) -> lists.lRange(key(command), first(command.getRange()), last(command.getRange())),
                ByteBuffer::wrap);
    }

    @Override
    public Flux<BooleanResponse<RangeCommand>> lTrim(Publisher<RangeCommand> commands) {
        return done(
                commands,
                (lists, command) -> lists.lTrim(key(command), first(command.getRange()), last(command.getRange())));
    }

    @Override
    public Flux<NumericResponse<LPosCommand, Long>> lPos(Publisher<LPosCommand> commands) {
        return eachNumber(
                commands,
                (lists, command) ->
                        lists.lPos(key(command), bytes(command.getElement()), command.getRank(), command.getCount()));
    }

    @Override
    public Flux<ByteBufferResponse<LIndexCommand>> lIndex(Publisher<LIndexCommand> commands) {
        return buffers(commands, (lists, command) -> lists.lIndex(key(command), command.getIndex()));
    }

    @Override
    public Flux<NumericResponse<LInsertCommand, Long>> lInsert(Publisher<LInsertCommand> commands) {
        return numbers(
                commands,
                (lists, command) -> lists.lInsert(
                        key(command),
                        given(command.getPosition()),
                        bytes(command.getPivot()),
                        bytes(command.getValue())));
    }

    @Override
    public Flux<ByteBufferResponse<LMoveCommand>> lMove(Publisher<? extends LMoveCommand> commands) {
        return buffers(
                commands,
                (lists, command) -> lists.lMove(
                        key(command),
                        bytes(command.getDestinationKey()),
                        end(command.getFrom()),
                        end(command.getTo())));
    }

    @Override
    public Flux<ByteBufferResponse<BLMoveCommand>> bLMove(Publisher<BLMoveCommand> commands) {
        return buffers(
                commands,
                (lists, command) -> lists.bLMove(
                        key(command),
                        bytes(command.getDestinationKey()),
                        end(command.getFrom()),
                        end(command.getTo()),
                        given(command.getTimeout()).toMillis() / 1000.0));
    }

    @Override
    public Flux<BooleanResponse<LSetCommand>> lSet(Publisher<LSetCommand> commands) {
        return done(
                commands, (lists, command) -> lists.lSet(key(command), command.getIndex(), bytes(command.getValue())));
    }

    @Override
    public Flux<NumericResponse<LRemCommand, Long>> lRem(Publisher<LRemCommand> commands) {
        return numbers(
                commands, (lists, command) -> lists.lRem(key(command), command.getCount(), bytes(command.getValue())));
    }

    @Override
    public Flux<ByteBufferResponse<PopCommand>> pop(Publisher<PopCommand> commands) {
        return buffers(
                commands,
                (lists, command) -> command.getDirection() == Direction.RIGHT
                        ? lists.rPop(key(command))
                        : lists.lPop(key(command)));
    }

    @Override
    public Flux<CommandResponse<PopCommand, Flux<ByteBuffer>>> popList(Publisher<PopCommand> commands) {
        return fluxes(
                commands,
                (lists, command) -> command.getDirection() == Direction.RIGHT
                        ? lists.rPop(key(command), command.getCount())
                        : lists.lPop(key(command), command.getCount()),
                ByteBuffer::wrap);
    }

    @Override
    public Flux<PopResponse> bPop(Publisher<BPopCommand> commands) {
        return each(
                commands,
                (ListGroup lists, BPopCommand command) -> command.getDirection() == Direction.RIGHT
                        ? lists.bRPop(seconds(command.getTimeout()), arrays(command.getKeys()))
                        : lists.bLPop(seconds(command.getTimeout()), arrays(command.getKeys())),
                (command, popped) ->
                        new PopResponse(command, new PopResult(CommandGroup.each(popped, ByteBuffer::wrap))));
    }

    @Override
    public Flux<ByteBufferResponse<RPopLPushCommand>> rPopLPush(Publisher<RPopLPushCommand> commands) {
        return buffers(commands, (lists, command) -> lists.rPopLPush(key(command), bytes(command.getDestination())));
    }

    @Override
    public Flux<ByteBufferResponse<BRPopLPushCommand>> bRPopLPush(Publisher<BRPopLPushCommand> commands) {
        return buffers(
                commands,
                (lists, command) ->
                        lists.bRPopLPush(seconds(command.getTimeout()), key(command), bytes(command.getDestination())));
    }

    private static RedisListCommands.Direction end(@Nullable Direction direction) {
        return RedisListCommands.Direction.valueOf(given(direction).name());
    }

    /** Rounded up, because zero would wait for ever. */
    private static int seconds(Duration timeout) {
        return (int) Math.min(Integer.MAX_VALUE, timeout.getSeconds() + (timeout.getNano() > 0 ? 1L : 0L));
    }
}
