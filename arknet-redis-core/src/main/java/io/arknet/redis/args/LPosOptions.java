package io.arknet.redis.args;

import org.jspecify.annotations.Nullable;

/** How {@code lpos} searches a list. */
public final class LPosOptions extends ValueObject {
    private final long rank;
    private final long maxLength;

    private LPosOptions(long rank, long maxLength) {
        if (rank == 0) {
            throw new IllegalArgumentException("The rank must not be 0: use 1 for the first match, -1 for the last");
        }
        if (maxLength < 0) {
            throw new IllegalArgumentException("The maximum length must not be negative, but is " + maxLength);
        }
        this.rank = rank;
        this.maxLength = maxLength;
    }

    /** Begins with this match: 2 skips one from the head, and a negative rank searches from the tail. */
    public static LPosOptions rank(long rank) {
        return new LPosOptions(rank, 0);
    }

    /** Gives up after comparing this many elements. */
    public LPosOptions withMaxLength(long maxLength) {
        return new LPosOptions(rank, maxLength);
    }

    /** The match to begin with: 1 is the first from the head, and -1 the first from the tail. */
    public long rank() {
        return rank;
    }

    /** How many elements to compare at most, or 0 for all. */
    public long maxLength() {
        return maxLength;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {rank, maxLength};
    }
}
