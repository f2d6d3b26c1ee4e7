package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * What a string must hold for {@code set} or {@code delex} to act. Values are compared as their codec encodes them. A
 * missing key equals nothing.
 *
 * <pre>{@code
 * boolean released = redis.delex("lock", ValueCondition.equalTo(token));
 * }</pre>
 */
public final class ValueCondition<V> extends ValueObject {
    private static final int DIGEST_LENGTH = 16;

    private final @Nullable V value;
    private final @Nullable String digest;
    private final boolean negated;

    private ValueCondition(@Nullable V value, @Nullable String digest, boolean negated) {
        this.value = value;
        this.digest = digest;
        this.negated = negated;
    }

    /** It holds this value ({@code IFEQ}). */
    public static <V> ValueCondition<V> equalTo(V value) {
        return new ValueCondition<>(requireNonNull(value, "The value is null"), null, false);
    }

    /** It does not hold this value ({@code IFNE}). */
    public static <V> ValueCondition<V> notEqualTo(V value) {
        return new ValueCondition<>(requireNonNull(value, "The value is null"), null, true);
    }

    /** Its value has this digest, as {@code digest} returns it ({@code IFDEQ}). */
    public static <V> ValueCondition<V> digestEqualTo(String digest) {
        return new ValueCondition<>(null, checked(digest), false);
    }

    /** Its value does not have this digest ({@code IFDNE}). */
    public static <V> ValueCondition<V> digestNotEqualTo(String digest) {
        return new ValueCondition<>(null, checked(digest), true);
    }

    private static String checked(String digest) {
        if (requireNonNull(digest, "The digest is null").length() != DIGEST_LENGTH
                || !digest.chars().allMatch(HexFormat::isHexDigit)) {
            throw new IllegalArgumentException("A digest is 16 hexadecimal digits, as DIGEST returns it");
        }
        return digest;
    }

    /** The value to compare with, or null if digests are compared. */
    public @Nullable V value() {
        return value;
    }

    /** The digest to compare with, or null if values are compared. */
    public @Nullable String digest() {
        return digest;
    }

    /** Whether the two must differ. */
    public boolean negated() {
        return negated;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {value, digest, negated};
    }

    /** Without the value, which may be secret. */
    @Override
    public String toString() {
        return "ValueCondition[" + (digest == null ? "value" : "digest") + (negated ? " differs]" : " equals]");
    }
}
