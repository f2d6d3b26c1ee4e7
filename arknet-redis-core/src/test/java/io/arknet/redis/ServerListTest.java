package io.arknet.redis;

import static io.arknet.redis.ReadFrom.REPLICA;
import static io.arknet.redis.ReadFrom.REPLICA_PREFERRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code servers}: a real primary with two replicas, and nobody but the test to change their roles. */
class ServerListTest extends SentinelScenario {
    /** A read whose reply names the server that ran it. */
    private static final Command<Integer> PORT = Command.builder("CONFIG")
            .arg("GET")
            .arg("port")
            .readOnly()
            .build(reply -> Integer.valueOf(reply.asList().get(1).asString()));

    private RedisServer primary;
    private RedisServer first;
    private RedisServer second;

    private void startServers(Flavor flavor) {
        RedisServer.Builder each = RedisServer.builder()
                .flavor(flavor)
                .config("repl-diskless-sync-delay", "0")
                .user("app", "secret", "~*", "+@all", "-info");
        primary = own(each.start());
        first = own(each.start());
        second = own(each.start());
        follow(first, primary);
        follow(second, primary);
    }

    private static void follow(RedisServer replica, RedisServer leader) {
        replica.command("REPLICAOF", leader.host(), Integer.toString(leader.port()));
        await().until(() -> replica.command("INFO", "replication").toString().contains("master_link_status:up"));
    }

    private static ConnectOptions.Builder listing(RedisServer... servers) {
        return ConnectOptions.builder()
                .servers(Stream.of(servers).map(SentinelScenario::addressOf).toList());
    }

    private static void awaitReadsOn(RedisServer server, RedisClient client) {
        await().until(() -> client.call(PORT) == server.port());
    }

    @ParameterizedTest
    @EnumSource
    void rolesAreFoundInAnyOrderAndFollowedWhenTheyAreSwapped(Protocol protocol) throws Exception {
        startServers(Flavor.REDIS);
        RedisClient client = connect(listing(first, primary).protocol(protocol).readFrom(REPLICA));
        RedisClient withoutInfo = connect(listing(first, primary)
                .protocol(protocol)
                .readFrom(REPLICA)
                .username("app")
                .password("secret"));
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        client.pubSub().subscribe(message -> heard.add(message.payload()), "news");
        assertThat(isOn(primary, client)).isTrue();
        assertThat(withoutInfo.sync().incr("n")).isOne();
        assertThat(List.of(client.call(PORT), withoutInfo.call(PORT))).containsOnly(first.port());
        await().until(() -> "1".equals(first.command("GET", "n")));

        first.command("REPLICAOF", "NO", "ONE");
        follow(primary, first);

        awaitOn(first, client);
        awaitReadsOn(primary, client);
        awaitReadsOn(primary, withoutInfo);
        assertThat(withoutInfo.sync().incr("n")).isEqualTo(2);
        assertThat(isOn(first, clients.acquire(client.pool()))).isTrue();
        await().until(() -> first.command("PUBLISH", "news", "moved").equals(1L));
        assertThat(heard.take()).isEqualTo("moved");
    }

    @Test
    void aPlannedFailoverLosesNoAcknowledgedWrite() {
        startServers(Flavor.REDIS);
        assumeTrue(!primary.command("COMMAND", "INFO", "FAILOVER").toString().equals("[null]"), "FAILOVER needs 6.2");
        RedisClient client = connect(listing(primary, first, second));
        long acknowledged = client.sync().incr("n");

        primary.command("FAILOVER", "TO", first.host(), Integer.toString(first.port()));
        for (boolean moved = false; !moved; ) {
            try {
                long next = client.sync().incr("n");
                assertThat(next).isGreaterThan(acknowledged);
                acknowledged = next;
                moved = isOn(first, client);
            } catch (RedisException atTheSwitch) {
                assertThat(atTheSwitch.code()).isEqualTo(ErrorCode.DISCONNECTED);
            }
        }

        assertThat(client.sync().incr("n")).isGreaterThan(acknowledged);
    }

