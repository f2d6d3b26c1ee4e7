package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.connection.SocketDialer.Resolver;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.support.SteeredIoThread;
import io.arknet.redis.testkit.ScriptedServer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectingTest extends ClientScenario {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "127.0.0.1", "::ffff:127.0.0.1", "[::ffff:7f00:1]"})
    void theHostMayBeANameOrAnAddressOfEitherKind(String host) {
        assertThat(connect(target().host(host)).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aPastedUrlGivesTheLoginAndDatabase() {
        int port =
                server(s -> s.user("app", "p@ss/w", "+@all").password("other")).port();

        RedisClient client = clients.connect(" redis://app:p%40ss%2Fw@localhost:" + port + "/3\n");

        assertThat(client.call("CLIENT", "INFO").asString()).contains(" user=app ", " db=3 ");
        assertThat(client + " " + client.status() + client.connectOptions()).doesNotContain("p@ss", "p%40ss");
    }

    @Test
    void aUrlThatCannotBeReadIsRefusedBeforeAnythingIsDialled() {
        ScriptedServer fake = answering();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> clients.connect("redis://:hunter2@localhost:" + fake.port() + "/first"))
                .withMessageNotContaining("hunter2");
        assertThat(fake.connections()).isZero();
    }

    @Test
    void connectAsyncDeliversAConnectedClientOrTheFailure() throws IOException {
        RedisClient client =
                clients.track(RedisClient.connectAsync(server().url()).join());

        assertThat(client.status().connected()).isTrue();
        notRun(CONNECTION_FAILED, RedisClient.connectAsync("redis://127.0.0.1:" + deafPort()));
    }

    @Test
    void cancellingConnectAsyncHangsUp() {
        CompletableFuture<Void> hungUp = new CompletableFuture<>();
        ScriptedServer silent = scripted(session -> {
            session.awaitClose();
            hungUp.complete(null);
        });
        var connecting =
                RedisClient.connectAsync(target(silent.url()).build(), options().build());
        await().until(() -> !silent.received().isEmpty());

        connecting.cancel(false);

        await().until(hungUp::isDone);
    }

    @Test
    void anUnreachableServerIsAPassingFaultWithTheTransportsErrorAsItsCause() throws IOException {
        RedisException failure = failureToConnect(target("redis://127.0.0.1:" + deafPort()), options());

        assertThat(failure.code()).isEqualTo(CONNECTION_FAILED);
        assertThat(failure)
                .hasMessageContaining("failed: nothing accepted the connection; check host and port")
                .hasCauseInstanceOf(ConnectException.class);
    }

    @Test
    void aNameThatDoesNotResolveNeverBecomesLocalhost() {
        ScriptedServer fake = answering();
        resolver = host -> {
            throw new UnknownHostException(host);
        };

        RedisClient client = start(target(fake.url()).host("cache.invalid"), options());

        assertThat(notRun(CONNECTION_FAILED, client.firstConnection()))
                .hasMessageContainingAll("cache.invalid", "does not resolve")
                .hasCauseInstanceOf(UnknownHostException.class);
        assertThat(fake.connections()).isZero();
    }

    @Test
    void theNameIsLookedUpOffTheIoThreadAndAfreshForEachAttempt() {
        List<Boolean> onIoThread = new CopyOnWriteArrayList<>();
        resolver = host -> {
            onIoThread.add(IoThread.isCurrent());
            if (onIoThread.size() < 3) {
                throw new UnknownHostException(host);
            }
            return new InetAddress[] {LOOPBACK};
        };
        RedisClient client = start(target().host("cache.invalid"), options());
        client.sync().ping();
        assertThat(onIoThread).containsExactly(false, false, false);

        server().command("CLIENT", "KILL", "TYPE", "normal");

        await().until(() -> onIoThread.size() == 4);
    }

    @Test
    void theNextAddressIsTriedWhenOneRefuses() throws IOException {
        twoAddressesWithTheFirstAt(deafPort());

        assertThat(connect(target().host("cache.invalid")).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void aSilentAddressGetsOnlyItsShareOfTheTime() throws IOException {
        twoAddressesWithTheFirstAt(silentPort());
        Resolver two = resolver;
        // Very many addresses make the first one's share short while the deadline stays far off.
        resolver = host -> Collections.nCopies(3000, two.resolve(host)).stream()
                .flatMap(Stream::of)
                .toArray(InetAddress[]::new);

        assertThat(connect(target().host("cache.invalid")).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void connectTimeoutCoversTheLookup() {
        Semaphore answer = new Semaphore(0);
        resolver = host -> {
            answer.acquireUninterruptibly();
            return new InetAddress[] {LOOPBACK};
        };
        RedisClient client = start(target().host("cache.invalid"), options().reconnect(false));
        try {
            await().until(answer::hasQueuedThreads);

            assertThat(timeOut(client)).hasMessageContaining("looking up the name");
        } finally {
            answer.release();
        }
    }

    @Test
    void connectTimeoutCoversTcp() throws IOException {
        RedisClient client = start(target("redis://127.0.0.1:" + silentPort()), options());

        assertThat(timeOut(client)).hasMessageContaining("before the server accepted");
    }

    @Test
    void connectTimeoutIsOneDeadlineOverTheLookupAndTheHandshake() {
        ScriptedServer silent = scripted(ScriptedServer.Session::awaitClose);
        resolver = host -> {
            io.skip(PATIENCE.dividedBy(2));
            return new InetAddress[] {LOOPBACK};
        };
        RedisClient client = start(target(silent.url()).host("cache.invalid"), options());
        await().until(() -> !silent.received().isEmpty());
        assertThat(client.firstConnection()).isNotDone();

        io.skip(PATIENCE.dividedBy(2));

        assertThat(notRun(TIMEOUT, client.firstConnection())).hasMessageContaining("no answer to the handshake");
    }

    @Test
    void connectTimeoutCountsFromSubmission() {
        ScriptedServer silent = scripted(ScriptedServer.Session::awaitClose);
        SteeredIoThread late = new SteeredIoThread(tap);
        AtomicReference<RedisClient> client = new AtomicReference<>();

        late.whileHeld(() -> {
            late.execute(() -> late.skipFromWithin(PATIENCE));
            client.set(clients.track(
                    RedisClient.start(target(silent.url()).build(), options().build(), () -> late, resolver)));
        });

        notRun(TIMEOUT, client.get().firstConnection());
    }

    @Test
    void connectGivesUpOnAFrozenServerInRealTime() {
        server().freeze();

        RedisException failure = failureToConnect(target(), options().connectTimeout(ofMillis(50)));

        assertThat(failure.code()).isEqualTo(TIMEOUT);
        assertThat(failure).hasMessageContaining("connect_timeout");
    }

    private RedisException timeOut(RedisClient client) {
        io.skip(PATIENCE);
        return notRun(TIMEOUT, client.firstConnection());
    }

    /** A port that is the test's own, and refuses connections. */
    private int deafPort() throws IOException {
        Socket bound = own(new Socket());
        bound.bind(new InetSocketAddress(LOOPBACK, 0));
        return bound.getLocalPort();
    }

    /** A port whose backlog is full, so that it neither accepts nor refuses. */
    private int silentPort() throws IOException {
        ServerSocket listener = own(new ServerSocket(0, 1, LOOPBACK));
        try {
            while (true) {
                own(new Socket()).connect(listener.getLocalSocketAddress(), 100);
            }
        } catch (SocketTimeoutException full) {
            return listener.getLocalPort();
        }
    }

    /** Addresses share a port, and only 127.0.0.1 exists everywhere, so the first attempt is diverted instead. */
    @SuppressWarnings("FutureReturnValueIgnored") // The promise carries the outcome.
    private void twoAddressesWithTheFirstAt(int port) {
        resolver = host -> new InetAddress[] {LOOPBACK, LOOPBACK};
        AtomicBoolean first = new AtomicBoolean(true);
        tap = () -> new ChannelOutboundHandlerAdapter() {
            @Override
            public void connect(
                    ChannelHandlerContext context, SocketAddress to, SocketAddress from, ChannelPromise done) {
                context.connect(first.getAndSet(false) ? new InetSocketAddress(LOOPBACK, port) : to, from, done);
            }
        };
    }
}
