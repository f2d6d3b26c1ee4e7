package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.read;
import static io.arknet.redis.data.CustomCommand.write;

import io.arknet.redis.Reply;
import io.arknet.redis.args.CopyOptions;
import io.arknet.redis.args.RestoreOptions;
import io.arknet.redis.internal.definitions.KeyCommands;
import io.arknet.redis.internal.definitions.KeyExpiryCommands;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.connection.DataType;
import org.springframework.data.redis.connection.ExpirationOptions;
import org.springframework.data.redis.connection.RedisKeyCommands;
import org.springframework.data.redis.connection.SortParameters;
import org.springframework.data.redis.connection.ValueEncoding;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;

/** Commands on keys of any type. */
final class KeyGroup extends CommandGroup implements RedisKeyCommands {
    private static final KeyCommands<byte[], byte[]> KEYS = new KeyCommands<>(BYTES);
    private static final KeyExpiryCommands<byte[], byte[]> EXPIRY = new KeyExpiryCommands<>(BYTES);

    KeyGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Boolean copy(byte[] source, byte[] target, boolean replace) {
        return call(() -> KEYS.copy(source, target, new CopyOptions(null, replace)));
    }

    @Override
    public @Nullable String digest(byte[] key) {
        return call(() -> read("DIGEST").key(key).returns(Replies::text));
    }

    @Override
    public @Nullable Boolean exists(byte[] key) {
        return call(() -> KEYS.exists(key), count -> count > 0);
    }

    @Override
    public @Nullable Long exists(byte[]... keys) {
        return call(() -> KEYS.exists(keys));
    }

    @Override
    public @Nullable Long del(byte[]... keys) {
        return call(() -> KEYS.del(keys));
    }

    @Override
    public @Nullable Boolean delex(byte[] key, CompareCondition condition) {
        return call(() -> write("DELEX").key(key).condition(condition).returns(Replies::isOne));
    }

    @Override
    public @Nullable Long unlink(byte[]... keys) {
        return call(() -> KEYS.unlink(keys));
    }

    @Override
    public @Nullable DataType type(byte[] key) {
        return call(() -> KEYS.type(key), DataType::fromCode);
    }

    @Override
    public @Nullable Long touch(byte[]... keys) {
        return call(() -> KEYS.touch(keys));
    }

    @Override
    public @Nullable Set<byte[]> keys(byte[] pattern) {
        return call(() -> KEYS.keys(pattern), LinkedHashSet::new);
    }

    @Override
    public Cursor<byte[]> scan(@Nullable ScanOptions options) {
        return PagedCursor.open(session, () -> read("SCAN"), options, page -> each(page.asList(), Reply::asBytes));
    }

    @Override
    public byte @Nullable [] randomKey() {
        return call(KEYS::randomkey);
    }

    @Override
    public void rename(byte[] oldKey, byte[] newKey) {
        if (AcrossSlots.applies(session, oldKey, newKey)) {
            session.runAlone(any -> new CrossSlotRename(session.client(), session.pool(), oldKey, newKey).run());
        } else {
            callUnreported(() -> KEYS.rename(oldKey, newKey));
        }
    }

    @Override
    public @Nullable Boolean renameNX(byte[] oldKey, byte[] newKey) {
        return call(() -> KEYS.renamenx(oldKey, newKey));
    }

    @Override
    public @Nullable Boolean expire(byte[] key, long seconds, ExpirationOptions.Condition condition) {
        return expiry("EXPIRE", key, seconds, condition);
    }

    @Override
    public @Nullable Boolean pExpire(byte[] key, long millis, ExpirationOptions.Condition condition) {
        return expiry("PEXPIRE", key, millis, condition);
    }

    @Override
    public @Nullable Boolean expireAt(byte[] key, long epochSeconds, ExpirationOptions.Condition condition) {
        return expiry("EXPIREAT", key, epochSeconds, condition);
    }

    @Override
    public @Nullable Boolean pExpireAt(byte[] key, long epochMillis, ExpirationOptions.Condition condition) {
        return expiry("PEXPIREAT", key, epochMillis, condition);
    }

    @Override
    public @Nullable Boolean persist(byte[] key) {
        return call(() -> EXPIRY.persist(key));
    }

    @Override
    public @Nullable Boolean move(byte[] key, int database) {
        return call(() -> KEYS.move(key, database));
    }

    @Override
    public @Nullable Long ttl(byte[] key) {
        return ttl(key, TimeUnit.SECONDS);
    }

    @Override
    public @Nullable Long ttl(byte[] key, TimeUnit unit) {
        return call(() -> EXPIRY.ttl(key), ttl -> remaining(ttl, unit));
    }

    @Override
    public @Nullable Long pTtl(byte[] key) {
        return pTtl(key, TimeUnit.MILLISECONDS);
    }

    @Override
    public @Nullable Long pTtl(byte[] key, TimeUnit unit) {
        return call(() -> EXPIRY.pttl(key), ttl -> remaining(ttl, unit));
    }

    @Override
    public @Nullable List<byte @Nullable []> sort(byte[] key, @Nullable SortParameters parameters) {
        return call(() -> sorting(key, parameters).returns(Replies::values));
    }

    @Override
    public @Nullable Long sort(byte[] key, @Nullable SortParameters parameters, byte[] destination) {
        return call(() -> sorting(key, parameters).arg("STORE").key(destination).returns(Reply::asLong));
    }

    @Override
    public byte @Nullable [] dump(byte[] key) {
        return call(() -> KEYS.dump(key));
    }

    @Override
    public void restore(byte[] key, long ttlMillis, byte[] dump, boolean replace) {
        Duration ttl = ttlMillis == 0 ? null : Duration.ofMillis(ttlMillis);
        callUnreported(() -> KEYS.restore(key, dump, new RestoreOptions(replace, ttl, null, null, null)));
    }

    @Override
    public @Nullable ValueEncoding encodingOf(byte[] key) {
        return call(() -> KEYS.objectEncoding(key), ValueEncoding::of);
    }

    @Override
    public @Nullable Duration idletime(byte[] key) {
        return call(() -> KEYS.objectIdletime(key));
    }

    @Override
    public @Nullable Long refcount(byte[] key) {
        return call(() -> KEYS.objectRefcount(key));
    }

    /** Spring's codes are the server's: -2 for no key, and -1 for no expiry. */
    private static long remaining(TimeToLive ttl, TimeUnit unit) {
        Duration remaining = ttl.remaining();
        if (remaining == null) {
            return ttl.exists() ? -1 : -2;
        }
        return unit.convert(remaining);
    }

    private @Nullable Boolean expiry(String name, byte[] key, long time, ExpirationOptions.Condition condition) {
        return call(() -> write(name).key(key).arg(time).condition(condition).returns(Replies::isOne));
    }

    private static CustomCommand sorting(byte[] key, @Nullable SortParameters parameters) {
        CustomCommand command = write("SORT").key(key);
        if (parameters == null) {
            return command;
        }
        SortParameters.Range limit = parameters.getLimit();
        if (limit != null) {
            command.arg("LIMIT").arg(limit.getStart()).arg(limit.getCount());
        }
        byte[][] patterns = parameters.getGetPattern();
        if (patterns != null) {
            Arrays.stream(patterns).forEach(pattern -> command.option("GET", pattern));
        }
        return command.option("BY", parameters.getByPattern())
                .flag("DESC", parameters.getOrder() == SortParameters.Order.DESC)
                .flag("ALPHA", Objects.equals(parameters.isAlphabetic(), true));
    }
}
