package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class FaultRelayTest {
    private static final int MIB = 1024 * 1024;

    @RegisterExtension
    static RedisServer redis = RedisServer.builder().build();

    private FaultRelay relay;

    @BeforeEach
    void startRelay() {
        redis.command("FLUSHALL");
        relay = FaultRelay.to(redis);
    }

    @AfterEach
    void closeRelay() {
        relay.close();
    }

    @Test
    void carriesAMillionPipelinedCommandsInOrder() throws Exception {
        byte[] thousand =
                new String(Resp2.encode("INCR", "n"), UTF_8).repeat(1000).getBytes(UTF_8);
        try (Wire client = connect()) {
            Future<?> sending = inBackground(() -> {
                for (int i = 0; i < 1000; i++) {
                    client.socket().getOutputStream().write(thousand);
                }
                return null;
            });
            InputStream in = new BufferedInputStream(client.socket().getInputStream());
            long inOrder = 0;
            while (inOrder < 1_000_000 && Resp2.readReply(in).equals(inOrder + 1)) {
                inOrder++;
            }
            assertThat(inOrder).isEqualTo(1_000_000);
            sending.get();
        }
        await().until(() -> relay.openConnections() == 0 && redis.connectedClients() == 0);
        assertThat(relay.connections()).isEqualTo(1);
    }

    @Test
    void delaysBothDirectionsAndTheClose() throws IOException {
        relay.delay(Duration.ofMillis(100));
        try (Wire client = Wire.to(relay.port())) {
            long start = System.nanoTime();
            client.send("PING");
            client.socket().shutdownOutput();
            assertThat(client.readToEnd()).isEqualTo("+PONG\r\n");
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(200));
        }
    }

    @Test
    void aDelayTakesInMoreWhileItHoldsDataBack() throws IOException {
        relay.delay(Duration.ofHours(1));
        try (Wire client = Wire.to(relay.port())) {
            client.send("SET", "k", "x".repeat(24 * MIB));
            assertThat(redis.command("EXISTS", "k")).isEqualTo(0L);
            relay.delay(Duration.ZERO);
            assertThat(client.read()).isEqualTo("OK");
            assertThat(redis.command("STRLEN", "k")).isEqualTo(24L * MIB);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3600})
    void stopsASenderWhoseDataCannotBePassedOn(int delaySeconds) throws IOException {
        relay.delay(Duration.ofSeconds(delaySeconds));
        try (ServerSocket neverReads = listen()) {
            relay.retarget(neverReads.getLocalPort());
            try (SocketChannel client = SocketChannel.open(Loopback.address(relay.port()))) {
                client.configureBlocking(false);
                ByteBuffer block = ByteBuffer.allocate(MIB);
                AtomicLong sent = new AtomicLong();
                await().pollInterval(Duration.ofMillis(5))
                        .during(Duration.ofMillis(200))
                        .until(() -> sent.getAndAdd(client.write(block.clear())) == sent.get());
                assertThat(sent.get()).isLessThan(96L * MIB);
            }
        }
    }

    @Test
    void cutClosesPresentConnectionsOnly() throws IOException {
        try (Wire first = connect();
                Wire justConnected = Wire.to(relay.port())) {
            relay.cut();
            assertThat(relay.openConnections()).isZero();
            assertThat(first.readToEnd()).isEmpty();
            assertThat(justConnected.readToEnd()).isEmpty();
            await().until(() -> redis.connectedClients() == 0);
        }
        connect().close();
        assertThat(relay.connections()).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 4})
    void cutsAReplyAtAnyByteOnce(int bytes) throws IOException {
        try (Wire bystander = connect();
                Wire client = connect()) {
            relay.cutRepliesAfter(bytes);
            client.send("INCR", "n");
            assertThat(client.readToEnd()).isEqualTo(":1\r\n".substring(0, bytes));
            assertThat(bystander.call("GET", "n")).isEqualTo("1");
            assertThat(relay.openConnections()).isEqualTo(1);
            await().until(() -> redis.connectedClients() == 1);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 65_537, 3 * MIB})
    void cutsRequestsAtAnyByteThoughTheClientSendsMore(int bytes) throws Exception {
        byte[] data = new byte[4 * MIB];
        new Random(1).nextBytes(data);
        try (ServerSocket target = listen()) {
            relay.retarget(target.getLocalPort());
            relay.cutRequestsAfter(bytes);
            try (Wire client = Wire.to(relay.port());
                    Wire server = new Wire(target.accept())) {
                Future<byte[]> received = inBackground(server.socket().getInputStream()::readAllBytes);
                client.socket().getOutputStream().write(data);
                assertThat(ByteBuffer.wrap(received.get())).isEqualTo(ByteBuffer.wrap(data, 0, bytes));
                assertThat(client.readToEnd()).isEmpty();
            }
        }
    }

    @Test
    void aSilentConnectionHidesEvenTheServersClose() throws IOException {
        try (Wire client = connect()) {
            assertThat(client.call("SUBSCRIBE", "news")).isNotNull();
            relay.silence();
            assertThat(redis.command("PUBLISH", "news", "unheard")).isEqualTo(1L);
            assertThat(redis.command("CLIENT", "KILL", "TYPE", "pubsub")).isEqualTo(1L);
            assertSilent(client);
            assertThat(relay.openConnections()).isEqualTo(1);
            connect().close();
        }
        await().until(() -> relay.openConnections() == 0);
    }

    @Test
    void aSilentConnectionIsReleasedWhenItsClientCloses() throws IOException {
        try (Wire client = connect()) {
            relay.silence();
            client.send("SET", "k", "x".repeat(16 * MIB));
            assertThat(redis.connectedClients()).isEqualTo(1);
        }
        await().until(() -> relay.openConnections() == 0 && redis.connectedClients() == 0);
        assertThat(redis.command("EXISTS", "k")).isEqualTo(0L);
    }

    @Test
    void aBlackholeSilencesNewConnectionsTooUntilRestored() throws IOException {
        try (Wire before = connect()) {
            relay.blackhole();
            try (Wire during = Wire.to(relay.port())) {
                relay.restore();
                assertSilent(before);
                assertSilent(during);
                assertThat(redis.connectedClients()).isEqualTo(1);
                connect().close();
            }
        }
        await().until(() -> relay.openConnections() == 0);
    }

    @Test
    void retargetMovesOnlyNewConnections() throws IOException {
        redis.command("SET", "name", "old");
        try (RedisServer other = RedisServer.builder().start();
                Wire before = connect()) {
            other.command("SET", "name", "new");
            relay.retarget(other);
            try (Wire after = connect()) {
                assertThat(before.call("GET", "name")).isEqualTo("old");
                assertThat(after.call("GET", "name")).isEqualTo("new");
            }
        }
    }

    @Test
    void fragmentedRepliesArriveInPiecesAndWhole() throws IOException {
        String value = "0123456789".repeat(3000);
        relay.fragment(1);
        try (Wire client = connect()) {
            client.send("ECHO", value);
            client.socket().shutdownOutput();
            byte[] first = new byte[MIB];
            int length = client.socket().getInputStream().read(first);
            assertThat(length).isLessThan(value.length());
            assertThat(new String(first, 0, length, UTF_8) + client.readToEnd())
                    .isEqualTo("$30000\r\n" + value + "\r\n");
        }
    }

    @Test
    void closesClientsWhileItsTargetIsDown() throws IOException {
        try (Wire before = connect()) {
            redis.stop();
            try (Wire during = Wire.to(relay.port())) {
                assertThat(before.readToEnd()).isEmpty();
                assertThat(during.readToEnd()).isEmpty();
            } finally {
                redis.start();
            }
        }
        connect().close();
        await().until(() -> relay.openConnections() == 0);
    }

    @Test
    void itsUrlHasTheSchemeOfItsServer() {
        assertThat(relay.url()).isEqualTo("redis://127.0.0.1:" + relay.port());
        try (RedisServer secure = RedisServer.builder().tls().start();
                FaultRelay toSecure = FaultRelay.to(secure)) {
            assertThat(toSecure.url()).isEqualTo("rediss://127.0.0.1:" + toSecure.port());
        }
    }

    @Test
    void closeLeavesNothingEvenOnAnInterruptedThread() throws IOException {
        String name = "fault-relay-" + relay.port();
        try (Wire client = connect()) {
            assertThat(Thread.getAllStackTraces().keySet())
                    .extracting(Thread::getName)
                    .contains(name);
            Thread.currentThread().interrupt();
            relay.silence();
            relay.close();
            assertThat(Thread.interrupted()).isTrue();
            assertThat(client.readToEnd()).isEmpty();
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .extracting(Thread::getName)
                .doesNotContain(name);
        assertThat(relay.openConnections()).isZero();
        assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
        assertThatIllegalStateException().isThrownBy(relay::cut).withMessage("The relay is closed");
    }

    @Test
    void refusesSettingsThatMeanNothing() {
        assertThatIllegalArgumentException().isThrownBy(() -> FaultRelay.to(0));
        assertThatIllegalArgumentException().isThrownBy(() -> relay.retarget(65_536));
        assertThatIllegalArgumentException().isThrownBy(() -> relay.retarget(relay.port()));
        assertThatIllegalArgumentException().isThrownBy(() -> relay.delay(Duration.ofMillis(-1)));
        assertThatIllegalArgumentException().isThrownBy(() -> relay.fragment(0));
        assertThatIllegalArgumentException().isThrownBy(() -> relay.cutRepliesAfter(-1));
    }

    private Wire connect() throws IOException {
        Wire client = Wire.to(relay.port());
        assertThat(client.call("PING")).isEqualTo("PONG");
        return client;
    }

    private static ServerSocket listen() throws IOException {
        ServerSocket listener = new ServerSocket();
        listener.bind(Loopback.address(0));
        return listener;
    }

    private static void assertSilent(Wire client) throws IOException {
        client.socket().setSoTimeout(200);
        assertThatThrownBy(() -> client.call("PING")).isInstanceOf(SocketTimeoutException.class);
    }

    private static <T> Future<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
