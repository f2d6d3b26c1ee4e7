package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.BatchResult;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisListener;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.Failures;
import io.arknet.redis.support.Heard;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SlotMove;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Slots that move while they are used. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterMigrationTest {
    private static final Script<Long> INCREMENT_BOTH =
            Script.of("redis.call('INCR', KEYS[2]) return redis.call('INCR', KEYS[1])", Reply::asLong);

    @RegisterExtension
    static final RedisCluster cluster = RedisCluster.builder()
            .replicasPerPrimary(0)
            .nodeTimeout(Duration.ofSeconds(30))
            .build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final List<String> redirects = new CopyOnWriteArrayList<>();
    private ConnectOptions target;
    private RedisClient client;
    private RedisCommands<String, String> redis;

    @BeforeEach
    void connect() {
        cluster.flushAll();
        // With no timer to help, only redirects can tell the client of a move.
        target = ConnectOptions.builder()
                .cluster(ClusterOptions.builder()
                        .nodes(cluster.nodes())
                        .refreshInterval(Duration.ofHours(1))
                        .build())
                .build();
        client = clients.connect(target, options -> {});
        client.addListener(new RedisListener() {
            @Override
            public void onRedirect(String kind) {
                if (!redirects.contains(kind)) {
                    redirects.add(kind);
                }
            }
        });
        redis = client.sync();
    }

    private static RedisServer otherThanOwnerOf(String key) {
        RedisServer owner = cluster.primaryOf(key);
        return cluster.primaries().stream()
                .filter(primary -> primary != owner)
                .findFirst()
                .orElseThrow();
    }

    private static SlotMove beginMove(String key) {
        return cluster.beginMove(RedisCluster.slot(key), otherThanOwnerOf(key));
    }

    private static void move(String key) {
        beginMove(key).finish();
    }

    private void moveAndAwaitClient(String key) {
        move(key);
        int slot = RedisCluster.slot(key);
        String owner = ClusterScenario.endpoint(cluster.primaryOf(slot));
        await().until(() -> client.status().cluster().nodes().stream()
                .filter(node -> node.endpoint().equals(owner))
                .flatMap(node -> node.slots().stream())
                .anyMatch(range -> range.first() <= slot && slot <= range.last()));
    }

    private RedisPool pool() {
        return clients.track(RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults()));
    }

    /** Last, because Redis 7.0 can leave one of these slots with no owner if another test then moves it back. */
    @Order(Integer.MAX_VALUE)
    @Test
    void aThousandSlotsMoveUnderLoadWithNoFailureAndEveryIncrementInItsTurn() {
        List<String> tags = IntStream.range(0, 20_000)
                .mapToObj(i -> "{" + i + "}")
                .filter(tag -> RedisCluster.slot(tag) >= 1_000 && RedisCluster.slot(tag) < 2_000)
                .toList();
        RedisPool pool = pool();
        Map<String, Function<String, List<Long>>> ways = Map.of(
                "sync", key -> List.of(redis.incr(key)),
                "async",
                        key -> Stream.generate(() -> client.async().incr(key)).limit(20).toList().stream()
                                .map(RedisFuture::join)
                                .toList(),
                "pipeline", key -> inBatch(client.pipeline(), key, 20),
                "transaction", key -> inBatch(client.transaction(), key, 2),
                "script", key -> List.of(redis.eval(INCREMENT_BOTH, List.of(key, key + ":twin"))),
                "watched",
                        key -> List.of(pool.optimistic()
                                .run(List.of(key), (reads, writes) -> writes.incr(key))
                                .get()));
        Map<String, Long> counts = new ConcurrentHashMap<>();
        AtomicBoolean moving = new AtomicBoolean(true);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        ways.forEach((way, increment) -> workers.add(CompletableFuture.runAsync(
                () -> {
                    Random random = new Random(way.hashCode());
                    while (moving.get()) {
                        String key = tags.get(random.nextInt(tags.size())) + way;
                        for (long value : increment.apply(key)) {
                            assertThat(value).as(key).isEqualTo(counts.merge(key, 1L, Long::sum));
                        }
                    }
                },
                threads)));

        try {
            await().until(() -> counts.size() > 1_000 || workers.stream().anyMatch(CompletableFuture::isDone));
            cluster.moveSlots(1_000, 1_000, cluster.primaries().get(1));
        } finally {
            moving.set(false);
            threads.shutdown();
        }

        workers.forEach(CompletableFuture::join);
        String[] keys = counts.keySet().toArray(String[]::new);
        assertThat(redis.mget(keys))
                .isEqualTo(
                        Stream.of(keys).map(key -> counts.get(key).toString()).toList());
        assertThat(redirects).contains("MOVED", "ASK");
    }

    private static List<Long> inBatch(RedisBatch<String, String> batch, String key, int times) {
        List<Queued<Long>> results =
                Stream.generate(() -> batch.incr(key)).limit(times).toList();
        batch.execute();
        return results.stream().map(Queued::get).toList();
    }

    @Test
    void anUnbrokenStreamOfAsyncCallsKeepsItsOrderWhileItsSlotMovesBackAndForth() {
        CompletableFuture<Void> mover =
                CompletableFuture.runAsync(() -> IntStream.range(0, 10).forEach(i -> moveAndAwaitClient("stream")));
        Deque<RedisFuture<Long>> window = new ArrayDeque<>();
        long expected = 0;

        while (!mover.isDone()) {
            window.add(client.async().incr("stream"));
            if (window.size() == 500) {
                assertThat(window.remove().join()).isEqualTo(++expected);
            }
        }

        mover.join();
        assertThat(redirects).contains("MOVED");
    }

    @Test
    void aHalfMovedSlotIsServedByBothNodesWithoutChangingTheMap() {
        redis.mset(Map.of("{half}gone", "1", "{half}here", "10"));
        ClusterStatus before = client.status().cluster();
        SlotMove move = beginMove("{half}");
        move.moveKey("{half}gone");

        var pipeline = client.pipeline();
        List<Queued<Long>> results = Stream.of("{half}gone", "{half}here", "other", "{half}gone", "{half}new")
                .map(pipeline::incr)
                .toList();
        pipeline.execute();

        assertThat(results).map(Queued::get).containsExactly(2L, 11L, 1L, 3L, 1L);
        assertThat(inBatch(client.transaction(), "{half}gone", 2)).containsExactly(4L, 5L);
        assertThat(client.call("EVAL", "return redis.call('INCR', KEYS[1])", "1", "{half}gone")
                        .asLong())
                .isEqualTo(6);
        assertThat(redirects).containsExactly("ASK");
        assertThat(client.status().cluster().nodes())
                .map(ClusterStatus.Node::slots)
                .isEqualTo(
                        before.nodes().stream().map(ClusterStatus.Node::slots).toList());
        move.finish();
    }

    /** Before Redis 7 the source says ASK if it lacks any of the keys, and only the target says TRYAGAIN. */
    private static String keysApart() {
        return cluster.version().isAtLeast("Redis 7.0") ? "TRYAGAIN" : "ASK|TRYAGAIN";
    }

    @Test
    void aCommandWhoseKeysAreApartWaitsForTheMoveWhileOthersGoOn() {
        redis.mset(Map.of("{apart}a", "1", "{apart}b", "2"));
        SlotMove move = beginMove("{apart}");
        move.moveKey("{apart}a");

        RedisFuture<List<String>> both =
                client.async().withTimeout(Duration.ofSeconds(30)).mget("{apart}a", "{apart}b");
        await().until(() -> redirects.contains("TRYAGAIN"));
        assertThat(redis.get("{apart}b")).isEqualTo("2");
        var hasty = clients.connect(target, options -> {}).sync().withTimeout(Duration.ofMillis(300));
        // Repeated if the deadline happens to pass before the node has answered the last attempt.
        await().untilAsserted(() -> assertThatThrownBy(() -> hasty.del("{apart}a", "{apart}b"))
                .isInstanceOfSatisfying(
                        RedisException.class,
                        failure -> assertThat(failure.mayHaveRun()).isFalse())
                .hasMessageFindingMatch(keysApart()));
        assertThat(both).isNotDone();
        move.finish();

        assertThat(both.join()).containsExactly("1", "2");
    }

    @Test
    void aRefusedWriteIsNotRunBehindALaterOneOnItsKey() {
        redis.mset(Map.of("{late}a", "old", "{late}b", "old"));
        SlotMove move = beginMove("{late}");
        move.moveKey("{late}a");

        var pipeline = client.pipeline();
        Queued<Void> first = pipeline.mset(Map.of("{late}a", "first", "{late}b", "first"));
        pipeline.set("{late}b", "second");
        pipeline.execute();
        move.finish();

        assertThat(Failures.notRun(ErrorCode.SERVER_ERROR, first::get)).hasMessageFindingMatch(keysApart());
        assertThat(redis.mget("{late}a", "{late}b")).containsExactly("old", "second");
    }

    @Test
    void aRefusedWriteIsNotRunBehindABlockingCommandOfItsPipeline() {
        redis.set("{pop}gone", "x");
        redis.rpush("{pop}jobs", "old", "older");
        SlotMove move = beginMove("{pop}");
        move.moveKey("{pop}gone");

        var pipeline = client.pipeline();
        Queued<Long> deleted = pipeline.del("{pop}gone", "{pop}jobs");
        Queued<KeyValue<String, String>> popped = pipeline.blpop(Duration.ofSeconds(1), "{pop}jobs");
        pipeline.execute();
        move.finish();

        assertThat(popped.get().value()).isEqualTo("old");
        Failures.notRun(ErrorCode.SERVER_ERROR, deleted::get);
    }

    @Test
    void aLaterWriteThatIsRedirectedWaitsBehindARefusedOneOnItsKey() {
        redis.mset(Map.of("{behind}a", "old", "{behind}b", "old"));
        SlotMove move = beginMove("{behind}");
        move.moveKey("{behind}a");

        RedisFuture<Void> first = client.async().mset(Map.of("{behind}a", "first", "{behind}b", "first"));
        RedisFuture<Void> second = client.async().set("{behind}a", "second");
        await().until(() -> redirects.contains("TRYAGAIN"));
        RedisFuture<Void> third = client.async().set("{behind}b", "third");
        IntStream.range(0, 5).forEach(i -> redis.incr("{behind}unrelated"));
        assertThat(List.of(first, second, third)).noneMatch(CompletableFuture::isDone);
        move.finish();

        CompletableFuture.allOf(first, second, third).join();
        assertThat(redis.mget("{behind}a", "{behind}b")).containsExactly("second", "third");
    }

    @Test
    void aScriptThatInventsARefusalOnAMovingSlotRunsOnce() {
        String source = "redis.call('INCR', KEYS[1]) return {err=ARGV[1]}";
        List<String> errors =
                List.of("TRYAGAIN the lock is busy", "TRYAGAIN Multiple keys request during rehashing of slot");
        SlotMove move = beginMove("{forged}");
        redis.set("{forged}other", "present");

        for (String error : errors) {
            Failures.mayHaveRun(ErrorCode.SERVER_ERROR, () -> redis.eval(source, List.of("{forged}n"), error));
            Failures.mayHaveRun(
                    ErrorCode.SERVER_ERROR, () -> redis.eval(source, List.of("{forged}n", "{forged}other"), error));
        }

        move.finish();
        assertThat(redis.get("{forged}n")).isEqualTo("4");
    }

    @Test
    void aScriptWhoseFirstCallIsRedirectedKeepsItsPlaceOnOtherKeys() {
        Script<Reply> script = Script.of("return redis.call('SET', KEYS[1], 'first')");
        String steady = cluster.keyOn(cluster.primaryOf("unsteady"), "steady");
        SlotMove move = beginMove("unsteady");

        CompletableFuture.allOf(
                        client.async().eval(script, List.of("unsteady")),
                        client.async().eval(script, List.of(steady)),
                        client.async().set(steady, "second"))
                .join();

        move.finish();
        assertThat(redis.mget("unsteady", steady)).containsExactly("first", "second");
    }

    @Test
    void aUserWhoMayNotSendAskingIsToldSo() {
        client.call("ACL", "SETUSER", "narrow", "on", ">secret", "~*", "+incr", "+cluster|slots");
        RedisClient narrow = clients.connect(
                target.toBuilder().username("narrow").password("secret").build(), options -> {});
        SlotMove move = beginMove("asked");

        assertThat(Failures.notRun(
                        ErrorCode.UNSUPPORTED_COMMAND, () -> narrow.sync().incr("asked")))
                .hasMessageContaining("+asking");

        move.finish();
    }

    @Test
    void callsThatWaitForASlotAreBoundedAndLeaveRoomForOtherSlots() {
        RedisClient small =
                clients.connect(target, options -> options.maxPendingCommands(8).maxQueuedBytes(8 << 10));
        redis.mset(Map.of("{stuck}a", "1", "{stuck}b", "2"));
        SlotMove move = beginMove("{stuck}");
        move.moveKey("{stuck}a");
        List<RedisFuture<List<String>>> calls = new ArrayList<>();

        await().pollInterval(Duration.ofMillis(1)).until(() -> {
            calls.add(small.async().mget("{stuck}a", "{stuck}b"));
            return calls.stream()
                            .filter(CompletableFuture::isCompletedExceptionally)
                            .count()
                    > 50;
        });

        assertThat(small.status().pendingCommands()).isLessThanOrEqualTo(4 * 8);
        assertThat(small.sync().incr(cluster.keyOn(cluster.primaryOf("{stuck}"), "free")))
                .isOne();
        Failures.notRun(
                ErrorCode.QUEUE_FULL,
                calls.stream().filter(CompletableFuture::isDone).findFirst().orElseThrow());
        move.finish();
        assertThat(calls.get(0).join()).containsExactly("1", "2");
    }

    @Test
    void aBlockedPopFollowsItsSlotForWhatIsLeftOfItsTime() {
        RedisFuture<KeyValue<String, String>> served = client.async().blpop(Duration.ofSeconds(30), "{jobs}a");
        // It would time out if it blocked for its whole time on each node.
        RedisFuture<KeyValue<String, String>> unserved =
                client.async().withTimeout(Duration.ofSeconds(4)).blpop(Duration.ofSeconds(3), "{jobs}b");
        var pipeline = client.pipeline().withTimeout(Duration.ofSeconds(4));
        Queued<KeyValue<String, String>> pipelined = pipeline.blpop(Duration.ofSeconds(3), "{jobs}b");
        RedisFuture<BatchResult> executed = pipeline.executeAsync();
        RedisServer first = cluster.primaryOf("{jobs}");
        await().until(() -> first.command("INFO", "clients").toString().contains("blocked_clients:3"));
        await().pollDelay(Duration.ofMillis(1_200)).until(() -> !unserved.isDone());

        move("{jobs}");
        redis.rpush("{jobs}a", "job");

        assertThat(served.join().value()).isEqualTo("job");
        assertThat(unserved.join()).isNull();
        executed.join();
        assertThat(pipelined.get()).isNull();
    }

    @Test
    void aShardChannelFollowsItsSlotAndOnlyItsListenerHearsOfAGap() {
        cluster.version().assume("Redis 7.0", "SSUBSCRIBE");
        Heard<String> moved = new Heard<>();
        Heard<String> stayed = new Heard<>();
        String neighbour = cluster.keyOn(cluster.primaryOf("orders"), "neighbour");
        client.pubSub().ssubscribe(moved, "orders");
        client.pubSub().ssubscribe(stayed, neighbour);

        move("orders");

        moved.expectGap(Gap.Reason.RECONNECTED);
        assertThat(redis.spublish("orders", "after")).isOne();
        assertThat(redis.spublish(neighbour, "still")).isOne();
        moved.expect("after");
        stayed.expect("still");
        moved.expectNothingMoreFrom(client);
    }

    @Test
    void theLocalCacheSeesWritesOnTheSlotsNewOwner() {
        var cached = client.cached().sync();
        redis.mset(Map.of("{cache}early", "old", "{cache}late", "old"));
        assertThat(cached.get("{cache}late")).isEqualTo("old");
        assertThat(cached.get("{cache}absent")).isNull();
        SlotMove move = beginMove("{cache}");
        move.moveKey("{cache}early");
        assertThat(cached.get("{cache}early")).isEqualTo("old");
        move.finish();

        cluster.primaryOf("{cache}")
                .command("MSET", "{cache}early", "new", "{cache}late", "new", "{cache}absent", "new");

        await().untilAsserted(() -> assertThat(Stream.of("{cache}early", "{cache}late", "{cache}absent")
                        .map(cached::get))
                .containsOnly("new"));
        long hits = client.cacheStats().hits();
        assertThat(cached.get("{cache}late")).isEqualTo("new");
        assertThat(client.cacheStats().hits()).isEqualTo(hits + 1);
    }

    @Test
    void aLeaseIsTakenOnTheNewOwnerThoughThePoolHadNotHeardOfTheMove() {
        RedisPool pool = pool();
        pool.acquire("leased").release();

        move("leased");

        try (Lease lease = pool.acquire("leased")) {
            assertThat(lease.sync().incr("leased")).isOne();
        }
    }
}
