package io.arknet.redis.args;

/** How {@code BITOP} combines bitmaps. */
public enum BitOperator {
    AND,
    OR,
    XOR
}
