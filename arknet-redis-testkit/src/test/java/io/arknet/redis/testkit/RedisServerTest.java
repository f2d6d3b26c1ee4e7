package io.arknet.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Flavor.class)
class RedisServerTest {
    private static final String AWKWARD = "p \"w\" 'x' \\n #é日\r\nport 1\t";

    private final Flavor flavor;

    RedisServerTest(Flavor flavor) {
        this.flavor = flavor;
    }

    private RedisServer.Builder builder() {
        return RedisServer.builder().flavor(flavor);
    }

    private static String setting(RedisServer server, String name) {
        return (String) ((List<?>) server.command("CONFIG", "GET", name)).get(1);
    }

    private static ServerSocket occupy(int port) throws IOException {
        ServerSocket socket = new ServerSocket();
        socket.bind(Loopback.address(port));
        return socket;
    }

    @Test
    void runsTheChosenFlavorOnLoopbackWithoutPersistence() {
        try (RedisServer server = builder().start()) {
            assertThat(((String) server.command("INFO", "server")).contains("valkey_version"))
                    .isEqualTo(flavor == Flavor.VALKEY);
            assertThat(server.url()).isEqualTo("redis://127.0.0.1:" + setting(server, "port"));
            assertThat(setting(server, "bind")).isEqualTo("127.0.0.1 -::1");
            assertThat(setting(server, "save")).isEmpty();
            assertThat(setting(server, "appendonly")).isEqualTo("no");
            assertThat(server.command("DEBUG", "SLEEP", "0")).isEqualTo("OK");
        }
    }

    @Test
    void commandGivesEachKindOfReply() {
        try (RedisServer server = builder().start()) {
            assertThat(server.command("SET", "k", AWKWARD)).isEqualTo("OK");
            assertThat(server.command("INCRBY", "n", "-9000000000")).isEqualTo(-9_000_000_000L);
            assertThat(server.command("MGET", "k", "absent")).isEqualTo(Arrays.asList(AWKWARD, null));
            assertThat(server.command("EVAL", "return {1, {''}, {}}", "0"))
                    .isEqualTo(List.of(1L, List.of(""), List.of()));
            assertThat(server.command("LPOP", "absent", "1")).isNull();
            assertThatIllegalStateException()
                    .isThrownBy(() -> server.command("LLEN", "k"))
                    .withMessageStartingWith("WRONGTYPE");
            assertThatIllegalArgumentException().isThrownBy(server::command);
        }
    }

    @Test
    void countsOnlyOtherPeoplesConnections() throws IOException {
        try (RedisServer server = builder().start()) {
            assertThatIllegalStateException().isThrownBy(() -> server.command("NOSUCH"));
            assertThat(server.connectedClients()).isZero();
            try (Wire client = Wire.to(server.port())) {
                client.call("PING");
                assertThat(server.connectedClients()).isOne();
            }
        }
    }

