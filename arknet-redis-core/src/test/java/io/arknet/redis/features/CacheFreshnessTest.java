package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.args.ListEnd.LEFT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.CachedClient;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Script;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.FaultRelay;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CacheFreshnessTest extends FeatureTest {
    private static final Script<?> SET_UNNAMED_KEY = Script.of("return redis.call('SET', 'k', ARGV[1])");
    private static final int KEYS = 600;
    private static final String[] NAMES =
            IntStream.range(0, KEYS).mapToObj(key -> "key" + key).toArray(String[]::new);

    int reads;
    FaultRelay relay;
    RedisClient far;
    CachedClient cached;

    @BeforeEach
    void connectThroughARelay() {
        relay = FaultRelay.to(server);
        far = clients.connect(relay.url());
        cached = far.cached();
        redis.set("k", "1");
    }

    @AfterEach
    void closeTheRelay() {
        far.closeAndWait(Duration.ZERO);
        relay.close();
    }

    @Test
    void noHitIsServedTwoSecondsAfterTheServerWasLastHeardThoughTheConnectionStays() {
        cached.sync().get("k");

        server.freeze();
        try {
            long silentSince = System.nanoTime();
            await().until(() ->
                    System.nanoTime() - silentSince > Duration.ofSeconds(2).toNanos());
            assertThat(cached.async().get("k")).isNotDone();
        } finally {
            server.thaw();
        }

        assertThat(cached.sync().get("k")).isEqualTo("1");
        assertThat(relay.connections()).isEqualTo(1);
    }

    @Test
    void anIdleCacheStillHitsAndOnlyOneWithLiveEntriesProbes() {
        RedisClient withoutCache = connect(options -> options.heartbeatInterval(LONG));
        withoutCache.sync().get("k");
        client.cached(CacheOptions.defaults().withMaxAge(SHORT)).sync().get("k");
        var mayNotRunInfo = connectRestrictedBy("-info").cached();
        cached.sync().get("k");
        mayNotRunInfo.sync().get("k");

        await().until(() -> calls("ping") >= 3);

        assertThat(cached.async().get("k")).isCompletedWithValue("1");
        assertThat(mayNotRunInfo.async().get("k")).isCompletedWithValue("1");
        assertThat(List.of(cached.stats().hits(), mayNotRunInfo.stats().hits())).containsOnly(1L);
        assertThat(server.command("CLIENT", "LIST").toString()).contains("cmd=get", "cmd=pttl");
    }

    @Test
    void anotherClientsSwapOfDatabasesShowsLongBeforeTheMaximumAge() {
        cached.sync().get("k");

        server.command("SWAPDB", "0", "1");

        await().atMost(LONG).until(() -> cached.sync().get("k") == null);
    }

    @Test
    void aScriptsWriteToAKeyThatItDoesNotNameShowsAtOnce() {
        relay.fragment(1); // Holds back the notice that follows a reply.
        try (Lease lease = far.pool().acquire()) {
            for (int i = 0; i < 200; i++) {
                String value = "v" + i;
                cached.sync().get("k");
                switch (i % 4) {
                    case 0 -> far.sync().eval(SET_UNNAMED_KEY, List.of("other"), value);
                    case 1 -> far.sync().eval(SET_UNNAMED_KEY, List.of(), value);
                    case 2 -> lease.sync().eval(SET_UNNAMED_KEY, List.of("other"), value);
                    default -> {
                        var pipeline = far.pipeline();
                        pipeline.ping();
                        pipeline.eval(SET_UNNAMED_KEY, List.of("other"), value);
                        pipeline.execute();
                    }
                }
                assertThat(cached.sync().get("k")).isEqualTo(value);
            }
        }
    }

    @Test
    void aScriptLeavesOtherEntriesInPlace() {
        redis.set("unrelated", "1");
        cached.sync().get("unrelated");

        far.sync().eval(SET_UNNAMED_KEY, List.of(), "2");
        cached.sync().get("k");

        assertThat(cached.sync().get("unrelated")).isEqualTo("1");
        assertThat(cached.stats().hits()).isEqualTo(1);
    }

    @Test
    void aBlockingPopShowsAtOnceThoughItBeganBeforeThereWasACache() {
        RedisClient late = clients.connect(relay.url());
        var pop = late.async().blmove("in", "out", LEFT, LEFT, LONG);
        awaitBlocked(1);
        assertThat(late.cached().sync().llen("out")).isZero();
        relay.fragment(1);

        redis.rpush("in", "job");

        assertThat(pop.thenCompose(job -> late.cached().async().llen("out")).join())
                .isEqualTo(1);
    }

    @Test
    void readsThatSharedALostRequestAreSentAgainUnlessTheirCallerHasWrittenSince() throws Exception {
        relay.silence();
        var overtaken = cached.async().get("k");
        var write = far.async().set("other", "1");
        var async = cached.async().get("k");
        var blocking = OtherThread.calls(() -> cached.sync().get("k"));
        await().until(() -> cached.stats().misses() == 3 && write.mayHaveRun());

        relay.cut();
        relay.restore();

        assertThat(async.join()).isEqualTo("1");
        assertThat(blocking.get()).isEqualTo("1");
        mayHaveRun(DISCONNECTED, overtaken);
        await().until(write::isDone);
    }

    @Test
    void callersWhoRunOutOfStackLeaveNoEntryThatIsStaleOrNeverFilled() throws Exception {
        Thread overflowing = new Thread(null, this::readAtEveryDepth, "overflowing", 256 << 10);
        cached.async().get("warm").join();
        overflowing.start();
        overflowing.join();

        for (int key = 0; key < KEYS; key++) {
            assertThat(cached.sync().get("key" + key)).isNull();
            far.sync().set("key" + key, "new");
            assertThat(cached.sync().get("key" + key)).isEqualTo("new");
        }
        assertThat(cached.stats().bytes()).isPositive();
    }

    /** Each frame tries a new key as the stack unwinds, so the overflow strikes a little further on each time. */
    @SuppressWarnings("InfiniteRecursion") // On purpose.
    private void readAtEveryDepth() {
        try {
            readAtEveryDepth();
        } catch (StackOverflowError expected) {
            // The deepest frame starts.
        }
        if (reads < KEYS) {
            var unused = cached.async().get(NAMES[reads++]);
        }
    }
}
