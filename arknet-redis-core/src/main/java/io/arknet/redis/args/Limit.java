package io.arknet.redis.args;

/**
 * One page of a result.
 *
 * @param offset how many elements to skip; the server walks past each, so large offsets are slow
 * @param count how many to return at most, or a negative number for all the rest
 */
public record Limit(long offset, long count) {
    public Limit {
        if (offset < 0) {
            throw new IllegalArgumentException("The offset must not be negative, but is " + offset);
        }
    }

    /** Up to {@code count} elements, after skipping {@code offset}. */
    public static Limit of(long offset, long count) {
        return new Limit(offset, count);
    }

    /** Up to {@code count} elements from the start. */
    public static Limit first(long count) {
        return new Limit(0, count);
    }
}
