package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.result.StreamId;
import org.jspecify.annotations.Nullable;

/** A place in a stream. Reading begins after it. */
public final class StreamOffset<K> extends ValueObject {
    private final K key;
    private final @Nullable StreamId id;
    private final boolean isLastEntry;

    private StreamOffset(K key, @Nullable StreamId id, boolean isLastEntry) {
        this.key = key;
        this.id = id;
        this.isLastEntry = isLastEntry;
    }

    /** After an ID. For {@code xreadgroup} this means the consumer's own pending entries after it. */
    public static <K> StreamOffset<K> after(K key, StreamId id) {
        return new StreamOffset<>(key, requireNonNull(id, "The ID is null; use beginning or newEntries"), false);
    }

    /** Before the first entry. For {@code xreadgroup} this means all of the consumer's own pending entries. */
    public static <K> StreamOffset<K> beginning(K key) {
        return new StreamOffset<>(key, StreamId.ZERO, false);
    }

    /**
     * For {@code xreadgroup}, the entries that the group has not delivered yet ({@code >}). Elsewhere, the stream's end
     * when the command runs ({@code $}): an {@code xread} loop must go on {@link #after} the last ID that it got, or it
     * misses what is added between calls.
     */
    public static <K> StreamOffset<K> newEntries(K key) {
        return new StreamOffset<>(key, null, false);
    }

    /** For {@code xread}, the stream's last entry ({@code +}). Needs Redis 7.4. */
    public static <K> StreamOffset<K> lastEntry(K key) {
        return new StreamOffset<>(key, null, true);
    }

    public K key() {
        return key;
    }

    /** An entry's ID, or null for new entries only, or for the last entry. */
    public @Nullable StreamId id() {
        return id;
    }

    public boolean isLastEntry() {
        return isLastEntry;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {key, id, isLastEntry};
    }
}
