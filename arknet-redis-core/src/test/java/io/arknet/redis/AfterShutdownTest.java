package io.arknet.redis;

import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.Gate;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ScriptedServer;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left when {@code closeAndWait()} has returned, and what calls do then. */
@SuppressWarnings("FutureReturnValueIgnored") // Some calls and callbacks matter only for their effect.
class AfterShutdownTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @ParameterizedTest
    @EnumSource
    void noThreadOrSocketIsLeftNotEvenOfTheNameLookup(Owner.Kind kind) {
        Owner owner = kind.open(clients, "redis://localhost:" + server.port());

        owner.closeAndWait();

        assertThat(libraryThreads()).isEmpty();
        await().until(() -> server.connectedClients() == 0);
    }

    @ParameterizedTest
    @EnumSource
    void noFileDescriptorIsLeft(Owner.Kind kind) {
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        kind.open(clients, server.url()).closeAndWait();
        long before = system.getOpenFileDescriptorCount();
        int rounds = 20;

        for (int i = 0; i < rounds; i++) {
            kind.open(clients, server.url()).closeAndWait();
            clients.pool(server.url(), neverUsed -> {}).closeAndWait();
        }

        assertThat(system.getOpenFileDescriptorCount())
                .as("less than one a round")
                .isLessThan(before + rounds);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSocketStillInItsHandshakeIsClosed(boolean pooled) {
        AtomicInteger open = new AtomicInteger();
        try (ScriptedServer silent = ScriptedServer.start(session -> {
            session.readCommand();
            open.incrementAndGet();
            session.awaitClose();
            open.decrementAndGet();
        })) {
            CompletableFuture<?> connecting;
            Runnable closeAndWait;
            if (pooled) {
                RedisPool pool = Owner.pool(clients, silent.url(), options -> {});
                connecting = pool.acquireAsync();
                closeAndWait = pool::closeAndWait;
            } else {
                RedisClient client =
                        clients.track(RedisClient.start(ConnectOptions.fromUrl(silent.url()), Owner.PATIENT));
                connecting = client.firstConnection();
                closeAndWait = client::closeAndWait;
            }
            await().until(() -> open.get() == 1);

            closeAndWait.run();

            notRun(ErrorCode.CLOSED, connecting);
            await().until(() -> open.get() == 0);
        }
    }

    @Test
    void aNameLookupThatHangsIsNotWaitedForAndItsAnswerNotUsed() {
        try (ScriptedServer unused = ScriptedServer.start(ScriptedServer.Session::awaitClose);
                Gate lookup = new Gate()) {
            RedisClient client = clients.track(RedisClient.start(
                    ConnectOptions.fromUrl("redis://localhost:" + unused.port()),
                    Owner.PATIENT,
                    () -> new IoThread("client"),
                    host -> {
                        lookup.pass();
                        return InetAddress.getAllByName(unused.host());
                    }));
            lookup.awaitReached();

            client.closeAndWait(Owner.AGES);

            assertThat(libraryThreads()).singleElement().asString().endsWith("-helper");
            lookup.open();
            await().until(() -> libraryThreads().isEmpty());
            assertThat(unused.connections()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void noCallbackIsStillReferenced(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        CommandRunner commands = owner.commands();
        List<Reference<?>> callbacks = new ArrayList<>();
        Consumer<Consumer<Object>> setPushHandler =
                commands instanceof Lease lease ? lease::setPushHandler : ((RedisClient) commands)::setPushHandler;
        setPushHandler.accept(callback(callbacks));
        commands.callAsync("BLPOP", "never", "0").whenComplete(keep(callback(callbacks)));
        if (commands instanceof RedisClient client) {
            client.addConnectionListener(callback(callbacks));
        }

        owner.closeAndWait();
        setPushHandler.accept(callback(callbacks));

        await().until(() -> {
            System.gc();
            return callbacks.stream().allMatch(callback -> callback.get() == null);
        });
        notRun(ErrorCode.CLOSED, commands.async().ping()); // It was still in reach.
    }

    @ParameterizedTest
    @EnumSource
    void commandsFailWithClosedOnTheCallersThread(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        CommandRunner commands = owner.commands();
        owner.closeAndWait();

        for (CompletableFuture<?> call : List.of(
                commands.async().ping(),
                commands.callAsync("BLPOP", "jobs", "0"),
                commands.callAllAsync(List.of(Command.of("PING"))),
                commands.transaction().executeAsync())) {
            assertThat(call).isDone();
            notRun(ErrorCode.CLOSED, call);
        }
        assertThat(notRun(ErrorCode.CLOSED, () -> commands.sync().ping())).hasMessageContaining("is closed");
        notRun(ErrorCode.CLOSED, () -> commands.pipeline().execute());
    }

    @Test
    void acquiringFailsWithClosedOnTheCallersThread() {
        RedisPool pool = Owner.pool(clients, server.url(), options -> {});
        clients.acquire(pool);
        pool.closeAndWait();

        assertThat(pool.acquireAsync()).isDone();
        notRun(ErrorCode.CLOSED, pool.acquireAsync());
        notRun(ErrorCode.CLOSED, pool::acquire);
        notRun(ErrorCode.CLOSED, () -> pool.tryAcquire(Owner.AGES));
    }

    @ParameterizedTest
    @EnumSource
    void cancellingAndClosingAgainDoNothing(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        RedisFuture<Reply> ended = owner.commands().callAsync("BLPOP", "never", "0");
        owner.closeAndWait();

        assertThat(ended.cancel(false)).isFalse();
        owner.close();
        owner.closeAndWait(Duration.ZERO);

        assertThat(ended).isCompletedExceptionally().isNotCancelled();
        assertThat(libraryThreads()).isEmpty();
    }

    @Test
    void leasesHeldOverAreInert() {
        RedisPool pool = Owner.pool(clients, server.url(), options -> options.maxConnections(2));
        Lease released = clients.acquire(pool);
        Lease discarded = clients.acquire(pool);
        pool.closeAndWait();

        released.release();
        discarded.discard();

        notRun(ErrorCode.CLOSED, released.async().ping());
        assertThat(pool.diagnostics())
                .isEqualTo(new DefaultPoolDiagnostics(2, 0, 0, 0, 0, 0, 0, true, 0, Optional.empty()));
        assertThat(libraryThreads()).isEmpty();
    }

    private static Consumer<Object> callback(List<Reference<?>> watched) {
        Consumer<Object> callback = new ArrayList<>()::add;
        watched.add(new WeakReference<>(callback));
        return callback;
    }

    private static BiConsumer<Object, Throwable> keep(Consumer<Object> callback) {
        return (value, failure) -> callback.accept(value);
    }
}
