package io.arknet.redis;

import static io.arknet.redis.Owner.AGES;
import static io.arknet.redis.Owner.connectionId;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.FaultyIoThread;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("FutureReturnValueIgnored") // Some acquisitions and callbacks matter only for their effect.
class PoolAcquireTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @Test
    void opensConnectionsOnDemandUpToMaxConnections() {
        RedisPool pool = pool(options -> options.maxConnections(2));
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(2, 0, 0, 0, 0, 0, 0, false, 0, Optional.empty()));
        assertThat(server.connectedClients()).isZero();

        Lease first = clients.acquire(pool);
        await().until(() -> server.connectedClients() == 1);
        Lease second = clients.acquire(pool);
        pool.acquireAsync();
        await().until(() -> pool.diagnostics().waiters() == 1);

        assertThat(connectionId(first)).isNotEqualTo(connectionId(second));
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(2, 0, 2, 0, 0, 0, 1, false, 0, Optional.empty()));
        await().until(() -> server.connectedClients() == 2);
    }

    @Test
    void servesBlockingAndAsyncWaitersInTheOrderThatTheyCame() {
        RedisPool pool = pool(options -> {});
        Lease held = clients.acquire(pool);
        List<Integer> served = new CopyOnWriteArrayList<>();
        for (int i = 0; i < 6; i++) {
            int place = i;
            Consumer<Lease> borrower = lease -> {
                served.add(place);
                clients.track(lease).release();
            };
            if (place % 2 == 0) {
                pool.acquireAsync().thenAccept(borrower);
            } else {
                OtherThread.runs(() -> borrower.accept(pool.acquire()));
            }
            await().until(() -> pool.diagnostics().waiters() == place + 1);
        }

        held.release();
        clients.acquire(pool);

        assertThat(served).containsExactly(0, 1, 2, 3, 4, 5);
    }

    @Test
    void maxWaitersCountsThoseWhoseConnectionIsBeingOpened() {
        RedisPool pool = pool(options -> options.maxConnections(8).maxWaiters(2));
        server.freeze();
        List<CompletableFuture<Lease>> admitted = List.of(pool.acquireAsync(), pool.acquireAsync());

        assertThat(notRun(ErrorCode.QUEUE_FULL, pool.acquireAsync())).hasMessageContaining("max_waiters (2)");
        notRun(ErrorCode.QUEUE_FULL, pool::acquire);
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(8, 0, 0, 2, 0, 0, 2, false, 0, Optional.empty()));

        server.thaw();
        admitted.forEach(
                lease -> assertThat(clients.track(lease.join()).sync().ping()).isEqualTo("PONG"));
    }

    @Test
    void acquireTimeoutCoversTheQueueAndSaysWhereTheConnectionsAre() {
        RedisPool pool = pool(options -> options.acquireTimeout(ofMillis(20)));
        clients.track(pool.acquire(AGES));

        assertThat(notRun(ErrorCode.TIMEOUT, pool::acquire))
                .hasMessageContainingAll(server.host() + ":" + server.port(), "1 of max_connections 1 leased");
        notRun(ErrorCode.TIMEOUT, pool.acquireAsync());
        assertThat(pool.diagnostics().waiters()).isZero();
    }

    @Test
    void acquireTimeoutCoversTheHandshakeAndTheLateConnectionIsKept() {
        RedisPool pool = pool(options -> options.acquireTimeout(ofMillis(20)));
        server.freeze();

        notRun(ErrorCode.TIMEOUT, pool.acquireAsync());
        notRun(ErrorCode.TIMEOUT, pool::acquire);

        server.thaw();
        await().until(() -> pool.diagnostics().idle() == 1);
    }

    @Test
    void aShorterConnectTimeoutEndsTheAcquisitionFirst() {
        RedisPool pool = pool(options -> options.clientConfiguration(client -> client.connectTimeout(ofMillis(20))));
        server.freeze();

        assertThat(notRun(ErrorCode.TIMEOUT, pool::acquire)).hasMessageContaining("connect_timeout");
    }

    @Test
    void anAcquisitionMayCarryItsOwnPositiveTimeout() {
        RedisPool pool = pool(options -> {});
        clients.acquire(pool);

        notRun(ErrorCode.TIMEOUT, () -> pool.acquire(ofMillis(10)));
        notRun(ErrorCode.TIMEOUT, pool.acquireAsync(ofMillis(10)));
        assertThatIllegalArgumentException().isThrownBy(() -> pool.acquire(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> pool.acquireAsync(ofMillis(-1)));
    }

    @Test
    void aTimeoutTooLongToCountMeansForEver() {
        RedisPool pool = pool(options -> {});
        Duration forEver = Duration.ofSeconds(Long.MAX_VALUE);
        Lease held = clients.track(pool.acquire(forEver));
        CompletableFuture<Lease> next = pool.acquireAsync(forEver);

        held.release();

        assertThat(clients.track(next.join()).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aBlockedCallerTimesOutEvenWhileACallbackStallsTheIoThread() {
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(clients, server.url(), io, Owner.PATIENT, options -> {});
        try (Gate gate = new Gate()) {
            io.run(gate::pass);
            notRun(ErrorCode.TIMEOUT, () -> pool.acquire(ofMillis(10)));
        }

        assertThat(clients.acquire(pool).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aCancelledAcquisitionGivesUpItsPlace() {
        RedisPool pool = pool(options -> options.maxWaiters(1));
        Lease held = clients.acquire(pool);
        CompletableFuture<Lease> cancelled = pool.acquireAsync();
        await().until(() -> pool.diagnostics().waiters() == 1);

        assertThat(cancelled.cancel(false)).isTrue();
        CompletableFuture<Lease> next = pool.acquireAsync();
        held.release();

        assertThat(clients.track(next.join()).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void cancellingTooLateLeavesTheLeaseWithTheCaller() {
        CompletableFuture<Lease> acquisition = pool(options -> {}).acquireAsync();
        Lease lease = clients.track(acquisition.join());

        assertThat(acquisition.cancel(false)).isFalse();
        assertThat(lease.sync().ping()).isEqualTo("PONG");
    }

    @Test
    void interruptingABlockedCallerCancelsAndLeavesTheInterruptSet() throws Exception {
        RedisPool pool = pool(options -> {});
        clients.acquire(pool);
        OtherThread<Boolean> interrupted = OtherThread.calls(() -> {
            notRun(ErrorCode.CANCELLED, pool::acquire);
            return Thread.interrupted();
        });
        await().until(() -> pool.diagnostics().waiters() == 1);

        interrupted.interrupt();

        assertThat(interrupted.get()).isTrue();
        await().until(() -> pool.diagnostics().waiters() == 0);
    }

    @Test
    void tryAcquireOpensAConnectionButNeverQueues() {
        RedisPool pool = pool(options -> {});
        Lease lease = clients.track(pool.tryAcquire(AGES).orElseThrow());

        assertThat(pool.tryAcquire(AGES)).isEmpty();

        lease.release();
        await().until(() -> pool.diagnostics().idle() == 1);
        assertThat(pool.tryAcquire(AGES).map(clients::track)).isPresent();
    }

    @Test
    void anUnreachableServerFailsTheAcquisitionAtOnceAndThePoolRecovers() {
        RedisPool pool = pool(options -> {});
        server.stop();
        List<CompletableFuture<Lease>> waiters = List.of(pool.acquireAsync(), pool.acquireAsync());

        waiters.forEach(waiter -> notRun(ErrorCode.CONNECTION_FAILED, waiter));

        server.start();
        assertThat(clients.acquire(pool).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aRefusedLoginFailsTheAcquisitionWithItsReason() {
        server.command("CONFIG", "SET", "requirepass", "secret");

        assertThat(notRun(ErrorCode.HANDSHAKE_FAILED, pool(options -> {})::acquire))
                .isInstanceOfSatisfying(
                        HandshakeException.class,
                        refusal -> assertThat(refusal.reason()).isEqualTo(HandshakeException.Reason.LOGIN));
    }

    @Test
    void anIdleConnectionThatTheServerClosedIsNotLent() {
        RedisPool pool = pool(options -> {});
        clients.acquire(pool).release();
        await().until(() -> pool.diagnostics().idle() == 1);

        server.command("CLIENT", "KILL", "USER", "default");
        await().until(() -> pool.diagnostics().idle() == 0);

        assertThat(clients.acquire(pool).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void clientConfigurationOverridesTheClientsOptionsFieldByField() {
        ClientOptions client = Owner.PATIENT.toBuilder()
                .maxPendingCommands(1)
                .maxQueuedBytes(0)
                .build();
        FaultyIoThread io = new FaultyIoThread();
        RedisPool pool = Owner.pool(
                clients,
                server.url(),
                io,
                client,
                options -> options.clientConfiguration(pooled -> pooled.maxPendingCommands(2)));
        Lease lease = clients.acquire(pool);
        var unused = List.of(Owner.written(lease.callAsync("BLPOP", "never", "0")), lease.callAsync("PING"));
        io.settle(); // The PING is in neither count while the IO thread takes it over.

        assertThat(notRun(ErrorCode.QUEUE_FULL, lease.callAsync("PING")))
                .hasMessageContainingAll("max_pending_commands 2", "max_queued_bytes 0");
    }

    private RedisPool pool(Consumer<PoolOptions.Builder> settings) {
        return Owner.pool(clients, server.url(), settings);
    }
}
