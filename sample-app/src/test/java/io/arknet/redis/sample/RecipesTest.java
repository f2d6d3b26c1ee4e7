package io.arknet.redis.sample;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the code of the manual's recipes against real servers. */
@ParameterizedClass
@EnumSource(Flavor.class)
class RecipesTest {
    private static final String JOBS = "{jobs}";
    private static final Codec<Integer> NUMBERS = Codec.of(
            number -> Codec.utf8().encode(number.toString()),
            bytes -> Integer.valueOf(Codec.utf8().decode(bytes)));

    private static Recipe lockRecipe;
    private static Recipe limiterRecipe;
    private static Recipe workerRecipe;
    private static Recipe importRecipe;

    @AutoClose("shutdownNow")
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    private final Flavor flavor;
    private final List<Integer> handled = new ArrayList<>();
    private RedisServer server;
    private RedisClient client;
    private RedisCommands<String, String> redis;

    RecipesTest(Flavor flavor) {
        this.flavor = flavor;
    }

    @BeforeAll
    static void compile(@TempDir Path classes) throws Exception {
        lockRecipe = new Recipe("Locks", classes);
        limiterRecipe = new Recipe("RateLimiter", classes);
        workerRecipe = new Recipe("Worker", classes);
        importRecipe = new Recipe("PriceImport", classes);
    }

    @AfterAll
    static void unload() throws Exception {
        for (Recipe recipe : List.of(lockRecipe, limiterRecipe, workerRecipe, importRecipe)) {
            recipe.close();
        }
    }

    @BeforeEach
    void connect() {
        server = RedisServer.builder().flavor(flavor).start();
        client = RedisClient.connect(server.url());
        redis = client.sync();
    }

    @AfterEach
    void disconnect() {
        client.closeAndWait();
        server.close();
    }

    @Test
    void aLockKeepsOthersOutAndIsReleasedByAnInterruptedHolderThatThrows() throws Exception {
        var locks = lockRecipe.create(client, timer);

        assertThatThrownBy(() -> tryRun(locks, ofMinutes(1), held -> {
                    assertThat(held.getAsBoolean()).isTrue();
                    assertThat(tryRun(locks, ofMinutes(1), second -> {})).isFalse();
                    Thread.currentThread().interrupt();
                    throw new IllegalStateException("the work failed");
                }))
                .hasMessage("the work failed");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(tryRun(locks, ofMinutes(1), held -> {})).isTrue();
    }

    @Test
    void aLockIsRenewedWhileItsWorkRuns() throws Exception {
        boolean ran = tryRun(lockRecipe.create(client, timer), ofSeconds(3), held -> {
            long firstExpiry = client.call("PEXPIRETIME", "lock").asLong();
            await().until(() -> client.call("PEXPIRETIME", "lock").asLong() > firstExpiry);
            assertThat(held.getAsBoolean()).isTrue();
        });

        assertThat(ran).isTrue();
    }

    @Test
    void aHolderLearnsThatItsLockIsLostAndLeavesTheNextOneAlone() throws Exception {
        tryRun(lockRecipe.create(client, timer), ofSeconds(1), held -> {
            redis.set("lock", "another holder");
            await().until(() -> !held.getAsBoolean());
        });

        assertThat(redis.get("lock")).isEqualTo("another holder");
        assertThat(client.call("PTTL", "lock").asLong()).isEqualTo(-1);
    }

    @Test
    void aRateLimiterAllowsExactlyItsLimitToEachUser() throws Exception {
        var limiter = limiterRecipe.create(client, 20, ofMinutes(1));

        assertThat(IntStream.range(0, 200)
                        .parallel()
                        .filter(call -> (boolean) limiter.call("allows", "ada"))
                        .count())
                .isEqualTo(20);
        assertThat(limiter.call("allows", "bob")).isEqualTo(true);
    }

    @Test
    void refusedCallsDoNotExtendARateLimitersWindow() throws Exception {
        var limiter = limiterRecipe.create(client, 1, ofMillis(500));

        await().pollInterval(ofMillis(1)).until(() -> !(boolean) limiter.call("allows", "ada"));
        await().until(() -> (boolean) limiter.call("allows", "ada"));
    }

    @Test
    void anUndecodableEntryIsADeadLetterAndItsNeighboursAreHandled() throws Exception {
        var worker = worker(ofMinutes(1), handled::add);
        List.of("1", "no number", "3").forEach(job -> redis.xadd(JOBS, "n", job));

        worker.call("poll");

        assertThat(handled).containsExactly(1, 3);
        assertThat(deadLetters()).containsExactly(Map.of("n", "no number"));
        assertThat(redis.xpending(JOBS, "workers", Range.all(), 10)).isEmpty();
    }

    @Test
    void aDeadWorkersEntriesAreReclaimedOnlyOnceTheyAreIdle() throws Exception {
        var patient = worker(ofMinutes(1), handled::add);
        List.of("1", "no number").forEach(job -> redis.xadd(JOBS, "n", job));
        redis.xreadgroup("workers", "dead", StreamOffset.newEntries(JOBS));

        patient.call("poll");
        assertThat(handled).isEmpty();

        worker(Duration.ZERO, handled::add).call("poll");
        assertThat(handled).containsExactly(1);
        assertThat(deadLetters()).containsExactly(Map.of("n", "no number"));
        assertThat(redis.xpending(JOBS, "workers", Range.all(), 10)).isEmpty();
    }

    @Test
    void anEntryThatFailsThreeTimesIsADeadLetter() throws Exception {
        var worker = worker(Duration.ZERO, job -> {
            handled.add(job);
            throw new IllegalStateException("the job failed");
        });
        redis.xadd(JOBS, "n", "7");

        for (int poll = 0; poll < 4; poll++) {
            worker.call("poll");
        }

        assertThat(handled).containsExactly(7, 7, 7);
        assertThat(deadLetters()).containsExactly(Map.of("n", "7"));
        assertThat(redis.xpending(JOBS, "workers", Range.all(), 10)).isEmpty();
    }

    @Test
    void aBulkLoadReportsABadLineAndLoadsTheRest(@TempDir Path folder) throws Exception {
        Path csv = Files.write(
                folder.resolve("prices.csv"),
                IntStream.rangeClosed(1, 50_000).mapToObj(n -> n + "," + 2 * n).toList());
        redis.set("product:40000", "not a hash");
        List<String> reports = new ArrayList<>();
        Consumer<String> report = reports::add;

        assertThat(importRecipe.create(client).call("run", csv, report)).isEqualTo(50_000L);

        assertThat(reports)
                .singleElement()
                .asString()
                .startsWith("Line 40000: ")
                .contains("WRONGTYPE");
        assertThat(redis.dbsize()).isEqualTo(50_000);
        assertThat(redis.hget("product:50000", "price")).isEqualTo("100000");
    }

    private static boolean tryRun(Recipe.Instance locks, Duration ttl, Consumer<BooleanSupplier> work) {
        return (boolean) locks.call("tryRun", "lock", ttl, work);
    }

    private Recipe.Instance worker(Duration claimAfter, Consumer<Integer> jobs) throws Exception {
        Consumer<Map<String, Integer>> handler = fields -> jobs.accept(fields.get("n"));
        var worker = workerRecipe.create(client, NUMBERS, "worker", claimAfter, handler);
        worker.call("createGroup");
        return worker;
    }

    private List<Map<String, String>> deadLetters() {
        return redis.xrange("{jobs}:dead", Range.all()).stream()
                .map(entry -> entry.fields())
                .toList();
    }
}
