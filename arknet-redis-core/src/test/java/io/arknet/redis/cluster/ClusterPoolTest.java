package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisPool;
import io.arknet.redis.support.NothingLeaks;
import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClusterPoolTest extends ClusterScenario {
    private RedisPool pool(int maxConnections, int maxWaiters) {
        PoolOptions options = PoolOptions.builder()
                .maxConnections(maxConnections)
                .maxWaiters(maxWaiters)
                .build();
        return clients.track(RedisPool.create(target().build(), ClientOptions.defaults(), options));
    }

    @Test
    void theLimitsHoldForEachPrimary() {
        RedisPool pool = pool(1, 1);
        List<Lease> held = keys.stream().map(pool::acquire).toList();
        var waiting = keys.stream().map(pool::acquireAsync).toList();

        keys.forEach(
                key -> assertThat(notRun(QUEUE_FULL, pool.acquireAsync(key))).hasMessageContaining("max_waiters"));
        assertThat(pool.diagnostics())
                .extracting(
                        PoolDiagnostics::maxConnections,
                        PoolDiagnostics::leased,
                        PoolDiagnostics::idle,
                        PoolDiagnostics::waiters)
                .containsExactly(3, 3, 0, 3);

        held.get(1).release();
        assertThat(waiting.get(1).join().sync().incr("c")).isOne();
        assertThat(waiting.get(0)).isNotDone();
        assertThat(waiting.get(2)).isNotDone();
    }

    @Test
    void shutdownDoesNotWaitForTheQuestionThatAnAcquisitionAsked() {
        cluster.version().assume("Redis 6.2", "RESET");
        RedisPool pool = pool(1, 1);
        pool.acquire("a").release();
        await().until(() -> pool.diagnostics().idle() == 1);
        primaries.get(2).freeze();
        var lease = pool.acquireAsync("a".getBytes(UTF_8), Duration.ofHours(1));
        await().until(() -> pool.diagnostics().leased() == 1);

        CompletableFuture<Void> closing = CompletableFuture.runAsync(() -> pool.closeAndWait(Duration.ofHours(1)));

        await().until(closing::isDone);
        notRun(ErrorCode.CLOSED, lease);
    }

    @Test
    void takingAnIdleConnectionIsNotWaiting() {
        cluster.version().assume("Redis 6.2", "RESET");
        RedisPool pool = pool(4, 1);
        Stream.generate(() -> pool.acquire("a")).limit(4).toList().forEach(Lease::release);
        await().until(() -> pool.diagnostics().idle() == 4 && pool.diagnostics().waiters() == 0);

        primaries.get(2).freeze();
        var burst = Stream.generate(() -> pool.acquireAsync("a")).limit(5).toList();
        notRun(QUEUE_FULL, pool.acquireAsync("a"));
        primaries.get(2).thaw();

        burst.forEach(lease -> lease.join().release());
    }

    @Test
    void waitersAreServedInOrderAndThoseWhoGiveUpLeaveTheirPlace() {
        RedisPool pool = pool(1, 3);
        Lease held = pool.acquire("a");
        assertThat(notRun(TIMEOUT, () -> pool.acquire("a".getBytes(UTF_8), BRIEFLY)))
                .hasMessageContaining("max_connections");
        notRun(TIMEOUT, pool.acquireAsync("a".getBytes(UTF_8), Duration.ofMillis(10)));
        var cancelled = pool.acquireAsync("a");
        var first = pool.acquireAsync("a");
        var second = pool.acquireAsync("a");
        cancelled.cancel(false);
        var third = pool.acquireAsync("a");

        held.release();
        Stream.of(first, second, third).forEach(lease -> lease.join().release());

        await().untilAsserted(() -> assertThat(pool.diagnostics())
                .extracting(PoolDiagnostics::leased, PoolDiagnostics::idle, PoolDiagnostics::waiters)
                .containsExactly(0, 1, 0));
    }

    @Test
    void aCallbackCanTakeThePlaceOfTheAcquisitionThatItFollows() {
        RedisPool pool = pool(1, 1);
        Lease held = pool.acquire("a");
        var next = pool.acquireAsync("a".getBytes(UTF_8), BRIEFLY).exceptionallyCompose(timeout -> {
            CompletableFuture<Lease> again = pool.acquireAsync("a");
            held.release();
            return again;
        });

        assertThat(next.join().sync().incr("a")).isOne();
    }

    @Test
    void anAcquisitionThatEndsWhileItsNodeIsAskedLosesNoConnection() {
        cluster.version().assume("Redis 6.2", "RESET");
        RedisPool pool = pool(1, 2);
        pool.acquire("a").release();
        await().until(() -> pool.diagnostics().idle() == 1);
        primaries.get(2).freeze();
        var cancelled = pool.acquireAsync("a");
        await().until(() -> pool.diagnostics().leased() == 1);
        cancelled.cancel(false);
        notRun(TIMEOUT, () -> pool.acquire("a".getBytes(UTF_8), BRIEFLY));

        assertThat(pool.acquire("b").sync().incr("b")).isOne();
        primaries.get(2).thaw();
        assertThat(pool.acquire("a").sync().incr("a")).isOne();
    }

    @Test
    void tryAcquireOpensAConnectionButDoesNotQueue() {
        RedisPool pool = pool(1, 1);
        Lease held = pool.tryAcquire(Duration.ofSeconds(10)).orElseThrow();
        await().until(() -> pool.diagnostics().waiters() == 0);

        assertThat(held.sync().ping()).isEqualTo("PONG");
        assertThat(pool.tryAcquire(Duration.ofSeconds(30))).isEmpty();
    }

    @Test
    void aLeaseRefusesOtherSlotsEvenOfItsOwnNodeAndItsConnectionServesThemNext() {
        RedisPool pool = pool(1, 1);
        String neighbour = cluster.keyOn(primaries.get(2), "neighbour");
        try (Lease lease = pool.acquire("a")) {
            var pipeline = lease.pipeline();
            pipeline.incr("a");
            pipeline.incr(neighbour);

            notRun(UNSUPPORTED_COMMAND, pipeline::execute);
            notRun(UNSUPPORTED_COMMAND, () -> lease.call("MGET", "a", "b"));
            assertThat(lease.sync().mget("a", "{a}other")).containsOnlyNulls();
        }
        assertThat(pool.acquire(neighbour).sync().incr(neighbour)).isOne();
        notRun(
                UNSUPPORTED_COMMAND,
                () -> pool.optimistic().run(List.of("b", "c"), (reads, writes) -> writes.incr("b")));
    }

    @Test
    void closeAndWaitLetsCallsFinishAndEndsWaitersAndBlockingCommands() {
        RedisPool pool = pool(1, 1);
        var blocked = clients.track(pool.acquire("b")).async().blpop(Duration.ZERO, "b");
        Lease lease = clients.track(pool.acquire("c"));
        var waiter = pool.acquireAsync("c");
        awaitBlocked(primaries.get(0), 1);
        primaries.get(1).freeze();
        var count = lease.async().incr("c");

        OtherThread<Object> closing = OtherThread.runs(() -> pool.closeAndWait(Duration.ofSeconds(30)))
                .untilItWaits();

        notRun(CLOSED, waiter);
        notRun(CLOSED, blocked);
        notRun(CLOSED, () -> pool.acquire("a"));
        notRun(CLOSED, () -> lease.sync().get("c"));
        primaries.get(1).thaw();
        assertThat(count.join()).isOne();
        assertThat(closing).succeedsWithin(Duration.ofSeconds(10));
        assertThat(pool.diagnostics())
                .extracting(PoolDiagnostics::closed, PoolDiagnostics::leased, PoolDiagnostics::waiters)
                .containsExactly(true, 0, 0);
        awaitNoConnections();
    }

    @Test
    void closingBeforeTheFirstMapFailsTheWaiters() {
        cluster.servers().get(0).freeze();
        RedisPool pool = pool(1, 1);
        var waiter = pool.acquireAsync("a");
        await().until(() -> pool.diagnostics().waiters() == 1);

        pool.closeAndWait();

        notRun(CLOSED, waiter);
        assertThat(NothingLeaks.libraryThreads()).isEmpty();
    }
}
