package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.INVALID_COMMAND;
import static io.arknet.redis.ErrorCode.NOT_CONNECTED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.Protocol;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisPubSub;
import io.arknet.redis.Reply;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.result.ScanPage;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that go to several nodes, or to one that the caller chooses. */
class ClusterBroadcastTest extends ClusterScenario {
    @AfterEach
    void removeTheUser() {
        thaw();
        cluster.servers().forEach(server -> server.command("ACL", "DELUSER", "app"));
    }

    /** Since their counters were reset, and whatever came of it. */
    private List<RedisServer> serversThatGot(String name) {
        return cluster.servers().stream()
                .filter(server ->
                        server.command("INFO", "commandstats").toString().contains("cmdstat_" + name + ":"))
                .toList();
    }

    /** A user whom the second primary refuses these commands. */
    private RedisClient refusedByOneNode(String... rules) {
        cluster.servers().forEach(server -> server.command("ACL", "SETUSER", "app", "on", ">pw", "~*", "+@all"));
        Stream.of(rules).forEach(rule -> primaries.get(1).command("ACL", "SETUSER", "app", rule));
        return clients.connect(target().username("app").password("pw").build(), options -> {});
    }

    @ParameterizedTest
    @CsvSource({
        "DBSIZE, dbsize, 3",
        "KEYS *, keys, 3",
        "RANDOMKEY, randomkey, 3",
        "SAVE, save, 3",
        "BGSAVE bad, bgsave, 3",
        "BGREWRITEAOF bad, bgrewriteaof, 3",
        "script load return, script|load, 3",
        "SCRIPT EXISTS x, script|exists, 3",
        "SCRIPT KILL, script|kill, 3",
        "FUNCTION LOAD bad, function|load, 3",
        "FUNCTION DELETE x, function|delete, 3",
        "FUNCTION RESTORE bad, function|restore, 3",
        "FUNCTION KILL, function|kill, 3",
        "CONFIG SET maxmemory 0, config|set, 6",
        "CONFIG RESETSTAT, config|resetstat, 6",
        "CONFIG REWRITE bad, config|rewrite, 6",
        "ACL SETUSER app, acl|setuser, 6",
        "ACL DELUSER app, acl|deluser, 6",
        "ACL SAVE, acl|save, 6",
        "ACL LOAD, acl|load, 6",
        "SLOWLOG RESET, slowlog|reset, 6",
        "PUBSUB CHANNELS, pubsub|channels, 6",
        "PUBSUB NUMPAT, pubsub|numpat, 6",
        "TIME, time, 1",
        "CONFIG GET port, config|get, 1",
        "FUNCTION LIST, function|list, 1"
    })
    void aCommandWithoutKeysReachesEveryPrimaryEveryNodeOrOnePrimary(String line, String counter, int nodes) {
        cluster.version().assume("Redis 7.0", "Counting subcommands and refused calls");
        cluster.servers().forEach(server -> server.command("CONFIG", "RESETSTAT"));

        connect().call(line.split(" "));

        assertThat(serversThatGot(counter)).hasSize(nodes).isSubsetOf(nodes == 6 ? cluster.servers() : primaries);
    }

