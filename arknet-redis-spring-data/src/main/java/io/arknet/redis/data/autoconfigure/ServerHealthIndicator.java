package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.spring.internal.HealthChecks;
import java.util.Map;
import java.util.Properties;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.data.redis.connection.convert.Converters;

/** Reports what Boot's {@code redis} indicator does, within a short deadline. */
final class ServerHealthIndicator implements HealthIndicator {
    private static final Command<String> INFO =
            Command.builder("INFO").arg("server").build(Reply::asString);
    private static final Command<String> CLUSTER_INFO =
            Command.builder("CLUSTER").arg("INFO").build(Reply::asString);
    private static final Map<String, String> CLUSTER_DETAILS =
            Map.of("cluster_size", "cluster_size", "slots_up", "cluster_slots_ok", "slots_fail", "cluster_slots_fail");

    private final RedisClient client;

    ServerHealthIndicator(RedisClient client) {
        this.client = client;
    }

    @Override
    public Health health() {
        boolean onCluster = client.connectOptions().cluster() != null;
        Command<String> question = onCluster ? CLUSTER_INFO : INFO;
        Health.Builder health = Health.up();
        try {
            Properties info = Converters.toProperties(client.call(question, HealthChecks.CLIENT_DEADLINE));
            if (onCluster) {
                describeCluster(info, health);
            } else {
                health.withDetail("version", info.getProperty("redis_version", "unknown"));
            }
        } catch (RedisException e) {
            health.down().withDetail("error", HealthChecks.describe(e, question.name(), HealthChecks.CLIENT_DEADLINE));
        }
        return health.build();
    }

    private static void describeCluster(Properties info, Health.Builder health) {
        CLUSTER_DETAILS.forEach((detail, field) -> {
            String count = info.getProperty(field);
            if (count != null) {
                health.withDetail(detail, Long.valueOf(count));
            }
        });
        if ("fail".equalsIgnoreCase(info.getProperty("cluster_state"))) {
            health.down();
        }
    }
}
