package io.arknet.redis.data;

import io.arknet.redis.args.InsertPosition;
import io.arknet.redis.args.LPosOptions;
import io.arknet.redis.args.ListEnd;
import io.arknet.redis.result.KeyValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisListCommands;

/** Commands on lists. The client moves those that block to connections of their own. */
final class ListGroup extends CommandGroup implements RedisListCommands {
    ListGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Long rPush(byte[] key, byte[]... values) {
        return call(() -> COMMANDS.rpush(key, values));
    }

    @Override
    public @Nullable Long lPush(byte[] key, byte[]... values) {
        return call(() -> COMMANDS.lpush(key, values));
    }

    @Override
    public @Nullable Long rPushX(byte[] key, byte[] value) {
        return call(() -> COMMANDS.rpushx(key, value));
    }

    @Override
    public @Nullable Long lPushX(byte[] key, byte[] value) {
        return call(() -> COMMANDS.lpushx(key, value));
    }

    @Override
    public @Nullable List<Long> lPos(byte[] key, byte[] value, @Nullable Integer rank, @Nullable Integer count) {
        return call(
                () -> COMMANDS.lpos(key, value, count == null ? 1 : count, LPosOptions.rank(rank == null ? 1 : rank)));
    }

    @Override
    public @Nullable Long lLen(byte[] key) {
        return call(() -> COMMANDS.llen(key));
    }

    @Override
    public @Nullable List<byte[]> lRange(byte[] key, long start, long end) {
        return call(() -> COMMANDS.lrange(key, start, end));
    }

    @Override
    public void lTrim(byte[] key, long start, long end) {
        callUnreported(() -> COMMANDS.ltrim(key, start, end));
    }

    @Override
    public byte @Nullable [] lIndex(byte[] key, long index) {
        return call(() -> COMMANDS.lindex(key, index));
    }

    @Override
    public @Nullable Long lInsert(byte[] key, Position where, byte[] pivot, byte[] value) {
        return call(
                () -> COMMANDS.linsert(key, InsertPosition.valueOf(where.name()), pivot, value),
                length -> length == null ? -1L : length);
    }

    @Override
    public byte @Nullable [] lMove(byte[] source, byte[] destination, Direction from, Direction to) {
        return call(() -> COMMANDS.lmove(source, destination, end(from), end(to)));
    }

    @Override
    public byte @Nullable [] bLMove(byte[] source, byte[] destination, Direction from, Direction to, double seconds) {
        Duration timeout = Duration.ofNanos(Math.round(seconds * 1e9));
        return call(() -> COMMANDS.blmove(source, destination, end(from), end(to), timeout));
    }

    @Override
    public void lSet(byte[] key, long index, byte[] value) {
        callUnreported(() -> COMMANDS.lset(key, index, value));
    }

    @Override
    public @Nullable Long lRem(byte[] key, long count, byte[] value) {
        return call(() -> COMMANDS.lrem(key, count, value));
    }

    @Override
    public byte @Nullable [] lPop(byte[] key) {
        return call(() -> COMMANDS.lpop(key));
    }

    @Override
    public @Nullable List<byte[]> lPop(byte[] key, long count) {
        return call(() -> COMMANDS.lpop(key, count));
    }

    @Override
    public byte @Nullable [] rPop(byte[] key) {
        return call(() -> COMMANDS.rpop(key));
    }

    @Override
    public @Nullable List<byte[]> rPop(byte[] key, long count) {
        return call(() -> COMMANDS.rpop(key, count));
    }

    @Override
    public @Nullable List<byte[]> bLPop(int seconds, byte[]... keys) {
        return call(() -> COMMANDS.blpop(Duration.ofSeconds(seconds), keys), ListGroup::keyAndValue);
    }

    @Override
    public @Nullable List<byte[]> bRPop(int seconds, byte[]... keys) {
        return call(() -> COMMANDS.brpop(Duration.ofSeconds(seconds), keys), ListGroup::keyAndValue);
    }

    @Override
    public byte @Nullable [] rPopLPush(byte[] source, byte[] destination) {
        var command = build(() -> COMMANDS.rpoplpush(source, destination));
        return AcrossSlots.applies(session, command)
                ? session.<byte @Nullable []>callAlone(any -> CrossSlotPop.run(session.client(), source, destination))
                : call(() -> command);
    }

    @Override
    public byte @Nullable [] bRPopLPush(int seconds, byte[] source, byte[] destination) {
        return call(() -> COMMANDS.brpoplpush(Duration.ofSeconds(seconds), source, destination));
    }

    private static ListEnd end(Direction direction) {
        return ListEnd.valueOf(direction.name());
    }

    private static @Nullable List<byte[]> keyAndValue(@Nullable KeyValue<byte[], byte[]> popped) {
        return popped == null ? null : new ArrayList<>(List.of(popped.key(), popped.value()));
    }
}
