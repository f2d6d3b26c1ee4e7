package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisListener;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The keys a, b and c are on three primaries. */
class CrossSlotRenameTest {
    @RegisterExtension
    static final RedisCluster CLUSTER =
            RedisCluster.builder().replicasPerPrimary(0).build();

    /** A rename's first transaction writes the copy, and its second deletes the old key. */
    private static final int COPY = 1;

    private static final int DELETE = 2;
    private static final ClientOptions SHORT_LOCK =
            ClientOptions.builder().commandTimeout(Duration.ofSeconds(1)).build();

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
    void startWithTwoKeys() {
        CLUSTER.flushAll();
        template.opsForValue().multiSet(Map.of("a", "moved", "b", "earlier"));
    }

    @Test
    void itKeepsTheExpiryReplacesTheTargetAndLeavesNoOtherKey() {
        template.expire("a", Duration.ofMinutes(1));
        template.opsForValue().set("c", "lasting");

        template.rename("a", "b");
        template.rename("c", "d");

        assertThat(everything()).isEqualTo(Map.of("b", "moved", "d", "lasting"));
        assertThat(template.getExpire("b")).isBetween(1L, 60L);
        assertThat(template.getExpire("d")).isEqualTo(-1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{tag}x", "x{", "x}", "x{}", "}{", "{}{x}"})
    void aNameMayHoldAnyBraces(String name) {
        template.rename("a", name);
        template.rename(name, "b");

        assertThat(everything()).isEqualTo(Map.of("b", "moved"));
    }

    @Test
    void ofTwoAtOnceOneSucceedsAndTheOtherNeverWrites() {
        for (int round = 0; round < 30; round++) {
            template.opsForValue().multiSet(Map.of("a", "moved", "b", "earlier", "c", "earlier"));
            CLUSTER.primaries().forEach(primary -> primary.command("CONFIG", "RESETSTAT"));
            Phaser start = new Phaser(2);
            Function<String, Boolean> claim = target -> {
                start.arriveAndAwaitAdvance();
                Throwable failure = catchThrowable(() -> template.rename("a", target));
                if (failure != null) {
                    assertThat(failure).rootCause().hasMessageStartingWith("ERR no such key");
                }
                return failure == null;
            };

            CompletableFuture<Boolean> toC = CompletableFuture.supplyAsync(() -> claim.apply("c"));
            boolean toB = claim.apply("b");

            assertThat(toC.join()).isNotEqualTo(toB);
            String loser = toB ? "c" : "b";
            assertThat(everything()).isEqualTo(Map.of(toB ? "b" : "c", "moved", loser, "earlier"));
            assertThat((String) CLUSTER.primaryOf(loser).command("INFO", "commandstats"))
                    .doesNotContain("cmdstat_restore");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {COPY, DELETE})
    void oneThatLosesToAPlainRenameRestoresItsTarget(int step) {
        template.expire("b", Duration.ofMinutes(1));

        assertNoSuchKey(() -> renameAToB(step, () -> template.rename("a", "{a}won")));

        assertThat(everything()).isEqualTo(Map.of("{a}won", "moved", "b", "earlier"));
        assertThat(template.getExpire("b")).isBetween(1L, 60L);
    }

    @Test
    void oneWhoseKeyExpiresPartWayRestoresItsTarget() {
        template.expire("a", Duration.ofSeconds(1));

        assertNoSuchKey(() ->
                renameAToB(DELETE, () -> await().until(() -> !template.hasKey("a") && !template.hasKey("b"))));

        assertThat(everything()).isEqualTo(Map.of("b", "earlier"));
    }

    @Test
    void oneWhoseCopyExpiresWhileItIsUndoneRestoresItsTarget() {
        template.expire("a", Duration.ofSeconds(1));

        assertNoSuchKey(() -> renameAToB(step -> {
            if (step == DELETE) {
                template.delete("a");
            } else if (step == DELETE + 1) {
                await().until(() -> !template.hasKey("b"));
            }
        }));

        assertThat(everything()).isEqualTo(Map.of("b", "earlier"));
    }

    @Test
    void oneThatLosesKeepsALaterDeletionOfItsTarget() {
        template.expire("a", Duration.ofMinutes(1));

        assertNoSuchKey(() -> renameAToB(DELETE, () -> template.delete(List.of("a", "b"))));

        assertThat(everything()).isEmpty();
    }

    @Test
    void oneThatLosesRemovesItsCopyOfALargeSet() {
        template.delete(List.of("a", "b"));
        template.opsForSet()
                .add("a", IntStream.range(0, 1000).mapToObj(i -> "m" + i).toArray(String[]::new));

        assertNoSuchKey(() -> renameAToB(DELETE, () -> template.delete("a")));

        assertThat(template.keys("*")).isEmpty();
    }

    @Test
    void oneThatLosesKeepsALaterWriteToItsTarget() {
        assertNoSuchKey(() -> renameAToB(DELETE, () -> {
            template.delete("a");
            template.opsForValue().set("b", "later");
        }));

        assertThat(everything()).isEqualTo(Map.of("b", "later"));
    }

    @ParameterizedTest
    @CsvSource({"1, b", "2, b", "1, c", "2, c"})
    void oneWhoseLockRanOutLosesAndLeavesTheWinnersValue(int step, String winner) {
        assertNoSuchKey(() -> renameAToB(step, () -> {
            template.delete(template.keys("a:renaming*"));
            template.rename("a", winner);
        }));

        assertThat(everything())
                .isEqualTo(winner.equals("b") ? Map.of("b", "moved") : Map.of("b", "earlier", "c", "moved"));
    }

    @Test
    void aCrashAtAnyStepLeavesTheValueUnderOneOfItsNames() {
        boolean finished = false;
        for (int crashAt = 1; !finished; crashAt++) {
            startWithTwoKeys();
            ArknetConnectionFactory own = Drivers.factory(Drivers.target(CLUSTER), ClientOptions.defaults());
            AtomicInteger left = new AtomicInteger(crashAt);
            beforeEachCall(own, operation -> {
                if (left.decrementAndGet() == 0) {
                    own.pool().close();
                    own.client().close();
                }
            });

            Throwable failure = catchThrowable(() -> new StringRedisTemplate(own).rename("a", "b"));

            Drivers.close(own);
            assertThat(template.opsForValue().get(failure == null ? "b" : "a")).isEqualTo("moved");
            finished = left.get() > 0;
        }
    }

    @Test
    void theLockOfACrashedRenameRunsOut() {
        ArknetConnectionFactory own = Drivers.factory(Drivers.target(CLUSTER), SHORT_LOCK);
        beforeEachCall(own, operation -> {
            if (operation.equals("DUMP")) {
                own.client().close();
            }
        });
        assertThatThrownBy(() -> new StringRedisTemplate(own).rename("a", "b")).isInstanceOf(DataAccessException.class);
        Drivers.close(own);

        template.rename("a", "c");

        assertThat(everything()).isEqualTo(Map.of("b", "earlier", "c", "moved"));
    }

    @Test
    void aWriteMeanwhileArrivesUnderTheNewName() {
        renameAToB(DELETE, () -> template.opsForValue().set("a", "changed", Duration.ofMinutes(1)));

        assertThat(everything()).isEqualTo(Map.of("b", "changed"));
        assertThat(template.getExpire("b")).isBetween(1L, 60L);
    }

    @Test
    void aKeyThatKeepsChangingStaysWithEveryWriteAndSoDoesTheTarget() {
        template.opsForValue().set("a", "0");
        AtomicInteger writes = new AtomicInteger();

        assertThatThrownBy(() -> renameAToB(step -> {
                    template.opsForValue().increment("a");
                    writes.incrementAndGet();
                }))
                .isInstanceOf(ConcurrencyFailureException.class);

        assertThat(everything()).isEqualTo(Map.of("a", writes.toString(), "b", "earlier"));
    }

    @Test
    void twoThatUndoEachOtherLeaveTheValueSomewhere() {
        renameAToB(DELETE, () -> template.rename("b", "a"));

        assertThat(everything()).isEqualTo(Map.of("b", "moved"));
    }

    @ParameterizedTest
    @CsvSource({"b, restore", "a, del"})
    void oneThatANodeRefusesChangesNeitherKey(String key, String command) {
        RedisServer node = CLUSTER.primaryOf(key);
        node.command("ACL", "SETUSER", "default", "-" + command);
        try {
            assertThatThrownBy(() -> template.rename("a", "b")).hasMessageContaining("NOPERM");
        } finally {
            node.command("ACL", "SETUSER", "default", "+" + command);
        }

        assertThat(template.opsForValue().multiGet(List.of("a", "b"))).containsExactly("moved", "earlier");
    }

    @Test
    void aMissingKeyFailsInTheWordsThatSpringSessionLooksFor() {
        assertNoSuchKey(() -> template.rename("c", "{c}same-slot"));
        assertNoSuchKey(() -> template.rename("c", "b"));

        assertThat(everything()).isEqualTo(Map.of("a", "moved", "b", "earlier"));
    }

    private static void renameAToB(int before, Runnable interference) {
        renameAToB(step -> {
            if (step == before) {
                interference.run();
            }
        });
    }

    private static void renameAToB(IntConsumer beforeEachTransaction) {
        ArknetConnectionFactory own = Drivers.factory(Drivers.target(CLUSTER), ClientOptions.defaults());
        AtomicInteger transactions = new AtomicInteger();
        beforeEachCall(own, operation -> {
            if (operation.equals("MULTI")) {
                beforeEachTransaction.accept(transactions.incrementAndGet());
            }
        });
        try {
            new StringRedisTemplate(own).rename("a", "b");
        } finally {
            Drivers.close(own);
        }
    }

    private static void beforeEachCall(ArknetConnectionFactory own, Consumer<String> action) {
        RedisListener listener = new RedisListener() {
            @Override
            public Consumer<Outcome> onCall(Call call) {
                action.accept(call.operation());
                return null;
            }
        };
        own.client().addListener(listener);
        own.pool().addListener(listener);
    }

    private static Map<String, String> everything() {
        return template.keys("*").stream()
                .collect(Collectors.toMap(
                        key -> key, key -> template.opsForValue().get(key)));
    }

    private static void assertNoSuchKey(Runnable rename) {
        assertThatThrownBy(rename::run)
                .isInstanceOf(RedisSystemException.class)
                .rootCause()
                .hasMessageStartingWith("ERR no such key");
    }
}
