package io.arknet.redis.result;

import java.time.Instant;

/**
 * The ID of a stream entry, written {@code 1700000000000-0}. Both parts are unsigned.
 *
 * @param millis the server's clock when it added the entry, unless the producer chose the ID
 * @param sequence tells apart the entries of one millisecond
 */
public record StreamId(long millis, long sequence) implements Comparable<StreamId> {
    /** {@code 0-0}, which comes before every entry. */
    public static final StreamId ZERO = new StreamId(0, 0);

    /**
     * Reads what {@link #toString} writes. Without a sequence number, that is 0.
     *
     * @throws IllegalArgumentException if the text is not an ID
     */
    public static StreamId parse(String text) {
        int dash = text.indexOf('-');
        try {
            return dash < 0
                    ? new StreamId(Long.parseUnsignedLong(text), 0)
                    : new StreamId(
                            Long.parseUnsignedLong(text, 0, dash, 10),
                            Long.parseUnsignedLong(text, dash + 1, text.length(), 10));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("A stream ID is two unsigned numbers, such as 1700000000000-0", e);
        }
    }

    /** The first ID of a millisecond, for reading or trimming by time. */
    public static StreamId at(Instant time) {
        if (time.isBefore(Instant.EPOCH)) {
            throw new IllegalArgumentException("Stream IDs begin in 1970, so there is none at " + time);
        }
        return new StreamId(time.toEpochMilli(), 0);
    }

    /** When the entry was added, if the server generated its ID. */
    public Instant time() {
        return Instant.ofEpochMilli(millis);
    }

    @Override
    public int compareTo(StreamId other) {
        int byTime = Long.compareUnsigned(millis, other.millis);
        return byTime != 0 ? byTime : Long.compareUnsigned(sequence, other.sequence);
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }
}
