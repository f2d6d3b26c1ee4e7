package io.arknet.redis.result;

import org.jspecify.annotations.Nullable;

/**
 * An element that {@code vsimWithAttributes} found.
 *
 * @param score from 1 for the same direction to 0 for the opposite one
 * @param attributes JSON, or null if it has none
 */
public record VectorMatch<V>(
        V element, double score, @Nullable String attributes) {}
