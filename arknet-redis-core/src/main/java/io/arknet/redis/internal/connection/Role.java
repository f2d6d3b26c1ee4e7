package io.arknet.redis.internal.connection;

/** A server's part in replication, as {@code HELLO} reports it. */
public enum Role {
    PRIMARY,
    REPLICA,
    UNKNOWN;

    /** What an endpoint is meant to be, now that it has been seen as this: once a primary, always a primary. */
    public Role expectedAfter(Role seen) {
        return this == PRIMARY ? this : seen;
    }
}
