package io.arknet.redis.args;

/** How {@code BITOP} combines bitmaps. */
public enum BitOperator {
    AND,
    OR,
    XOR,
    /** The bits that are set in the first bitmap and in none of the others. Needs Redis 8.2. */
    DIFF,
    /** The bits that are set in any of the others, but not in the first. Needs Redis 8.2. */
    DIFF1,
    /** The bits that are set in the first and in any of the others. Needs Redis 8.2. */
    ANDOR,
    /** The bits that are set in exactly one bitmap. Needs Redis 8.2. */
    ONE
}
