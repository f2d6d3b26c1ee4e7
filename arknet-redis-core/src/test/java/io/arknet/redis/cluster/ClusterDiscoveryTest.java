package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.HANDSHAKE_FAILED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding real clusters, and failing to. */
class ClusterDiscoveryTest extends ClusterScenario {
    private static ConnectOptions seeds(RedisServer... servers) {
        return ConnectOptions.builder()
                .cluster(ClusterOptions.of(
                        Stream.of(servers).map(ClusterScenario::endpoint).toArray(String[]::new)))
                .build();
    }

    private RedisPool pool(ConnectOptions target) {
        return clients.track(RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults()));
    }

    private void assertReachesEveryPrimary(ConnectOptions target) {
        RedisClient client = clients.connect(target, options -> options.connectTimeout(Duration.ofMinutes(2)));
        client.sync().mset(onEveryPrimary("v"));

        assertThat(client.status().cluster().nodes())
                .extracting(ClusterStatus.Node::endpoint)
                .containsExactlyInAnyOrderElementsOf(cluster.nodes());
        assertThat(pool(target).acquire("a").sync().get("a")).isEqualTo("v");
    }

    @Test
    void oneLiveSeedIsEnoughEvenAReplica() {
        try (RedisServer dead = RedisServer.builder().start();
                RedisServer frozen = RedisServer.builder().start();
                RedisServer single = RedisServer.builder().start()) {
            dead.stop();
            frozen.freeze();

            assertReachesEveryPrimary(
                    seeds(frozen, dead, single, cluster.replicas().get(0)));
        }
    }

    @Test
    void aFrozenSeedAloneTimesOut() {
        primaries.get(0).freeze();

        assertThat(notRun(
                        TIMEOUT,
                        () -> clients.connect(seeds(primaries.get(0)), options -> options.connectTimeout(BRIEFLY))))
                .hasMessageContainingAll(endpoint(primaries.get(0)), "connect_timeout");
    }

    @Test
    void aFrozenPrimaryDoesNotKeepTheOthersFromUse() {
        primaries.get(1).freeze();

        RedisClient client = connect(options -> options.connectTimeout(Duration.ofMinutes(2)));

        assertThat(client.sync().incr("a")).isOne();
        assertThat(client.status().connected()).isFalse();
        assertThat(client.status().cluster().unreachableNodes()).containsExactly(endpoint(primaries.get(1)));
    }

    @ParameterizedTest
    @EnumSource
    void aSingleServerIsToldApartFromACluster(Protocol protocol) {
        try (RedisServer single = RedisServer.builder().start()) {
            ConnectOptions target = seeds(single).toBuilder().protocol(protocol).build();

            assertThat(notRun(HANDSHAKE_FAILED, () -> RedisClient.connect(target)))
                    .hasMessageContainingAll(endpoint(single), "host and port");
            assertThat(notRun(HANDSHAKE_FAILED, () -> pool(target).acquire())).hasMessageContaining("host and port");
        }
    }

    @Test
    void aStartedClientWaitsForTheClusterToAppearAndForEachSlotToBeAssigned() throws IOException {
        cluster.version().assume("Redis 7.0", "cluster-port");
        try (RedisServer node = RedisServer.builder()
                .config("cluster-enabled", "yes")
                .config("cluster-port", freePort())
                .config("cluster-require-full-coverage", "no")
                .start()) {
            ConnectOptions target = seeds(node);
            node.stop();
            assertThat(notRun(CONNECTION_FAILED, () -> RedisClient.connect(target)))
                    .hasMessageContaining(endpoint(node));
            RedisClient client = clients.track(RedisClient.start(
                    target,
                    ClientOptions.builder()
                            .commandTimeout(Duration.ofSeconds(30))
                            .build()));
            notRun(CONNECTION_FAILED, client.firstConnection());
            notRun(TIMEOUT, () -> client.sync().withTimeout(BRIEFLY).incr("b"));
            RedisFuture<Long> early = client.async().incr("b");

            node.restart();
            assertThat(notRun(CONNECTION_FAILED, () -> RedisClient.connect(target)))
                    .hasMessageContaining("no assigned slot");
            node.command("CLUSTER", "ADDSLOTSRANGE", "0", "9999");
            assertThat(early.join()).isOne();
            assertThat(client.status().connected()).isFalse();
            assertThat(client.status().cluster().coveredSlots()).isEqualTo(10_000);

            // Repeated if the deadline happens to pass before the node has answered.
            await().untilAsserted(() -> assertThatThrownBy(
                            () -> client.sync().withTimeout(BRIEFLY).get("a"))
                    .hasMessageContaining("CLUSTERDOWN"));
            RedisPool pool = pool(target);
            await().untilAsserted(() -> assertThat(notRun(TIMEOUT, () -> pool.acquire("a".getBytes(UTF_8), BRIEFLY)))
                    .hasStackTraceContaining("CLUSTERDOWN"));
            RedisFuture<Long> unassigned = client.async().incr("a");
            node.command("CLUSTER", "ADDSLOTSRANGE", "10000", "16383");
            assertThat(unassigned.join()).isOne();
            await().until(() -> client.status().connected());
        }
    }

    private static String freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return Integer.toString(socket.getLocalPort());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "REDIS, RESP3, unknown-endpoint",
        "REDIS, RESP2, hostname",
        "VALKEY, RESP2, unknown-endpoint",
        "VALKEY, RESP3, hostname"
    })
    void nodesThatAnnounceNoHostAreFoundAndTheirRedirectsFollowed(Flavor flavor, Protocol protocol, String type) {
        use(flavor);
        cluster.version().assume("Redis 7.0", "cluster-preferred-endpoint-type");
        cluster.servers().forEach(server -> server.command("CONFIG", "SET", "cluster-preferred-endpoint-type", type));
        try {
            ConnectOptions target = target().protocol(protocol).build();
            assertReachesEveryPrimary(target);

            RedisClient client = clients.connect(target, options -> {});
            for (String undeclared : keys) {
                assertThat(client.call(Command.builder("GET").arg(undeclared).build(Reply::asString)))
                        .isEqualTo("v");
            }
        } finally {
            cluster.servers()
                    .forEach(server -> server.command("CONFIG", "SET", "cluster-preferred-endpoint-type", "ip"));
        }
    }

    @Test
    void aDatabaseThatTheClusterLacksIsNamed() {
        assertThat(notRun(
                        HANDSHAKE_FAILED,
                        () -> RedisClient.connect(target().database(1).build())))
                .hasMessageContaining("check database")
                .hasMessageFindingMatch("cluster mode|DB index is out of range");
    }

    @Test
    void reconnectingCannotBeTurnedOff() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> connect(options -> options.reconnect(false)))
                .withMessageStartingWith("reconnect ");
    }
}
