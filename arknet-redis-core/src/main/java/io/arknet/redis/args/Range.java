package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * An interval of scores, of members in byte order, or of stream IDs. The lower end always comes first, even for
 * commands that read in reverse.
 *
 * @param lower the lower end, or null for none
 * @param upper the upper end, or null for none
 */
public record Range<T>(
        @Nullable T lower, boolean lowerIncluded, @Nullable T upper, boolean upperIncluded) {
    /** Everything. */
    public static <T> Range<T> all() {
        return new Range<>(null, true, null, true);
    }

    /** Includes both ends. */
    public static <T> Range<T> closed(T lower, T upper) {
        return new Range<>(end(lower), true, end(upper), true);
    }

    /** Includes neither end. */
    public static <T> Range<T> open(T lower, T upper) {
        return new Range<>(end(lower), false, end(upper), false);
    }

    /** Includes the lower end only. */
    public static <T> Range<T> closedOpen(T lower, T upper) {
        return new Range<>(end(lower), true, end(upper), false);
    }

    /** Includes the upper end only. */
    public static <T> Range<T> openClosed(T lower, T upper) {
        return new Range<>(end(lower), false, end(upper), true);
    }

    /** This and all above it. */
    public static <T> Range<T> atLeast(T lower) {
        return new Range<>(end(lower), true, null, true);
    }

    /** All above this. */
    public static <T> Range<T> greaterThan(T lower) {
        return new Range<>(end(lower), false, null, true);
    }

    /** This and all below it. */
    public static <T> Range<T> atMost(T upper) {
        return new Range<>(null, true, end(upper), true);
    }

    /** All below this. */
    public static <T> Range<T> lessThan(T upper) {
        return new Range<>(null, true, end(upper), false);
    }

    /** A stray null must not widen a range, which may be about to be deleted. */
    private static <T> T end(T end) {
        return requireNonNull(end, "An end of the range is null; use atLeast, atMost or all for an unbounded one");
    }
}
