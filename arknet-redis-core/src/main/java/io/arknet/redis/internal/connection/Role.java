package io.arknet.redis.internal.connection;

import java.util.concurrent.TimeUnit;

/** A server's part in replication, as {@code HELLO} reports it. */
public enum Role {
    PRIMARY,
    REPLICA,
    UNKNOWN;

    /** The least time, in nanoseconds, between looks at whether the name of a demoted primary leads elsewhere. */
    public static final long PROBE_INTERVAL = TimeUnit.MILLISECONDS.toNanos(500);

    /** What an endpoint is meant to be, now that it has been seen as this: once a primary, always a primary. */
    public Role expectedAfter(Role seen) {
        return this == PRIMARY ? this : seen;
    }
}
