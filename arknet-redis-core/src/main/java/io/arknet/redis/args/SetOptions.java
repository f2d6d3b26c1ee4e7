package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When {@code SET} writes, and what becomes of the key's expiry, which by default is removed. Each method that sets
 * the expiry replaces the previous choice. For {@code msetex} and {@code hsetex}, they apply to every key or field.
 *
 * <pre>{@code
 * boolean locked = redis.set("lock", token, SetOptions.ifAbsent().expireAfter(Duration.ofSeconds(30)));
 * }</pre>
 */
public final class SetOptions extends ValueObject {
    /** What must be true of the key for it to be written. */
    public enum Condition {
        ALWAYS,
        IF_ABSENT,
        IF_PRESENT
    }

    private final Condition condition;
    private final @Nullable Duration ttl;
    private final @Nullable Instant expiresAt;
    private final boolean keepsTtl;

    private SetOptions(Condition condition, @Nullable Duration ttl, @Nullable Instant expiresAt, boolean keepsTtl) {
        requireNonNull(condition, "The condition is null");
        ExpiryChecks.check(ttl);
        this.condition = condition;
        this.ttl = ttl;
        this.expiresAt = expiresAt;
        this.keepsTtl = keepsTtl;
    }

    /** Writes whether or not the key exists. */
    public static SetOptions always() {
        return new SetOptions(Condition.ALWAYS, null, null, false);
    }

    /** Writes only if the key does not exist ({@code NX}). */
    public static SetOptions ifAbsent() {
        return new SetOptions(Condition.IF_ABSENT, null, null, false);
    }

    /** Writes only if the key exists ({@code XX}). */
    public static SetOptions ifPresent() {
        return new SetOptions(Condition.IF_PRESENT, null, null, false);
    }

    /** Makes the key expire after a time, which must be positive. */
    public SetOptions expireAfter(Duration ttl) {
        return new SetOptions(condition, requireNonNull(ttl, "The time to live is null"), null, false);
    }

    /** Makes the key expire at a time on the server's clock. */
    public SetOptions expireAt(Instant time) {
        return new SetOptions(condition, null, requireNonNull(time, "The time is null"), false);
    }

    /** Keeps the expiry that the key has. */
    public SetOptions keepTtl() {
        return new SetOptions(condition, null, null, true);
    }

    public Condition condition() {
        return condition;
    }

    public @Nullable Duration ttl() {
        return ttl;
    }

    public @Nullable Instant expiresAt() {
        return expiresAt;
    }

    public boolean keepsTtl() {
        return keepsTtl;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {condition, ttl, expiresAt, keepsTtl};
    }
}
