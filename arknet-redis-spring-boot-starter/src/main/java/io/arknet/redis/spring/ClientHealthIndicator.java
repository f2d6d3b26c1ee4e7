package io.arknet.redis.spring;

import static io.arknet.redis.spring.internal.HealthChecks.CLIENT_DEADLINE;

import io.arknet.redis.ClientStatus;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.spring.internal.HealthChecks;
import java.util.Locale;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Up if the shared connection answers a PING in time, and every slot of a cluster has a reachable primary. It logs
 * nothing: the client logs each outage once.
 */
final class ClientHealthIndicator implements HealthIndicator {
    private final RedisClient client;

    ClientHealthIndicator(RedisClient client) {
        this.client = client;
    }

    @Override
    public Health health() {
        Health.Builder health = Health.up();
        long start = System.nanoTime();
        try {
            client.sync().withTimeout(CLIENT_DEADLINE).ping();
            long micros = (System.nanoTime() - start) / 1000;
            health.withDetail("latencyMs", micros / 1000.0);
        } catch (RedisException e) {
            health.down().withDetail("error", HealthChecks.describe(e, "PING", CLIENT_DEADLINE));
        }
        ClientStatus status = client.status();
        health.withDetail("endpoint", status.endpoint())
                .withDetail("protocol", status.protocol().name().toLowerCase(Locale.ROOT));
        ClusterStatus cluster = status.cluster();
        if (cluster != null) {
            describe(cluster, health);
        }
        if (status.server() != null && status.serverVersion() != null) {
            health.withDetail("server", status.server()).withDetail("version", status.serverVersion());
        }
        return health.withDetail("pendingCommands", status.pendingCommands())
                .withDetail("pendingBytes", status.pendingBytes())
                .build();
    }

    private static void describe(ClusterStatus cluster, Health.Builder health) {
        int covered = cluster.coveredSlots();
        health.withDetail("coveredSlots", covered)
                .withDetail("nodes", cluster.nodes().size())
                .withDetail("unreachableNodes", cluster.unreachableNodes());
        // Before any node has answered, the PING's own error says more.
        if (covered < ClusterStatus.SLOTS && !cluster.nodes().isEmpty()) {
            int lost = ClusterStatus.SLOTS - covered;
            health.down()
                    .withDetail("error", lost + " of " + ClusterStatus.SLOTS + " slots have no reachable primary.");
        }
    }
}
