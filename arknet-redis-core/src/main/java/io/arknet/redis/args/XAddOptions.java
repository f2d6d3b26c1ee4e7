package io.arknet.redis.args;

import io.arknet.redis.result.StreamId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How {@code xadd} numbers an entry, and what it does to the stream. */
public final class XAddOptions extends ValueObject {
    private final @Nullable Long millis;
    private final @Nullable Long sequence;
    private final @Nullable StreamTrim trim;
    private final boolean createStream;

    private XAddOptions(
            @Nullable Long millis, @Nullable Long sequence, @Nullable StreamTrim trim, boolean createStream) {
        this.millis = millis;
        this.sequence = sequence;
        this.trim = trim;
        this.createStream = createStream;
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

    /** The first part of the ID, or null for the server's clock. */
    public @Nullable Long millis() {
        return millis;
    }

    /** The second part of the ID, or null for the next free one. */
    public @Nullable Long sequence() {
        return sequence;
    }

    /** What to remove afterwards, or null for nothing. */
    public @Nullable StreamTrim trim() {
        return trim;
    }

    /** Whether a missing stream is created. */
    public boolean createStream() {
        return createStream;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {millis, sequence, trim, createStream};
    }
}
