package io.arknet.redis.cluster;

import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.support.Heap;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Fan-out, big jobs, slow calls and outages, which a cluster client must take as one for a single server does. */
class ClusterOrdinaryWorkTest extends ClusterScenario {
    @Test
    void aFanOutFarLargerThanTheBudgetSucceedsInOrder() {
        RedisClient client = connect(options -> options.commandTimeout(Duration.ofSeconds(30)));

        List<RedisFuture<Long>> calls = IntStream.range(0, 30_000)
                .mapToObj(i -> client.async().incr(keys.get(i % 3)))
                .toList();

        for (int i = 0; i < calls.size(); i++) {
            assertThat(calls.get(i).join()).isEqualTo(i / 3 + 1);
        }
        awaitEmptyBudget(client);
    }

    @Test
    void fanOutsThatNearlyFillOneServersQueueSucceed() {
        RedisClient client =
                connect(options -> options.commandTimeout(Duration.ofMinutes(1)).maxQueuedBytes(8 << 20));
        String[] names = IntStream.range(0, 100).mapToObj(i -> "key:" + i).toArray(String[]::new);

        var reads = IntStream.range(0, 1750)
                .mapToObj(i -> client.async().mget(names))
                .toList();
        reads.forEach(read -> assertThat(read.join()).hasSize(100));
        var writes = IntStream.range(0, 17_500)
                .mapToObj(i -> client.async().set("key:" + i, "v"))
                .toList();
        writes.forEach(RedisFuture::join);

        assertThat(client.sync().dbsize()).isEqualTo(17_500);
        awaitEmptyBudget(client);
    }

    @Test
    void aRedirectedWriteDoesNotSurviveItsPipelinesFlush() {
        RedisClient client = connect();
        var move = cluster.beginMove(RedisCluster.slot("b"), primaries.get(1));
        try {
            var pipeline = client.pipeline();
            pipeline.set("{b}before", "v");
            pipeline.flushall();
            pipeline.set("{b}after", "v");

            pipeline.execute().throwFirstError();

            assertThat(client.sync().get("{b}before")).isNull();
            assertThat(client.sync().get("{b}after")).isEqualTo("v");
        } finally {
            move.finish();
            cluster.moveSlot(RedisCluster.slot("b"), primaries.get(0));
        }
    }

    @Test
    void anAsyncPipelineLargerThanTheBudgetRunsBeforeItsThreadsNextCallAndBesideOthers() {
        RedisClient client = connect();
        var pipeline = client.pipeline();
        IntStream.range(0, 60_000).forEach(i -> pipeline.incr(keys.get(i % 3)));

        var load = pipeline.executeAsync();
        var own = client.async().get("a");
        var others = CompletableFuture.runAsync(() -> {
            while (!load.isDone()) {
                client.async().incr("other").join();
            }
        });

        assertThat(own.join()).isEqualTo("20000");
        assertThat(load.join().errors()).isEmpty();
        others.join();
        awaitEmptyBudget(client);
    }

    @Test
    void aTransactionAndAValueLargerThanTheBudgetRun() {
        RedisClient client = connect();
        var transaction = client.transaction();
        IntStream.range(0, 5000).forEach(i -> transaction.incr("a"));

        transaction.execute().throwFirstError();
        client.async(Codec.bytes()).set("b", new byte[20 << 20]).join();

        assertThat(client.sync().get("a")).isEqualTo("5000");
        assertThat(client.sync().strlen("b")).isEqualTo(20 << 20);
    }

    @Test
    void aLoadReachesEveryNodeAndReportsItsErrors() {
        RedisClient client = connect();
        List<Long> failed = new ArrayList<>();

        client.load(
                IntStream.range(0, 40_000)
                        .mapToObj(i -> Command.of("INCRBY", "k" + i, i == 35_000 ? "x" : "1"))
                        .iterator(),
                error -> failed.add(error.index()));

        assertThat(failed).containsExactly(35_000L);
        assertThat(client.sync().dbsize()).isEqualTo(39_999);
    }

