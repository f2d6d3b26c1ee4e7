package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.HANDSHAKE_FAILED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.HandshakeException.Reason.DATABASE;
import static io.arknet.redis.HandshakeException.Reason.LOGIN;
import static io.arknet.redis.HandshakeException.Reason.PROTOCOL;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.bulk;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ClientLog;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.ScriptedServer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class HandshakeTest extends ClientScenario {
    @RegisterExtension
    final ClientLog log = new ClientLog();

    @Test
    void resp3IsTheDefault() {
        assertThat(connect().call("CLIENT", "INFO").asString()).contains(" resp=3");
    }

    @ParameterizedTest
    @CsvSource({"REDIS, RESP3, 3", "REDIS, RESP2, 2", "VALKEY, RESP3, 3", "VALKEY, RESP2, 2"})
    void setsProtocolLoginNameAndDatabase(Flavor flavor, Protocol protocol, int resp) {
        server(s -> s.flavor(flavor).password("other").user("app", "pä ss", "+@all"));

        RedisClient client = connect(target().protocol(protocol)
                .username("app")
                .password("pä ss")
                .clientName("shop")
                .database(5));

        assertThat(client.call("CLIENT", "INFO").asString())
                .contains(" user=app ", " name=shop ", " db=5 ", " resp=" + resp);
    }

    @ParameterizedTest
    @CsvSource({"REDIS, redis", "VALKEY, valkey"})
    void theServerIsReportedByItsOwnNameAndVersion(Flavor flavor, String name) {
        server(s -> s.flavor(flavor));

        ClientStatus status = connect().status();

        assertThat(status.server()).isEqualTo(name);
        assertThat((String) server().command("INFO", "server")).contains(name + "_version:" + status.serverVersion());
    }

    @ParameterizedTest
    @EnumSource
    void aPasswordAloneLogsInAsTheDefaultUser(Protocol protocol) {
        server(s -> s.password("hunter2"));

        assertThat(connect(target().protocol(protocol).password("hunter2")).call("ACL", "WHOAMI"))
                .isEqualTo(bulk("default"));
    }

    @ParameterizedTest
    @EnumSource
    void aUsernameWithAnEmptyPasswordIsSentAsSuch(Protocol protocol) {
        server().command("ACL", "SETUSER", "app", "on", ">", "+@all");

        assertThat(connect(target().protocol(protocol).username("app").password(""))
                        .call("ACL", "WHOAMI"))
                .isEqualTo(bulk("app"));
    }

    @ParameterizedTest
    @CsvSource({"RESP3, hunter3, WRONGPASS", "RESP2, hunter3, WRONGPASS", "RESP3, , NOAUTH", "RESP2, , NOAUTH"})
    void aWrongOrMissingPasswordIsADefiniteRefusal(Protocol protocol, String password, String prefix) {
        server(s -> s.password("hunter2"));

        RedisException failure = refused(LOGIN, target().protocol(protocol).password(password), options());

        assertThat(failure).hasMessageContainingAll(prefix, "check username and password");
        assertThat(printed(failure)).doesNotContain("hunter", "resp2");
    }

    @Test
    void aPasswordThatOccursInTheServersSentenceIsNeitherShownNorCutOutOfIt() {
        server(s -> s.password("hunter2"));

        assertThat(printed(refused(LOGIN, target().password("disabled"), options())))
                .contains("\"WRONGPASS\"")
                .doesNotContain("disabled", "pair");
    }

    @ParameterizedTest
    @EnumSource
    void aDatabaseThatDoesNotExistIsADefiniteRefusal(Protocol protocol) {
        assertThat(refused(DATABASE, target().protocol(protocol).database(99), options()))
                .hasMessageContainingAll("out of range", "check database");
    }

    @Test
    void withoutHelloConnectingFailsAndNamesResp2AsTheCureWhichItIs() {
        server(s -> s.password("hunter2").config("rename-command", "HELLO", ""));

        RedisException failure = refused(PROTOCOL, target().password("hunter2"), options());

        assertThat(failure).hasMessageContaining("protocol: resp2");
        assertThat(printed(failure)).doesNotContain("hunter2");
        assertThat(connect(target().password("hunter2").protocol(Protocol.RESP2))
                        .sync()
                        .ping())
                .isEqualTo("PONG");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-NOPROTO unsupported protocol version\r\n", "*2\r\n+proto\r\n:2\r\n", "+OK\r\n"})
    void thereIsNoFallbackWhenHelloIsNotConfirmed(String answer) {
        ScriptedServer fake = greetingWith(answer);

        assertThat(refused(PROTOCOL, target(fake.url()), options())).hasMessageContaining("protocol: resp2");
        assertThat(fake.received()).containsOnly(List.of("HELLO", "3"));
    }

    @Test
    void aProxyThatHangsUpOnHelloGetsTheSameAdvice() {
        ScriptedServer proxy = scripted(ScriptedServer.Session::readCommand);

        assertThat(failureToConnect(target(proxy.url()), options())).hasMessageContaining("protocol: resp2");
    }

    @Test
    void aProxyThatAnswersALoginInHelloWithNoauthGetsTheSameAdvice() {
        ScriptedServer proxy = greetingWith("-NOAUTH Authentication required.\r\n");

        assertThat(refused(PROTOCOL, target(proxy.url()).password("hunter2"), options()))
                .hasMessageContainingAll("NOAUTH", "protocol: resp2");
    }

    @ParameterizedTest
    @EnumSource
    void theLibraryIsNamedAndStaysSoAfterAReset(Protocol protocol) {
        server(s -> s.flavor(Flavor.VALKEY));
        RedisClient client = connect(target().protocol(protocol));
        RedisPool pool = client.pool(PoolOptions.builder().maxConnections(1).build());
        pool.acquire().release();

        assertThat(client.call("CLIENT", "INFO").asString()).contains(" lib-name=arknet-redis ");
        assertThat(clients.acquire(pool).call("CLIENT", "INFO").asString()).contains(" lib-name=arknet-redis ");
    }

    @Test
    void aResp2ProxyThatHangsUpOnClientIsUsable() throws Exception {
        ServerSocket proxy = own(new ServerSocket(0, 8, InetAddress.getByAddress(new byte[] {127, 0, 0, 1})));
        OtherThread<Socket> kept = OtherThread.calls(() -> {
            while (true) {
                Socket socket = proxy.accept();
                byte[] input = new byte[1024];
                if (!new String(input, 0, socket.getInputStream().read(input), UTF_8).contains("CLIENT")) {
                    socket.getOutputStream().write("+PONG\r\n".getBytes(UTF_8));
                    return own(socket);
                }
                socket.close();
            }
        });

        RedisClient client =
                connect(target("redis://127.0.0.1:" + proxy.getLocalPort()).protocol(Protocol.RESP2));

        assertThat(kept.get().isClosed()).isFalse();
        assertThat(client.status().connected()).isTrue();
    }

    @Test
    void aFailedConnectMakesOneAttempt() {
        server(s -> s.password("hunter2"));

        for (int i = 0; i < 20; i++) {
            refused(LOGIN, target().password("hunter3"), options());
        }

        assertThat((String) server().command("INFO", "errorstats")).contains("errorstat_WRONGPASS:count=20\r");
    }

    @Test
    void resp2LogsInWithAuthAndEndsWithARoundTrip() {
        ScriptedServer fake = greetingWith("+OK\r\n", "+PONG\r\n");

        connect(target(fake.url()).protocol(Protocol.RESP2).username("app").password("hunter2"));

        assertThat(fake.received()).containsExactly(List.of("AUTH", "app", "hunter2"), List.of("PING"));
    }

    @Test
    void noUserCommandIsWrittenUntilTheLastStepIsConfirmed() {
        ScriptedServer fake = answering();
        RedisClient client = start(target(fake.url()).database(1), options());
        var call = client.async().incr("n");
        await().until(() -> fake.received().size() == 2);

        io.skip(ofSeconds(1));

        assertThat(call.mayHaveRun()).isFalse();
        assertThat(client.status().connected()).isFalse();
        assertThat(fake.received()).containsExactly(List.of("HELLO", "3"), List.of("SELECT", "1"));
    }

    @ParameterizedTest
    @CsvSource({"RESP3, nobody, 0", "RESP2, nobody, 0", "RESP3, , 99", "RESP2, , 99"})
    void aCommandNeverRunsAsTheDefaultUserOrInDatabaseZeroBehindAFailedStep(
            Protocol protocol, String user, int database) {
        RedisClient client = start(target().protocol(protocol).username(user).database(database), options());
        var call = client.async().withTimeout(ofMinutes(1)).incr("n");
        notRun(HANDSHAKE_FAILED, client.firstConnection());

        io.skip(ofMinutes(1));

        assertThat(notRun(TIMEOUT, call)).hasCauseInstanceOf(HandshakeException.class);
        assertThat(server().command("EXISTS", "n")).isEqualTo(0L);
    }

    @Test
    void aNameThatTheServerWouldRefuseHalfwayThroughHelloIsNeverSent() {
        ScriptedServer fake = answering();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> connect(target(fake.url()).clientName("my shop")))
                .withMessageContaining("client_name");
        assertThat(fake.connections()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aServerThatRefusesClientAltogetherIsUsable(Protocol protocol) {
        server(s -> s.config("rename-command", "CLIENT", ""));

        assertThat(connect(target().protocol(protocol).clientName("shop"))
                        .sync()
                        .ping())
                .isEqualTo("PONG");
    }

    @ParameterizedTest
    @EnumSource
    void aUserNeedsNoRightsButThoseForItsOwnCommands(Protocol protocol) {
        server(s -> s.user("app", "hunter2", "~*", "+incr"));

        RedisClient client = connect(
                target().protocol(protocol).username("app").password("hunter2").clientName("shop"));

        assertThat(client.sync().incr("n")).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aFullServersOwnWordsAreTheCause(Protocol protocol) {
        server(s -> s.config("maxclients", "1"));
        connect();

        for (int i = 0; i < 10; i++) { // The error races with the handshake and with the close behind it.
            RedisException failure = failureToConnect(target().protocol(protocol), options());

            assertThat(failure.code()).isEqualTo(CONNECTION_FAILED);
            assertThat(failure)
                    .hasMessageContaining("maxclients")
                    .hasRootCauseMessage("ERR max number of clients reached");
        }
    }

    @ParameterizedTest
    @EnumSource
    void protectedModesOwnWordsAreTheCause(Protocol protocol) {
        ScriptedServer fake = scripted(session -> session.write("-DENIED Redis is running in protected mode\r\n"));

        assertThat(refused(LOGIN, target(fake.url()).protocol(protocol), options()))
                .hasRootCauseMessage("DENIED Redis is running in protected mode");
    }

    @ParameterizedTest
    @EnumSource
    void aServerThatIsLoadingAcceptsTheHandshakeAndRefusesCommands(Protocol protocol) {
        server(s -> s.config("key-load-delay", "10000")
                .config("loading-process-events-interval-bytes", "1024")
                .config("rdbcompression", "no"));
        server().command("DEBUG", "POPULATE", "5000", "key", "1024");
        RedisClient loader = connect();
        var reload = written(loader.callAsync("DEBUG", "RELOAD"));
        await().until(() -> ((String) server().command("INFO", "persistence")).contains("\nloading:1"));

        RedisClient client = connect(target().protocol(protocol).database(1));

        // INFO is served while loading. It overtakes the PING, which is therefore not tried again.
        var batch = client.pipeline();
        Queued<String> ping = batch.ping();
        batch.call(Command.of("INFO"));
        batch.execute();

        assertThat(notRun(SERVER_ERROR, ping::get)).hasMessageContaining("LOADING");
        assertThat(reload).isNotDone();
    }

    @Test
    void aBusyServerIsAPassingFaultNotAWrongDatabase() {
        ScriptedServer fake = answering("-BUSY Redis is busy running a script.\r\n");

        assertThat(failureToConnect(target(fake.url()).database(1), options()).code())
                .isEqualTo(CONNECTION_FAILED);
    }

    @Test
    void aPortThatIsNotRedisIsCalledThat() {
        ScriptedServer web = greetingWith("HTTP/1.1 400 Bad Request\r\n\r\n");

        assertThat(refused(PROTOCOL, target(web.url()), options())).hasMessageContaining("is a Redis port");
    }

    @Test
    void aRefusalThatGoesOnIsLoggedOnceAndWithoutThePassword() {
        server(s -> s.password("hunter2"));
        RedisClient client = start(target().password("hunter3"), options());
        await().until(() ->
                ((String) server().command("INFO", "errorstats")).matches("(?s).*WRONGPASS:count=([4-9]|\\d\\d).*"));

        server().command("CONFIG", "SET", "requirepass", "hunter3");

        assertThat(client.sync().ping()).isEqualTo("PONG");
        assertThat(log.lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .startsWith("ERROR")
                                .contains("WRONGPASS")
                                .doesNotContain("hunter"),
                        line -> assertThat(line).startsWith("INFO Connected"));
    }

    private ScriptedServer greetingWith(String... answers) {
        return scripted(session -> {
            for (String answer : answers) {
                session.readCommand();
                session.write(answer);
            }
            session.awaitClose();
        });
    }
}
