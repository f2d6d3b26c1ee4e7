package io.arknet.redis.args;

import io.arknet.redis.result.StreamId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How {@code xadd} numbers an entry, and what it does to the stream.
 *
 * @param millis the first part of the ID, or null for the server's clock
 * @param sequence the second part of the ID, or null for the next free one
 * @param trim what to remove afterwards, or null for nothing
 * @param createStream whether a missing stream is created
 */
public record XAddOptions(
        @Nullable Long millis,
        @Nullable Long sequence,
        @Nullable StreamTrim trim,
        boolean createStream) {
    public XAddOptions {
        if (millis == null && sequence != null) {
            throw new IllegalArgumentException("An ID with a sequence number needs its milliseconds too");
        }
    }

    /** Lets the server choose the ID, as without options. */
    public static XAddOptions generatedId() {
        return new XAddOptions(null, null, null, true);
    }

    /** Uses this ID, which must be higher than any that the stream has had. */
    public static XAddOptions id(StreamId id) {
        return new XAddOptions(id.millis(), id.sequence(), null, true);
    }

    /** Uses the next free ID of this millisecond, which must not be before that of the stream's last ID. */
    public static XAddOptions at(Instant time) {
        return new XAddOptions(StreamId.at(time).millis(), null, null, true);
    }

    /** Trims the stream after adding. */
    public XAddOptions withTrim(StreamTrim trim) {
        return new XAddOptions(millis, sequence, trim, createStream);
    }

    /** Adds nothing if the stream is missing ({@code NOMKSTREAM}). */
    public XAddOptions withoutCreating() {
        return new XAddOptions(millis, sequence, trim, false);
    }
}
