package io.arknet.redis.internal.pool;

import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.Shutdown;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.Topology;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a pool does for its users, on one server or a cluster. For any thread. */
public interface Lender extends Shutdown.Target {
    /** A pool of connections to the topology's primaries, which it makes with these dialers. It never ends the topology. */
    static Lender on(Topology topology, PoolSetup setup, DialerFactory dialers) {
        return topology instanceof ClusterTopology cluster
                ? new ClusterPool(setup, cluster, dialers)
                : new ConnectionPool(
                        setup, topology.snapshot().primaries().get(0).dialer(dialers));
    }

    /**
     * Unless it may queue, the result is null when it would have to wait for another's lease.
     *
     * @param key on a cluster, a key of the slot that the lease is for
     */
    <L> CompletableFuture<@Nullable L> acquire(
            byte @Nullable [] key, long deadline, boolean mayQueue, Function<Loan, L> toLease);

    PoolDiagnostics diagnostics();

    RedisException timedOut();
}
