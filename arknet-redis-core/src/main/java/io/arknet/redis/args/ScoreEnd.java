package io.arknet.redis.args;

/** An end of a sorted set. */
public enum ScoreEnd {
    /** The lowest scores. */
    MIN,
    /** The highest scores. */
    MAX
}
