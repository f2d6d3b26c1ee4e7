package io.arknet.redis.internal.call;

/** Where a caller's commands run, which decides what is refused. */
public enum ConnectionMode {
    /** The connections that a client's callers share, to one primary. */
    SERVER,
    /** The same, to a cluster. */
    CLUSTER,
    LEASE
}
