package io.arknet.redis.data;

import static org.springframework.data.redis.connection.ExpirationOptions.Condition.ALWAYS;

import io.arknet.redis.args.CopyOptions;
import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.args.RestoreOptions;
import io.arknet.redis.args.SortOptions;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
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
import org.springframework.data.redis.core.types.Expiration;
import org.springframework.util.Assert;

/** Commands on keys of any type. */
final class KeyGroup extends CommandGroup implements RedisKeyCommands {
    KeyGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Boolean copy(byte[] source, byte[] target, boolean replace) {
        return copy(source, target, replace, null);
    }

    @Nullable
    Boolean copy(byte[] source, byte[] target, boolean replace, @Nullable Integer database) {
        CopyOptions options = replace ? CopyOptions.defaults().replace() : CopyOptions.defaults();
        return call(() -> COMMANDS.copy(source, target, database == null ? options : options.toDatabase(database)));
    }

    @Override
    public @Nullable String digest(byte[] key) {
        return call(() -> COMMANDS.digest(key));
    }

    @Override
    public @Nullable Boolean exists(byte[] key) {
        return call(() -> COMMANDS.exists(key), count -> count > 0);
    }

    @Override
    public @Nullable Long exists(byte[]... keys) {
        return call(() -> COMMANDS.exists(keys));
    }

    @Override
    public @Nullable Long del(byte[]... keys) {
        return call(() -> COMMANDS.del(keys));
    }

    @Override
    public @Nullable Boolean delex(byte[] key, CompareCondition condition) {
        return call(() -> COMMANDS.delex(key, WriteOptions.comparing(condition)));
    }

    @Override
    public @Nullable Long unlink(byte[]... keys) {
        return call(() -> COMMANDS.unlink(keys));
    }

    @Override
    public @Nullable DataType type(byte[] key) {
        return call(() -> COMMANDS.type(key), DataType::fromCode);
    }

    @Override
    public @Nullable Long touch(byte[]... keys) {
        return call(() -> COMMANDS.touch(keys));
    }

    @Override
    public @Nullable Set<byte[]> keys(byte[] pattern) {
        return call(() -> COMMANDS.keys(pattern), LinkedHashSet::new);
    }

    @Override
    public @Nullable Cursor<byte[]> scan(@Nullable ScanOptions options) {
        return session.scan(new Pages<>(COMMANDS::scan, options, found -> found));
    }

    @Override
    public byte @Nullable [] randomKey() {
        return call(COMMANDS::randomkey);
    }

    @Override
    public void rename(byte[] oldKey, byte[] newKey) {
        if (AcrossSlots.applies(session, oldKey, newKey)) {
            session.runAlone(any -> new CrossSlotRename(session.client(), session.pool(), oldKey, newKey, true).run());
        } else {
            callUnreported(() -> COMMANDS.rename(oldKey, newKey));
        }
    }

    @Override
    public @Nullable Boolean renameNX(byte[] oldKey, byte[] newKey) {
        return AcrossSlots.applies(session, oldKey, newKey)
                ? session.callAlone(
                        any -> new CrossSlotRename(session.client(), session.pool(), oldKey, newKey, false).run())
                : call(() -> COMMANDS.renamenx(oldKey, newKey));
    }

    @Override
    public @Nullable Boolean expire(byte[] key, long seconds, ExpirationOptions.Condition condition) {
        return call(() ->
                condition == ALWAYS ? COMMANDS.expire(key, seconds) : COMMANDS.expire(key, seconds, only(condition)));
    }

    @Override
    public @Nullable Boolean pExpire(byte[] key, long millis, ExpirationOptions.Condition condition) {
        // A negative time deletes the key, as zero does.
        Duration ttl = Duration.ofMillis(Math.max(0, millis));
        return call(() -> condition == ALWAYS ? COMMANDS.expire(key, ttl) : COMMANDS.expire(key, ttl, only(condition)));
    }

    @Override
    public @Nullable Boolean expireAt(byte[] key, long epochSeconds, ExpirationOptions.Condition condition) {
        return call(() -> condition == ALWAYS
                ? COMMANDS.expireat(key, epochSeconds)
                : COMMANDS.expireat(key, epochSeconds, only(condition)));
    }

    @Override
    public @Nullable Boolean pExpireAt(byte[] key, long epochMillis, ExpirationOptions.Condition condition) {
        Instant time = Instant.ofEpochMilli(epochMillis);
        return call(() ->
                condition == ALWAYS ? COMMANDS.expireat(key, time) : COMMANDS.expireat(key, time, only(condition)));
    }