    @Test
    void asksForThePasswordExactlyAsGiven() throws IOException {
        try (RedisServer server = builder().password(AWKWARD).start();
                Wire client = Wire.to(server.port())) {
            assertThatThrownBy(() -> client.call("PING")).hasMessageStartingWith("NOAUTH");
            assertThat(client.call("AUTH", AWKWARD)).isEqualTo("OK");
            assertThat(server.command("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void givesAUserOnlyItsRules() throws IOException {
        try (RedisServer server = builder()
                        .user("reader", AWKWARD, "~app:* +get", "(+set ~own:*)")
                        .user("default", "unused", "off")
                        .start();
                Wire client = Wire.to(server.port())) {
            server.command("SET", "app:k", "v");
            assertThat(client.call("AUTH", "reader", AWKWARD)).isEqualTo("OK");
            assertThat(client.call("GET", "app:k")).isEqualTo("v");
            assertThat(client.call("SET", "own:k", "v")).isEqualTo("OK");
            assertThatThrownBy(() -> client.call("SET", "app:k", "w")).hasMessageStartingWith("NOPERM");
        }
    }

    @Test
    void passesSettingsOnAsText() {
        try (RedisServer server = builder()
                .config("rename-command", "RESET", "")
                .config("masteruser", AWKWARD)
                .config("client-output-buffer-limit", "normal 1 2 3")
                .start()) {
            assertThatThrownBy(() -> server.command("RESET")).hasMessageContaining("unknown command");
            assertThat(setting(server, "masteruser")).isEqualTo(AWKWARD);
            assertThat(setting(server, "client-output-buffer-limit")).startsWith("normal 1 2 3");
        }
    }

    @Test
    void refusesSettingsThatWouldPutTheServerOutOfReach() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder().config("Daemonize", "yes"))
                .withMessageContaining("Daemonize");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder().config("loglevel", "WARNING"))
                .withMessageContaining("notice");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder().config("maxmemory 10mb"))
                .withMessageContaining("one word");
    }

    @Test
    void aFailedStartShowsTheServersComplaintButNoPassword() {
        assertThatIllegalStateException()
                .isThrownBy(() -> builder().user("app", "hunter2", "nonsense").start())
                .withMessageContaining("nonsense")
                .withMessageNotContaining("hunter2");
    }

    @Test
    void restartsEmptyOnTheSamePort() throws IOException {
        try (RedisServer server = builder().start();
                Wire client = Wire.to(server.port())) {
            int port = server.port();
            client.call("SET", "k", "v");
            server.restart();
            assertThat(client.readToEnd()).isEmpty();
            assertThat(server.port()).isEqualTo(port);
            assertThat(server.command("DBSIZE")).isEqualTo(0L);
            assertThat(server.log().lines().filter(line -> line.contains("Ready to accept")))
                    .hasSize(2);
        }
    }

    @Test
    void startsAgainAfterItWasShutDownFromOutside() {
        try (RedisServer server = builder().start()) {
            assertThatThrownBy(() -> server.command("SHUTDOWN")).isInstanceOf(UncheckedIOException.class);
            await().untilAsserted(() ->
                    assertThatThrownBy(() -> server.command("PING")).hasMessageContaining("not running"));
            assertThat(server.start().command("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void takesAnotherPortWhenItLosesTheRace() throws IOException {
        try (ServerSocket rival = occupy(0)) {
            var ports = IntStream.iterate(rival.getLocalPort(), port -> Loopback.freePort())
                    .iterator();
            try (RedisServer server = builder().freePorts(ports::nextInt).start()) {
                assertThat(server.port()).isNotEqualTo(rival.getLocalPort());
                assertThat(server.command("PING")).isEqualTo("PONG");
            }
        }
    }

    @Test
    void aStoppedServerNeverMovesToAnotherPort() throws IOException {
        try (RedisServer server = builder().start()) {
            server.stop();
            try (ServerSocket rival = occupy(server.port())) {
                assertThatIllegalStateException()
                        .isThrownBy(server::start)
                        .withMessageContaining("port " + rival.getLocalPort());
            }
            assertThat(server.start().command("PING")).isEqualTo("PONG");
        }
    }

    @Test
    void answersNothingUntilThawed() throws IOException {
        try (RedisServer server = builder().start()) {
            server.freeze();
            try (Wire client = Wire.to(server.port())) {
                client.socket().setSoTimeout(200);
                assertThatThrownBy(() -> client.call("PING")).isInstanceOf(SocketTimeoutException.class);
                assertThatThrownBy(() -> server.command("PING")).hasMessageContaining("thaw()");
                server.thaw();
                client.socket().setSoTimeout(30_000);
                assertThat(client.read()).isEqualTo("PONG");
            }
        }
    }

    @Test
    void closeLeavesNothingEvenWhenFrozenAndInterrupted() {
        List<ProcessHandle> before = ProcessHandle.current().children().toList();
        RedisServer server = builder().start();
        Path directory = Path.of(setting(server, "dir"));
        assertThat(directory).isDirectory();
        server.freeze();
        Thread.currentThread().interrupt();

        server.close();
        server.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(directory).doesNotExist();
        assertThat(ProcessHandle.current().children().toList()).isEqualTo(before);
    }

    @Test
    void saysWhatIsMissingWhenUsedTooEarly() {
        RedisServer server = builder().build();
        assertThatIllegalStateException().isThrownBy(server::port).withMessageContaining("@RegisterExtension");
        assertThatIllegalStateException().isThrownBy(server::freeze).withMessageContaining("start()");
        assertThatIllegalStateException().isThrownBy(server::certificates).withMessageContaining("tls()");
    }
}
