package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.util.Map;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactiveClusterHashCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyScanCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive commands on hashes and the expiry of their fields. */
final class ReactiveHashGroup extends ReactiveGroup<HashGroup> implements ReactiveClusterHashCommands {
    ReactiveHashGroup(ReactiveSession session) {
        super(session, HashGroup::new);
    }

    @Override
    public Flux<BooleanResponse<HSetCommand>> hSet(Publisher<HSetCommand> commands) {
        return inTurn(commands, (HSetCommand command) -> {
            Map<ByteBuffer, ByteBuffer> entries = command.getFieldValueMap();
            if (entries.size() != 1) {
                return done(Mono.just(command), (hashes, same) -> hashes.hMSet(key(command), arrays(entries)));
            }
            Map.Entry<ByteBuffer, ByteBuffer> only =
                    entries.entrySet().iterator().next();
            byte[] field = bytes(only.getKey());
            byte[] value = bytes(only.getValue());
            return booleans(
                    Mono.just(command),
                    (hashes, same) -> command.isUpsert()
                            ? hashes.hSet(key(command), field, value)
                            : hashes.hSetNX(key(command), field, value));
        });
    }

    @Override
    public Flux<MultiValueResponse<HGetCommand, ByteBuffer>> hMGet(Publisher<HGetCommand> commands) {
        return bufferLists(commands, (hashes, command) -> hashes.hMGet(key(command), arrays(command.getFields())));
    }

    @Override
    public Flux<BooleanResponse<HExistsCommand>> hExists(Publisher<HExistsCommand> commands) {
        return booleans(commands, (hashes, command) -> hashes.hExists(key(command), bytes(command.getField())));
    }

    @Override
    public Flux<NumericResponse<HDelCommand, Long>> hDel(Publisher<HDelCommand> commands) {
        return numbers(commands, (hashes, command) -> hashes.hDel(key(command), arrays(command.getFields())));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> hLen(Publisher<KeyCommand> commands) {
        return numbers(commands, (hashes, command) -> hashes.hLen(key(command)));
    }

    @Override
    public Flux<CommandResponse<HRandFieldCommand, Flux<ByteBuffer>>> hRandField(
            Publisher<HRandFieldCommand> commands) {
        return fluxes(
                commands, (hashes, command) -> hashes.hRandField(key(command), command.getCount()), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<HRandFieldCommand, Flux<Map.Entry<ByteBuffer, ByteBuffer>>>> hRandFieldWithValues(
            Publisher<HRandFieldCommand> commands) {
        return fluxes(
                commands,
                (hashes, command) -> hashes.hRandFieldWithValues(key(command), command.getCount()),
                ReactiveHashGroup::entry);
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<ByteBuffer>>> hKeys(Publisher<KeyCommand> commands) {
        return fluxes(commands, (hashes, command) -> hashes.hKeys(key(command)), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<ByteBuffer>>> hVals(Publisher<KeyCommand> commands) {
        return fluxes(commands, (hashes, command) -> hashes.hVals(key(command)), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<Map.Entry<ByteBuffer, ByteBuffer>>>> hGetAll(
            Publisher<KeyCommand> commands) {
        return deferred(
                commands,
                command -> mono(hashes -> hashes.hGetAll(key(command)))
                        .flatMapIterable(Map::entrySet)
                        .map(ReactiveHashGroup::entry));
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<Map.Entry<ByteBuffer, ByteBuffer>>>> hScan(
            Publisher<KeyScanCommand> commands) {
        return scans(
                commands,
                (hashes, command) -> hashes.hScan(key(command), command.getOptions()),
                ReactiveHashGroup::entry);
    }

    @Override
    public Flux<NumericResponse<HStrLenCommand, Long>> hStrLen(Publisher<HStrLenCommand> commands) {
        return numbers(commands, (hashes, command) -> hashes.hStrLen(key(command), bytes(command.getField())));
    }

    @Override
    public Flux<NumericResponse<HashExpireCommand, Long>> applyHashFieldExpiration(
            Publisher<HashExpireCommand> commands) {
        return eachNumber(
                commands,
                (hashes, command) -> hashes.applyHashFieldExpiration(
                        key(command), command.getExpiration(), command.getOptions(), arrays(command.getFields())));
    }

    @Override
    public Flux<NumericResponse<HashFieldsCommand, Long>> hPersist(Publisher<HashFieldsCommand> commands) {
        return eachNumber(commands, (hashes, command) -> hashes.hPersist(key(command), arrays(command.getFields())));
    }

    @Override
    public Flux<NumericResponse<HashFieldsCommand, Long>> hTtl(Publisher<HashFieldsCommand> commands) {
        return eachNumber(commands, (hashes, command) -> hashes.hTtl(key(command), arrays(command.getFields())));
    }

    @Override
    public Flux<NumericResponse<HashFieldsCommand, Long>> hpTtl(Publisher<HashFieldsCommand> commands) {
        return eachNumber(commands, (hashes, command) -> hashes.hpTtl(key(command), arrays(command.getFields())));
    }

    @Override
    public Flux<MultiValueResponse<HGetDelCommand, ByteBuffer>> hGetDel(Publisher<HGetDelCommand> commands) {
        return bufferLists(commands, (hashes, command) -> hashes.hGetDel(key(command), arrays(command.getFields())));
    }

    @Override
    public Flux<MultiValueResponse<HGetExCommand, ByteBuffer>> hGetEx(Publisher<HGetExCommand> commands) {
        return bufferLists(
                commands,
                (hashes, command) -> hashes.hGetEx(key(command), command.getExpiration(), arrays(command.getFields())));
    }

    @Override
    public Flux<BooleanResponse<HSetExCommand>> hSetEx(Publisher<HSetExCommand> commands) {
        return booleans(
                commands,
                (hashes, command) -> hashes.hSetEx(
                        key(command),
                        arrays(command.getFieldValueMap()),
                        command.getCondition(),
                        command.getExpiration()));
    }

    private static Map.Entry<ByteBuffer, ByteBuffer> entry(Map.Entry<byte[], byte[]> entry) {
        return Map.entry(ByteBuffer.wrap(entry.getKey()), ByteBuffer.wrap(entry.getValue()));
    }
}
