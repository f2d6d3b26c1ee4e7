package io.arknet.redis.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A server's part in replication. An offset is a position in the primary's stream of changes, in bytes. */
public sealed interface Role {
    /** A server that replicates from no other, with the replicas that have finished their first synchronization. */
    record Primary(long offset, List<Follower> replicas) implements Role {}

    /**
     * A server that replicates from another.
     *
     * @param state {@code connected} once it is in step; until then {@code connect}, {@code sync} and the like
     * @param offset null unless it is connected
     */
    record Replica(
            String primaryHost,
            int primaryPort,
            String state,
            @Nullable Long offset) implements Role {}

    /** A Sentinel, with the names of the primaries that it watches. */
    record Sentinel(List<String> primaryNames) implements Role {}

    /** A replica as its primary sees it, with the offset that it has acknowledged. */
    record Follower(String host, int port, long offset) {}
}
