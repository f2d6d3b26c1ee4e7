package io.arknet.redis.result;

import java.util.Map;

/**
 * An entry of a stream.
 *
 * @param key the stream that holds it
 * @param fields in the order they were added; of a field that the producer repeated, the last value
 */
public record StreamEntry<K, V>(K key, StreamId id, Map<K, V> fields) {
    /** Whether the entry was deleted or trimmed away while pending. It has no fields, and still needs {@code xack}. */
    public boolean isDeleted() {
        return fields.isEmpty();
    }
}
