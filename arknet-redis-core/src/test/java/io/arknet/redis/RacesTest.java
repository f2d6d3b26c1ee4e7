package io.arknet.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Clients;
import io.arknet.redis.support.Failures;
import io.arknet.redis.support.FaultyIoThread;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Submitting, cancelling, returning, acquiring and closing against each other. Each call appends its number to a list
 * on the server, which afterwards shows exactly what ran.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks only keep count.
class RacesTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @AutoClose("shutdownNow")
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private final Random random = new Random(20_240_229);
    private final AtomicInteger numbers = new AtomicInteger();
    private final Map<String, RedisFuture<Reply>> calls = new ConcurrentHashMap<>();
    private final AtomicInteger completions = new AtomicInteger();

    @ParameterizedTest
    @EnumSource
    void cancellingAgainstWritingAndReplying(Owner.Kind kind) throws Exception {
        Owner owner = kind.open(clients, server.url());
        Racer racer = dice -> {
            for (int i = 0; i < 4000; i++) {
                RedisFuture<Reply> call = submit(owner.commands());
                dawdle(dice);
                if (i % 50 == 0) {
                    call.join(); // Keeps the budget from filling.
                } else if (dice.nextBoolean()) {
                    call.cancel(false);
                }
            }
        };

        race(racer, racer, racer);
        owner.closeAndWait();

        assertEachCallToldTheTruth(ErrorCode.CANCELLED);
    }

    @ParameterizedTest
    @EnumSource
    void submittingAndCancellingAgainstClosing(Owner.Kind kind) throws Exception {
        for (int round = 0; round < 100; round++) {
            Owner owner = kind.open(clients, server.url());
            race(dice -> submitSome(owner.commands(), dice), dice -> submitSome(owner.commands(), dice), dice -> {
                owner.close();
                assertThat(submit(owner.commands())).isCompletedExceptionally();
            });
            owner.closeAndWait();
        }

        assertEachCallToldTheTruth(ErrorCode.CANCELLED, ErrorCode.CLOSED);
    }

    @ParameterizedTest
    @EnumSource
    void submittingAndCancellingAgainstCloseAndWait(Owner.Kind kind) throws Exception {
        for (int round = 0; round < 100; round++) {
            Owner owner = kind.open(clients, server.url());
            race(
                    dice -> submitSome(owner.commands(), dice),
                    dice -> owner.closeAndWait(),
                    dice -> owner.closeAndWait());
        }

        assertEachCallToldTheTruth(ErrorCode.CANCELLED, ErrorCode.CLOSED);
        assertNothingWrittenWasCutOff();
    }

    @Test
    void submittingAndCancellingAgainstReturning() throws Exception {
        RedisPool pool = Owner.pool(clients, server.url(), options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        long connection;
        try (Lease lease = clients.acquire(pool)) {
            connection = Owner.connectionId(lease);
        }
        for (int round = 0; round < 2000; round++) {
            Lease lease = clients.acquire(pool);
            // This would be lost in the wrong database if the last round's SELECT had escaped its reset.
            submit(lease);
            race(
                    dice -> {
                        submitSome(lease, dice);
                        lease.callAsync("SELECT", "1");
                        lease.release();
                    },
                    dice -> lease.release());
        }
        assertThat(Owner.connectionId(clients.acquire(pool))).isEqualTo(connection);
        pool.closeAndWait();

        assertEachCallToldTheTruth(ErrorCode.CANCELLED, ErrorCode.CLOSED);
        assertNothingWrittenWasCutOff();
    }

    @Test
    void acquiringAgainstCancellingTimeoutsInterruptsAndReturns() throws Exception {
        int max = 2;
        RedisPool pool = Owner.pool(
                clients, server.url(), options -> options.maxConnections(max).resetPolicy(ResetPolicy.WHEN_DIRTY));
        AtomicInteger held = new AtomicInteger();
        Racer borrower = dice -> {
            for (int i = 0; i < 2500; i++) {
                Lease lease = acquireOrGiveUp(pool, dice);
                if (lease != null) {
                    assertThat(held.incrementAndGet()).isLessThanOrEqualTo(max);
                    submit(clients.track(lease));
                    held.decrementAndGet();
                    if (dice.nextInt(50) == 0) {
                        lease.discard();
                    }
                    lease.release();
                }
                PoolDiagnostics now = pool.diagnostics();
                assertThat(now.idle() + now.leased() + now.opening() + now.resetting() + now.awaitingDisposal())
                        .isLessThanOrEqualTo(max);
            }
        };

        race(borrower, borrower, borrower, borrower);

        for (int i = 0; i < max; i++) {
            assertThat(clients.track(pool.acquire(Duration.ofSeconds(20)))
                            .sync()
                            .ping())
                    .isEqualTo("PONG");
        }
        assertThat(pool.diagnostics().waiters()).isZero();
        pool.closeAndWait();
        assertEachCallToldTheTruth();
    }

    @Test
    void theFirstAcquisitionsAgainstCloseAndWait() throws Exception {
        for (int round = 0; round < 400; round++) {
            FaultyIoThread io = new FaultyIoThread();
            RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> options.maxConnections(2));
            List<CompletableFuture<Lease>> acquisitions = new ArrayList<>();

            race(
                    dice -> {
                        for (int i = 0; i < 10; i++) {
                            acquisitions.add(pool.acquireAsync());
                            dawdle(dice);
                        }
                    },
                    dice -> {
                        pool.closeAndWait();
                        assertThat(io.isStopping()).isTrue();
                    });

            for (CompletableFuture<Lease> acquisition : acquisitions) {
                assertThat(acquisition).isDone();
                Failures.notRun(
                        ErrorCode.CLOSED,
                        acquisition.thenCompose(
                                lease -> clients.track(lease).async().ping()));
            }
        }
        await().until(() -> server.connectedClients() == 0);
    }

    private static Lease acquireOrGiveUp(RedisPool pool, Random dice) {
        int way = dice.nextInt(5);
        if (way == 0) {
            CompletableFuture<Lease> acquisition = pool.acquireAsync();
            dawdle(dice);
            return acquisition.cancel(false) ? null : acquisition.join();
        }
        if (way == 1) {
            Thread.currentThread().interrupt();
        }
        try {
            return way == 2
                    ? pool.tryAcquire(Owner.AGES).orElse(null)
                    : pool.acquire(way == 3 ? Duration.ofNanos(1 + dice.nextInt(200_000)) : Owner.AGES);
        } catch (RedisException gaveUp) {
            assertThat(gaveUp.code()).isEqualTo(way == 1 ? ErrorCode.CANCELLED : ErrorCode.TIMEOUT);
            return null;
        } finally {
            Thread.interrupted();
        }
    }

    private void submitSome(CommandRunner commands, Random dice) {
        for (int i = dice.nextInt(20); i >= 0; i--) {
            RedisFuture<Reply> call = submit(commands);
            dawdle(dice);
            if (dice.nextInt(4) == 0) {
                call.cancel(false);
            }
        }
    }

    private RedisFuture<Reply> submit(CommandRunner commands) {
        String number = Integer.toString(numbers.incrementAndGet());
        RedisFuture<Reply> call = commands.callAsync("RPUSH", "ran", number);
        call.whenComplete((reply, failure) -> completions.incrementAndGet());
        calls.put(number, call);
        return call;
    }

    private void assertEachCallToldTheTruth(ErrorCode... allowedFailures) {
        await().until(() -> server.connectedClients() == 0);
        List<?> ran = (List<?>) server.command("LRANGE", "ran", "0", "-1");
        Set<?> distinct = Set.copyOf(ran);

        assertThat(distinct.size()).as("calls that ran, counted once").isEqualTo(ran.size());
        assertThat(completions).hasValue(calls.size());
        calls.forEach((number, call) -> {
            RedisException failure = failureOf(call);
            if (failure == null) {
                assertThat(ran.get((int) call.join().asLong() - 1)).isEqualTo(number);
            } else {
                assertThat(allowedFailures).contains(failure.code());
                assertThat(call.mayHaveRun()).isEqualTo(failure.mayHaveRun());
                assertThat(failure.mayHaveRun() || !distinct.contains(number))
                        .as("not run, as it said: %s", failure)
                        .isTrue();
            }
        });
    }

    private void assertNothingWrittenWasCutOff() {
        assertThat(calls.values().stream().map(RacesTest::failureOf))
                .noneMatch(failure -> failure != null && failure.code() == ErrorCode.CLOSED && failure.mayHaveRun());
    }

    private static RedisException failureOf(RedisFuture<?> call) {
        Throwable thrown = call.handle((reply, failure) -> failure).join();
        return (RedisException) (thrown instanceof CancellationException ? thrown.getCause() : thrown);
    }

    private interface Racer {
        void run(Random dice);
    }

    /** Starts them together, each with a head start left to chance, and waits for all. */
    private void race(Racer... racers) throws Exception {
        CyclicBarrier start = new CyclicBarrier(racers.length);
        List<Future<Object>> running = Stream.of(racers)
                .map(racer -> {
                    Random dice = new Random(random.nextLong());
                    return threads.submit(() -> {
                        start.await();
                        dawdle(dice);
                        racer.run(dice);
                        return null;
                    });
                })
                .toList();
        for (Future<Object> racer : running) {
            racer.get(50, SECONDS);
        }
    }

    /** Spins for up to 65 µs, mostly far less. */
    private static void dawdle(Random dice) {
        long end = System.nanoTime() + (1L << dice.nextInt(17));
        while (System.nanoTime() < end) {
            Thread.onSpinWait();
        }
    }
}
