package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.Failures;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code read_from} on a cluster. */
class ClusterReplicaReadsTest {
    @RegisterExtension
    static final RedisCluster cluster = RedisCluster.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    private RedisServer primary;
    private RedisServer replica;
    private String key;

    @BeforeEach
    void store() {
        cluster.awaitStable();
        primary = cluster.primaries().get(0);
        replica = cluster.replicasOf(primary).get(0);
        key = cluster.keyOn(primary, "read");
        primary.command("SET", key, "value");
        cluster.awaitReplication();
        cluster.servers().forEach(server -> server.command("CONFIG", "RESETSTAT"));
    }

    private RedisClient reading(ReadFrom from) {
        ClusterOptions nodes = ClusterOptions.builder().nodes(cluster.nodes()).build();
        return clients.connect(
                ConnectOptions.builder().cluster(nodes).readFrom(from).build(), options -> {});
    }

    private static int calls(RedisServer server, String command) {
        Matcher calls = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)")
                .matcher(server.command("INFO", "commandstats").toString());
        return calls.find() ? Integer.parseInt(calls.group(1)) : 0;
    }

    @ParameterizedTest
    @EnumSource(ReadFrom.class)
    void readsGoWhereTheySayAndAllElseToThePrimary(ReadFrom from) {
        RedisClient client = reading(from);
        var reads = client.pipeline();
        reads.get(key);
        var mixed = client.pipeline();
        mixed.strlen(key);
        mixed.persist(key);
        var transaction = client.transaction();
        transaction.strlen(key);

        assertThat(client.sync().get(key)).isEqualTo("value");
        reads.execute();
        assertThat(client.sync().mget(key, "{" + key + "}absent", "elsewhere")).containsExactly("value", null, null);
        mixed.execute();
        transaction.execute();
        client.call("STRLEN", key);
        client.cached().sync().strlen(key);
        client.sync().hscanAll("{" + key + "}hash", ScanOptions.all()).forEach(field -> {});

        RedisServer reader = from == ReadFrom.PRIMARY ? primary : replica;
        assertThat(calls(reader, "get")).isEqualTo(2);
        assertThat(calls(reader, "mget")).isPositive();
        assertThat(calls(primary, "strlen")).isEqualTo(4);
        assertThat(calls(primary, "hscan")).isOne();
    }

    @Test
    void aPipelineFedInPartsReadsItsOwnWrite() {
        var pipeline = reading(ReadFrom.REPLICA).pipeline();
        pipeline.set(key, "new");
        IntStream.range(0, 2_000).forEach(i -> pipeline.get(key));

        pipeline.execute();

        assertThat(calls(primary, "get")).isEqualTo(2_000);
    }

    @Test
    void withoutItsReplicaAPreferredReadUsesThePrimaryAndAStrictOneFails() {
        RedisClient preferring = reading(ReadFrom.REPLICA_PREFERRED);
        RedisClient strict = reading(ReadFrom.REPLICA);

        replica.freeze();
        try {
            await().until(() ->
                    !preferring.status().cluster().unreachableNodes().isEmpty());
            assertThat(preferring.sync().get(key)).isEqualTo("value");
            assertThat(preferring.status().connected()).isTrue();
            await().until(() -> !strict.status().cluster().unreachableNodes().isEmpty());
            await().untilAsserted(() -> assertThat(Failures.notRun(
                            ErrorCode.TIMEOUT,
                            strict.async().withTimeout(Duration.ofMillis(200)).get(key)))
                    .hasMessageContaining("replica_preferred"));
            assertThat(calls(primary, "get")).isOne();
        } finally {
            replica.thaw();
        }

        await().untilAsserted(() -> {
            assertThat(preferring.sync().get(key)).isEqualTo("value");
            assertThat(calls(replica, "get")).isPositive();
        });
    }

    @Test
    void aPreferredReadThatItsReplicaRefusesGoesToThePrimary() {
        cluster.version().assume("Redis 7.0", "CONFIG SET with several settings");
        RedisClient client = reading(ReadFrom.REPLICA_PREFERRED);
        String login = ((List<?>) replica.command("CONFIG", "GET", "masteruser"))
                .get(1)
                .toString();
        replica.command("CONFIG", "SET", "replica-serve-stale-data", "no", "masteruser", "nobody");
        replica.command("CLIENT", "KILL", "TYPE", "master");
        try {
            RedisFuture<String> refused = client.async().get(key);
            client.sync().set(key, "value"); // Passes it, which a read from a replica must bear.

            assertThat(refused.join()).isEqualTo("value");
            assertThat(client.sync().get(key)).isEqualTo("value");
            assertThat(replica.command("INFO", "errorstats").toString()).contains("errorstat_MASTERDOWN");
            assertThat(calls(primary, "get")).isEqualTo(2);
        } finally {
            replica.command("CONFIG", "SET", "replica-serve-stale-data", "yes", "masteruser", login);
        }
    }

    @Test
    void afterAFailoverScriptsFindTheNewPrimaryAndReadsTheNewReplica() {
        RedisClient client = reading(ReadFrom.REPLICA_PREFERRED);

        RedisClient strict = reading(ReadFrom.REPLICA);

        cluster.failOver(replica);

        strict.sync().persist(key); // Its redirect is all that this client has heard of the failover.
        assertThat(strict.sync().withTimeout(Duration.ofSeconds(20)).get(key)).isEqualTo("value");
        primary.command("CONFIG", "RESETSTAT");
        assertThat(client.sync()
                        .eval("return redis.call('APPEND', KEYS[1], '!')", List.of(key))
                        .asLong())
                .isEqualTo(6);
        await().untilAsserted(() -> {
            assertThat(client.sync().get(key)).isEqualTo("value!");
            assertThat(calls(primary, "get")).isPositive();
        });
    }
}
