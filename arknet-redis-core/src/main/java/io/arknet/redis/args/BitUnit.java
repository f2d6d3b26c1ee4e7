package io.arknet.redis.args;

/** What the positions of a range in a bitmap count. */
public enum BitUnit {
    BYTE,
    BIT
}