    /** The inherited method would send milliseconds as seconds. */
    @Override
    public @Nullable Boolean applyExpiration(byte[] key, Expiration expiration, ExpirationOptions options) {
        Assert.isTrue(expiration != null && options != null, "The expiry or its options are null");
        if (expiration.isPersistent() || expiration.getTimeUnit() == TimeUnit.SECONDS) {
            return RedisKeyCommands.super.applyExpiration(key, expiration, options);
        }
        long millis = expiration.getExpirationTimeInMilliseconds();
        return expiration.isUnixTimestamp()
                ? pExpireAt(key, millis, options.getCondition())
                : pExpire(key, millis, options.getCondition());
    }

    @Override
    public @Nullable Boolean persist(byte[] key) {
        return call(() -> COMMANDS.persist(key));
    }

    @Override
    public @Nullable Boolean move(byte[] key, int database) {
        return call(() -> COMMANDS.move(key, database));
    }

    @Override
    public @Nullable Long ttl(byte[] key) {
        return ttl(key, TimeUnit.SECONDS);
    }

    @Override
    public @Nullable Long ttl(byte[] key, TimeUnit unit) {
        return call(() -> COMMANDS.ttl(key), ttl -> remaining(ttl, unit));
    }

    @Override
    public @Nullable Long pTtl(byte[] key) {
        return pTtl(key, TimeUnit.MILLISECONDS);
    }

    @Override
    public @Nullable Long pTtl(byte[] key, TimeUnit unit) {
        return call(() -> COMMANDS.pttl(key), ttl -> remaining(ttl, unit));
    }

    @Override
    public @Nullable List<byte @Nullable []> sort(byte[] key, @Nullable SortParameters parameters) {
        return call(() -> COMMANDS.sort(key, sorting(parameters)));
    }

    @Override
    public @Nullable Long sort(byte[] key, @Nullable SortParameters parameters, byte[] destination) {
        if (AcrossSlots.applies(session, key, destination)) {
            var sort = build(() -> COMMANDS.sort(key, sorting(parameters)));
            return session.callAlone(any -> AcrossSlots.storeList(session.client(), sort, destination));
        }
        return call(() -> COMMANDS.sortStore(key, sorting(parameters), destination));
    }

    @Override
    public byte @Nullable [] dump(byte[] key) {
        return call(() -> COMMANDS.dump(key));
    }

    @Override
    public void restore(byte[] key, long ttlMillis, byte[] dump, boolean replace) {
        RestoreOptions options = replace ? RestoreOptions.defaults().replace() : RestoreOptions.defaults();
        callUnreported(() -> COMMANDS.restore(
                key, dump, ttlMillis == 0 ? options : options.expireAfter(Duration.ofMillis(ttlMillis))));
    }

    @Override
    public @Nullable ValueEncoding encodingOf(byte[] key) {
        return call(() -> COMMANDS.objectEncoding(key), ValueEncoding::of);
    }

    @Override
    public @Nullable Duration idletime(byte[] key) {
        return call(() -> COMMANDS.objectIdletime(key));
    }

    @Override
    public @Nullable Long refcount(byte[] key) {
        return call(() -> COMMANDS.objectRefcount(key));
    }

    /** Spring's codes are the server's: -2 for no key, and -1 for no expiry. */
    private static long remaining(TimeToLive ttl, TimeUnit unit) {
        Duration remaining = ttl.remaining();
        if (remaining == null) {
            return ttl.exists() ? -1 : -2;
        }
        return unit.convert(remaining);
    }

    /** For any condition but {@code ALWAYS}. */
    static ExpireCondition only(ExpirationOptions.Condition condition) {
        return ExpireCondition.valueOf(condition.name());
    }

    private static SortOptions sorting(@Nullable SortParameters parameters) {
        if (parameters == null) {
            return SortOptions.ascending();
        }
        SortOptions options =
                parameters.getOrder() == SortParameters.Order.DESC ? SortOptions.descending() : SortOptions.ascending();
        SortParameters.Range limit = parameters.getLimit();
        if (limit != null) {
            options = options.limit(Math.max(0, limit.getStart()), limit.getCount());
        }
        for (byte[] pattern : Objects.requireNonNullElse(parameters.getGetPattern(), new byte[0][])) {
            options = options.get(pattern);
        }
        byte[] by = parameters.getByPattern();
        options = by == null ? options : options.by(by);
        return Objects.equals(parameters.isAlphabetic(), true) ? options.alpha() : options;
    }
}
