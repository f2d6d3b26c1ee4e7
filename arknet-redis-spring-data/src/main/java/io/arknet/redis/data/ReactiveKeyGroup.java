package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.DataType;
import org.springframework.data.redis.connection.ReactiveClusterKeyCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.ValueEncoding;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive commands on keys of any type. */
final class ReactiveKeyGroup extends ReactiveGroup<KeyGroup> implements ReactiveClusterKeyCommands {
    ReactiveKeyGroup(ReactiveSession session) {
        super(session, KeyGroup::new);
    }

    @Override
    public Flux<BooleanResponse<CopyCommand>> copy(Publisher<CopyCommand> commands) {
        return booleans(
                commands,
                (keys, command) -> keys.copy(
                        key(command), bytes(command.getTarget()), command.isReplace(), command.getDatabase()));
    }

    @Override
    public Flux<CommandResponse<KeyCommand, String>> digest(Publisher<KeyCommand> commands) {
        return values(commands, (keys, command) -> keys.digest(key(command)));
    }

    @Override
    public Flux<BooleanResponse<KeyCommand>> exists(Publisher<KeyCommand> commands) {
        return booleans(commands, (keys, command) -> keys.exists(key(command)));
    }

    @Override
    public Mono<Long> exists(List<ByteBuffer> names) {
        Assert.notEmpty(names, "Name at least one key");
        return mono(keys -> keys.exists(arrays(names)));
    }

    @Override
    public Flux<CommandResponse<KeyCommand, DataType>> type(Publisher<KeyCommand> commands) {
        return values(commands, (keys, command) -> keys.type(key(command)));
    }

    @Override
    public Flux<NumericResponse<Collection<ByteBuffer>, Long>> touch(Publisher<Collection<ByteBuffer>> commands) {
        return numbers(commands, (keys, command) -> keys.touch(arrays(command)));
    }

    @Override
    public Flux<MultiValueResponse<ByteBuffer, ByteBuffer>> keys(Publisher<ByteBuffer> patterns) {
        return bufferLists(patterns, (keys, pattern) -> keys.keys(bytes(pattern)));
    }

    @Override
    public Mono<List<ByteBuffer>> keys(RedisClusterNode node, ByteBuffer pattern) {
        return new ReactiveKeyGroup(session.on(node)).keys(pattern);
    }

    @Override
    public Flux<ByteBuffer> scan(ScanOptions options) {
        return pages(keys -> keys.scan(options)).map(ByteBuffer::wrap);
    }

    @Override
    public Mono<ByteBuffer> randomKey() {
        return call(KeyGroup::randomKey, Buffers::wrap);
    }

    @Override
    public Mono<ByteBuffer> randomKey(RedisClusterNode node) {
        return new ReactiveKeyGroup(session.on(node)).randomKey();
    }

    @Override
    public Flux<BooleanResponse<RenameCommand>> rename(Publisher<RenameCommand> commands) {
        return done(commands, (keys, command) -> keys.rename(key(command), bytes(command.getNewKey())));
    }

    @Override
    public Flux<BooleanResponse<RenameCommand>> renameNX(Publisher<RenameCommand> commands) {
        return booleans(commands, (keys, command) -> keys.renameNX(key(command), bytes(command.getNewKey())));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> del(Publisher<KeyCommand> commands) {
        return numbers(commands, (keys, command) -> keys.del(key(command)));
    }

    /** Passing the command on as a supertype would make the JVM look for its class, which Spring Data Redis 4.0 lacks. */
    @Override
    public Flux<BooleanResponse<DelexCommand>> delex(Publisher<DelexCommand> commands) {
        return booleans(commands, (keys, command) -> keys.delex(bytes(command.getKey()), command.getCondition()));
    }

    @Override
    public Flux<NumericResponse<List<ByteBuffer>, Long>> mDel(Publisher<List<ByteBuffer>> commands) {
        return numbers(commands, (keys, command) -> keys.del(arrays(command)));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> unlink(Publisher<KeyCommand> commands) {
        return numbers(commands, (keys, command) -> keys.unlink(key(command)));
    }

    @Override
    public Flux<NumericResponse<List<ByteBuffer>, Long>> mUnlink(Publisher<List<ByteBuffer>> commands) {
        return numbers(commands, (keys, command) -> keys.unlink(arrays(command)));
    }

    @Override
    public Flux<BooleanResponse<ExpireCommand>> applyExpiration(Publisher<ExpireCommand> commands) {
        return booleans(
                commands,
                (keys, command) -> keys.applyExpiration(key(command), command.getExpiration(), command.getOptions()));
    }

    @Override
    public Flux<BooleanResponse<ExpireAtCommand>> expireAt(Publisher<ExpireAtCommand> commands) {
        return booleans(
                commands,
                (keys, command) -> keys.expireAt(
                        key(command),
                        given(command.getExpireAt()).getEpochSecond(),
                        command.getOptions().getCondition()));
    }

    @Override
    public Flux<BooleanResponse<ExpireAtCommand>> pExpireAt(Publisher<ExpireAtCommand> commands) {
        return booleans(
                commands,
                (keys, command) -> keys.pExpireAt(
                        key(command),
                        given(command.getExpireAt()).toEpochMilli(),
                        command.getOptions().getCondition()));
    }

    @Override
    public Flux<BooleanResponse<KeyCommand>> persist(Publisher<KeyCommand> commands) {
        return booleans(commands, (keys, command) -> keys.persist(key(command)));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> ttl(Publisher<KeyCommand> commands) {
        return numbers(commands, (keys, command) -> keys.ttl(key(command)));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> pTtl(Publisher<KeyCommand> commands) {
        return numbers(commands, (keys, command) -> keys.pTtl(key(command)));
    }

    @Override
    public Flux<BooleanResponse<MoveCommand>> move(Publisher<MoveCommand> commands) {
        return booleans(commands, (keys, command) -> keys.move(key(command), given(command.getDatabase())));
    }

    @Override
    public Mono<ValueEncoding> encodingOf(ByteBuffer key) {
        return mono(keys -> keys.encodingOf(bytes(key)));
    }

    @Override
    public Mono<Duration> idletime(ByteBuffer key) {
        return mono(keys -> keys.idletime(bytes(key)));
    }

    @Override
    public Mono<Long> refcount(ByteBuffer key) {
        return mono(keys -> keys.refcount(bytes(key)));
    }
}
