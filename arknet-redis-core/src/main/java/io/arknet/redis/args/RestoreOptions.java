package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How {@code RESTORE} makes a key. Each method that sets the expiry replaces the previous choice. */
public final class RestoreOptions extends ValueObject {
    private final boolean replaces;
    private final @Nullable Duration ttl;
    private final @Nullable Instant expiresAt;
    private final @Nullable Duration idleTime;
    private final @Nullable Integer frequency;

    private RestoreOptions(
            boolean replaces,
            @Nullable Duration ttl,
            @Nullable Instant expiresAt,
            @Nullable Duration idleTime,
            @Nullable Integer frequency) {
        ExpiryChecks.check(ttl);
        if (idleTime != null && frequency != null) {
            throw new IllegalArgumentException("A key has an idle time or an access frequency, not both");
        }
        if (idleTime != null && idleTime.isNegative()) {
            throw new IllegalArgumentException("The idle time must not be negative, but is " + idleTime);
        }
        if (frequency != null && (frequency < 0 || frequency > 255)) {
            throw new IllegalArgumentException("The frequency must be from 0 to 255, but is " + frequency);
        }
        this.replaces = replaces;
        this.ttl = ttl;
        this.expiresAt = expiresAt;
        this.idleTime = idleTime;
        this.frequency = frequency;
    }

    /** A key that must not exist yet and never expires. */
    public static RestoreOptions defaults() {
        return new RestoreOptions(false, null, null, null, null);
    }

    /** Overwrites the key if it exists. */
    public RestoreOptions replace() {
        return new RestoreOptions(true, ttl, expiresAt, idleTime, frequency);
    }

    /** Makes the key expire after a time, which must be positive. */
    public RestoreOptions expireAfter(Duration ttl) {
        return new RestoreOptions(replaces, requireNonNull(ttl, "The time to live is null"), null, idleTime, frequency);
    }

    /** Makes the key expire at a time on the server's clock. */
    public RestoreOptions expireAt(Instant time) {
        return new RestoreOptions(replaces, null, requireNonNull(time, "The time is null"), idleTime, frequency);
    }

    /** Has LRU eviction treat the key as unused for so long, in whole seconds. */
    public RestoreOptions idleTime(Duration idleTime) {
        return new RestoreOptions(
                replaces, ttl, expiresAt, requireNonNull(idleTime, "The idle time is null"), frequency);
    }

    /** Sets the access counter that LFU eviction keeps for the key, from 0 to 255. */
    public RestoreOptions frequency(int frequency) {
        return new RestoreOptions(replaces, ttl, expiresAt, idleTime, frequency);
    }

    public boolean replaces() {
        return replaces;
    }

    public @Nullable Duration ttl() {
        return ttl;
    }

    public @Nullable Instant expiresAt() {
        return expiresAt;
    }

    public @Nullable Duration idleTime() {
        return idleTime;
    }

    public @Nullable Integer frequency() {
        return frequency;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {replaces, ttl, expiresAt, idleTime, frequency};
    }
}
