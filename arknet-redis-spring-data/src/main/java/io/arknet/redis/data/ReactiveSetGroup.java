package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactiveClusterSetCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.ByteBufferResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyScanCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import reactor.core.publisher.Flux;

/** Reactive commands on sets. */
final class ReactiveSetGroup extends ReactiveGroup<SetGroup> implements ReactiveClusterSetCommands {
    ReactiveSetGroup(ReactiveSession session) {
        super(session, SetGroup::new);
    }

    @Override
    public Flux<NumericResponse<SAddCommand, Long>> sAdd(Publisher<SAddCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sAdd(key(command), arrays(command.getValues())));
    }

    @Override
    public Flux<NumericResponse<SRemCommand, Long>> sRem(Publisher<SRemCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sRem(key(command), arrays(command.getValues())));
    }

    @Override
    public Flux<ByteBufferResponse<KeyCommand>> sPop(Publisher<KeyCommand> commands) {
        return buffers(commands, (sets, command) -> sets.sPop(key(command)));
    }

    @Override
    public Flux<ByteBuffer> sPop(SPopCommand command) {
        return flux(sets -> sets.sPop(key(command), command.getCount())).map(ByteBuffer::wrap);
    }

    @Override
    public Flux<BooleanResponse<SMoveCommand>> sMove(Publisher<SMoveCommand> commands) {
        return booleans(
                commands,
                (sets, command) ->
                        sets.sMove(key(command), bytes(command.getDestination()), bytes(command.getValue())));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> sCard(Publisher<KeyCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sCard(key(command)));
    }

    @Override
    public Flux<BooleanResponse<SIsMemberCommand>> sIsMember(Publisher<SIsMemberCommand> commands) {
        return booleans(commands, (sets, command) -> sets.sIsMember(key(command), bytes(command.getValue())));
    }

    @Override
    public Flux<MultiValueResponse<SMIsMemberCommand, Boolean>> sMIsMember(Publisher<SMIsMemberCommand> commands) {
        return lists(commands, (sets, command) -> sets.sMIsMember(key(command), arrays(command.getValues())));
    }

    @Override
    public Flux<CommandResponse<SInterCommand, Flux<ByteBuffer>>> sInter(Publisher<SInterCommand> commands) {
        return fluxes(commands, (sets, command) -> sets.sInter(arrays(command.getKeys())), ByteBuffer::wrap);
    }

    @Override
    public Flux<NumericResponse<SInterStoreCommand, Long>> sInterStore(Publisher<SInterStoreCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sInterStore(key(command), arrays(command.getKeys())));
    }

    @Override
    public Flux<CommandResponse<SUnionCommand, Flux<ByteBuffer>>> sUnion(Publisher<SUnionCommand> commands) {
        return fluxes(commands, (sets, command) -> sets.sUnion(arrays(command.getKeys())), ByteBuffer::wrap);
    }

    @Override
    public Flux<NumericResponse<SUnionStoreCommand, Long>> sUnionStore(Publisher<SUnionStoreCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sUnionStore(key(command), arrays(command.getKeys())));
    }

    @Override
    public Flux<CommandResponse<SDiffCommand, Flux<ByteBuffer>>> sDiff(Publisher<SDiffCommand> commands) {
        return fluxes(commands, (sets, command) -> sets.sDiff(arrays(command.getKeys())), ByteBuffer::wrap);
    }

    @Override
    public Flux<NumericResponse<SDiffStoreCommand, Long>> sDiffStore(Publisher<SDiffStoreCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sDiffStore(key(command), arrays(command.getKeys())));
    }

    @Override
    public Flux<NumericResponse<SInterCardCommand, Long>> sInterCard(Publisher<SInterCardCommand> commands) {
        return numbers(commands, (sets, command) -> sets.sInterCard(arrays(command.getKeys())));
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<ByteBuffer>>> sMembers(Publisher<KeyCommand> commands) {
        return fluxes(commands, (sets, command) -> sets.sMembers(key(command)), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<ByteBuffer>>> sScan(Publisher<KeyScanCommand> commands) {
        return scans(commands, (sets, command) -> sets.sScan(key(command), command.getOptions()), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<SRandMembersCommand, Flux<ByteBuffer>>> sRandMember(
            Publisher<SRandMembersCommand> commands) {
        return fluxes(
                commands,
                (sets, command) ->
                        sets.sRandMember(key(command), command.getCount().orElse(1L)),
                ByteBuffer::wrap);
    }
}
