package io.arknet.redis;

import static io.arknet.redis.Owner.connectionId;
import static io.arknet.redis.Owner.written;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Clients;
import io.arknet.redis.support.FaultyIoThread;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Using a lease and returning it. Every pool here has one connection. */
@SuppressWarnings("FutureReturnValueIgnored") // Some calls and callbacks matter only for their effect.
class LeaseTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    private FaultyIoThread io;

    @Test
    void closingItReturnsTheConnectionForTheNextBorrower() {
        RedisPool pool = pool(options -> {});
        long id;
        try (Lease lease = clients.acquire(pool)) {
            id = connectionId(lease);
        }

        assertThat(connectionId(clients.acquire(pool))).isEqualTo(id);
    }

    @Test
    void neverExposesItsConnection() {
        assertThat(Lease.class.getFields()).isEmpty();
        assertThat(Lease.class.getMethods())
                .extracting(Method::getReturnType)
                .extracting(Class::getPackageName)
                .allMatch(name ->
                        name.startsWith("java.") || name.equals("io.arknet.redis") || name.startsWith("reactor."));
    }

    @Test
    void cancellingOneOfItsCallsLeavesTheOthersAlone() {
        Lease lease = clients.acquire(pool(options -> {}));
        server.freeze();
        RedisFuture<Long> cancelled = written(lease.async().incr("n"));
        RedisFuture<Long> next = lease.async().incr("n");

        cancelled.cancel(false);
        mayHaveRun(ErrorCode.CANCELLED, cancelled);
        server.thaw();

        assertThat(next.join()).isEqualTo(2);
    }

    @Test
    void cancellingABlockingCommandLeavesItItsConnection() {
        Lease lease = clients.acquire(pool(options -> {}));
        long id = Owner.connectionId(lease);

        written(lease.callAsync("BLPOP", "jobs", "0")).cancel(false);

        assertThat(Owner.connectionId(lease)).isEqualTo(id);
    }

    @Test
    void returningDoesNotWaitButThePoolWaitsForTheReplies() {
        RedisPool pool = pool(options -> {});
        Lease lease = clients.acquire(pool);
        long id = connectionId(lease);
        RedisFuture<Reply> pop = lease.callAsync("BLPOP", "jobs", "0");

        lease.release();
        CompletableFuture<Lease> next = pool.acquireAsync();
        io.settle();
        assertThat(pool.diagnostics().resetting()).isOne();
        assertThat(next).isNotDone();

        server.command("RPUSH", "jobs", "job");
        assertThat(pop.join().asList()).last().isEqualTo(new Reply.BulkString("job"));
        assertThat(connectionId(clients.track(next.join()))).isEqualTo(id);
    }

    @Test
    void aCallerStillWaitingForRoomFinishesAfterTheReturn() throws Exception {
        Lease lease = clients.acquire(pool(options -> options.clientConfiguration(c -> c.maxPendingCommands(1))));
        server.freeze();
        lease.async().incr("n");
        OtherThread<Long> second =
                OtherThread.calls(() -> lease.sync().incr("n")).untilItWaits();

        lease.release();
        io.settle();
        server.thaw();

        assertThat(second.get()).isEqualTo(2);
    }

    @Test
    void aPipelineLargerThanTheBudgetFinishesWholeAndItsLastCommandStillCountsAsDirty() throws Exception {
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY)
                .clientConfiguration(client -> client.maxPendingCommands(8)));
        Lease lease = clients.acquire(pool);
        List<Command<Reply>> commands = new ArrayList<>(Collections.nCopies(40, Command.of("INCR", "n")));
        commands.add(Command.of("SELECT", "1"));
        server.freeze();
        OtherThread<List<Reply>> pipeline =
                OtherThread.calls(() -> lease.callAll(commands)).untilItWaits();

        lease.release();
        io.settle();
        server.thaw();

        assertThat(clients.acquire(pool).sync().get("n")).isEqualTo("40");
        assertThat(pipeline.get()).hasSize(41);
    }

    @Test
    void theRepliesToAbandonedCallsNeverReachTheNextBorrower() {
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        Lease lease = clients.acquire(pool);
        server.freeze();
        written(lease.async().incr("n")).cancel(false);

        lease.release();
        CompletableFuture<Lease> next = pool.acquireAsync();
        io.settle();
        assertThat(next).isNotDone();

        server.thaw();
        assertThat(clients.track(next.join()).sync().incr("n")).isEqualTo(2);
    }

    @Test
    void thePoolWaitsForACallbackThatRunsOnAnotherThread() {
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        Lease lease = clients.acquire(pool);
        CompletableFuture<Lease> next = pool.acquireAsync();
        try (Gate callback = new Gate()) {
            server.freeze();
            RedisFuture<Long> call = lease.async().incr("n");
            call.whenComplete((value, failure) -> callback.pass());
            OtherThread.runs(() -> call.cancel(false));
            callback.awaitReached();
            server.thaw();
            lease.sync().ping();

            lease.release();
            io.settle();

            assertThat(next).isNotDone();
        }
        assertThat(clients.track(next.join()).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void canBeReturnedFromItsOwnCallback() {
        RedisPool pool = pool(options -> {});
        CompletableFuture<Long> count = pool.acquireAsync()
                .thenCompose(lease ->
                        clients.track(lease).async().incr("n").whenComplete((value, failure) -> lease.release()));

        assertThat(clients.acquire(pool).sync().incr("n")).isEqualTo(2);
        assertThat(count.join()).isOne();
    }

    @Test
    void aSecondReturnDoesNothingToTheNextBorrower() {
        RedisPool pool = pool(options -> {});
        Lease stale = clients.acquire(pool);
        stale.release();
        Lease current = clients.acquire(pool);
        long id = connectionId(current);

        stale.release();
        stale.discard();
        stale.close();

        assertThat(pool.tryAcquire(Owner.AGES)).isEmpty();
        assertThat(connectionId(current)).isEqualTo(id);
        current.release();
        assertThat(connectionId(clients.acquire(pool))).isEqualTo(id);
    }

    @Test
    void onceReturnedItFailsEverySubmissionWithClosed() {
        Lease lease = clients.acquire(pool(options -> {}));
        var transaction = lease.transaction();
        transaction.incr("n");

        lease.release();

        assertThat(notRun(ErrorCode.CLOSED, () -> lease.sync().incr("n"))).hasMessageContaining("returned");
        notRun(ErrorCode.CLOSED, lease.async().incr("n"));
        notRun(ErrorCode.CLOSED, () -> lease.callAll(List.of(Command.of("INCR", "n"))));
        notRun(ErrorCode.CLOSED, transaction::execute);
        assertThat(server.command("GET", "n")).isNull();
    }

    @Test
    void discardLetsItsCallsFinishAndForbidsReuse() {
        RedisPool pool = pool(options -> {});
        long id;
        RedisFuture<Long> pending;
        try (Lease lease = clients.acquire(pool)) {
            id = connectionId(lease);
            server.freeze();
            pending = lease.async().incr("n");
            lease.discard();
            notRun(ErrorCode.CLOSED, lease.async().ping());
        }
        server.thaw();

        assertThat(pending.join()).isOne();
        assertThat(connectionId(clients.acquire(pool))).isNotEqualTo(id);
        await().until(() -> server.connectedClients() == 1);
    }

    @Test
    void resetTimeoutCoversTheWaitForRepliesAndNothingIsResent() {
        RedisPool pool = pool(options -> options.resetTimeout(ofMillis(20)));
        Lease lease = clients.acquire(pool);
        RedisFuture<Reply> pop = written(lease.callAsync("BLPOP", "jobs", "0"));

        lease.release();

        assertThat(mayHaveRun(ErrorCode.DISCONNECTED, pop)).hasMessageContaining("reset_timeout");
        Lease next = clients.acquire(pool);
        await().until(() -> server.connectedClients() == 1);
        next.call("RPUSH", "jobs", "job");
        assertThat(next.call("LLEN", "jobs").asLong()).isOne();
    }

    @Test
    void neverReconnectsAndItsPlaceGoesToTheNextBorrower() {
        RedisPool pool = pool(options -> {});
        Lease lease = clients.acquire(pool);
        lease.call("MULTI");
        lease.call("INCR", "n");

        server.command("CLIENT", "KILL", "USER", "default");
        Lease next = clients.acquire(pool);

        notRun(ErrorCode.NOT_CONNECTED, () -> lease.call("INCR", "n"));
        notRun(ErrorCode.NOT_CONNECTED, () -> lease.call("EXEC"));
        lease.release();
        assertThat(next.sync().get("n")).isNull();
        assertThat(pool.diagnostics().leased()).isOne();
    }

    @Test
    void itsPushHandlerEndsWithIt() {
        RedisPool pool = pool(options -> {});
        List<Reply> pushes = new CopyOnWriteArrayList<>();
        Lease first = clients.acquire(pool);
        first.setPushHandler(pushes::add);
        first.call("DEBUG", "PROTOCOL", "push");
        await().until(() -> pushes.size() == 1);

        first.release();
        Lease second = clients.acquire(pool);
        first.setPushHandler(pushes::add);
        second.call("DEBUG", "PROTOCOL", "push");
        second.sync().ping();

        assertThat(pushes).hasSize(1);
    }

    private RedisPool pool(Consumer<PoolOptions.Builder> settings) {
        io = new FaultyIoThread();
        return Owner.pool(clients, server.url(), io, Owner.PATIENT, settings);
    }
}
