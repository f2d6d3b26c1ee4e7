package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.read;
import static io.arknet.redis.data.CustomCommand.write;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.definitions.HashCommands;
import io.arknet.redis.result.KeyValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ExpirationOptions.Condition;
import org.springframework.data.redis.connection.RedisHashCommands;
import org.springframework.data.redis.connection.convert.Converters;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.types.Expiration;
import org.springframework.util.Assert;

/** Commands on hashes and the expiry of their fields. */
final class HashGroup extends CommandGroup implements RedisHashCommands {
    private static final HashCommands<byte[], byte[]> HASHES = new HashCommands<>(BYTES);

    HashGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Boolean hSet(byte[] key, byte[] field, byte[] value) {
        return call(() -> HASHES.hset(key, field, value));
    }

    @Override
    public @Nullable Boolean hSetNX(byte[] key, byte[] field, byte[] value) {
        return call(() -> HASHES.hsetnx(key, field, value));
    }

    @Override
    public byte @Nullable [] hGet(byte[] key, byte[] field) {
        return call(() -> HASHES.hget(key, field));
    }

    @Override
    public @Nullable List<byte @Nullable []> hMGet(byte[] key, byte[]... fields) {
        return call(() -> HASHES.hmget(key, fields));
    }

    @Override
    public void hMSet(byte[] key, Map<byte[], byte[]> entries) {
        callUnreported(() -> HASHES.hmset(key, entries));
    }

    @Override
    public @Nullable Long hIncrBy(byte[] key, byte[] field, long increment) {
        return call(() -> HASHES.hincrby(key, field, increment));
    }

    @Override
    public @Nullable Double hIncrBy(byte[] key, byte[] field, double increment) {
        return call(() -> HASHES.hincrbyfloat(key, field, increment));
    }

    @Override
    public @Nullable Boolean hExists(byte[] key, byte[] field) {
        return call(() -> HASHES.hexists(key, field));
    }

    @Override
    public @Nullable Long hDel(byte[] key, byte[]... fields) {
        return call(() -> HASHES.hdel(key, fields));
    }

    @Override
    public @Nullable Long hLen(byte[] key) {
        return call(() -> HASHES.hlen(key));
    }

    @Override
    public @Nullable Set<byte[]> hKeys(byte[] key) {
        return call(() -> HASHES.hkeys(key), LinkedHashSet::new);
    }

    @Override
    public @Nullable List<byte[]> hVals(byte[] key) {
        return call(() -> HASHES.hvals(key));
    }

    @Override
    public @Nullable Map<byte[], byte[]> hGetAll(byte[] key) {
        return call(() -> HASHES.hgetall(key));
    }

    @Override
    public byte @Nullable [] hRandField(byte[] key) {
        return call(() -> HASHES.hrandfield(key));
    }

    @Override
    public Map.@Nullable Entry<byte[], byte[]> hRandFieldWithValues(byte[] key) {
        return call(() -> HASHES.hrandfieldWithValues(key, 1), found -> found.isEmpty() ? null : entry(found.get(0)));
    }

    @Override
    public @Nullable List<byte[]> hRandField(byte[] key, long count) {
        return call(() -> HASHES.hrandfield(key, count));
    }

    @Override
    public @Nullable List<Map.Entry<byte[], byte[]>> hRandFieldWithValues(byte[] key, long count) {
        return call(() -> HASHES.hrandfieldWithValues(key, count), found -> each(found, HashGroup::entry));
    }

    @Override
    public Cursor<Map.Entry<byte[], byte[]>> hScan(byte[] key, @Nullable ScanOptions options) {
        return PagedCursor.open(session, () -> read("HSCAN").key(key), options, Replies::entries);
    }

    @Override
    public @Nullable Long hStrLen(byte[] key, byte[] field) {
        return call(() -> HASHES.hstrlen(key, field));
    }

    @Override
    public @Nullable List<Long> hExpire(byte[] key, long seconds, Condition condition, byte[]... fields) {
        return expiry("HEXPIRE", key, seconds, condition, fields);
    }

    @Override
    public @Nullable List<Long> hpExpire(byte[] key, long millis, Condition condition, byte[]... fields) {
        return expiry("HPEXPIRE", key, millis, condition, fields);
    }

    @Override
    public @Nullable List<Long> hExpireAt(byte[] key, long epochSeconds, Condition condition, byte[]... fields) {
        return expiry("HEXPIREAT", key, epochSeconds, condition, fields);
    }

    @Override
    public @Nullable List<Long> hpExpireAt(byte[] key, long epochMillis, Condition condition, byte[]... fields) {
        return expiry("HPEXPIREAT", key, epochMillis, condition, fields);
    }

    @Override
    public @Nullable List<Long> hPersist(byte[] key, byte[]... fields) {
        return call(() -> codes(write("HPERSIST").key(key), fields));
    }

    @Override
    public @Nullable List<Long> hTtl(byte[] key, byte[]... fields) {
        return hTtl(key, TimeUnit.SECONDS, fields);
    }

    @Override
    public @Nullable List<Long> hTtl(byte[] key, TimeUnit unit, byte[]... fields) {
        return call(
                () -> codes(read("HTTL").key(key), fields),
                times -> each(times, seconds -> Converters.secondsToTimeUnit(seconds, unit)));
    }

    @Override
    public @Nullable List<Long> hpTtl(byte[] key, byte[]... fields) {
        return call(() -> codes(read("HPTTL").key(key), fields));
    }

    @Override
    public @Nullable List<byte @Nullable []> hGetDel(byte[] key, byte[]... fields) {
        return call(() -> naming(write("HGETDEL").key(key), fields).returns(Replies::values));
    }

    @Override
    public @Nullable List<byte @Nullable []> hGetEx(byte[] key, @Nullable Expiration expiration, byte[]... fields) {
        Expiration expiry = expiration == null ? Expiration.keepTtl() : expiration;
        return call(() ->
                naming(write("HGETEX").key(key).expiryOfRead(expiry), fields).returns(Replies::values));
    }

    @Override
    public @Nullable Boolean hSetEx(
            byte[] key, Map<byte[], byte[]> entries, HashFieldSetOption condition, @Nullable Expiration expiration) {
        Assert.notNull(condition, "The condition is null");
        return call(() -> write("HSETEX")
                .key(key)
                .expiryOfWrite(expiration == null ? Expiration.persistent() : expiration)
                .flag("FNX", condition == HashFieldSetOption.IF_NONE_EXIST)
                .flag("FXX", condition == HashFieldSetOption.IF_ALL_EXIST)
                .arg("FIELDS")
                .arg(entries.size())
                .pairs(entries)
                .returns(Replies::isOne));
    }

    private @Nullable List<Long> expiry(String name, byte[] key, long time, Condition condition, byte[][] fields) {
        return call(() -> codes(write(name).key(key).arg(time).condition(condition), fields));
    }

    /** Spring wants the server's own number for each field. */
    private static Command<List<Long>> codes(CustomCommand command, byte[][] fields) {
        return naming(command, fields).returns(reply -> each(Replies.elements(reply), Reply::asLong));
    }

    private static CustomCommand naming(CustomCommand command, byte[][] fields) {
        return command.arg("FIELDS").arg(fields.length).args(fields);
    }

    private static Map.Entry<byte[], byte[]> entry(KeyValue<byte[], byte[]> pair) {
        return Converters.entryOf(pair.key(), pair.value());
    }
}
