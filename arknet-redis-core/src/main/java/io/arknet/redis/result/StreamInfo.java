package io.arknet.redis.result;

import org.jspecify.annotations.Nullable;

/**
 * The state of a stream.
 *
 * @param groups how many consumer groups it has
 * @param firstEntry null if the stream is empty
 * @param lastEntry null if the stream is empty
 */
public record StreamInfo<K, V>(
        StreamStats stats,
        long groups,
        @Nullable StreamEntry<K, V> firstEntry,
        @Nullable StreamEntry<K, V> lastEntry) {}