    @Test
    void readsOutliveThePrimaryAndWritesWaitForAPromotionButNotForAnEmptyServer() {
        startServers(Flavor.REDIS);
        RedisClient client = connect(listing(primary, second, first).readFrom(REPLICA_PREFERRED));
        client.sync().set("n", "1");
        await().until(() -> "1".equals(first.command("GET", "n")));
        second.stop();
        awaitReadsOn(first, client);

        primary.stop();
        await().until(() -> !client.status().connected());
        RedisFuture<Long> write = client.async().incr("n");
        second.start();
        await().until(() -> second.command("INFO", "commandstats").toString().contains("cmdstat_hello"));
        await().during(Duration.ofMillis(600)).until(() -> !write.isDone());
        assertThat(client.sync().get("n")).isEqualTo("1");

        first.command("REPLICAOF", "NO", "ONE");
        assertThat(write.join()).isEqualTo(2);
    }

    @Test
    void aReadOnAFrozenReplicaGoesElsewhereAndADetachedReplicaGetsNothing() {
        startServers(Flavor.REDIS);
        RedisClient client = connect(listing(first, primary).readFrom(REPLICA_PREFERRED));
        awaitReadsOn(first, client);
        first.freeze();
        assertThat(client.call(PORT)).isEqualTo(primary.port());
        first.thaw();
        awaitReadsOn(first, client);

        first.command("REPLICAOF", "NO", "ONE");
        awaitReadsOn(primary, client);
        assertThat(isOn(primary, client)).isTrue();
    }

    @Test
    void losingOnlyTheConnectionThatPollsThePrimarySendsNoWriteToARival() {
        startServers(Flavor.REDIS);
        second.command("REPLICAOF", "NO", "ONE");
        RedisClient client = connect(listing(primary, second).clientName("app"));
        long shared = connectionId(client);
        Callable<String> polling = () -> primary.command("CLIENT", "LIST")
                .toString()
                .lines()
                .filter(line -> line.contains("name=app ") && line.contains("cmd=info"))
                .map(line -> line.substring("id=".length(), line.indexOf(' ')))
                .findFirst()
                .orElse("");

        primary.command("CLIENT", "KILL", "ID", await().until(polling, id -> !id.isEmpty()));
        await().until(polling, id -> !id.isEmpty());

        assertThat(isOn(primary, client)).isTrue();
        assertThat(connectionId(client)).isEqualTo(shared);
    }

    @Test
    void popsThatAreCancelledTogetherShareTheConnectionThatEndsThem() {
        RedisClient client = connect(listing(server()).clientName("app"));
        var pops = Stream.generate(() -> client.async().blpop(Duration.ZERO, "jobs"))
                .limit(10)
                .toList();
        await().until(() -> server().command("INFO", "clients").toString().contains("\nblocked_clients:10"));

        pops.forEach(pop -> pop.cancel(false));

        await().until(() -> server().command("INFO", "clients").toString().contains("\nblocked_clients:0"));
        assertThat(server().command("CLIENT", "LIST").toString().lines())
                .filteredOn(line -> line.contains("name=app ") && line.contains("cmd=client"))
                .hasSize(1);
    }

    @Test
    void withoutAPrimaryTheFailureSaysWhatEachServerIs() {
        startServers(Flavor.REDIS);
        primary.stop();

        assertThat(failureOf(listing(primary, first), options()))
                .isNotInstanceOf(HandshakeException.class)
                .hasMessageContainingAll(addressOf(primary) + " failed", addressOf(first) + " is a replica");
        refusalOf(
                HandshakeException.Reason.LOGIN,
                listing(primary, first).username("app").password("wrong"),
                options());
    }

    @ParameterizedTest
    @EnumSource
    void readsPreferTheReplicaInTheClientsZoneWhileItIsUp(Protocol protocol) {
        startServers(Flavor.VALKEY);
        assumeTrue(
                !primary.command("CONFIG", "GET", "availability-zone").equals(List.of()), "This Valkey has no zones");
        first.command("CONFIG", "SET", "availability-zone", "a");
        second.command("CONFIG", "SET", "availability-zone", "b");
        ConnectOptions.Builder all =
                listing(primary, first, second).protocol(protocol).readFrom(REPLICA);
        List<RedisClient> inA = Stream.generate(() -> connect(all.availabilityZone("a")))
                .limit(4)
                .toList();
        List<RedisClient> inB = Stream.generate(() -> connect(all.availabilityZone("b")))
                .limit(4)
                .toList();

        inA.forEach(client -> awaitReadsOn(first, client));
        inB.forEach(client -> awaitReadsOn(second, client));

        first.stop();
        inA.forEach(client -> awaitReadsOn(second, client));
    }
}
