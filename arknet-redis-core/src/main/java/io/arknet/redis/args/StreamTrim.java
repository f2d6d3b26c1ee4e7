package io.arknet.redis.args;

import io.arknet.redis.result.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * Which of a stream's oldest entries to remove: by length or by ID, not both.
 *
 * @param approximate whether only whole blocks of entries are removed
 * @param limit how many entries an approximate trim removes at most: 0 for no limit, null for the server's
 */
public record StreamTrim(
        @Nullable Long maxLength,
        @Nullable StreamId minId,
        boolean approximate,
        @Nullable Long limit) {
    public StreamTrim {
        if ((maxLength == null) == (minId == null)) {
            throw new IllegalArgumentException("Trim by either a maximum length or a minimum ID");
        }
        if (limit != null && !approximate) {
            throw new IllegalArgumentException("Only an approximate trim takes a limit");
        }
    }

    /** Keeps this many of the newest entries. */
    public static StreamTrim maxLength(long maxLength) {
        return new StreamTrim(maxLength, null, false, null);
    }

    /** Keeps the entries from this ID on. */
    public static StreamTrim minId(StreamId minId) {
        return new StreamTrim(null, minId, false, null);
    }

    /** Removes only whole blocks, which is much cheaper and may keep more entries than asked ({@code ~}). */
    public StreamTrim approximately() {
        return new StreamTrim(maxLength, minId, true, limit);
    }

    /** Trims approximately, and removes at most {@code limit} entries in one call, unless that is 0. */
    public StreamTrim approximately(long limit) {
        return new StreamTrim(maxLength, minId, true, limit);
    }
}
