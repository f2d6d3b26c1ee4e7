package io.arknet.redis.internal.pool;

import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.ResetPolicy;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.loop.DeadlineKeeper;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.pool.FakeDialer.FakeConnection;
import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import io.arknet.redis.internal.topology.SingleShardTopology;
import io.arknet.redis.internal.topology.Topology;
import io.arknet.redis.support.ManualLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The pool's decisions, with no socket and no real time. */
@SuppressWarnings("FutureReturnValueIgnored") // Some acquisitions matter only for the pass that they cause.
class ConnectionPoolTest {
    private final RuntimeException rejection = new RejectedExecutionException("injected");
    private final RuntimeException stuck = new IllegalStateException("will not close");
    private ManualLoop loop;
    private FakeDialer dialer;
    private ConnectionPool pool;

    @Test
    void opensOneConnectionForEachWaiterUpToTheLimit() {
        create(2, 8);
        acquire();
        assertThat(dialer.dials).hasSize(1);

        acquire();
        acquire();

        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(2, 0, 0, 2, 0, 0, 3, false, 0, Optional.empty()));
    }

    @Test
    void theFirstConnectionReadyGoesToTheLongestWaiterWhoeverItWasOpenedFor() {
        create(2, 8);
        Loan loan = lease();
        CompletableFuture<Loan> first = acquire();
        CompletableFuture<Loan> second = acquire();

        giveBack(loan);
        dialer.resets.remove().run();
        assertThat(first).isCompleted();
        assertThat(second).isNotDone();

        dialer.connect();
        assertThat(second).isCompleted();
    }

    @Test
    void anIdleConnectionIsTakenAndReturnedCleanWithoutTheLoop() {
        create(1, 8, ResetPolicy.WHEN_DIRTY);
        Loan first = lease();

        whileRejecting(() -> {
            first.giveBack(true);
            Loan second = pool.acquire(null, Long.MAX_VALUE, true, loan -> loan).getNow(null);
            first.giveBack(false);
            assertThat(pool.diagnostics().leased()).isOne();
            second.giveBack(true);
        });

        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(1, 1, 0, 0, 0, 0, 0, false, 0, Optional.empty()));
    }

    @Test
    void aWaiterThatTheLoopHasNotSeenYetIsNotOvertaken() {
        create(1, 8, ResetPolicy.WHEN_DIRTY);
        Loan loan = lease();
        CompletableFuture<Loan> first = pool.acquire(null, Long.MAX_VALUE, true, lent -> lent);
        loan.giveBack(true);

        CompletableFuture<Loan> second = acquire();

        assertThat(first).isCompleted();
        assertThat(second).isNotDone();
    }

    @Test
    void aCleanReturnWhoseWakeUpIsLostServesTheWaiterAtTheNextPoll() {
        create(1, 8, ResetPolicy.WHEN_DIRTY);
        Loan loan = lease();
        CompletableFuture<Loan> waiter = acquire();
        whileRejecting(() -> loan.giveBack(true));

        pool.poll();

        assertThat(waiter).isCompleted();
    }

    @Test
    void aConnectionWhoseTakerOverflowsAtOnceIsTakenBack() {
        create(1, 8, ResetPolicy.WHEN_DIRTY);
        lease().giveBack(true);

        assertThatThrownBy(() -> pool.acquire(null, Long.MAX_VALUE, true, loan -> {
                    throw new StackOverflowError();
                }))
                .isInstanceOf(StackOverflowError.class);
        pool.poll();
        loop.runTasks();

        assertThat(pool.diagnostics().idle()).isOne();
    }

    @Test
    void oneDeadlineCoversQueueingAndThenConnecting() {
        create(1, 8);
        Loan loan = lease();
        CompletableFuture<Loan> waiter = acquire(ofSeconds(5));
        loop.advance(ofSeconds(3));
        loan.giveBack(false);

        loop.advance(ofMillis(1999));
        assertThat(dialer.dials).hasSize(1);
        assertThat(waiter).isNotDone();
        loop.advance(ofMillis(1));

        notRun(ErrorCode.TIMEOUT, waiter);
    }

    @Test
    void eachWaiterTimesOutAtItsOwnDeadline() {
        create(1, 8);
        List<CompletableFuture<Loan>> waiters =
                List.of(acquire(ofSeconds(2)), acquire(ofSeconds(1)), acquire(ofSeconds(3)));

        loop.advance(ofSeconds(1));
        assertThat(waiters).extracting(CompletableFuture::isDone).containsExactly(false, true, false);
        loop.advance(ofSeconds(1));
        assertThat(waiters).extracting(CompletableFuture::isDone).containsExactly(true, true, false);
        loop.advance(ofSeconds(1));
        waiters.forEach(waiter -> notRun(ErrorCode.TIMEOUT, waiter));
    }

    @Test
    void oneDeadlineCoversAReturnFromTheMomentOfRelease() {
        create(1, 8);
        lease().giveBack(true);
        loop.stall(ofSeconds(3));

        loop.advance(ofMillis(1999));
        assertThat(pool.diagnostics().resetting()).isOne();
        loop.advance(ofMillis(1));
        assertThat(dialer.open()).isZero();

        dialer.resets.remove().run();
        assertThat(pool.diagnostics().idle())
                .as("after a reset that came too late")
                .isZero();
    }

    @Test
    void aResetThatEndsInTimeStopsItsClock() {
        create(1, 8);
        giveBack(lease());
        dialer.resets.remove().run();

        loop.advance(Duration.ofDays(1));

        assertThat(pool.diagnostics().idle()).isOne();
    }

    @Test
    void aFailedDialFailsOnlyTheLongestWaiterAndTheNextGetsItsOwnAttempt() {
        create(1, 8);
        CompletableFuture<Loan> first = acquire();
        CompletableFuture<Loan> second = acquire();

        dialer.refuse();
        dialer.connect();

        notRun(ErrorCode.CONNECTION_FAILED, first);
        assertThat(second).isCompleted();
    }

    @Test
    void aDialThatCannotEvenStartFailsItsWaiter() {
        create(1, 8);
        dialer.dialFailure = rejection;

        assertThat(notRun(ErrorCode.NOT_CONNECTED, acquire())).cause().isSameAs(rejection);

        dialer.dialFailure = null;
        assertThat(lease()).isNotNull();
    }

    @Test
    void aCancelledWaitersOwnCallbackCanTakeItsPlace() {
        create(1, 1);
        CompletableFuture<Loan> cancelled = acquire();
        CompletableFuture<Loan> retry = cancelled.exceptionallyCompose(failure -> acquire());

        cancelled.cancel(false);
        dialer.connect();

        assertThat(retry).isCompleted();
    }

    @Test
    void aCancellationThatCouldNotBeDispatchedStillFreesItsPlace() {
        create(1, 1);
        lease();
        CompletableFuture<Loan> cancelled = acquire();

        whileRejecting(() -> cancelled.cancel(false));

        assertThat(acquire()).isNotDone();
        assertThat(pool.diagnostics().waiters()).isOne();
    }

    @Test
    void noConnectionIsOpenedForAWaiterThatHasGone() {
        create(1, 8);

        pool.acquire(null, Long.MAX_VALUE, true, loan -> loan).cancel(false);
        loop.runTasks();

        assertThat(dialer.dials).isEmpty();
    }

    @Test
    void aConnectionOfferedToAWaiterThatHasJustGoneGoesToTheNext() {
        create(1, 8);
        CompletableFuture<Loan> gone = acquire();
        CompletableFuture<Loan> next = acquire();

        gone.complete(null);
        dialer.connect();

        assertThat(next.getNow(null)).isNotNull();
        assertThat(pool.diagnostics().leased()).isOne();
    }

    @Test
    void oneWhoMayNotQueueIsDeclinedRatherThanRefusedByAFullQueue() {
        create(8, 1);
        acquire();

        CompletableFuture<Loan> impatient = pool.acquire(null, Long.MAX_VALUE, false, loan -> loan);
        loop.runTasks();

        assertThat(impatient).isCompletedWithValue(null);
        assertThat(dialer.dials).hasSize(1);
    }

    @Test
    void anAcquisitionThatAStoppingLoopTakesButNeverRunsFailsWithClosed() {
        create(1, 8);
        Loop stopping = new Loop() {
            @Override
            public DeadlineKeeper keeper() {
                return loop.keeper();
            }

            @Override
            public long now() {
                return 0;
            }

            @Override
            public void execute(Runnable lost) {
                pool.shutAdmission();
                pool.terminate();
            }

            @Override
            public Runnable schedule(Runnable task, long delayNanos) {
                return loop.schedule(task, delayNanos);
            }
        };
        pool = poolOn(stopping, PoolOptions.defaults());

        CompletableFuture<Loan> overtaken = acquire();

        assertThat(overtaken).isDone();
        notRun(ErrorCode.CLOSED, overtaken);
    }

    @Test
    void aFailedReturnSetsNoTimerAndWaitersKeepTheirDeadlines() {
        create(1, 8);
        Loan loan = lease();
        CompletableFuture<Loan> waiter = acquire(ofSeconds(60));

        whileRejecting(() -> loan.giveBack(true));
        loop.advance(ofMillis(59_999));
        assertThat(dialer.connections.get(0).closeAttempts).isZero();
        assertThat(waiter).isNotDone();

        loop.advance(ofMillis(1));
        notRun(ErrorCode.TIMEOUT, waiter);
        assertThat(dialer.open()).isZero();
    }

    @Test
    void theNextAcquisitionClosesADoomedConnectionBeforeReplacingIt() {
        assertDisposedOfBy(8, waiter -> acquire());
    }

    @Test
    void anAcquisitionThatTheFullQueueTurnsAwayStillClosesADoomedConnection() {
        assertDisposedOfBy(2, waiter -> notRun(ErrorCode.QUEUE_FULL, acquire()));
    }

    @Test
    void theNextCancellationClosesADoomedConnectionBeforeReplacingIt() {
        assertDisposedOfBy(8, waiter -> waiter.cancel(false));
    }

    @Test
    void anotherConnectionsReturnClosesADoomedOne() {
        create(2, 8);
        Loan doomed = lease();
        Loan other = lease();
        whileRejecting(() -> doomed.giveBack(true));

        giveBack(other);
        dialer.resets.remove().run();

        assertThat(dialer.connections).extracting(FakeConnection::isOpen).containsExactly(false, true);
    }

    @Test
    void aReturnWhoseSecondStepCannotBeDispatchedIsDoomedToo() {
        create(1, 8);
        lease().giveBack(true);

        whileRejecting(loop::runTasks);

        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(1, 0, 0, 0, 0, 1, 0, false, 1, Optional.of(rejection)));
    }

    @Test
    void aConnectionThatWillNotCloseStaysTrackedWithOneAttemptEachPassAndNoTimer() {
        create(2, 8);
        List<Loan> loans = List.of(lease(), lease());
        dialer.connections.forEach(connection -> connection.closeFailure = stuck);
        whileRejecting(() -> loans.forEach(loan -> loan.giveBack(true)));

        CompletableFuture<Loan> waiter = acquire(ofSeconds(60));
        loop.advance(ofSeconds(59));

        assertThat(dialer.connections).allMatch(connection -> connection.closeAttempts == 1);
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(2, 0, 0, 0, 0, 2, 1, false, 4, Optional.of(stuck)));

        dialer.connections.get(1).closeFailure = null;
        acquire();
        assertThat(dialer.connections).allMatch(connection -> connection.closeAttempts == 2);
        dialer.connect();
        assertThat(waiter).isCompleted();
        assertThat(dialer.mostAtOnce()).isEqualTo(2);
    }

    @Test
    void theCountOfFailedReturnsSaturatesAndKeepsOnlyTheLatest() {
        var failures = new ConnectionPool.ReturnFailures(Long.MAX_VALUE - 1, null);

        assertThat(failures.plus(rejection).plus(stuck))
                .isEqualTo(new ConnectionPool.ReturnFailures(Long.MAX_VALUE, stuck));
    }

    @Test
    void aConnectionThatWillNotCloseDoesNotHoldUpShutdown() {
        create(1, 8);
        lease();
        dialer.connections.get(0).closeFailure = stuck;

        assertThat(drain()).isCompleted();
    }

    @Test
    void aConnectionThatBecomesReadyAfterShutdownHasBegunIsClosed() {
        create(1, 8);
        CompletableFuture<Loan> waiter = acquire();
        drain();

        assertThat(dialer.connect().isOpen()).isFalse();
        notRun(ErrorCode.CLOSED, waiter);
    }

    @Test
    void anyOrderOfEventsKeepsTheLimitsLosesNoConnectionAndLeavesNoTimer() {
        for (int seed = 0; seed < 3000; seed++) {
            try {
                walk(new Random(seed));
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("With seed " + seed, e);
            }
        }
    }

    private void walk(Random random) {
        int max = 1 + random.nextInt(3);
        int maxWaiters = 1 + random.nextInt(4);
        create(max, maxWaiters, random.nextBoolean() ? ResetPolicy.ALWAYS : ResetPolicy.WHEN_DIRTY);
        List<CompletableFuture<Loan>> acquisitions = new ArrayList<>();
        List<Loan> held = new ArrayList<>();
        List<Integer> served = new ArrayList<>();
        for (int step = 0; step < 60; step++) {
            switch (random.nextInt(12)) {
                case 0, 1, 2 -> {
                    int place = acquisitions.size();
                    long deadline =
                            loop.now() + ofSeconds(1 + random.nextInt(9)).toNanos();
                    acquisitions.add(pool.acquire(null, deadline, random.nextInt(5) > 0, loan -> loan));
                    acquisitions.get(place).thenAccept(loan -> {
                        if (loan != null) {
                            held.add(loan);
                            served.add(place);
                        }
                    });
                }
                case 3 -> onAny(acquisitions, random, waiter -> waiter.cancel(false));
                case 4, 5 -> onAny(held, random, loan -> loan.giveBack(random.nextInt(4) > 0));
                case 6 -> onAny(held, random, loan -> whileRejecting(() -> loan.giveBack(true)));
                case 7, 8 -> endDialOrReset(random.nextInt(5) > 0);
                case 9 -> onAny(dialer.connections, random, FakeConnection::drop);
                case 10 -> loop.advance(ofSeconds(random.nextInt(3)));
                default -> loop.runTasks();
            }
            PoolDiagnostics now = pool.diagnostics();
            assertEquals(dialer.open(), now.idle() + now.leased() + now.resetting() + now.awaitingDisposal());
            assertEquals(dialer.dials.size(), now.opening());
            assertTrue(now.waiters() <= maxWaiters);
            if (now.waiters() > 0 && now.idle() > 0) {
                pool.poll(); // A borrower has returned one on its own thread.
                now = pool.diagnostics();
                assertTrue(now.waiters() == 0 || now.idle() == 0);
            }
        }
        loop.advance(ofSeconds(10));
        assertThat(acquisitions).allMatch(CompletableFuture::isDone);
        assertThat(served).isSorted();
        assertThat(dialer.mostAtOnce()).isLessThanOrEqualTo(max);

        held.forEach(this::giveBack);
        assertThat(pool.diagnostics().leased()).isZero();
        assertThat(drain()).isCompleted();
        assertThat(dialer.open()).isZero();
        assertThat(loop.pendingTimers()).isZero();
    }

    private void endDialOrReset(boolean well) {
        if (!dialer.resets.isEmpty() && well) {
            dialer.resets.remove().run();
        } else if (!dialer.dials.isEmpty() && well) {
            dialer.connect();
        } else if (!dialer.dials.isEmpty()) {
            dialer.refuse();
        }
    }

    /** Picks among the last three, which are the likeliest to be still in play. */
    private static <T> void onAny(List<T> items, Random random, Consumer<T> action) {
        if (!items.isEmpty()) {
            action.accept(items.get(items.size() - 1 - random.nextInt(Math.min(3, items.size()))));
        }
    }

    /** The event gets the later of two waiters. */
    private void assertDisposedOfBy(int maxWaiters, Consumer<CompletableFuture<Loan>> event) {
        create(1, maxWaiters);
        Loan loan = lease();
        CompletableFuture<Loan> first = acquire();
        CompletableFuture<Loan> second = acquire();
        whileRejecting(() -> loan.giveBack(true));
        assertThat(dialer.open()).isOne();

        event.accept(second);
        loop.runTasks();
        dialer.connect();

        assertThat(first).isCompleted();
        assertThat(dialer.mostAtOnce()).isOne();
        assertThat(dialer.resets).isEmpty();
    }

    private void create(int maxConnections, int maxWaiters) {
        create(maxConnections, maxWaiters, ResetPolicy.ALWAYS);
    }

    private void create(int maxConnections, int maxWaiters, ResetPolicy policy) {
        PoolOptions options = PoolOptions.builder()
                .resetPolicy(policy)
                .maxConnections(maxConnections)
                .maxWaiters(maxWaiters)
                .resetTimeout(ofSeconds(5))
                .build();
        loop = new ManualLoop();
        dialer = new FakeDialer();
        pool = poolOn(loop, options);
    }

    private ConnectionPool poolOn(Loop on, PoolOptions options) {
        ClientOptions client = ClientOptions.defaults();
        DialerFactory dialers = address -> dialer;
        Topology topology =
                new SingleShardTopology(on, ConnectOptions.fromUrl("redis://fake:1"), client, dialers, null);
        return new ConnectionPool(new PoolSetup(on, "fake:1", options, client), topology, dialers);
    }

    private CompletableFuture<Loan> acquire() {
        return acquire(Duration.ofHours(1));
    }

    private CompletableFuture<Loan> acquire(Duration timeout) {
        CompletableFuture<Loan> waiter = pool.acquire(null, loop.now() + timeout.toNanos(), true, loan -> loan);
        loop.runTasks();
        return waiter;
    }

    private Loan lease() {
        CompletableFuture<Loan> waiter = acquire();
        dialer.connect();
        return waiter.getNow(null);
    }

    private void giveBack(Loan loan) {
        loan.giveBack(true);
        loop.runTasks();
    }

    private void whileRejecting(Runnable action) {
        loop.rejectTasks(rejection);
        action.run();
        loop.rejectTasks(null);
    }

    private CompletableFuture<Void> drain() {
        CompletableFuture<Void> idle = new CompletableFuture<>();
        pool.shutAdmission();
        pool.drain(() -> idle.complete(null));
        loop.runTasks();
        return idle;
    }
}