    @Test
    void aReadIsSentAgainAfterALostConnectionAndAWriteIsNot() {
        cluster.version().assume("Redis 6.2", "CLIENT PAUSE WRITE");
        RedisClient client = connect();
        RedisServer owner = primaries.get(0);
        client.sync().set("b", "1");
        String id = "" + client.node(endpoint(owner)).call("CLIENT", "ID").asLong();
        owner.command("CLIENT", "PAUSE", "60000", "WRITE");
        try {
            var write = client.async().incr("b");
            var read = client.async().get("b");
            awaitBlocked(owner, 1);
            await().until(() -> read.mayHaveRun());

            owner.command("CLIENT", "KILL", "ID", id);

            mayHaveRun(ErrorCode.DISCONNECTED, write);
            assertThat(read.join()).isEqualTo("1");
        } finally {
            owner.command("CLIENT", "UNPAUSE");
        }
    }

    @Test
    void aNeighboursTimeoutCutsNoCallShortAndEndsNoConsumer() {
        RedisClient client = connect(
                options -> options.commandTimeout(Duration.ofMillis(400)).drainTimeout(Duration.ofMillis(200)));
        var consumer = client.async().blpop(Duration.ZERO, "{b}jobs");
        awaitBlocked(primaries.get(0), 1);
        var slow = client.node(endpoint(primaries.get(0)))
                .callAsync(Command.of("DEBUG", "SLEEP", "1.5"), Duration.ofSeconds(30));

        var neighbour = client.async().get("b");

        assertThat(neighbour).failsWithin(Duration.ofSeconds(10));
        assertThat(slow.join().asString()).isEqualTo("OK");
        primaries.get(0).command("RPUSH", "{b}jobs", "job");
        assertThat(consumer.join().value()).isEqualTo("job");
    }

    @Test
    void anInterruptedThreadCanStillDeleteItsLock() {
        RedisClient client = connect();
        client.sync().set("a", "mine");

        Thread.currentThread().interrupt();
        long deleted = client.sync().del("a");

        assertThat(Thread.interrupted()).isTrue();
        assertThat(deleted).isOne();
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // Keeping the futures would add to the heap that is measured.
    void aNodesOutageHoldsBoundedMemoryAndThenFailsItsCallsAtOnceUntilItIsBack() {
        try (RedisCluster own = RedisCluster.builder()
                .replicasPerPrimary(0)
                .nodeTimeout(Duration.ofMinutes(1))
                .start()) {
            ConnectOptions target = SharedClusters.target(own).build();
            // Long enough that no call is timing out while the heap is measured.
            RedisClient client = clients.connect(target, options -> options.commandTimeout(Duration.ofSeconds(14)));
            List<RedisServer> stopped = List.of(own.primaryOf("a"), own.primaryOf("b"));
            stopped.forEach(RedisServer::stop);
            await().until(() -> !client.status().connected());
            long before = Heap.afterGc();
            LongAdder ended = new LongAdder();

            for (int i = 0; i < 300_000; i++) {
                client.async().set(i % 2 == 0 ? "a" : "b", "v").whenComplete((value, failure) -> ended.increment());
            }

            assertThat(client.sync().incr("c")).isOne();
            assertThat(Heap.afterGc() - before).isLessThan(40 * Heap.MIB);
            await().atMost(Duration.ofSeconds(30)).until(() -> ended.sum() == 300_000);
            assertThat(Heap.afterGc() - before).isLessThan(4 * Heap.MIB);
            notRun(ErrorCode.CONNECTION_FAILED, client.async().incr("a"));
            stopped.forEach(RedisServer::start);
            await().ignoreExceptions().until(() -> client.sync().incr("a") == 1);
            client.closeAndWait();
        }
    }
}
