package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;

class SlotlessNodeTest {
    @RegisterExtension
    static final RedisCluster CLUSTER =
            RedisCluster.builder().replicasPerPrimary(0).build();

    @Test
    void aNodeWithoutSlotsAnswersAndKeepsNoConnection() {
        CLUSTER.version().assume("Redis 7.0", "CLUSTER DELSLOTSRANGE");
        RedisServer emptied = CLUSTER.primaryOf(0);
        String lastSlot = ((List<?>) emptied.command("CLUSTER", "SLOTS"))
                .stream()
                        .map(range -> (List<?>) range)
                        .filter(range -> range.get(0).equals(0L))
                        .map(range -> range.get(1).toString())
                        .findFirst()
                        .orElseThrow();
        // Each node forgets who owns the slots, and the owner no longer claims them.
        emptied.command("CLUSTER", "DELSLOTSRANGE", "0", lastSlot);
        RedisServer seed = CLUSTER.servers().stream()
                .filter(node -> !node.equals(emptied))
                .findFirst()
                .orElseThrow();
        CLUSTER.servers().stream()
                .filter(node -> !node.equals(emptied))
                .forEach(node -> node.command("CLUSTER", "DELSLOTSRANGE", "0", lastSlot));
        ArknetConnectionFactory factory = Drivers.factory(
                ConnectOptions.builder()
                        .cluster(ClusterOptions.of(seed.host() + ":" + seed.port()))
                        .build(),
                ClientOptions.defaults());

        try {
            try (RedisClusterConnection connection = factory.getClusterConnection()) {
                RedisClusterNode node = new RedisClusterNode(emptied.host(), emptied.port());
                assertThat(connection.serverCommands().info(node)).containsEntry("tcp_port", "" + emptied.port());
            }
            await().until(() -> emptied.connectedClients() == 0);
        } finally {
            Drivers.close(factory);
        }
    }
}
