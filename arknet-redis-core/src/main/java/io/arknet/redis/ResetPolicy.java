package io.arknet.redis;

/** When a pool resets a connection that a lease has returned. */
public enum ResetPolicy {
    /** After every lease. */
    ALWAYS,
    /** Unless the lease ran only commands known to leave no state on the connection. */
    WHEN_DIRTY
}
