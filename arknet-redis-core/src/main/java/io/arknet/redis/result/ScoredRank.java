package io.arknet.redis.result;

/** A member's position in a sorted set, from 0, and its score. */
public record ScoredRank(long rank, double score) {}
