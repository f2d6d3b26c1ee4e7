package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CommandRunner;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.args.FlushMode;
import io.arknet.redis.result.InfoReport;
import io.arknet.redis.result.Role;
import io.arknet.redis.result.SlowlogEntry;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ServerCommandsTest extends TypedCommandTest {
    private final List<RedisServer> ownServers = new ArrayList<>();

    @AfterEach
    void stopOwnServers() {
        ownServers.forEach(RedisServer::close);
    }

    @Test
    void infoIsSplitIntoSectionsAndFields() {
        redis.set("a", "1");
        redis.set("{a}b", "2", Duration.ofHours(1));

        InfoReport info = serverOf("a").sync().info();

        assertThat(info.section("Replication")).containsEntry("role", "master");
        assertThat(info.get("redis_version")).matches("\\d+\\.\\d+\\.\\d+");
        assertThat(info.getLong("uptime_in_days")).isZero();
        assertThat(info.getMap("db0")).containsEntry("keys", "2").containsEntry("expires", "1");
        assertThat(info.get("missing")).isNull();
        assertThat(info.getLong("missing")).isNull();
        assertThat(info.getMap("db1")).isEmpty();
        assertThat(info.section("missing")).isEmpty();
    }

    @Test
    void infoGivesOnlyTheNamedSections() {
        assertThat(redis.info("keyspace", "cpu").sections()).containsOnlyKeys("cpu", "keyspace");
        assertThat(redis.info("unknown").sections()).isEmpty();
    }

    @Test
    void configResetstatZeroesTheCounters() {
        RedisCommands<String, String> owner = serverOf("missing").sync();
        redis.get("missing");
        assertThat(owner.info("stats").getLong("keyspace_misses")).isPositive();

        redis.configResetstat();

        assertThat(owner.info("stats").getLong("keyspace_misses")).isZero();
    }

    @Test
    void timeIsTheServersClock() {
        Instant before = Instant.now().truncatedTo(ChronoUnit.MICROS);

        assertThat(redis.time()).isBetween(before, Instant.now());
    }

    @Test
    void flushdbEmptiesOneDatabaseAndFlushallEveryOne() {
        redis.mset(Map.of("a", "1", "b", "2", "c", "3"));
        redis.move("c", 1);
        assertThat(redis.dbsize()).isEqualTo(2);

        redis.flushdb();
        assertThat(redis.dbsize()).isZero();
        redis.swapdb(0, 1);
        assertThat(redis.keys("*")).containsExactly("c");

        redis.move("c", 1);
        redis.flushall();
        assertThat(redis.info().section("keyspace")).isEmpty();
    }

    @Test
    void theFlushModeDecidesWhoFreesTheMemory() {
        version().assume("Redis 6.2", "FLUSHALL SYNC");
        RedisCommands<String, String> own = connect(start()).sync();

        own.configSet("lazyfree-lazy-user-flush", "yes");
        // From Redis 7.4, SYNC frees in the background too, and keeps its caller waiting for that.
        boolean syncFreesInBackground = version().isAtLeast("Redis 7.4");
        flushBothWays(own, FlushMode.SYNC);
        own.configSet("lazyfree-lazy-user-flush", "no");
        InfoReport afterSync = own.info("memory");
        flushBothWays(own, FlushMode.ASYNC);

        assertThat(afterSync.getLong("lazyfree_pending_objects")).isZero();
        long freedBySync = syncFreesInBackground ? 2 : 0;
        assertThat(afterSync.getLong("lazyfreed_objects")).isEqualTo(freedBySync);
        await().untilAsserted(() ->
                assertThat(own.info("memory").getLong("lazyfreed_objects")).isEqualTo(freedBySync + 2));
    }

    @Test
    void configChangesSettings() {
        RedisServer ownServer = start();
        RedisCommands<String, String> own = connect(ownServer).sync();

        own.configSet("maxmemory", "64mb");
        own.configSet(Map.of("maxmemory-samples", "7", "save", "900 1 300 10"));
        own.configRewrite();

        assertThat(own.configGet("maxmemory", "maxmemory-sam*", "save"))
                .isEqualTo(Map.of("maxmemory", "67108864", "maxmemory-samples", "7", "save", "900 1 300 10"));
        assertThat(own.configGet("unknown")).isEmpty();
        assertThat(ownServer.log()).contains("CONFIG REWRITE executed with success");
    }

    @Test
    void snapshotsAreWritten() {
        RedisCommands<String, String> own = connect(start("hz", "500")).sync();
        Instant before = own.time().truncatedTo(ChronoUnit.SECONDS);

        assertSaves(own, () -> own.save());
        assertSaves(own, () -> own.bgsave());
        assertSaves(own, () -> own.bgsaveSchedule());
        assertThat(own.lastsave()).isBetween(before, own.time());

        own.bgrewriteaof();
        await().until(() -> own.info("persistence").getLong("aof_last_rewrite_time_sec") >= 0);
    }

    @Test
    void aScheduledSnapshotWaitsForTheRewrite() {
        // One read takes in the whole pipeline, so the server cannot see the rewrite end in the middle of it.
        CommandRunner own = connect(start("hz", "500"));
        var batch = own.pipeline();
        batch.bgrewriteaof();
        Queued<Void> atOnce = batch.bgsave();
        batch.bgsaveSchedule();

        assertSaves(own.sync(), batch::execute);
        assertThatThrownBy(atOnce::get).hasMessageContaining("Another child process is active");
    }

    @Test
    void memoryUsageEstimatesFromSamples() {
        IntStream.range(0, 20).forEach(i -> client.call("XADD", "k", "*", "f", "v".repeat(i < 10 ? 5_000 : 50_000)));

        assertThat(redis.memoryUsage("k", 0)).isGreaterThan(550_000);
        // Recent releases keep count of a stream's size, and need no samples.
        assertThat(redis.memoryUsage("k"))
                .isBetween(100_000L, version().isAtLeast("Redis 8.2 or Valkey 9.0") ? 700_000L : 300_000L);
        assertThat(redis.memoryUsage("missing")).isNull();
        assertThat(redis.memoryUsage("missing", 0)).isNull();
    }

    @Test
    void theSlowLogListsCommandsNewestFirst() {
        RedisServer ownServer = start("slowlog-log-slower-than", "-1");
        CommandRunner runner = connect(ownServer);
        RedisCommands<String, String> own = runner.sync();
        Instant before = own.time().minusSeconds(2);
        assertThat(own.slowlogGet()).isEmpty();

        own.configSet("slowlog-log-slower-than", "0");
        IntStream.range(0, 10).forEach(i -> own.set("k", NON_ASCII));
        runner.call("DEBUG", "SLEEP", "0.01");
        own.configSet("slowlog-log-slower-than", "-1");

        assertThat(own.slowlogLen()).isEqualTo(12);
        assertThat(own.slowlogGet()).hasSize(10);
        assertThat(own.slowlogGet(-1)).hasSize(12);
        List<SlowlogEntry> entries = own.slowlogGet(2);
        assertThat(entries)
                .extracting(SlowlogEntry::arguments)
                .containsExactly(List.of("DEBUG", "SLEEP", "0.01"), List.of("SET", "k", NON_ASCII));
        SlowlogEntry sleep = entries.get(0);
        assertThat(sleep.id()).isEqualTo(11);
        assertThat(sleep.time()).isBetween(before, own.time());
        assertThat(sleep.duration()).isBetween(Duration.ofMillis(9), Duration.ofSeconds(9));
        assertThat(sleep.clientAddress()).isEqualTo(own.clientInfo().get("addr"));
        assertThat(sleep.clientName()).isEqualTo("own");

        own.slowlogReset();
        assertThat(own.slowlogLen()).isZero();
    }

    @Test
    void roleTellsPrimaryFromReplica() {
        RedisServer primaryServer = start("repl-diskless-sync-delay", "0");
        RedisServer replicaServer = start();
        RedisCommands<String, String> primary = connect(primaryServer).sync();
        RedisCommands<String, String> replica = connect(replicaServer).sync();
        String host = primaryServer.host();
        int port = primaryServer.port();
        assertThat(primary.role()).isEqualTo(new Role.Primary(0, List.of()));

        primaryServer.freeze();
        replicaServer.command("REPLICAOF", host, Integer.toString(port));
        assertThat(replica.role())
                .isInstanceOfSatisfying(
                        Role.Replica.class, role -> assertThat(role.offset()).isNull());
        primaryServer.thaw();

        await().untilAsserted(() -> {
            primary.set("k", "v");
            Role.Primary role = (Role.Primary) primary.role();
            assertThat(role.replicas()).singleElement().satisfies(follower -> {
                assertThat(follower.host()).isEqualTo(host);
                assertThat(follower.port()).isEqualTo(replicaServer.port());
                assertThat(follower.offset()).isBetween(1L, role.offset());
            });
        });
        await().untilAsserted(() -> {
            long offset = ((Role.Primary) primary.role()).offset();
            assertThat(replica.role()).isEqualTo(new Role.Replica(host, port, "connected", offset));
        });
    }

    @Test
    void aclNamesUsers() {
        assertThat(redis.aclWhoami()).isEqualTo("default");
        assertThat(redis.aclUsers())
                .filteredOn(user -> !user.equals("testkit-peer"))
                .containsExactlyInAnyOrder("default", "testkit-admin");
    }

    @Test
    void clientListHasEveryConnection() {
        long other = connect(server).sync().clientId();

        assertThat(redis.clientList())
                .extracting(fields -> fields.get("id") + ":" + fields.get("name"))
                .contains(redis.clientId() + ":", other + ":own");
    }

    /** A server for a test that changes more than data. */
    private RedisServer start() {
        return start(RedisServer.builder());
    }

    private RedisServer start(String setting, String value) {
        return start(RedisServer.builder().config(setting, value));
    }

    private RedisServer start(RedisServer.Builder builder) {
        RedisServer started = builder.flavor(flavor).start();
        ownServers.add(started);
        return started;
    }

    private CommandRunner connect(RedisServer to) {
        ConnectOptions options =
                target().toBuilder().port(to.port()).clientName("own").build();
        return recorded(clients.connect(options, settings -> settings.reconnect(false)));
    }

    private static void flushBothWays(RedisCommands<String, String> own, FlushMode mode) {
        own.mset(Map.of("a", "1", "b", "2"));
        own.move("b", 1);
        own.flushdb(mode);
        assertThat(own.info().section("keyspace")).containsOnlyKeys("db1");
        own.flushall(mode);
        assertThat(own.info().section("keyspace")).isEmpty();
    }

    private static void assertSaves(RedisCommands<String, String> own, Runnable save) {
        own.incr("changes");
        assertThat(own.info("persistence").getLong("rdb_changes_since_last_save"))
                .isPositive();
        save.run();
        await().untilAsserted(() -> assertThat(own.info("persistence").getLong("rdb_changes_since_last_save"))
                .isZero());
    }
}
