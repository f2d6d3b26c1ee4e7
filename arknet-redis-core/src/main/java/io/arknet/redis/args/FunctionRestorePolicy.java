package io.arknet.redis.args;

/** What restoring function libraries does with those already there. */
public enum FunctionRestorePolicy {
    /** Keeps them, and fails if a name is taken. */
    APPEND,
    /** Replaces those of the same name. */
    REPLACE,
    /** Deletes them all first. */
    FLUSH
}
