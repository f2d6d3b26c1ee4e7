package io.arknet.redis.result;

/** A member of a sorted set and its score, which may be infinite. */
public record ScoredValue<V>(V value, double score) {}
