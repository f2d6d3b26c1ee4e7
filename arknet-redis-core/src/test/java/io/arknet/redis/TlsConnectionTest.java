package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.HANDSHAKE_FAILED;
import static io.arknet.redis.HandshakeException.Reason.TLS;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.ScriptedServer;
import io.arknet.redis.testkit.TestCertificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsConnectionTest extends ClientScenario {
    private static TestCertificates local;
    private static TestCertificates named;

    @BeforeAll
    static void makeCertificates() {
        local = TestCertificates.create();
        named = TestCertificates.create("cache.example");
    }

    @AfterAll
    static void deleteCertificates() {
        local.close();
        named.close();
    }

    @ParameterizedTest
    @CsvSource({"REDIS, localhost, TLSv1.3", "REDIS, 127.0.0.1, TLSv1.2", "VALKEY, 127.0.0.1, TLSv1.3"})
    void anAuthorityAloneTurnsTlsOnAndTheHostIsVerifiedByNameOrAddress(Flavor flavor, String host, String version) {
        server(s -> s.flavor(flavor).tls(local).password("hunter2").config("tls-protocols", version));
        var redis = connect(target().tls(false).host(host).password("hunter2"), trusting(local))
                .sync();
        String large = "x".repeat(300_000);

        redis.set("k", large);

        assertThat(redis.get("k")).isEqualTo(large);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void redissOrTheTlsFlagAloneUsesTheJvmsTrustStore(boolean byUrl) {
        server(s -> s.tls(local));

        assertThat(refused(TLS, target().tls(byUrl), options().tls(!byUrl)))
                .hasMessageContainingAll("PKIX path", "tls_certificate_authority")
                .hasCauseInstanceOf(SSLException.class);
    }

    @Test
    void aServerFromAnotherAuthorityNeverGetsThePassword() {
        server(s -> s.tls(local));

        refused(TLS, target().password("hunter2"), trusting(named));

        assertThat((String) server().command("INFO", "commandstats")).doesNotContain("cmdstat_hello");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "127.0.0.1"})
    void aCertificateForAnotherHostIsRefusedEvenIfClientNameMatchesIt(String host) {
        server(s -> s.tls(named));

        assertThat(refused(TLS, target().host(host).clientName("cache.example"), trusting(named)))
                .hasMessageContainingAll("No subject alternative", "tls_server_name")
                .cause()
                .hasMessageContaining(host);
    }

    @Test
    void tlsServerNameStandsInForAnAddressThatTheCertificateLacks() {
        server(s -> s.tls(named));

        assertThat(connect(trusting(named).tlsServerName("cache.example"))
                        .sync()
                        .ping())
                .isEqualTo("PONG");
    }

    @Test
    void tlsServerNameIsVerifiedEvenIfTheHostWouldHaveMatched() {
        server(s -> s.tls(local));

        refused(TLS, target().host("localhost"), trusting(local).tlsServerName("cache.example"));
    }

    @Test
    void theIdentityIsTheNameAndNotTheAddressThatItResolvesTo() {
        server(s -> s.tls(local));
        resolver = host -> new InetAddress[] {InetAddress.getLoopbackAddress()};

        notRun(
                HANDSHAKE_FAILED,
                start(target().host("cache.invalid"), trusting(local)).firstConnection());
    }

    @ParameterizedTest
    @CsvSource({"localhost, , localhost", "127.0.0.1, cache.example, cache.example"})
    void sniIsSent(String host, String serverName, String expected) throws IOException {
        ServerSocket listener = own(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));

        start(
                ConnectOptions.builder().host(host).port(listener.getLocalPort()),
                trusting(local).tlsServerName(serverName));

        var in = own(listener.accept()).getInputStream();
        int recordLength = ByteBuffer.wrap(in.readNBytes(5)).getShort(3);
        assertThat(new String(in.readNBytes(recordLength), ISO_8859_1))
                .contains("\0\0" + (char) expected.length() + expected);
    }

    @Test
    void mutualTlsPresentsTheClientsCertificateOnEveryConnection() {
        server(s -> s.mutualTls(local));
        RedisClient client = connect(presenting(local));

        client.call("RPUSH", "jobs", "a");

        assertThat(client.call("BLPOP", "jobs", "0")).isEqualTo(array(bulk("jobs"), bulk("a")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void aMissingOrUntrustedClientCertificateIsADefiniteRefusal(String version) {
        server(s -> s.mutualTls(local).config("tls-protocols", version));

        for (int i = 0; i < 5; i++) { // The server's alert races with its close.
            assertThat(refused(TLS, target(), trusting(local)))
                    .hasMessageContainingAll("Received fatal alert", "tls_certificate_file");
            assertThat(refused(TLS, target(), presenting(named)))
                    .hasMessageContainingAll("Received fatal alert", "tls_certificate_file");
        }
    }

    @Test
    void aFileThatDoesNotLoadIsNamedBeforeAnythingIsDialled(@TempDir Path folder) {
        ScriptedServer fake = answering();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> clients.connect(fake.url(), o -> o.tlsCertificateAuthority(folder.resolve("ca.pem"))))
                .withMessageContainingAll("ca.pem", "does not exist");
        assertThat(fake.connections()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aPlainClientOnATlsPortIsToldSo(Protocol protocol) {
        server(s -> s.tls(local));

        assertThat(failureToConnect(target().tls(false).protocol(protocol), options()))
                .hasMessageContaining("expects TLS, set tls: true");
    }

    @Test
    void aTlsClientOnAPlainPortThatStaysSilentIsToldSo() {
        RedisClient client = start(target(), trusting(local));
        await().until(() -> client.firstConnection().isDone()
                || ((String) server().command("CLIENT", "LIST")).matches("(?s).* qbuf=\\d{3,} .*"));

        io.skip(PATIENCE);

        assertThat(catchThrowable(client.firstConnection()::join)).hasMessageContaining("plain port, turn TLS off");
    }

    @Test
    void aTlsClientOnAPlainPortThatAnswersIsToldSo() {
        ScriptedServer plain = scripted(session -> session.write("-ERR Protocol error: unbalanced quotes\r\n"));

        assertThat(refused(TLS, target(plain.url()), trusting(local))).hasMessageContaining("plain port, turn TLS off");
    }

    @Test
    void aTlsServerThatHangsUpDuringTheGreetingIsAPassingFault() {
        ScriptedServer balancer = scripted(session -> {});

        assertThat(failureToConnect(target(balancer.url()), trusting(local)).code())
                .isEqualTo(CONNECTION_FAILED);
    }

    @Test
    void aTlsDisconnectInTheMiddleOfADeepPipelineIsReportedAndNothingIsResent() {
        server(s -> s.tls(local));
        RedisClient client = connect(trusting(local));
        CompletableFuture<ConnectionEvent> event = new CompletableFuture<>();
        client.addConnectionListener(event::complete);
        server().freeze();
        var pipeline =
                written(client.callAllAsync(Collections.nCopies(64, Command.of("APPEND", "k", "x".repeat(16_384)))));

        server().restart();

        mayHaveRun(DISCONNECTED, pipeline);
        assertThat(event.join()).isInstanceOf(ConnectionEvent.Lost.class);
        assertThat(client.call("STRLEN", "k")).isEqualTo(integer(0));
    }

    private static ClientOptions.Builder trusting(TestCertificates authority) {
        return options().tlsCertificateAuthority(authority.certificateAuthority());
    }

    private static ClientOptions.Builder presenting(TestCertificates identity) {
        return trusting(local).tlsCertificateFile(identity.clientCertificate()).tlsPrivateKeyFile(identity.clientKey());
    }
}
