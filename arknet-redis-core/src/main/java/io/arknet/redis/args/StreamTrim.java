package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.result.StreamId;
import org.jspecify.annotations.Nullable;

/** Which of a stream's oldest entries to remove: by length or by ID, not both. */
public final class StreamTrim extends ValueObject {
    private final @Nullable Long maxLength;
    private final @Nullable StreamId minId;
    private final boolean approximate;
    private final @Nullable Long limit;
    private final @Nullable DeletionPolicy policy;

    private StreamTrim(
            @Nullable Long maxLength,
            @Nullable StreamId minId,
            boolean approximate,
            @Nullable Long limit,
            @Nullable DeletionPolicy policy) {
        this.maxLength = maxLength;
        this.minId = minId;
        this.approximate = approximate;
        this.limit = limit;
        this.policy = policy;
    }

    /** Keeps this many of the newest entries. */
    public static StreamTrim maxLength(long maxLength) {
        return new StreamTrim(maxLength, null, false, null, null);
    }

    /** Keeps the entries from this ID on. */
    public static StreamTrim minId(StreamId minId) {
        return new StreamTrim(null, requireNonNull(minId, "The ID is null"), false, null, null);
    }

    /** Removes only whole blocks, which is much cheaper and may keep more entries than asked ({@code ~}). */
    public StreamTrim approximately() {
        return new StreamTrim(maxLength, minId, true, limit, policy);
    }

    /** Trims approximately, and removes at most {@code limit} entries in one call, unless that is 0. */
    public StreamTrim approximately(long limit) {
        return new StreamTrim(maxLength, minId, true, limit, policy);
    }

    /** Says what happens to consumer groups' references to the removed entries. Needs Redis 8.2. */
    public StreamTrim withPolicy(DeletionPolicy policy) {
        return new StreamTrim(maxLength, minId, approximate, limit, policy);
    }

    public @Nullable Long maxLength() {
        return maxLength;
    }

    public @Nullable StreamId minId() {
        return minId;
    }

    /** Whether only whole blocks of entries are removed. */
    public boolean approximate() {
        return approximate;
    }

    /** How many entries an approximate trim removes at most: 0 for no limit, null for the server's. */
    public @Nullable Long limit() {
        return limit;
    }

    /** What happens to the groups' references to removed entries; null for the server's default. */
    public @Nullable DeletionPolicy policy() {
        return policy;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {maxLength, minId, approximate, limit, policy};
    }
}