    @ParameterizedTest
    @EnumSource
    void repliesAreMerged(Protocol protocol) {
        RedisClient client = clients.connect(target().protocol(protocol).build(), options -> {});
        RedisCommands<String, String> redis = client.sync();
        assertThat(client.call("RANDOMKEY").isNull()).isTrue();
        redis.mset(onEveryPrimary("v"));
        String digest = redis.scriptLoad("return 'everywhere'");
        String local = (String) primaries.get(2).command("SCRIPT", "LOAD", "return 'here'");

        assertThat(client.call("DBSIZE").asLong()).isEqualTo(3);
        assertThat(client.call("KEYS", "[ab]").asList())
                .extracting(Reply::asString)
                .containsExactlyInAnyOrder("a", "b");
        assertThat(Stream.generate(redis::randomkey).limit(100).distinct()).hasSameElementsAs(keys);
        assertThat(redis.scriptExists(local, digest)).containsExactly(false, true);
        assertThat(client.call("MGET", "a", "absent", "b").asList())
                .extracting(Reply::isNull)
                .containsExactly(false, true, false);
        assertThatThrownBy(redis::scriptKill).hasMessageContaining("NOTBUSY");
        assertThat(client.call("KEYS").isError()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void subscribersAreCountedOnEveryNode(Protocol protocol) {
        cluster.version().assume("Redis 7.0", "SSUBSCRIBE");
        RedisCommands<String, String> redis = clients.connect(
                        target().protocol(protocol).build(), options -> {})
                .sync();
        RedisPubSub<String, String> pubSub = connect().pubSub();
        pubSub.ssubscribe(message -> {}, "a", "b");
        pubSub.subscribe(message -> {}, "__keyevent@0__:del", "news");

        await().untilAsserted(() -> assertThat(redis.pubsubNumsub("news", "none", "__keyevent@0__:del"))
                .containsExactly(entry("news", 1L), entry("none", 0L), entry("__keyevent@0__:del", 3L)));
        assertThat(redis.pubsubChannels("*")).containsExactlyInAnyOrder("__keyevent@0__:del", "news");
        assertThat(redis.pubsubShardchannels("*")).containsExactlyInAnyOrder("a", "b");
        assertThat(redis.pubsubShardnumsub("a", "b", "c"))
                .containsExactly(entry("a", 1L), entry("b", 1L), entry("c", 0L));
    }

    @Test
    void aWriteThatOneNodeRefusesIsPartialAndMayHaveRun() {
        RedisClient client = refusedByOneNode("-mset", "-del", "-flushall");
        RedisCommands<String, String> redis = client.sync();

        assertThat(mayHaveRun(SERVER_ERROR, () -> redis.mset(onEveryPrimary("v"))))
                .hasMessageContainingAll("PARTIAL", "2 of 3", "NOPERM");
        assertThat(redis.mget(keys)).containsExactly("v", null, "v");
        assertThat(client.call("DEL", "b", "c"))
                .isInstanceOfSatisfying(
                        Reply.ErrorReply.class,
                        error -> assertThat(error.prefix()).isEqualTo("PARTIAL"));
        assertThat(mayHaveRun(SERVER_ERROR, () -> redis.flushall())).hasMessageContaining("PARTIAL");
        assertThat(notRun(SERVER_ERROR, () -> redis.del("c", cluster.keyOn(primaries.get(1), "other"))))
                .hasMessageNotContaining("PARTIAL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MGET a b c", "EXISTS a b c", "TOUCH a b c", "DBSIZE", "KEYS *"})
    void aReadThatOneNodeRefusesGetsItsError(String line) {
        Reply reply = refusedByOneNode("-@read").call(line.split(" "));

        assertThat(reply)
                .isInstanceOfSatisfying(
                        Reply.ErrorReply.class,
                        error -> assertThat(error.prefix()).isEqualTo("NOPERM"));
    }

    @Test
    void aBroadcastThatOneNodeDoesNotAnswerTimesOutAndNamesIt() {
        RedisCommands<String, String> redis = connect().sync();
        primaries.get(1).freeze();

        // Under the half second after which the node is in doubt, and the others are flushed without it.
        assertThat(notRun(
                        TIMEOUT, () -> redis.withTimeout(Duration.ofMillis(450)).flushall()))
                .hasMessageContaining(endpoint(primaries.get(1)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"FLUSHALL", "DBSIZE", "SCAN 0", "CONFIG SET maxmemory 0", "MGET a b"})
    void aCommandForSeveralNodesCannotBePartOfATransaction(String line) {
        RedisClient client = connect();
        var transaction = client.transaction();
        transaction.set("a", "1");
        transaction.call(Command.of(line.split(" ")));

        notRun(UNSUPPORTED_COMMAND, transaction::execute);
        assertThat(client.sync().get("a")).isNull();
    }

    @Test
    void inAPipelineItSeesTheCommandsBeforeItAndNotThoseAfter() {
        var pipeline = connect().pipeline();
        pipeline.mset(onEveryPrimary("v"));
        Queued<Long> before = pipeline.dbsize();
        pipeline.flushdb();
        pipeline.set("a", "again");
        var after = pipeline.keys("*");
        pipeline.execute();

        assertThat(before.get()).isEqualTo(3);
        assertThat(after.get()).containsExactly("a");
    }

    @ParameterizedTest
    @EnumSource
    void scanFiltersOnEveryPrimary(Flavor flavor) {
        use(flavor);
        RedisClient client = connect();
        List<String> lists = IntStream.range(0, 200).mapToObj(i -> "list:" + i).toList();
        var pipeline = client.pipeline();
        lists.forEach(key -> {
            pipeline.rpush(key, "x");
            pipeline.set(key + ":text", "x");
        });
        pipeline.execute();

        assertThat(client.sync().scanAll(ScanOptions.all().withType("list").withCount(7)))
                .hasSameElementsAs(lists);
        assertThat(client.reactive()
                        .scanAll(ScanOptions.matching("list:1?:text"))
                        .distinct()
                        .count()
                        .block())
                .isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "abc", "1.5", " 1", "1234567890123456789012345678901"})
    void aCursorThatIsNoNumberIsRefused(String cursor) {
        notRun(INVALID_COMMAND, () -> connect().sync().scan(cursor, ScanOptions.all()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"17", "18446744073709551615"})
    void aCursorFromElsewhereStartsTheScanOver(String cursor) {
        RedisCommands<String, String> redis = connect().sync();
        redis.mset(onEveryPrimary("v"));

        assertThat(redis.scan(cursor, ScanOptions.all())).isEqualTo(redis.scan(ScanPage.START, ScanOptions.all()));
    }

    @Test
    void anotherClientCanGoOnWithACursor() {
        connect().sync().mset(onEveryPrimary("v"));
        List<String> seen = new ArrayList<>();
        String cursor = ScanPage.START;
        for (int i = 0; i < 3; i++) {
            ScanPage<String> page = connect().sync().scan(cursor, ScanOptions.all());
            seen.addAll(page.items());
            cursor = page.cursor();
        }

        assertThat(cursor).isEqualTo(ScanPage.START);
        assertThat(seen).containsExactlyInAnyOrderElementsOf(keys);
    }

    @Test
    void aChosenNodeAnswersAloneAndHasTheLastWord() {
        RedisClient client = connect();
        client.sync().mset(onEveryPrimary("v"));
        CommandRunner first = client.node(endpoint(primaries.get(0)));

        assertThat(cluster.servers())
                .allSatisfy(server -> assertThat(client.node(endpoint(server))
                                .sync()
                                .info("server")
                                .getLong("tcp_port"))
                        .isEqualTo(server.port()));
        assertThat(first.sync().dbsize()).isOne();
        assertThat(first.sync().scanAll(ScanOptions.all())).containsExactly("b");
        assertThat(notRun(SERVER_ERROR, () -> first.sync().get("a"))).hasMessageContaining("MOVED");
        assertThat(notRun(SERVER_ERROR, () -> first.sync().mget("a", "b"))).hasMessageContaining("CROSSSLOT");
        assertThat(first.callAll(List.of(Command.of("GET", "a"), Command.of("GET", "b"))))
                .extracting(Reply::isError)
                .containsExactly(true, false);
        assertThat(first.sync().blpop(Duration.ofMillis(1), "{b}list")).isNull();
    }

    @Test
    void aNodeThatIsNotInTheClusterIsNotDialled() {
        RedisClient client = connect();
        String foreign = clusters.of(Flavor.VALKEY).nodes().get(0);

        assertThat(notRun(NOT_CONNECTED, () -> client.node(foreign).sync().ping()))
                .hasMessageContaining("no node " + foreign);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.node("127.0.0.1"))
                .withMessageContaining("host:port");
    }

    @Test
    void aChosenNodeRunsAPipelineLargerThanTheBudget() {
        var pipeline = connect(options -> options.maxPendingCommands(8))
                .node(endpoint(primaries.get(0)))
                .pipeline();
        List<Queued<Long>> counts =
                IntStream.range(0, 100).mapToObj(i -> pipeline.incr("b")).toList();
        pipeline.execute();

        assertThat(counts.get(99).get()).isEqualTo(100);
    }

    @Test
    void keyspaceNotificationsComeFromEveryPrimaryOnce() throws InterruptedException {
        RedisClient client = connect();
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        client.pubSub().subscribe(message -> heard.add("event " + message.payload()), "__keyevent@0__:set");
        client.pubSub().psubscribe(message -> heard.add(message.channel()), "__keyspace@*__:*");
        client.sync().configSet("notify-keyspace-events", "KE$");
        try {
            for (String key : keys) {
                client.sync().set(key, "v");
                assertThat(List.of(heard.take(), heard.take()))
                        .containsExactlyInAnyOrder("event " + key, "__keyspace@0__:" + key);
            }
        } finally {
            client.sync().configSet("notify-keyspace-events", "");
        }
    }

    @Test
    void aSubscriptionThatOneNodeRefusesFailsAndLeavesNothingOnTheOthers() {
        cluster.version().assume("Redis 7.0", "SSUBSCRIBE");
        RedisClient client = refusedByOneNode("resetchannels");
        Stream.of(primaries.get(0), primaries.get(2)).forEach(node -> node.command("ACL", "SETUSER", "app", "&*"));

        assertThatThrownBy(() -> client.pubSub().ssubscribe(message -> {}, "a", "b", "c"))
                .hasMessageContaining("NOPERM");
        assertThatThrownBy(() -> client.pubSub().subscribe(message -> {}, "__keyevent@0__:set"))
                .hasMessageContaining("NOPERM");
        await().untilAsserted(() -> {
            assertThat(client.sync().pubsubShardchannels("*")).isEmpty();
            assertThat(client.sync().pubsubChannels("*")).isEmpty();
        });
    }
}
