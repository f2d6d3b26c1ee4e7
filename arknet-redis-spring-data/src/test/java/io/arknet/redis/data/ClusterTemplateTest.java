package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.ClusterOperations;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.RedisTemplate;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;

/** What a template does on a cluster that it would not on one server. */
class ClusterTemplateTest {
    @RegisterExtension
    static final RedisCluster CLUSTER = RedisCluster.builder().build();

    private static ArknetConnectionFactory factory;
    private static StringRedisTemplate template;

    @BeforeAll
    static void connect() {
        factory = Drivers.factory(Drivers.target(CLUSTER), ClientOptions.defaults());
        template = new StringRedisTemplate(factory);
    }

    @AfterAll
    static void disconnect() {
        Drivers.close(factory);
    }

    @BeforeEach
    void startEmpty() {
        CLUSTER.flushAll();
    }

    @AfterEach
    void noLeaseIsLeft() {
        await().until(() -> factory.pool().diagnostics().leased() == 0);
    }

    @Test
    void commandsOnManyKeysCoverEveryPrimary() {
        List<String> keys = IntStream.range(0, 5000).mapToObj(i -> "key" + i).toList();

        template.opsForValue().multiSet(keys.stream().collect(Collectors.toMap(key -> key, key -> key)));

        assertThat(template.opsForValue().multiGet(keys)).isEqualTo(keys);
        assertThat(template.keys("key*")).isEqualTo(Set.copyOf(keys));
        try (Cursor<String> cursor =
                template.scan(ScanOptions.scanOptions().count(500).build())) {
            assertThat(cursor.stream().collect(Collectors.toSet())).isEqualTo(Set.copyOf(keys));
        }
        assertThat(template.delete(keys)).isEqualTo(5000);
    }

    @Test
    void aScriptRunsOnItsKeysPrimaryWhetherOrNotThatKnowsIt() {
        RedisScript<Long> add = RedisScript.of("return redis.call('INCRBY', KEYS[1], ARGV[1])", Long.class);
        for (RedisServer primary : CLUSTER.primaries()) {
            List<String> key = List.of(CLUSTER.keyOn(primary, "n"));
            assertThat(template.execute(add, key, "2")).isEqualTo(2);
            assertThat(template.execute(add, key, "2")).isEqualTo(4);
        }
    }

    @Test
    void aPipelineKeepsItsOrderAcrossSlots() {
        List<Object> results = template.executePipelined(session(() -> {
            template.opsForSet().add("a", "1", "2");
            template.opsForSet().add("b", "2", "3");
            template.opsForSet().intersect("a", "b");
            template.rename("a", "c");
            return template.opsForSet().size("c");
        }));

        assertThat(results).containsExactly(2L, 2L, Set.of("2"), 2L);
    }

    @Test
    void aTransactionRunsInOneSlotAndIsRefusedWholeAcrossSlots() {
        assertThat(transaction(() -> {}, "{a}1", "{a}2")).containsExactly(1L, 1L);

        assertRefused(() -> transaction(() -> {}, "a", "b"));
        assertRefused(() -> transaction(() -> template.watch("a"), "b"));
        assertRefused(() -> transaction(() -> template.watch(List.of("a", "b")), "a"));
        assertRefused(() -> template.execute(session(() -> {
            template.multi();
            template.rename("{a}1", "b");
            return template.exec();
        })));
        assertThat(template.keys("*")).containsExactlyInAnyOrder("{a}1", "{a}2");
    }

    @Test
    void aWatchGuardsItsKeyOnAnyPrimaryWhileOtherSlotsStayUsable() {
        for (RedisServer primary : CLUSTER.primaries()) {
            String key = CLUSTER.keyOn(primary, "n");
            Runnable watch = () -> {
                template.watch(key);
                template.opsForValue().set("elsewhere", key);
                assertThat(template.opsForValue().get("elsewhere")).isEqualTo(key);
            };
            assertThat(transaction(watch, key)).containsExactly(1L);

            Runnable conflict = () -> {
                watch.run();
                primary.command("SET", key, "7");
            };
            assertThat(transaction(conflict, key)).isNullOrEmpty();
            assertThat(template.opsForValue().get(key)).isEqualTo("7");
        }
    }

