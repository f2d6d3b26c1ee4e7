package io.arknet.redis.cluster;

import static io.arknet.redis.cluster.ClusterScenario.endpoint;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Credentials;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.Failures;
import io.arknet.redis.support.Heard;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Primaries that die, freeze or step down, with the client on its default options. */
class ClusterFailoverTest {
    @RegisterExtension
    static final RedisCluster cluster = RedisCluster.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final List<Counter> counters = new ArrayList<>();
    private ConnectOptions target;
    private RedisClient client;

    @BeforeEach
    void connect() {
        cluster.awaitStable();
        cluster.flushAll();
        target = ConnectOptions.builder()
                .cluster(ClusterOptions.builder().nodes(cluster.nodes()).build())
                .build();
        client = clients.connect(target, options -> {});
    }

    @AfterEach
    void stopCounting() {
        counters.forEach(Counter::stop);
    }

    /** Adds a new number to a list, over and over, and keeps what came of each attempt. */
    private final class Counter {
        final String key;
        final List<RedisException> failures = new CopyOnWriteArrayList<>();
        final Set<String> notRun = ConcurrentHashMap.newKeySet();
        final AtomicInteger successes = new AtomicInteger();
        private final Thread thread = new Thread(this::run);
        private volatile boolean running = true;

        Counter(RedisServer primary) {
            key = cluster.keyOn(primary, "counter");
            counters.add(this);
            thread.start();
            await().until(() -> successes.get() > 0);
        }

        private void run() {
            for (long number = 0; running; number++) {
                try {
                    client.sync().rpush(key, Long.toString(number));
                    successes.incrementAndGet();
                } catch (RedisException e) {
                    failures.add(e);
                    if (!e.mayHaveRun()) {
                        notRun.add(Long.toString(number));
                    }
                }
                LockSupport.parkNanos(1_000_000); // Leaves the servers the CPU for their election.
            }
        }

        List<String> stop() {
            running = false;
            await().until(() -> !thread.isAlive());
            return client.sync().lrange(key, 0, -1);
        }
    }

    @ParameterizedTest(name = "frozen: {0}")
    @ValueSource(booleans = {false, true})
    void everythingWorksWithinTwoSecondsOfThePromotion(boolean frozen) {
        RedisServer lost = cluster.primaries().get(frozen ? 0 : 1);
        String key = cluster.keyOn(lost, "failover");
        RedisClient idle = clients.connect(target, options -> {});
        RedisPool pool = clients.track(RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults()));
        pool.acquire(key).release();
        Heard<String> shard = new Heard<>();
        boolean hasShardChannels = cluster.version().isAtLeast("Redis 7.0");
        if (hasShardChannels) {
            idle.pubSub().ssubscribe(shard, key);
        }
        RedisClient subscribedThere = clientWithPlainChannelsOn(lost);
        Heard<String> plain = new Heard<>();
        subscribedThere.pubSub().subscribe(plain, "news");
        client.sync().set(key, "old");
        assertThat(idle.cached().sync().get(key)).isEqualTo("old");
        Counter hit = new Counter(lost);
        Counter spared = new Counter(cluster.primaries().get(2));
        cluster.awaitReplication();

        if (frozen) {
            lost.freeze();
        } else {
            lost.stop();
        }
        try {
            var outage = await().pollInterval(Duration.ofMillis(10))
                    .until(
                            client::status,
                            status -> status.cluster().unreachableNodes().contains(endpoint(lost)));
            // Valkey 9 can promote the replica before the first look.
            boolean promotedAlready = outage.cluster().nodes().stream()
                    .noneMatch(node -> node.endpoint().equals(endpoint(lost))
                            && !node.slots().isEmpty());
            assertThat(outage.connected()).isEqualTo(promotedAlready);
            RedisFuture<Long> waiting =
                    client.async().withTimeout(Duration.ofSeconds(60)).incr(key + "{" + key + "}");
            int sparedBefore = spared.successes.get();
            RedisServer promoted = cluster.awaitPromotion(lost);
            int hitBefore = hit.successes.get();
            promoted.command("SET", key, "new");

            await().atMost(Duration.ofSeconds(2))
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> hit.successes.get() > hitBefore
                            && waiting.isDone()
                            && (!hasShardChannels || (Long) promoted.command("SPUBLISH", key, "back") > 0)
                            && subscribersTo("news", subscribedThere) > 0
                            && idle.cached().sync().get(key).equals("new")
                            && pool.optimistic()
                                    .run(List.of(key), (reads, writes) -> reads.get(key))
                                    .equals("new"));

