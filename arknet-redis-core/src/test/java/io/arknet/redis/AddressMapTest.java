package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import io.arknet.redis.testkit.SlotMove;
import io.arknet.redis.testkit.TestCertificates;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Relays stand in for NAT. Each server must have exactly as many of the client's connections as its relay carries. */
class AddressMapTest extends SentinelScenario {
    private final Map<RedisServer, FaultRelay> relays = new HashMap<>();

    private Map<String, String> behindRelays(List<RedisServer> servers) {
        servers.forEach(server -> relays.put(server, own(FaultRelay.to(server))));
        return servers.stream()
                .collect(Collectors.toMap(
                        SentinelScenario::addressOf,
                        server -> "localhost:" + relays.get(server).port()));
    }

    private void assertAllConnectionsAreRelayed() {
        relays.forEach((server, relay) -> await().untilAsserted(() -> assertThat(server.command("CLIENT", "LIST")
                        .toString()
                        .lines()
                        .filter(line -> line.contains("name=mapped ")))
                .isNotEmpty()
                .hasSize(relay.openConnections())));
    }

    @Test
    void aClustersSlotsRedirectsAndReplicasAreMapped() {
        RedisCluster cluster = own(RedisCluster.builder().start());
        RedisServer from = cluster.primaries().get(0);
        RedisServer to = cluster.primaries().get(1);
        String key = cluster.keyOn(from, "k");
        await().until(() -> cluster.servers().stream()
                .allMatch(server -> from.command("CLUSTER", "SLOTS").toString().contains(" " + server.port() + ",")));
        Map<String, String> map = behindRelays(cluster.servers());
        RedisClient client = connect(ConnectOptions.builder()
                .cluster(ClusterOptions.of(map.get(addressOf(from))))
                .addressMap(map)
                .readFrom(ReadFrom.REPLICA)
                .clientName("mapped"));

        SlotMove move = cluster.beginMove(RedisCluster.slot(key), to);
        assertThat(client.sync().incr(key)).as("after ASK").isOne();
        move.finish();
        assertThat(client.sync().incr(key)).as("after MOVED").isEqualTo(2);
        assertThat(clients.track(client.pool().acquire(key)).sync().incr(key)).isEqualTo(3);
        await().until(() -> "3".equals(client.sync().get(key)));

        assertThat(client.status().cluster().nodes())
                .extracting(ClusterStatus.Node::endpoint)
                .containsExactlyInAnyOrderElementsOf(map.keySet());
        assertAllConnectionsAreRelayed();
    }

    @Test
    void thePrimaryTheReplicasAndDiscoveredSentinelsAreMapped() {
        SentinelGroup group = own(SentinelGroup.builder().start());
        Map<String, String> map =
                behindRelays(Stream.concat(group.sentinels().stream(), Stream.of(group.primary(), group.replica()))
                        .toList());
        List<String> one = List.of(map.get(addressOf(group.sentinels().get(0))));
        RedisClient client = connect(through(sentinelsOf(group).nodes(one))
                .addressMap(map)
                .readFrom(ReadFrom.REPLICA)
                .clientName("mapped"));

        client.sync().set("k", "v");
        await().until(() -> "v".equals(client.sync().get("k")));

        assertAllConnectionsAreRelayed();
    }

    @Test
    void tlsVerifiesTheHostThatIsDialled() {
        TestCertificates certificates = own(TestCertificates.create("reachable.test"));
        RedisServer server = server(plain -> plain.tls(certificates));
        resolver = host -> InetAddress.getAllByName(server.host());
        ClientOptions.Builder tls = options().tlsCertificateAuthority(certificates.certificateAuthority());
        ConnectOptions.Builder announced = ConnectOptions.builder().servers(List.of("Announced.test:" + server.port()));

        assertThat(connect(announced.addressMap(Map.of("announced.TEST", "reachable.test")), tls)
                        .sync()
                        .incr("n"))
                .isOne();
        assertThatThrownBy(() -> connect(announced.addressMap(Map.of("announced.test", "other.test")), tls))
                .hasMessageContaining("TLS failed");
    }

    @Test
    void anEntryWithAPortWinsAndIsAppliedOnce() {
        ConnectOptions client = ConnectOptions.builder()
                .addressMap(Map.of("a", "b", "a:1", "b:2", "b", "c", "::1", "[::2]", "[::1]:1", "d"))
                .build();

        assertThat(Stream.of("a:1", "a:5", "[::1]:7", "::1:1", "z:1")
                        .map(address -> Address.parse(address).with(client).endpoint()))
                .containsExactly("b:2", "b:5", "[::2]:7", "d:1", "z:1");
        assertThatThrownBy(ConnectOptions.builder().addressMap(Map.of("a", "b", "A", "c"))::build)
                .hasMessageContaining("two entries");
    }
}
