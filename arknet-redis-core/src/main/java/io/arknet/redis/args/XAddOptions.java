package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.result.StreamId;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** How {@code xadd} numbers an entry, and what it does to the stream. */
public final class XAddOptions extends ValueObject {
    private final @Nullable Long millis;
    private final @Nullable Long sequence;
    private final @Nullable StreamTrim trim;
    private final boolean createStream;
    private final @Nullable String producer;
    private final @Nullable String messageId;

    private XAddOptions(
            @Nullable Long millis,
            @Nullable Long sequence,
            @Nullable StreamTrim trim,
            boolean createStream,
            @Nullable String producer,
            @Nullable String messageId) {
        this.millis = millis;
        this.sequence = sequence;
        this.trim = trim;
        this.createStream = createStream;
        this.producer = producer;
        this.messageId = messageId;
    }

    /** Lets the server choose the ID, as without options. */
    public static XAddOptions generatedId() {
        return new XAddOptions(null, null, null, true, null, null);
    }

    /** Uses this ID, which must be higher than any that the stream has had. */
    public static XAddOptions id(StreamId id) {
        return new XAddOptions(id.millis(), id.sequence(), null, true, null, null);
    }

    /** Uses the next free ID of this millisecond, which must not be before that of the stream's last ID. */
    public static XAddOptions at(Instant time) {
        return new XAddOptions(StreamId.at(time).millis(), null, null, true, null, null);
    }

    /**
     * Lets the server choose the ID, unless it remembers this producer's message: it then adds nothing and returns the
     * earlier ID ({@code IDMP}). So you can repeat a call whose outcome is unknown. Needs Redis 8.6.
     */
    public static XAddOptions idempotent(String producer, String messageId) {
        return new XAddOptions(
                null,
                null,
                null,
                true,
                requireNonNull(producer, "The producer is null"),
                requireNonNull(messageId, "The message ID is null"));
    }

    /** As {@link #idempotent}, where entries with the same fields and values are the same message ({@code IDMPAUTO}). */
    public static XAddOptions idempotentByContent(String producer) {
        return new XAddOptions(null, null, null, true, requireNonNull(producer, "The producer is null"), null);
    }

    /** Trims the stream after adding. */
    public XAddOptions withTrim(StreamTrim trim) {
        return new XAddOptions(millis, sequence, trim, createStream, producer, messageId);
    }

    /** Adds nothing if the stream is missing ({@code NOMKSTREAM}). */
    public XAddOptions withoutCreating() {
        return new XAddOptions(millis, sequence, trim, false, producer, messageId);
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

    /** Who adds an idempotent entry, or null if it is not one. */
    public @Nullable String producer() {
        return producer;
    }

    /** The producer's name for an idempotent entry, or null to go by its content. */
    public @Nullable String messageId() {
        return messageId;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {millis, sequence, trim, createStream, producer, messageId};
    }
}