            assertThat(waiting.join()).isOne();
            if (hasShardChannels) {
                shard.expectGap(Gap.Reason.RECONNECTED);
                shard.expect("back");
            }
            plain.expectGap(Gap.Reason.RECONNECTED);
            assertThat(client.status().connected()).isTrue();
            assertThat(client.status().cluster().unreachableNodes()).containsExactly(endpoint(lost));
            assertThat(spared.successes.get()).isGreaterThan(sparedBefore);
        } finally {
            if (frozen) {
                lost.thaw();
            } else {
                lost.restart();
            }
        }
        cluster.awaitStable();
        assertThat(hit.stop()).doesNotHaveDuplicates().noneMatch(hit.notRun::contains);
        // A dying server can close a direct socket under one write, and the shared connection under the next.
        assertThat(hit.failures).filteredOn(RedisException::mayHaveRun).hasSizeLessThanOrEqualTo(frozen ? 1 : 2);
        assertThat(spared.stop()).hasSize(spared.successes.get());
        assertThat(spared.failures).isEmpty();
    }

    /** Each client has its own favourite among the primaries, where whatever has no key goes. */
    private RedisClient clientWithPlainChannelsOn(RedisServer primary) {
        while (true) {
            RedisClient candidate = clients.connect(target, options -> {});
            if (candidate.call("CLUSTER", "MYID").asString().equals(primary.command("CLUSTER", "MYID"))) {
                return candidate;
            }
            candidate.close();
        }
    }

    private static long subscribersTo(String channel, RedisClient asker) {
        return asker.call("PUBSUB", "NUMSUB", channel).asList().get(1).asLong();
    }

    /** Two primaries that are never replaced. */
    private static RedisCluster patientCluster() {
        return RedisCluster.builder()
                .primaries(2)
                .replicasPerPrimary(0)
                .nodeTimeout(Duration.ofMinutes(1))
                .start();
    }

    @Test
    void aPlannedFailoverFailsNoCallAndRunsNoneTwice() {
        RedisServer old = cluster.primaries().get(2);
        RedisServer successor = cluster.replicasOf(old).get(0);
        RedisClient idle = clients.connect(target, options -> {});
        String jobs = cluster.keyOn(old, "jobs");
        RedisFuture<KeyValue<String, String>> job = client.async().blpop(Duration.ofSeconds(60), jobs);
        Counter counter = new Counter(old);

        cluster.failOver(successor);

        int before = counter.successes.get();
        await().until(() -> counter.successes.get() > before);
        assertThat(counter.stop()).doesNotHaveDuplicates().hasSize(counter.successes.get());
        assertThat(counter.failures).isEmpty();
        client.sync().rpush(jobs, "job");
        assertThat(job.join().value()).isEqualTo("job");
        idle.sync().flushall();
        assertThat(successor.command("DBSIZE")).isEqualTo(0L);
    }

    @Test
    void waitersForALeaseOnADeadPrimaryDoNotEachKeepDiallingIt() {
        try (RedisCluster patient = patientCluster()) {
            AtomicInteger dials = new AtomicInteger();
            ConnectOptions counted = ConnectOptions.builder()
                    .cluster(ClusterOptions.builder().nodes(patient.nodes()).build())
                    .credentials(() -> new Credentials(null, "any " + dials.incrementAndGet()))
                    .build();
            RedisPool pool = clients.track(RedisPool.create(counted, ClientOptions.defaults(), PoolOptions.defaults()));
            RedisServer dead = patient.primaries().get(0);
            byte[] key = patient.keyOn(dead, "dead").getBytes(UTF_8);
            pool.acquire(key).release();
            dead.stop();

            Stream.generate(() -> pool.acquireAsync(key, Duration.ofSeconds(1)))
                    .limit(50)
                    .toList()
                    .forEach(lease -> Failures.notRun(ErrorCode.TIMEOUT, lease));

            assertThat(dials).hasValueLessThan(150);
        }
    }

    @Test
    void aFrozenNodeUsesUpOnlyItsOwnBudgetAndAPipelineKeepsTheOthersReplies() {
        try (RedisCluster patient = patientCluster()) {
            RedisClient small = clients.connect(
                    ConnectOptions.builder()
                            .cluster(ClusterOptions.builder()
                                    .nodes(patient.nodes())
                                    .build())
                            .build(),
                    options -> options.maxPendingCommands(10).maxQueuedBytes(8 << 10));
            RedisServer sick = patient.primaries().get(0);
            String sickKey = patient.keyOn(sick, "sick");
            String soundKey = patient.keyOn(patient.primaries().get(1), "sound");
            sick.freeze();

            var pipeline = small.pipeline().withTimeout(Duration.ofSeconds(1));
            Queued<Long> unanswered = pipeline.incr(sickKey);
            Queued<Long> answered = pipeline.incr(soundKey);
            assertThat(Failures.mayHaveRun(ErrorCode.TIMEOUT, pipeline::execute))
                    .hasMessageContaining(endpoint(sick));
            assertThat(answered.get()).isOne();
            Failures.mayHaveRun(ErrorCode.TIMEOUT, unanswered::get);

            await().until(() -> {
                RedisFuture<String> filler =
                        small.async().withTimeout(Duration.ofMinutes(1)).get(sickKey);
                small.async().get(soundKey).join(); // The filler has been admitted or refused by now.
                return filler.isDone();
            });
            Failures.notRun(ErrorCode.QUEUE_FULL, small.async().mset(Map.of(sickKey, "0", soundKey, "0")));
            assertThat(small.async().incr(soundKey).join()).isEqualTo(2);
            assertThat(small.sync().incr(soundKey)).isEqualTo(3);
        }
    }
}
