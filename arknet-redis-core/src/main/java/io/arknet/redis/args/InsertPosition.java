package io.arknet.redis.args;

/** On which side of the pivot {@code linsert} puts the new element. */
public enum InsertPosition {
    /** Nearer the head. */
    BEFORE,
    /** Nearer the tail. */
    AFTER
}
