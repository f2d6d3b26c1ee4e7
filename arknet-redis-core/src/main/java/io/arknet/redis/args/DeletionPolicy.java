package io.arknet.redis.args;

/** What removing a stream's entry does to its consumer groups' references to it. */
public enum DeletionPolicy {
    /** The entry stays pending where it is. */
    KEEPREF,
    /** The entry is no longer pending in any group. */
    DELREF,
    /** Only entries that every group has read and acknowledged are removed. */
    ACKED
}
