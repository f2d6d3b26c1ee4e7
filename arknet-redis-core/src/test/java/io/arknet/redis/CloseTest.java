package io.arknet.redis;

import static io.arknet.redis.Owner.written;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Clients;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code close()}, the form that does not wait. */
@SuppressWarnings("FutureReturnValueIgnored") // Some calls and callbacks matter only for their effect.
class CloseTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @ParameterizedTest
    @EnumSource
    void shutsAdmissionAtOnceWithoutWaitingForTheIoThread(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        try (Gate stall = new Gate()) {
            owner.io().run(stall::pass);

            owner.close();

            RedisFuture<Long> refused = owner.commands().async().incr("n");
            assertThat(refused).isDone();
            notRun(ErrorCode.CLOSED, refused);
            notRun(ErrorCode.CLOSED, () -> owner.commands().call("BLPOP", "jobs", "0"));
        }
        awaitNothingLeft();
        assertThat(server.command("GET", "n")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void failsWhatIsPendingOnceAndSaysWhatMayHaveRun(Owner.Kind kind) {
        ClientOptions roomForOne =
                Owner.PATIENT.toBuilder().maxPendingCommands(1).build();
        Owner owner = kind.open(clients, server.url(), roomForOne);
        server.freeze();
        AtomicInteger completions = new AtomicInteger();
        RedisFuture<Long> sent = written(owner.commands().async().incr("sent"));
        sent.whenComplete((value, failure) -> completions.incrementAndGet());
        OtherThread<Long> unsent =
                OtherThread.calls(() -> owner.commands().sync().incr("unsent")).untilItWaits();

        owner.close();
        owner.close();

        mayHaveRun(ErrorCode.CLOSED, sent);
        notRun(ErrorCode.CLOSED, unsent);
        server.thaw();
        awaitNothingLeft();
        assertThat(completions).hasValue(1);
        assertThat(server.command("GET", "unsent")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void isSafeFromACallback(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        CommandRunner commands = owner.commands();
        CompletableFuture<Void> closed = commands.callAsync("BLPOP", "go", "0").thenRun(owner::close);
        RedisFuture<Reply> pending = commands.callAsync("BLPOP", "never", "0");
        CompletableFuture<Long> retry = pending.handle((value, failure) -> {
                    owner.close();
                    return commands.async().incr("n");
                })
                .thenCompose(call -> call);

        server.command("RPUSH", "go", "now");

        closed.join();
        // On a lease it is written only once the first has its reply, which races with the close.
        assertThat(pending)
                .failsWithin(Duration.ofSeconds(10))
                .withThrowableThat()
                .havingCause()
                .hasFieldOrPropertyWithValue("code", ErrorCode.CLOSED);
        notRun(ErrorCode.CLOSED, retry);
        awaitNothingLeft();
    }

    @Test
    void isSafeFromAPushHandlerAndAConnectionListener() {
        RedisClient pushed = clients.connect(server.url());
        pushed.setPushHandler(push -> pushed.close());
        pushed.callAsync("DEBUG", "PROTOCOL", "push");
        awaitNothingLeft();

        RedisClient dropped = clients.connect(server.url());
        dropped.addConnectionListener(event -> dropped.close());
        server.command("CLIENT", "KILL", "USER", "default");
        awaitNothingLeft();
    }

    @Test
    void endsAPoolsQueuedAcquisitionsAndLeasedConnections() {
        RedisPool pool = Owner.pool(clients, server.url(), options -> {});
        Lease held = clients.acquire(pool);
        CompletableFuture<Lease> async = pool.acquireAsync();
        OtherThread<Lease> blocked = OtherThread.calls(pool::acquire);
        await().until(() -> pool.diagnostics().waiters() == 2);

        pool.close();

        notRun(ErrorCode.CLOSED, async);
        notRun(ErrorCode.CLOSED, blocked);
        notRun(ErrorCode.CLOSED, held.async().ping());
        awaitNothingLeft();
    }

    @Test
    void endsAPoolsIdleConnections() {
        RedisPool pool = Owner.pool(clients, server.url(), options -> {});
        clients.acquire(pool).release();
        await().until(() -> pool.diagnostics().idle() == 1);

        pool.close();

        awaitNothingLeft();
    }

    private void awaitNothingLeft() {
        await().until(() -> libraryThreads().isEmpty() && server.connectedClients() == 0);
    }
}
