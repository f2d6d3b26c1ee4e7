package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisListener;
import io.arknet.redis.Reply;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.RedisCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Commands that the client does not know, and those of modules. Both are ordinary ones, renamed. */
@EnabledIf(value = "hasLmpop", disabledReason = "LMPOP needs Redis 7.0")
class ClusterUnknownCommandTest {
    private static final List<String> KEYS = List.of("b", "c", "a"); // One on each primary.

    @RegisterExtension
    static final RedisCluster cluster = RedisCluster.builder()
            .replicasPerPrimary(0)
            .nodeTimeout(Duration.ofSeconds(30))
            .user("narrow", "secret", "~*", "+@all", "-command")
            .config("rename-command", "BITOP", "NEW.BITOP")
            .config("rename-command", "APPEND", "NEW.APPEND")
            .config("rename-command", "LMPOP", "NEW.LMPOP")
            .config("rename-command", "BRPOP", "NEW.BRPOP")
            .config("rename-command", "OBJECT", "NEW.OBJECT")
            .config("rename-command", "TIME", "NEW.TIME")
            // No test server has the modules. These have their key, or an index's name, in the same place.
            .config("rename-command", "HSET", "JSON.SET")
            .config("rename-command", "HGET", "JSON.GET")
            .config("rename-command", "MEMORY", "JSON.DEBUG")
            .config("rename-command", "ECHO", "FT.AGGREGATE")
            .config("rename-command", "PUBSUB", "FT.CURSOR")
            .build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final List<String> redirects = new CopyOnWriteArrayList<>();
    private RedisClient client;

    static boolean hasLmpop() {
        return cluster.version().isAtLeast("Redis 7.0");
    }

    @BeforeEach
    void connect() {
        cluster.flushAll();
        cluster.servers().forEach(server -> server.command("CONFIG", "RESETSTAT"));
        client = clients.connect(SharedClusters.target(cluster).build(), options -> {});
        client.addListener(new RedisListener() {
            @Override
            public void onRedirect(String kind) {
                redirects.add(kind);
            }
        });
    }

    @AfterEach
    void nothingWentToAWrongNode() {
        assertThat(redirects).isEmpty();
    }

    private static long callsOf(String command) {
        Pattern calls = Pattern.compile(Pattern.quote("cmdstat_" + command + ":calls=") + "(\\d+)");
        return cluster.servers().stream()
                .flatMap(server -> calls.matcher(
                                server.command("INFO", "commandstats").toString())
                        .results())
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }

    @Test
    void fixedKeyPositionsAreAskedForOnce() {
        for (String key : KEYS) {
            client.sync().set(key, "v");
            assertThat(client.call("NEW.BITOP", "OR", "{" + key + "}copy", key).asLong())
                    .isOne();
        }

        assertThat(callsOf("command|info")).isOne();
        assertThat(callsOf("command|getkeys")).isZero();
    }

    @Test
    void movableKeysAndThoseOfSubcommandsAreFound() {
        for (String key : KEYS) {
            client.sync().rpush(key, "job");
            assertThat(client.call("NEW.OBJECT", "refcount", key).asLong()).isOne();
            assertThat(client.call("NEW.LMPOP", "1", key, "LEFT")
                            .asList()
                            .get(0)
                            .asString())
                    .isEqualTo(key);
        }
    }

    @Test
    void aModulesCommandGoesToItsKeyWithoutAQuestion() {
        for (String key : KEYS) {
            assertThat(client.call("JSON.SET", key, "$", "[1]").asLong()).isOne();
            assertThat(client.call(Command.builder("json.get").arg(key).arg("$").build(Reply::asString)))
                    .isEqualTo("[1]");
            assertThat(client.call("JSON.DEBUG", "USAGE", key).asLong()).isPositive();
        }
        notRun(UNSUPPORTED_COMMAND, () -> client.call("JSON.MGET", "a", "b", "$"));

        assertThat(callsOf("command|info") + callsOf("command|getkeys")).isZero();
    }

    @Test
    void aSearchAndItsCursorGoToTheNodeThatTheIndexNameChooses() {
        for (String index : KEYS) {
            client.call("FT.AGGREGATE", index);
            client.call("FT.CURSOR", "NUMSUB", index);

            assertThat(cluster.primaryOf(index).command("INFO", "commandstats").toString())
                    .contains("cmdstat_echo:calls=1,", "cmdstat_pubsub|numsub:calls=1,");
        }
    }

