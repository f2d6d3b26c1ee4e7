package io.arknet.redis.spring.metrics;

import io.arknet.redis.ClusterStatus;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisListener;
import io.arknet.redis.RedisPool;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;

/**
 * Publishes a client or pool in a {@link MeterRegistry}. Spring Boot does this for every such bean; elsewhere:
 *
 * <pre>{@code
 * client.addListener(RedisMetrics.register(registry, "sessions", client));
 * }</pre>
 */
public final class RedisMetrics {
    private RedisMetrics() {}

    /**
     * Registers a client's meters. Call it once for each client and registry.
     *
     * @param name the value of the {@code client} tag, which no other client or pool may share
     * @return what times its calls, for {@link RedisClient#addListener}
     */
    public static RedisListener register(MeterRegistry registry, String name, RedisClient client) {
        Meters meters = new Meters(registry, name);
        CallMeters calls = new CallMeters(meters);
        meters.gauge(
                "connected",
                "1 while connected, else 0",
                client,
                c -> c.status().connected() ? 1 : 0);
        client.addConnectionListener(new ConnectionMeters(meters, client));
        registerBudget(meters, client);
        registerCache(meters, client);
        // One address may turn out to be a cluster only when it is first reached.
        AtomicBoolean registered = new AtomicBoolean();
        Runnable ifCluster = () -> {
            if (client.connectOptions().cluster() != null && !registered.getAndSet(true)) {
                registerCluster(meters, client);
                List.of("MOVED", "ASK").forEach(calls::redirects);
            }
        };
        client.addConnectionListener(event -> ifCluster.run());
        ifCluster.run();
        return calls;
    }

    /**
     * Registers a pool's meters. Call it once for each pool and registry.
     *
     * @param name the value of the {@code client} tag, which no other client or pool may share
     * @return what times its acquisitions and its leases' calls, for {@link RedisPool#addListener}
     */
    public static RedisListener register(MeterRegistry registry, String name, RedisPool pool) {
        Meters meters = new Meters(registry, name);
        Map<String, ToIntFunction<PoolDiagnostics>> states = Map.of(
                "idle", PoolDiagnostics::idle,
                "leased", PoolDiagnostics::leased,
                "opening", PoolDiagnostics::opening,
                "resetting", PoolDiagnostics::resetting,
                "closing", PoolDiagnostics::awaitingDisposal);
        states.forEach((state, count) -> meters.tagged("state", state)
                .gauge("pool.connections", "Pooled connections", pool, p -> count.applyAsInt(p.diagnostics())));
        meters.gauge("pool.limit", "max_connections", pool, p -> p.diagnostics().maxConnections());
        meters.gauge(
                "pool.waiters",
                "Pending acquisitions",
                pool,
                p -> p.diagnostics().waiters());
        return new CallMeters(meters);
    }

    private static void registerBudget(Meters meters, RedisClient client) {
        meters.gauge(
                "pending.commands",
                "Commands admitted and not answered",
                client,
                c -> c.status().pendingCommands());
        meters.gauge("pending.bytes", "Encoded size of the pending commands", client, c ->
                (double) c.status().pendingBytes());
        meters.gauge(
                "limit.commands",
                "max_pending_commands",
                client,
                c -> c.options().maxPendingCommands());
        meters.gauge("limit.bytes", "max_pending_bytes", client, c ->
                (double) c.options().maxPendingBytes());
        meters.gauge(
                "saturation",
                "Share of the nearer limit in use in the fullest budget",
                client,
                c -> c.status().saturation());
    }

    private static void registerCache(Meters meters, RedisClient client) {
        meters.counter("cache.hits", "Reads answered from memory", client, c ->
                (double) c.cacheStats().hits());
        meters.counter("cache.misses", "Cacheable reads that waited for the server", client, c ->
                (double) c.cacheStats().misses());
        meters.counter("cache.invalidations", "Cached keys dropped because they changed", client, c ->
                (double) c.cacheStats().invalidations());
        meters.gauge("cache.bytes", "Memory that the local caches use", client, c ->
                (double) c.cacheStats().bytes());
    }

    private static void registerCluster(Meters meters, RedisClient client) {
        meters.gauge(
                "cluster.slots.covered",
                "Slots whose primary is reachable",
                client,
                c -> cluster(c).coveredSlots());
        meters.gauge(
                "cluster.nodes.unreachable",
                "Nodes that are not reachable",
                client,
                c -> cluster(c).unreachableNodes().size());
    }

    private static ClusterStatus cluster(RedisClient client) {
        return Objects.requireNonNull(client.status().cluster());
    }
}