    @Test
    void aWatchedKeyIsReadFromItsPrimaryEvenIfReadsGoToReplicas() {
        ArknetConnectionFactory onReplicas = Drivers.factory(
                Drivers.target(CLUSTER).toBuilder().readFrom(ReadFrom.REPLICA).build(), ClientOptions.defaults());
        try (RedisConnection connection = onReplicas.getConnection()) {
            RedisServer primary = CLUSTER.primaryOf("a");
            primary.command("CONFIG", "RESETSTAT");

            connection.stringCommands().get(b("a"));
            connection.watch(b("a"));
            connection.stringCommands().get(b("a"));

            assertThat((String) primary.command("INFO", "commandstats")).contains("cmdstat_get:calls=1,");
        } finally {
            Drivers.close(onReplicas);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWatchedSlotThatMovesAbortsTheTransactionAndTheNextAttemptWorks(boolean readsAfterTheMove) {
        template.opsForValue().set("moving", "1");
        Runnable watchAndMove = () -> {
            template.watch("moving");
            CLUSTER.moveSlot(
                    RedisCluster.slot("moving"),
                    CLUSTER.primaries().stream()
                            .filter(primary -> !primary.equals(CLUSTER.primaryOf("moving")))
                            .findFirst()
                            .orElseThrow());
            if (readsAfterTheMove) {
                assertThat(template.opsForValue().get("moving")).isEqualTo("1");
            }
        };

        assertThat(transaction(watchAndMove, "moving")).isNullOrEmpty();
        assertThat(transaction(() -> template.watch("moving"), "moving")).containsExactly(2L);
    }

    @Test
    void aFailoverAfterWatchAbortsTheTransactionAndTheNextAttemptWorks() {
        Runnable watchAndFailOver = () -> {
            template.watch("a");
            CLUSTER.failOver(CLUSTER.replicasOf(CLUSTER.primaryOf("a")).get(0));
        };

        assertThat(transaction(watchAndFailOver, "a")).isNullOrEmpty();
        assertThat(transaction(() -> template.watch("a"), "a")).containsExactly(1L);
        assertThat(template.opsForValue().increment("a")).isEqualTo(2);
        RedisServer promoted = CLUSTER.primaryOf("a");
        await().until(() -> factory.client().status().cluster().nodes().stream()
                .anyMatch(node -> node.isPrimary() && node.endpoint().endsWith(":" + promoted.port())));
    }

    @Test
    void commandsForOneNodeReachOnlyThatNode() {
        RedisServer server = CLUSTER.primaryOf("a");
        template.opsForValue().multiSet(Map.of("a", "1", "b", "2"));
        ClusterOperations<String, String> operations = template.opsForCluster();
        RedisClusterNode byAddress = new RedisClusterNode(server.host(), server.port());
        RedisClusterNode byId = new RedisClusterNode((String) server.command("CLUSTER", "MYID"));

        assertThat(operations.keys(byAddress, "*")).containsExactly("a");
        assertThat(operations.randomKey(byId)).isEqualTo("a");
        assertThat(operations.getReplicas(byId))
                .extracting(RedisClusterNode::getPort)
                .containsExactly(CLUSTER.replicasOf(server).get(0).port());
        assertThatThrownBy(() -> operations.reshard(byId, RedisCluster.slot("a"), byAddress))
                .hasMessageContaining("redis-cli --cluster reshard");
        operations.flushDb(byId);
        assertThat(template.keys("*")).containsExactly("b");
    }

    @Test
    void aSettingIsGivenForEachNodeAndPlainlyOnlyIfAllAgree() {
        try (RedisClusterConnection connection = factory.getClusterConnection()) {
            var servers = connection.serverCommands();
            servers.setConfig("slowlog-max-len", "7");
            assertThat(servers.getConfig("slowlog-max-len")).hasSize(7).containsEntry("slowlog-max-len", "7");

            RedisClusterNode odd = connection.clusterGetNodeForKey(b("a"));
            servers.setConfig(odd, "slowlog-max-len", "8");
            assertThat(servers.getConfig("slowlog-max-len"))
                    .hasSize(6)
                    .containsEntry(odd.asString() + ".slowlog-max-len", "8");
        }
    }

    @Test
    void whatCannotWorkOnAClusterIsRefusedAndLeavesTheConnectionUsable() {
        try (RedisClusterConnection connection = factory.getClusterConnection()) {
            RedisClusterNode node = connection.clusterGetNodeForSlot(0);
            connection.select(0);
            assertThatThrownBy(() -> connection.select(1)).hasMessageContaining("only database 0");
            assertThatThrownBy(() -> connection.serverCommands().setClientName(b("me")))
                    .hasMessageContaining("client_name");
            assertThatThrownBy(connection::watch).isInstanceOf(DataAccessException.class);
            connection.openPipeline();
            assertThatThrownBy(() -> connection.ping(node)).hasMessageContaining("pipeline");
            connection.stringCommands().incr(b("a"));
            assertThat(connection.closePipeline()).containsExactly(1L);
        }
    }

    @Test
    void aTemplateThatHidesItsConnectionStillShowsAClusterConnection() {
        RedisTemplate<Object, Object> plain = new RedisTemplate<>();
        plain.setConnectionFactory(factory);
        plain.afterPropertiesSet();

        RedisCallback<Long> size = connection ->
                ((RedisClusterConnection) connection).clusterGetClusterInfo().getClusterSize();
        assertThat(plain.execute(size)).isEqualTo(3);
    }

    /** Increments the keys between MULTI and EXEC. */
    private static List<Object> transaction(Runnable before, String... keys) {
        return template.execute(session(() -> {
            before.run();
            template.multi();
            Stream.of(keys).forEach(template.opsForValue()::increment);
            return template.exec();
        }));
    }

    private static <T> SessionCallback<T> session(Supplier<T> body) {
        return new SessionCallback<>() {
            @Override
            public <K, V> T execute(RedisOperations<K, V> bound) {
                return body.get();
            }
        };
    }

    private static void assertRefused(Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("hash tag");
    }
}
