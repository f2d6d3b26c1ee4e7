package io.arknet.redis.data;

import static org.springframework.data.redis.connection.ExpirationOptions.Condition.ALWAYS;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.result.KeyValue;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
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
    HashGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Boolean hSet(byte[] key, byte[] field, byte[] value) {
        return call(() -> COMMANDS.hset(key, field, value));
    }

    @Override
    public @Nullable Boolean hSetNX(byte[] key, byte[] field, byte[] value) {
        return call(() -> COMMANDS.hsetnx(key, field, value));
    }

    @Override
    public byte @Nullable [] hGet(byte[] key, byte[] field) {
        return call(() -> COMMANDS.hget(key, field));
    }

    @Override
    public @Nullable List<byte @Nullable []> hMGet(byte[] key, byte[]... fields) {
        return call(() -> COMMANDS.hmget(key, fields));
    }

    @Override
    public void hMSet(byte[] key, Map<byte[], byte[]> entries) {
        callUnreported(() -> COMMANDS.hmset(key, entries));
    }

    @Override
    public @Nullable Long hIncrBy(byte[] key, byte[] field, long increment) {
        return call(() -> COMMANDS.hincrby(key, field, increment));
    }

    @Override
    public @Nullable Double hIncrBy(byte[] key, byte[] field, double increment) {
        return call(() -> COMMANDS.hincrbyfloat(key, field, increment));
    }

    @Override
    public @Nullable Boolean hExists(byte[] key, byte[] field) {
        return call(() -> COMMANDS.hexists(key, field));
    }

    @Override
    public @Nullable Long hDel(byte[] key, byte[]... fields) {
        return call(() -> COMMANDS.hdel(key, fields));
    }

    @Override
    public @Nullable Long hLen(byte[] key) {
        return call(() -> COMMANDS.hlen(key));
    }

    @Override
    public @Nullable Set<byte[]> hKeys(byte[] key) {
        return call(() -> COMMANDS.hkeys(key), LinkedHashSet::new);
    }

    @Override
    public @Nullable List<byte[]> hVals(byte[] key) {
        return call(() -> COMMANDS.hvals(key));
    }

    @Override
    public @Nullable Map<byte[], byte[]> hGetAll(byte[] key) {
        return call(() -> COMMANDS.hgetall(key));
    }

    @Override
    public byte @Nullable [] hRandField(byte[] key) {
        return call(() -> COMMANDS.hrandfield(key));
    }

    @Override
    public Map.@Nullable Entry<byte[], byte[]> hRandFieldWithValues(byte[] key) {
        return call(() -> COMMANDS.hrandfieldWithValues(key, 1), found -> found.isEmpty() ? null : entry(found.get(0)));
    }

    @Override
    public @Nullable List<byte[]> hRandField(byte[] key, long count) {
        return call(() -> COMMANDS.hrandfield(key, count));
    }

    @Override
    public @Nullable List<Map.Entry<byte[], byte[]>> hRandFieldWithValues(byte[] key, long count) {
        return call(() -> COMMANDS.hrandfieldWithValues(key, count), found -> each(found, HashGroup::entry));
    }

    @Override
    public @Nullable Cursor<Map.Entry<byte[], byte[]>> hScan(byte[] key, @Nullable ScanOptions options) {
        return session.scan(
                new Pages<>((cursor, page) -> COMMANDS.hscan(key, cursor, page), options, HashGroup::entry));
    }

    @Override
    public @Nullable Long hStrLen(byte[] key, byte[] field) {
        return call(() -> COMMANDS.hstrlen(key, field));
    }

    @Override
    public @Nullable List<Long> hExpire(byte[] key, long seconds, Condition condition, byte[]... fields) {
        return codes(() -> condition == ALWAYS
                ? COMMANDS.hexpire(key, seconds, List.of(fields))
                : COMMANDS.hexpire(key, seconds, KeyGroup.only(condition), List.of(fields)));
    }

    @Override
    public @Nullable List<Long> hpExpire(byte[] key, long millis, Condition condition, byte[]... fields) {
        Duration ttl = Duration.ofMillis(millis);
        return codes(() -> condition == ALWAYS
                ? COMMANDS.hexpire(key, ttl, List.of(fields))
                : COMMANDS.hexpire(key, ttl, KeyGroup.only(condition), List.of(fields)));
    }

    @Override
    public @Nullable List<Long> hExpireAt(byte[] key, long epochSeconds, Condition condition, byte[]... fields) {
        return codes(() -> condition == ALWAYS
                ? COMMANDS.hexpireat(key, epochSeconds, List.of(fields))
                : COMMANDS.hexpireat(key, epochSeconds, KeyGroup.only(condition), List.of(fields)));
    }

    @Override
    public @Nullable List<Long> hpExpireAt(byte[] key, long epochMillis, Condition condition, byte[]... fields) {
        Instant time = Instant.ofEpochMilli(epochMillis);
        return codes(() -> condition == ALWAYS
                ? COMMANDS.hexpireat(key, time, List.of(fields))
                : COMMANDS.hexpireat(key, time, KeyGroup.only(condition), List.of(fields)));
    }

    @Override
    public @Nullable List<Long> hPersist(byte[] key, byte[]... fields) {
        return codes(() -> COMMANDS.hpersist(key, fields));
    }

    @Override
    public @Nullable List<Long> hTtl(byte[] key, byte[]... fields) {
        return hTtl(key, TimeUnit.SECONDS, fields);
    }

    @Override
    public @Nullable List<Long> hTtl(byte[] key, TimeUnit unit, byte[]... fields) {
        return call(
                () -> COMMANDS.httl(key, fields).decodedBy(HashGroup::numbers),
                times -> each(times, seconds -> Converters.secondsToTimeUnit(seconds, unit)));
    }

    @Override
    public @Nullable List<Long> hpTtl(byte[] key, byte[]... fields) {
        return codes(() -> COMMANDS.hpttl(key, fields));
    }

    @Override
    public @Nullable List<byte @Nullable []> hGetDel(byte[] key, byte[]... fields) {
        return call(() -> COMMANDS.hgetdel(key, fields));
    }

    @Override
    public @Nullable List<byte @Nullable []> hGetEx(byte[] key, @Nullable Expiration expiration, byte[]... fields) {
        return call(() -> getting(key, expiration, Arrays.asList(fields)));
    }

    @Override
    public @Nullable Boolean hSetEx(
            byte[] key, Map<byte[], byte[]> entries, HashFieldSetOption condition, @Nullable Expiration expiration) {
        Assert.notNull(condition, "The condition is null");
        Expiration expiry = expiration == null ? Expiration.persistent() : expiration;
        SetOptions options = condition == HashFieldSetOption.IF_NONE_EXIST
                ? SetOptions.ifAbsent()
                : condition == HashFieldSetOption.IF_ALL_EXIST ? SetOptions.ifPresent() : SetOptions.always();
        return call(() -> COMMANDS.hsetex(key, entries, WriteOptions.expiring(options, expiry)));
    }

    /** Spring wants the server's own number for each field. */
    private @Nullable List<Long> codes(Supplier<Command<?>> command) {
        return call(() -> command.get().decodedBy(HashGroup::numbers));
    }

    private static List<Long> numbers(Reply reply) {
        return each(reply.asList(), Reply::asLong);
    }

    private static Command<List<byte @Nullable []>> getting(
            byte[] key, @Nullable Expiration expiration, List<byte[]> fields) {
        if (expiration == null || expiration.isKeepTtl()) {
            return COMMANDS.hgetex(key, fields);
        } else if (expiration.isPersistent()) {
            return COMMANDS.hgetexPersist(key, fields);
        }
        long millis = expiration.getExpirationTimeInMilliseconds();
        return expiration.isUnixTimestamp()
                ? COMMANDS.hgetex(key, Instant.ofEpochMilli(millis), fields)
                : COMMANDS.hgetex(key, Duration.ofMillis(millis), fields);
    }

    private static Map.Entry<byte[], byte[]> entry(KeyValue<byte[], byte[]> pair) {
        return Converters.entryOf(pair.key(), pair.value());
    }
}
