package io.arknet.redis;

import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.support.Clients;
import io.arknet.redis.support.FaultyIoThread;
import io.arknet.redis.testkit.RedisServer;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Which threads there are, and what runs on them. */
class ThreadsTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @Test
    void aClientHasOneDaemonIoThreadForAllItsConnectionsAndItsMonitor() {
        RedisClient client = clients.connect(server.url());
        List<RedisFuture<Reply>> pops =
                List.of(client.callAsync("BLPOP", "a", "0"), client.callAsync("BLPOP", "b", "0"));
        await().until(() -> pops.stream().allMatch(RedisFuture::mayHaveRun));

        Thread io = completingThread(client);
        assertThat(io.getName()).startsWith("arknet-redis-client-");
        assertThat(threadsAtRest()).containsExactlyInAnyOrder(io.getName(), io.getName() + "-monitor");
        assertThat(io.isDaemon()).isTrue();
    }

    @Test
    void shutdownDoesNotSpendItsGracePeriodOnAHelperThatCouldNotBeStarted() throws Exception {
        FaultyIoThread io = new FaultyIoThread();
        RedisClient client = clients.track(RedisClient.start(
                ConnectOptions.fromUrl(server.url()), ClientOptions.defaults(), () -> io, InetAddress::getAllByName));
        Field helpers = IoThread.class.getDeclaredField("helpers");
        helpers.setAccessible(true);
        // As when the system has no thread to spare.
        var unused = ((ThreadPoolExecutor) helpers.get(io)).getThreadFactory().newThread(() -> {});

        var closed = CompletableFuture.runAsync(() -> client.closeAndWait(Duration.ofMinutes(1)));

        assertThat(closed).succeedsWithin(Duration.ofSeconds(20));
    }

    @Test
    void aPoolHasOneThreadForAllItsConnectionsFromItsFirstUse() {
        RedisPool pool = clients.pool(server.url(), options -> {});
        assertThat(libraryThreads()).isEmpty();

        List<Thread> threads = Stream.generate(() -> clients.acquire(pool))
                .limit(3)
                .map(this::completingThread)
                .toList();

        Thread io = threads.get(0);
        assertThat(io.getName()).startsWith("arknet-redis-pool-");
        assertThat(threads).containsOnly(io);
        assertThat(threadsAtRest()).containsExactlyInAnyOrder(io.getName(), io.getName() + "-monitor");
    }

    @Test
    void completionsPushesAndConnectionEventsRunOnTheIoThread() {
        RedisClient client = clients.connect(server.url());
        Thread io = completingThread(client);
        List<Thread> seen = new CopyOnWriteArrayList<>();
        client.setPushHandler(push -> seen.add(Thread.currentThread()));
        client.addConnectionListener(event -> seen.add(Thread.currentThread()));

        client.call("DEBUG", "PROTOCOL", "push");
        await().until(() -> seen.size() == 1);
        server.command("CLIENT", "KILL", "USER", "default");
        await().until(() -> seen.size() == 3);

        assertThat(io.getName()).startsWith("arknet-redis-client-");
        assertThat(seen).containsOnly(io);
    }

    @Test
    void anAsyncAcquisitionCompletesOnThePoolsThread() {
        RedisPool pool = Owner.pool(clients, server.url(), options -> {});
        Lease held = clients.acquire(pool);
        Thread io = completingThread(held);
        CompletableFuture<Thread> thread = pool.acquireAsync().thenApply(lease -> Thread.currentThread());

        held.release();

        await().until(thread::isDone);
        assertThat(thread.join()).isSameAs(io);
    }

    @ParameterizedTest
    @EnumSource
    void cancellingRunsTheCallbacksOnTheCancellingThread(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        RedisFuture<Reply> call = owner.commands().callAsync("BLPOP", "never", "0");
        CompletableFuture<Thread> thread = call.handle((value, failure) -> Thread.currentThread());

        call.cancel(false);

        assertThat(thread).isCompletedWithValue(Thread.currentThread());
    }

    @ParameterizedTest
    @EnumSource
    void aBlockingCallOnTheIoThreadThrowsWithAdviceAndSendsNothing(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        CommandRunner commands = owner.commands();
        var transaction = commands.transaction();
        transaction.incr("n");
        List<Command<Reply>> largerThanTheBudget =
                Stream.generate(() -> Command.of("INCR", "n")).limit(2000).toList();

        assertRefusedOn(owner.io(), () -> commands.sync().incr("n"));
        assertRefusedOn(owner.io(), () -> commands.call("INCR", "n"));
        assertRefusedOn(owner.io(), () -> commands.callAll(largerThanTheBudget.subList(0, 2)));
        assertRefusedOn(owner.io(), () -> commands.callAll(largerThanTheBudget));
        assertRefusedOn(owner.io(), transaction::execute);

        assertThat(commands.sync().get("n")).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void waitingForAFutureOnTheIoThreadThrowsUnlessItIsDone(Owner.Kind kind) {
        Owner owner = kind.open(clients, server.url());
        RedisAsyncCommands<String, String> async = owner.commands().async();

        assertRefusedOn(owner.io(), () -> async.ping().join());
        assertRefusedOn(owner.io(), () -> async.ping().get());
        assertRefusedOn(owner.io(), () -> async.ping().get(1, TimeUnit.HOURS));
        assertRefusedOn(owner.io(), () -> async.ping().thenApply(String::length).join());

        RedisFuture<String> done = async.ping();
        done.join();
        owner.io().run(() -> assertThat(done.join()).isEqualTo("PONG")).join();
    }

    @Test
    void noLibraryThreadMayWaitForAnotherEither() {
        FaultyIoThread io = Owner.Kind.CLIENT.open(clients, server.url()).io();
        RedisClient other = clients.connect(server.url());
        RedisPool pool = Owner.pool(clients, server.url(), options -> {});

        assertRefusedOn(io, () -> other.sync().ping());
        assertRefusedOn(io, () -> RedisClient.connect(server.url()));
        assertRefusedOn(io, pool::acquire);
        assertRefusedOn(io, () -> pool.tryAcquire(Owner.AGES));
        assertThat(threadsAtRest()).hasSize(4).noneMatch(name -> name.contains("-pool-"));

        clients.acquire(pool);
        assertRefusedOn(io, () -> pool.acquireAsync().join());
    }

    @Test
    void aPooledConnectionThatEndsNeverStopsTheSharedThread() {
        RedisPool pool = Owner.pool(
                clients, server.url(), options -> options.clientConfiguration(client -> client.reconnect(false)));
        Lease discarded = clients.acquire(pool);
        Thread io = completingThread(discarded);

        discarded.discard();
        clients.acquire(pool);
        server.command("CLIENT", "KILL", "USER", "default");

        assertThat(completingThread(clients.acquire(pool))).isSameAs(io);
    }

    private static void assertRefusedOn(FaultyIoThread io, Callable<?> blocking) {
        FutureTask<?> call = new FutureTask<>(blocking);
        io.execute(call);
        assertThat(notRun(ErrorCode.OPERATION_NOT_SUPPORTED, call)).hasMessageContaining("Use the async form");
    }

    /** Nobody waits on the future, since a thread that does may run its callbacks itself. */
    private Thread completingThread(CommandRunner commands) {
        CompletableFuture<Thread> thread =
                commands.callAsync("BLPOP", "go", "0").thenApply(reply -> Thread.currentThread());
        server.command("RPUSH", "go", "now");
        await().until(thread::isDone);
        return thread.join();
    }

    /** The first client in a JVM also has a helper, which ends after a few idle seconds. */
    private static List<String> threadsAtRest() {
        return await().until(() -> libraryThreads(), names -> names.stream().noneMatch(n -> n.endsWith("-helper")));
    }
}
