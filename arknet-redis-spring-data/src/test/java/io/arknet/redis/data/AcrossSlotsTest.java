package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisListener;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.json.JsonPath;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.SetOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.query.SortQueryBuilder;
import reactor.core.publisher.Flux;

/** Failures and rivals. The keys b, c and a are on three primaries, in the order of their slots. */
class AcrossSlotsTest {
    // The servers have no JSON module. For one key, HMGET takes and gives what JSON.MGET does.
    @RegisterExtension
    static final RedisCluster CLUSTER = RedisCluster.builder()
            .replicasPerPrimary(0)
            .config("rename-command", "HMGET", "JSON.MGET")
            .build();

    /** What another client does just before our next call of that name. */
    private static final Map<String, Runnable> BEFORE = new ConcurrentHashMap<>();

    private static ArknetConnectionFactory factory;
    private static StringRedisTemplate template;
    private static SetOperations<String, String> sets;

    @BeforeAll
    static void connect() {
        factory = Drivers.factory(Drivers.target(CLUSTER), ClientOptions.defaults());
        RedisListener interference = new RedisListener() {
            @Override
            public Consumer<Outcome> onCall(Call call) {
                Runnable other = BEFORE.remove(call.operation());
                if (other != null) {
                    other.run();
                }
                return null;
            }
        };
        factory.client().addListener(interference);
        factory.pool().addListener(interference);
        template = new StringRedisTemplate(factory);
        sets = template.opsForSet();
    }

    @AfterAll
    static void disconnect() {
        Drivers.close(factory);
    }

    @BeforeEach
    void flush() {
        CLUSTER.flushAll();
    }

    @Test
    void aStoreReplacesItsTargetOrLeavesItAlone() {
        sets.add("a", "2", "1");
        sets.add("b", "2", "3");
        template.opsForValue().set("c", "earlier", Duration.ofMinutes(1));
        var sort = SortQueryBuilder.sort("a").build();

        assertRefused("c", "sadd", () -> sets.unionAndStore("a", "b", "c"));
        assertRefused("c", "rpush", () -> template.sort(sort, "c"));
        assertThat(template.opsForValue().get("c")).isEqualTo("earlier");

        assertThat(sets.unionAndStore("a", "b", "c")).isEqualTo(3);
        assertThat(sets.members("c")).containsOnly("1", "2", "3");
        assertThat(template.getExpire("c")).isEqualTo(-1);
        assertThat(template.sort(sort, "c")).isEqualTo(2);
        assertThat(template.opsForList().range("c", 0, -1)).containsExactly("1", "2");
        assertThat(sets.intersectAndStore("a", "missing", "c")).isZero();
        assertThat(template.hasKey("c")).isFalse();
    }

    @Test
    void aStoreIntoOneOfItsSourcesKeepsAMemberAddedMeanwhile() {
        sets.add("a", "1", "2");
        sets.add("b", "2", "3");
        BEFORE.put("MULTI", () -> other("SADD", "a", "late"));

        sets.differenceAndStore("a", "b", "a");

        assertThat(sets.members("a")).containsOnly("1", "late");
    }

    @Test
    void aMoveThatFailsLeavesTheMemberInItsSource() {
        sets.add("a", "m");

        assertRefused("b", "sadd", () -> sets.move("a", "m", "b"));
        assertRefused("a", "srem", () -> sets.move("a", "m", "b"));

        assertThat(sets.members("a")).containsOnly("m");
        assertThat(template.keys("*")).containsOnly("a", "b");
    }

    @Test
    void aMoveThatLosesToAPlainRemovalLeavesNothing() {
        sets.add("a", "m");
        BEFORE.put("SADD", () -> other("SREM", "a", "m"));

        assertThat(sets.move("a", "m", "b")).isFalse();

        assertThat(template.keys("*")).isEmpty();
    }

    @Test
    void aPopAndPushThatFailsLeavesTheElementInItsSource() {
        var lists = template.opsForList();
        lists.rightPush("a", "job");

        assertRefused("b", "lpush", () -> lists.rightPopAndLeftPush("a", "b"));

        assertThat(lists.range("a", 0, -1)).containsExactly("job");
        assertThat(template.keys("*")).containsOnly("a");
    }

    @Test
    void aPopAndPushThatLosesToAPlainPopTakesTheNextElement() {
        var lists = template.opsForList();
        lists.rightPushAll("a", "second", "first");
        BEFORE.put("LPUSH", () -> other("RPOP", "a"));

        assertThat(lists.rightPopAndLeftPush("a", "b")).isEqualTo("second");

        assertThat(lists.range("b", 0, -1)).containsExactly("second");
        assertThat(template.keys("*")).containsOnly("b");
    }

