package io.arknet.redis;

import static io.arknet.redis.Owner.written;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Clients;
import io.arknet.redis.support.FaultyIoThread;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What {@code closeAndWait()} waits for, and who may call it. {@link AfterShutdownTest} has what it leaves. */
@SuppressWarnings("FutureReturnValueIgnored") // Some calls and callbacks matter only for their effect.
class CloseAndWaitTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @ParameterizedTest
    @EnumSource
    void shutsAdmissionAndLetsAcceptedCallsFinishWrittenOrNot(Owner.Kind kind) throws Exception {
        ClientOptions roomForOne =
                Owner.PATIENT.toBuilder().maxPendingCommands(1).build();
        Owner owner = kind.open(clients, server.url(), roomForOne);
        server.freeze();
        RedisFuture<Long> sent = written(owner.commands().async().incr("n"));
        OtherThread<Long> unsent =
                OtherThread.calls(() -> owner.commands().sync().incr("n")).untilItWaits();

        OtherThread<?> closing = beginToClose(owner);
        notRun(ErrorCode.CLOSED, owner.commands().async().incr("n"));
        server.thaw();
        closing.get();

        assertThat(sent).isCompletedWithValue(1L);
        assertThat(unsent.get()).isEqualTo(2);
        assertThat(server.command("GET", "n")).isEqualTo("2");
    }

    @Test
    void aCallAcceptedBeforeTheClientHasConnectedStillRuns() throws Exception {
        server.freeze();
        RedisClient client = clients.track(RedisClient.start(ConnectOptions.fromUrl(server.url()), Owner.PATIENT));
        RedisFuture<Long> early = client.async().incr("n");

        OtherThread<?> closing =
                OtherThread.runs(() -> client.closeAndWait(Owner.AGES)).untilItWaits();
        server.thaw();
        closing.get();

        assertThat(early).isCompletedWithValue(1L);
    }

    @ParameterizedTest
    @EnumSource
    void afterTheGracePeriodWhatIsPendingFailsWithClosed(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        server.freeze();
        RedisFuture<Long> stuck = written(owner.commands().async().incr("n"));

        long start = System.nanoTime();
        owner.closeAndWait(ofMillis(50));

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(ofMillis(50));
        assertThat(stuck).isDone();
        mayHaveRun(ErrorCode.CLOSED, stuck);
    }

    @Test
    void theDefaultGracePeriodIsTenSeconds() {
        assertThat(RedisClient.DEFAULT_GRACE).hasSeconds(10);
    }

    @ParameterizedTest
    @EnumSource
    void aNegativeGracePeriodIsRefusedAndStartsNothing(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());

        assertThatIllegalArgumentException().isThrownBy(() -> owner.closeAndWait(ofMillis(-1)));
        assertThat(owner.commands().sync().ping()).isEqualTo("PONG");
    }

    @ParameterizedTest
    @EnumSource
    void closeCutsTheGracePeriodShort(Owner.Kind kind) throws Exception {
        Owner owner = kind.open(clients, server.url());
        server.freeze();
        RedisFuture<Long> stuck = written(owner.commands().async().incr("n"));
        OtherThread<?> closing = beginToClose(owner);

        owner.close();

        closing.get();
        mayHaveRun(ErrorCode.CLOSED, stuck);
    }

    @ParameterizedTest
    @EnumSource
    void doesNotWaitForABlockingCommand(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        RedisFuture<Reply> pop = written(owner.commands().callAsync("BLPOP", "jobs", "0"));

        owner.closeAndWait();

        notRun(ErrorCode.CLOSED, pop);
    }

    @Test
    void callsBehindABlockingCommandOnItsLeaseStillFinish() {
        Owner owner = Owner.Kind.POOL.open(clients, server.url());
        written(owner.commands().callAsync("BLPOP", "jobs", "0"));
        RedisFuture<String> behind = owner.commands().async().ping();

        owner.closeAndWait();

        assertThat(behind).isCompletedWithValue("PONG");
    }

    @ParameterizedTest
    @EnumSource
    void aPipelineLargerThanTheBudgetFinishesWhole(Owner.Kind kind) throws Exception {
        ClientOptions small = Owner.PATIENT.toBuilder().maxPendingCommands(8).build();
        Owner owner = kind.open(clients, server.url(), small);
        server.freeze();
        OtherThread<List<Reply>> pipeline = OtherThread.calls(
                        () -> owner.commands().callAll(Collections.nCopies(40, Command.of("INCR", "n"))))
                .untilItWaits();

        OtherThread<?> closing = beginToClose(owner);
        server.thaw();
        closing.get();

        assertThat(pipeline.get()).hasSize(40).last().isEqualTo(new Reply.Int(40));
    }

    @ParameterizedTest
    @EnumSource
    void waitsForACallbackOnTheIoThread(Owner.Kind kind) throws Exception {
        Owner owner = kind.open(clients, server.url());
        OtherThread<?> closing;
        CompletableFuture<Void> callback;
        try (Gate gate = new Gate()) {
            callback = owner.commands().callAsync("BLPOP", "go", "0").thenRun(gate::pass);
            server.command("RPUSH", "go", "now");
            gate.awaitReached();

            closing = OtherThread.runs(owner::closeAndWait).untilItWaits();
        }
        closing.get();

        assertThat(callback).isCompleted();
    }

    @ParameterizedTest
    @EnumSource
    void waitsForACallbackOnTheThreadThatCancelled(Owner.Kind kind) throws Exception {
        Owner owner = kind.open(clients, server.url());
        OtherThread<?> closing;
        try (Gate gate = new Gate()) {
            server.freeze();
            RedisFuture<Long> call = owner.commands().async().incr("n");
            call.whenComplete((value, failure) -> gate.pass());
            OtherThread.runs(() -> call.cancel(false));
            gate.awaitReached();
            server.thaw();
            owner.commands().sync().ping();

            closing = beginToClose(owner);

            assertThat(owner.io().isStopping()).isFalse();
        }
        closing.get();
    }

    @Test
    void waitsForAMessageListenerWhichItselfMayNotCallIt() throws Exception {
        Owner owner = Owner.Kind.CLIENT.open(clients, server.url());
        FutureTask<?> fromTheListener = new FutureTask<>(owner::closeAndWait, null);
        OtherThread<?> closing;
        try (Gate gate = new Gate()) {
            ((RedisClient) owner.commands())
                    .pubSub()
                    .subscribe(
                            message -> {
                                fromTheListener.run();
                                gate.pass();
                            },
                            "news");
            server.command("PUBLISH", "news", "hello");
            gate.awaitReached();
            notRun(ErrorCode.OPERATION_NOT_SUPPORTED, fromTheListener);

            closing = beginToClose(owner);

            assertThat(owner.io().isStopping()).isFalse();
        }
        closing.get();
        assertThat(libraryThreads()).isEmpty();
    }

    @Test
    void aCallbackThatOutlastsTheGracePeriodIsReportedAndTheWaitCanBeRepeated() {
        Owner owner = Owner.Kind.CLIENT.open(clients, server.url());
        try (Gate gate = new Gate()) {
            owner.io().run(gate::pass);

            assertThat(notRun(ErrorCode.TIMEOUT, () -> owner.closeAndWait(Duration.ZERO)))
                    .hasMessageContaining("a callback is blocking it");
        }

        owner.closeAndWait();
        assertThat(libraryThreads()).isEmpty();
    }

    @Test
    void coversLeasedReturnedAndDiscardedConnectionsButFailsWaitersAtOnce() throws Exception {
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> options.maxConnections(3));
        List<Lease> leases =
                Stream.generate(() -> clients.acquire(pool)).limit(3).toList();
        CompletableFuture<Lease> waiter = pool.acquireAsync();
        server.freeze();
        List<RedisFuture<String>> calls =
                leases.stream().map(lease -> lease.async().ping()).toList();
        leases.get(0).release();
        leases.get(1).discard();

        OtherThread<?> closing = OtherThread.runs(() -> pool.closeAndWait(Owner.AGES));
        notRun(ErrorCode.CLOSED, waiter);
        io.settle();
        server.thaw();
        closing.get();

        assertThat(calls).allSatisfy(call -> assertThat(call).isCompletedWithValue("PONG"));
        assertThat(libraryThreads()).isEmpty();
        await().until(() -> server.connectedClients() == 0);
    }

    @ParameterizedTest
    @EnumSource
    void onAnyLibraryThreadItThrowsAndStartsNothing(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        Owner other = kind.open(clients, server.url());

        assertThat(notRun(ErrorCode.OPERATION_NOT_SUPPORTED, owner.io().run(owner::closeAndWait)))
                .hasMessageContaining("Use close()");
        notRun(ErrorCode.OPERATION_NOT_SUPPORTED, other.io().run(owner::closeAndWait));

        assertThat(owner.commands().sync().ping()).isEqualTo("PONG");
    }

    @ParameterizedTest
    @EnumSource
    void insideACompletionOnTheCallersThreadItThrowsAndStartsNothing(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        server.freeze();

        assertRefusedWhenCancelling(owner.commands().async().ping(), owner::closeAndWait);

        server.thaw();
        assertThat(owner.commands().sync().ping()).isEqualTo("PONG");
    }

    @Test
    void insideACancelledAcquisitionsCompletionItThrowsAndStartsNothing() {
        RedisPool pool = Owner.pool(clients, server.url(), options -> {});
        clients.acquire(pool);

        assertRefusedWhenCancelling(pool.acquireAsync(), pool::closeAndWait);

        assertThat(pool.diagnostics().closed()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void concurrentCallersAllWaitForTheFirstOnesGracePeriodAndThroughInterrupts(Owner.Kind kind) throws Exception {
        Owner owner = kind.open(clients, server.url());
        server.freeze();
        RedisFuture<Long> call = owner.commands().async().incr("n");
        List<OtherThread<Boolean>> callers = Stream.of(Owner.AGES, Duration.ZERO, Owner.AGES)
                .map(grace -> OtherThread.calls(() -> {
                            owner.closeAndWait(grace);
                            assertThat(call).isCompletedWithValue(1L);
                            assertThat(libraryThreads()).isEmpty();
                            return Thread.interrupted();
                        })
                        .untilItWaits())
                .toList();

        callers.forEach(OtherThread::interrupt);
        server.thaw();

        for (OtherThread<Boolean> stillInterrupted : callers) {
            assertThat(stillInterrupted.get()).isTrue();
        }
    }

    private static void assertRefusedWhenCancelling(CompletableFuture<?> pending, Runnable closeAndWait) {
        CompletableFuture<?> callback = pending.exceptionally(failure -> {
            closeAndWait.run();
            return null;
        });
        pending.cancel(false);
        notRun(ErrorCode.OPERATION_NOT_SUPPORTED, callback);
    }

    /** Returns once the IO thread has begun the shutdown. */
    private static OtherThread<?> beginToClose(Owner owner) {
        OtherThread<?> closing = OtherThread.runs(owner::closeAndWait).untilItWaits();
        owner.io().settle();
        return closing;
    }
}
