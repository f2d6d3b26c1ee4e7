package io.arknet.redis;

import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Measures recovery on default options and the real clock. It is for {@code ./dev soak}, and not named as a test,
 * because its limits do not hold on a machine that is busy with other things.
 */
class RecoveryTimes extends FaultScenario {
    enum Traffic {
        ONE_BLOCKING_THREAD,
        SIXTEEN_BLOCKING_THREADS,
        ASYNC_FILLING_THE_BUDGET
    }

    private final List<Future<?>> writers = new ArrayList<>();
    private final LongAdder successes = new LongAdder();
    private final CompletableFuture<Long> recoveredAt = new CompletableFuture<>();
    private volatile boolean struck;
    private volatile boolean stopped;

    @AfterEach
    void stopWriting() throws Exception {
        stopped = true;
        for (Future<?> writer : writers) {
            writer.get();
        }
    }

    @ParameterizedTest
    @EnumSource
    void silence(Traffic traffic) {
        write(traffic);

        relay().silence();
        struck = true;

        report("silence, " + traffic, System.nanoTime(), ofSeconds(7));
    }

    @ParameterizedTest
    @EnumSource
    void demotionWithTheNameMovedAtOnce(Traffic traffic) {
        String port = Integer.toString(successor().port());
        write(traffic);

        long start = System.nanoTime();
        moveName();
        server().command("REPLICAOF", successor().host(), port);
        struck = true;

        report("demotion, name moved at once, " + traffic, start, ofSeconds(2));
    }

    @ParameterizedTest
    @EnumSource
    void demotionWithTheNameMovedLater(Traffic traffic) throws InterruptedException {
        write(traffic);
        demote();
        struck = true;
        Thread.sleep(2200);

        long start = System.nanoTime();
        moveName();

        report("demotion, from a name moved 2.2 s later, " + traffic, start, ofSeconds(2));
    }

    @ParameterizedTest
    @EnumSource
    void restart(Traffic traffic) throws InterruptedException {
        write(traffic);
        server().stop();
        Thread.sleep(3000); // Long enough for the pauses between attempts to reach their longest.
        struck = true;

        long start = System.nanoTime();
        server().start();

        report("restart after 3 s, " + traffic, start, ofSeconds(2));
    }

    @Test
    void anIdleConnectionClosedByTheServer() {
        RedisClient client = clients.connect(relay().url());
        client.addConnectionListener(event -> {
            if (event instanceof ConnectionEvent.Connected) {
                recoveredAt.complete(System.nanoTime());
            }
        });

        long start = System.nanoTime();
        server().command("CLIENT", "KILL", "USER", "default");

        report("idle connection closed", start, ofSeconds(2));
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aSilentSubscriber() {
        List<Object> heard = subscribe(clients.connect(relay().url()), "news");

        long start = System.nanoTime();
        relay().silence();

        await().atMost(ofSeconds(30)).until(() -> heard.contains(Gap.Reason.RECONNECTED));
        recoveredAt.complete(System.nanoTime());
        report("silent subscriber", start, ofSeconds(12));
    }

    private void write(Traffic traffic) {
        RedisClient client = clients.connect(relay().url());
        for (int i = 0; i < (traffic == Traffic.SIXTEEN_BLOCKING_THREADS ? 16 : 1); i++) {
            writers.add(OtherThread.runs(() -> {
                while (!stopped) {
                    if (traffic == Traffic.ASYNC_FILLING_THE_BUDGET) {
                        writeAsync(client);
                    } else {
                        writeBlocking(client);
                    }
                }
            }));
        }
        await().until(() -> successes.sum() > 2000);
    }

    private void writeBlocking(RedisClient client) {
        boolean afterFault = struck;
        if (catchThrowable(() -> client.sync().incr("n")) == null) {
            succeeded(afterFault);
        }
    }

    private void writeAsync(RedisClient client) {
        boolean afterFault = struck;
        if (client.async().incr("n").thenRun(() -> succeeded(afterFault)).isCompletedExceptionally()
                || client.status().saturation() >= 1) {
            LockSupport.parkNanos(100_000);
        }
    }

    /** Only a write made after the fault counts: an earlier one's reply may have been on its way. */
    private void succeeded(boolean afterFault) {
        successes.increment();
        if (afterFault) {
            recoveredAt.complete(System.nanoTime());
        }
    }

    private void report(String fault, long since, Duration limit) {
        Duration taken = ofNanos(recoveredAt.orTimeout(30, TimeUnit.SECONDS).join() - since);
        System.out.printf("recovery: %5d ms  %s%n", taken.toMillis(), fault);
        assertThat(taken).isBetween(Duration.ZERO, limit);
    }
}