    @Test
    void rivalReactivePopsOnTheIoThreadMoveEachElementOnce() {
        var reactive = new ReactiveStringRedisTemplate(factory);
        List<String> jobs = List.of("1", "2", "3", "4", "5", "6");
        template.opsForList().rightPushAll("a", jobs);

        List<String> claimed = Flux.range(0, 8)
                .flatMap(worker ->
                        reactive.hasKey("a").then(reactive.opsForList().rightPopAndLeftPush("a", "b")))
                .collectList()
                .block();

        assertThat(claimed).containsExactlyInAnyOrderElementsOf(jobs);
        assertThat(template.opsForList().range("b", 0, -1)).isEqualTo(jobs);
    }

    @Test
    void rivalMovesNeitherLoseNorCopyAMember() {
        for (int round = 0; round < 30; round++) {
            template.delete(List.of("a", "b", "c"));
            sets.add("a", "m");
            assertThat(race(() -> sets.move("a", "m", "b"), () -> sets.move("a", "m", "c")))
                    .containsOnly(true, false);
            assertThat(template.keys("*")).hasSize(1);

            template.delete("c");
            sets.add("a", "m");
            sets.add("b", "m");
            race(() -> sets.move("a", "m", "b"), () -> sets.move("b", "m", "a"));
            assertThat(template.keys("*")).hasSize(1);
        }
    }

    @Test
    void setIfAbsentSetsAllOrNone() {
        Map<String, String> entries = Map.of("a", "ours", "b", "ours", "c", "ours");
        assertRefused("a", "msetnx", () -> template.opsForValue().multiSetIfAbsent(entries));
        assertThat(template.keys("*")).isEmpty();

        BEFORE.put("MSETNX", () -> other("SET", "a", "theirs"));
        BEFORE.put("WATCH", () -> other("SET", "b", "changed"));
        assertThat(template.opsForValue().multiSetIfAbsent(entries)).isFalse();
        assertThat(template.opsForValue().multiGet(List.of("a", "b", "c"))).containsExactly("theirs", "changed", null);

        template.delete(entries.keySet());
        assertThat(template.opsForValue().multiSetIfAbsent(entries)).isTrue();
        assertThat(template.opsForValue().multiGet(entries.keySet())).containsOnly("ours");
    }

    @Test
    void renameIfAbsentNeverReplacesATargetThatAppearsMeanwhile() {
        template.opsForValue().set("a", "moved");
        BEFORE.put("MULTI", () -> other("SET", "b", "theirs"));

        assertThat(template.renameIfAbsent("a", "b")).isFalse();

        assertThat(template.keys("*")).containsOnly("a", "b");
        assertThat(template.opsForValue().multiGet(List.of("a", "b"))).containsExactly("moved", "theirs");
    }

    @Test
    void renameIfAbsentCopiesAgainAKeyThatChanges() {
        template.opsForValue().set("a", "moved");
        BEFORE.put("MULTI", () -> other("SET", "a", "changed"));

        assertThat(template.renameIfAbsent("a", "b")).isTrue();

        assertThat(template.keys("*")).containsOnly("b");
        assertThat(template.opsForValue().get("b")).isEqualTo("changed");
    }

    @Test
    void jsonValuesComeInTheOrderOfTheirKeys() {
        other("HSET", "a", "$", "[1]");
        other("HSET", "b", "$", "[2]");

        try (RedisConnection connection = factory.getConnection()) {
            assertThat(connection.jsonCommands().jsonMGet(JsonPath.root(), b("a"), b("c"), b("b")))
                    .containsExactly(b("[1]"), null, b("[2]"));
        }
    }

    private static void other(String... command) {
        CLUSTER.primaryOf(command[1]).command(command);
    }

    private static List<Boolean> race(BooleanSupplier one, BooleanSupplier other) {
        Phaser start = new Phaser(2);
        CompletableFuture<Boolean> rival = CompletableFuture.supplyAsync(() -> {
            start.arriveAndAwaitAdvance();
            return other.getAsBoolean();
        });
        start.arriveAndAwaitAdvance();
        return List.of(one.getAsBoolean(), rival.join());
    }

    private static void assertRefused(String key, String command, Runnable call) {
        RedisServer node = CLUSTER.primaryOf(key);
        node.command("ACL", "SETUSER", "default", "-" + command);
        try {
            assertThatThrownBy(call::run).rootCause().hasMessageStartingWith("NOPERM");
        } finally {
            node.command("ACL", "SETUSER", "default", "+" + command);
        }
    }
}
