package io.arknet.redis;

import static io.arknet.redis.Owner.connectionId;
import static io.arknet.redis.Owner.written;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.FaultyIoThread;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What happens when handing a task to the IO thread throws. */
@SuppressWarnings("FutureReturnValueIgnored") // Stalling the IO thread has no result.
class DispatchFailureTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final RuntimeException rejection = new RejectedExecutionException("injected");

    @ParameterizedTest
    @EnumSource
    void aCallIsOnlyDelayedUntilTheIoThreadNextLooksForWork(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        String key = "counter of " + kind;
        owner.io().settle();

        owner.io().reject(rejection);

        assertThat(owner.commands().async().incr(key).join()).isOne();
        assertThat(owner.commands().sync().incr(key)).isEqualTo(2);
        owner.io().recover();
    }

    @Test
    void anAcquisitionFailsAndTakesNoPlace() {
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> options.maxWaiters(1));
        io.reject(rejection);

        assertThat(notRun(ErrorCode.NOT_CONNECTED, pool.acquireAsync())).cause().isSameAs(rejection);
        notRun(ErrorCode.NOT_CONNECTED, pool::acquire);

        io.recover();
        assertThat(clients.acquire(pool).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aFailedReturnKeepsItsResultsAndTheNextAcquisitionReplacesTheConnection() {
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> {});
        Lease lease = clients.acquire(pool);
        RedisFuture<Reply> id = lease.callAsync("CLIENT", "ID");
        id.join();
        RedisFuture<Reply> pending = written(lease.callAsync("BLPOP", "never", "0"));
        io.reject(rejection);

        lease.release();
        lease.release();

        io.recover();
        notRun(ErrorCode.CLOSED, lease.async().ping());
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(1, 0, 0, 0, 0, 1, 0, false, 1, Optional.of(rejection)));
        assertThat(connectionId(clients.acquire(pool))).isNotEqualTo(id.join().asLong());
        mayHaveRun(ErrorCode.DISCONNECTED, pending);
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(1, 0, 1, 0, 0, 0, 0, false, 1, Optional.of(rejection)));
        await().until(() -> server.connectedClients() == 1);
    }

    @Test
    void closeAndWaitClosesAConnectionWhoseReturnFailedWithAnError() {
        Owner owner = Owner.Kind.POOL.open(clients, server.url());
        owner.io().beforeHandOver(() -> {
            throw new OutOfMemoryError("injected");
        });

        ((Lease) owner.commands()).discard();
        owner.io().recover();
        owner.closeAndWait();

        await().until(() -> server.connectedClients() == 0);
    }

    @ParameterizedTest
    @EnumSource
    void closeThrowsKeepsAdmissionShutAndCanBeTriedAgain(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        RedisFuture<Reply> pending = written(owner.commands().callAsync("BLPOP", "never", "0"));
        owner.io().reject(rejection);

        assertThatThrownBy(owner::close).isSameAs(rejection);

        owner.io().recover();
        notRun(ErrorCode.CLOSED, owner.commands().async().ping());
        assertThat(pending).isNotDone();
        owner.close();
        mayHaveRun(ErrorCode.CLOSED, pending);
    }

    @ParameterizedTest
    @EnumSource
    void onceCloseHasBeenHandedOverNothingMoreNeedsToBe(Owner.Kind kind) throws Exception {
        Owner owner = kind.open(clients, server.url());
        OtherThread<?> waiting;
        try (Gate stall = new Gate()) {
            owner.io().run(stall::pass);
            owner.close();
            owner.io().reject(rejection);

            owner.close();
            waiting = OtherThread.runs(owner::closeAndWait).untilItWaits();
        }

        waiting.get();
        assertThat(libraryThreads()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void concurrentCallersOfCloseAndWaitGetTheSameExceptionAndCanTryAgain(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        OtherThread<?> first;
        OtherThread<?> second;
        try (Gate handOver = new Gate()) {
            owner.io().beforeHandOver(() -> {
                handOver.pass();
                throw new RejectedExecutionException("a new one each time");
            });
            first = OtherThread.runs(owner::closeAndWait);
            handOver.awaitReached();
            second = OtherThread.runs(owner::closeAndWait).untilItWaits();
        }

        Throwable thrown = catchThrowable(first::get).getCause();
        assertThat(thrown).isInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(second::get).cause().isSameAs(thrown);

        owner.io().recover();
        notRun(ErrorCode.CLOSED, owner.commands().async().ping());
        owner.closeAndWait();
        assertThat(libraryThreads()).isEmpty();
    }

    @Test
    void anAcquisitionOvertakenByTheWholeShutdownFailsWithClosed() {
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> {});
        io.beforeHandOver(() -> {
            io.recover();
            pool.closeAndWait();
        });

        CompletableFuture<Lease> overtaken = pool.acquireAsync();

        notRun(ErrorCode.CLOSED, overtaken);
    }

    @Test
    void aReturnOvertakenByTheWholeShutdownIsNoFailure() {
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> {});
        Lease lease = clients.acquire(pool);
        io.beforeHandOver(() -> {
            io.recover();
            pool.closeAndWait();
        });

        lease.release();

        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(1, 0, 0, 0, 0, 0, 0, true, 0, Optional.empty()));
    }
}
