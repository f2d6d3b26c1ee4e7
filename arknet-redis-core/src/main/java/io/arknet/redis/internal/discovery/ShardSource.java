package io.arknet.redis.internal.discovery;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Says which server is a shard's primary, and what state its replicas are in. For the IO thread. */
interface ShardSource {
    /** Hears of its decisions. */
    interface Observer {
        /** Anything may have changed. It may close connections. */
        void onNews();

        /** Writes must wait from now on. Called while a reply is being read. */
        void onHoldBegun();

        /** Whether its client has ended, so that a lost connection is no news. */
        boolean isStopped();
    }

    /** How long the first answer waits for the others, in case it comes from a server that is behind. */
    long SECOND_OPINION = TimeUnit.MILLISECONDS.toNanos(250);

    /** What messages call it after "the", as a plural. */
    String name();

    /** Null until one has been found. */
    @Nullable
    Address primary();

    /** Has {@link #replicas} kept up to date. Call it before the first {@link #refreshIfStale}. */
    default void watchReplicas() {}

    Map<Address, Health> replicas();

    /** Why no replica is in sync, as part of a sentence. */
    String whyNoReplica();

    /** A connection to the primary is wanted, so a failover should not have gone unseen. */
    void refreshIfStale();

    /** Whether a new connection should wait for the answers that {@link #refreshIfStale} has asked for. */
    boolean isRefreshing();

    /** Whether every server asked has answered without naming a primary, or failed. */
    boolean haveAllFailed();

    /** Why no primary is known. */
    RedisException failure();

    /** Notes whether the latest attempt found a working primary there. */
    default void noteOutcome(boolean worked) {}

    /** Whether writes must wait for a planned failover. */
    default boolean holdsWrites() {
        return false;
    }

    /** Call it when all connections have been closed after an error. */
    void recover();
}
