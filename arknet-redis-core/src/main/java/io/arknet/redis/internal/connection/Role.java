package io.arknet.redis.internal.connection;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A server's part in replication, as {@code HELLO} reports it. */
public enum Role {
    PRIMARY,
    REPLICA,
    UNKNOWN;

    /** The least time, in nanoseconds, between looks at whether the name of a demoted primary leads elsewhere. */
    public static final long PROBE_INTERVAL = TimeUnit.MILLISECONDS.toNanos(500);

    /** The same for a replica from the start, which is most likely meant, unless the client started in mid-failover. */
    public static final long PROBE_INTERVAL_FOR_REPLICA = TimeUnit.SECONDS.toNanos(30);

    /** From the word in a reply to {@code HELLO} or {@code INFO}. */
    public static Role named(@Nullable String word) {
        return word == null ? UNKNOWN : word.equals("master") ? PRIMARY : REPLICA;
    }

    /**
     * For an endpoint that is meant to be this: whether a new connection may cure a {@code READONLY}.
     *
     * @param ifUnknown RESP2 does not tell the role, so one new connection has to show whether the replica is meant
     */
    public boolean expectsPrimary(boolean ifUnknown) {
        return this == PRIMARY || (this == UNKNOWN && ifUnknown);
    }

    /** What an endpoint is meant to be, now that it has been seen as this: once a primary, always a primary. */
    public Role expectedAfter(Role seen) {
        return this == PRIMARY ? this : seen;
    }
}