    @Test
    void keysInSeveralSlotsAreRefusedUnsent() {
        notRun(UNSUPPORTED_COMMAND, () -> client.call("NEW.LMPOP", "2", "a", "b", "LEFT"));
        notRun(UNSUPPORTED_COMMAND, () -> client.call("NEW.BITOP", "OR", "a", "b"));
    }

    @Test
    void pipelinesTransactionsAndCustomCommandsAreRoutedToo() {
        for (String key : KEYS) {
            var transaction = client.transaction();
            transaction.call(Command.builder("NEW.APPEND").arg(key).arg("x").build(Reply::asLong));
            transaction.execute();
        }
        List<Reply> copied = client.callAll(KEYS.stream()
                .map(key -> Command.of("NEW.BITOP", "OR", "{" + key + "}copy", key))
                .toList());

        assertThat(copied).extracting(Reply::asLong).containsExactly(1L, 1L, 1L);
    }

    @Test
    void aThreadsLaterCallsDoNotOvertakeOneWhoseKeysAreBeingAskedFor() {
        List<CompletableFuture<Reply>> pops = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            var unused = client.async().lpush("jobs", "job " + i);
            pops.add(client.callAsync("NEW.LMPOP", "1", "jobs", "LEFT"));
        }

        assertThat(pops)
                .extracting(pop -> pop.join().asList().get(1).asList().get(0).asString())
                .isEqualTo(IntStream.range(0, 200).mapToObj(i -> "job " + i).toList());
    }

    @Test
    void oneThatBlocksGetsAConnectionOfItsOwn() {
        var pop = client.callAsync("NEW.BRPOP", "jobs", "0");
        ClusterScenario.awaitBlocked(cluster.primaryOf("jobs"), 1);

        client.sync().rpush("jobs", "job");

        assertThat(pop.join().asList().get(1).asString()).isEqualTo("job");
    }

    @Test
    void theServerAnswersWhatHasNoKeysIsMalformedOrDoesNotExist() {
        assertThat(client.call("NEW.TIME").asList()).hasSize(2);
        assertThat(client.call("NEW.LMPOP", "1").toString()).contains("wrong number of arguments");
        assertThat(client.call("NEW.LMPOP", "x", "a", "LEFT").toString()).contains("numkeys");
        assertThat(client.call("NO.SUCH", "a").toString()).contains("unknown command");
    }

    @Test
    void ifTheServerWillNotSayItIsRefusedUnlessItsKeyIsDeclared() {
        RedisClient narrow = clients.connect(
                SharedClusters.target(cluster)
                        .username("narrow")
                        .password("secret")
                        .build(),
                options -> {});

        assertThat(notRun(UNSUPPORTED_COMMAND, () -> narrow.call("NEW.APPEND", "a", "x")))
                .hasMessageContainingAll("NEW.APPEND", "NOPERM", "Command.builder(name).key(key)");
        assertThat(narrow.call(Command.builder("NEW.APPEND").key("a").arg("x").build(Reply::asLong)))
                .isOne();
    }

    @Test
    void whileNoAnswerComesOnlyItsOwnThreadWaitsAndOnlyUntilItsDeadline() {
        try (FakeNode node = new FakeNode()) {
            node.answer = command -> command.get(0).equals("COMMAND") ? "-BUSY running a script\r\n" : "+OK\r\n";
            RedisClient ofFake = clients.connect(node.target(), options -> {});
            Command<Reply> unknown = Command.of("NEW.SET", "k");

            notRun(TIMEOUT, ofFake.async().withTimeout(ClusterScenario.BRIEFLY).call(unknown));
            var waiting = ofFake.callAsync(unknown);
            var behind = ofFake.async().set("k", "v");
            CompletableFuture.runAsync(() -> ofFake.sync().set("k", "v")).join();
            ofFake.close();

            notRun(CLOSED, waiting);
            notRun(CLOSED, behind);
            assertThat(node.received("SET")).isOne();
            assertThat(node.received("NEW.SET")).isZero();
        }
    }
}
