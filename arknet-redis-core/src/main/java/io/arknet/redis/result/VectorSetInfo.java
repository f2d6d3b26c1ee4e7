package io.arknet.redis.result;

/**
 * The state of a vector set.
 *
 * @param quantization as the server names it: {@code f32}, {@code int8} or {@code bin}
 * @param dimensions of the vectors as stored, after any reduction
 * @param links how many neighbours an element has on each upper level of the graph
 * @param maxLevel the graph's highest level, from 0
 * @param withAttributes how many elements have attributes
 */
public record VectorSetInfo(
        long size, String quantization, long dimensions, long links, long maxLevel, long withAttributes) {}
