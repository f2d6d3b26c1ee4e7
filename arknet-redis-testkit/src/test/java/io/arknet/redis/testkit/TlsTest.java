package io.arknet.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TlsTest {
    @AutoClose
    private static final TestCertificates LOCAL = TestCertificates.create();

    @AutoClose
    private static final TestCertificates ELSEWHERE = TestCertificates.create("cache.example", "192.0.2.7");

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void tlsNeedsOnlyTrustInTheAuthority(Flavor flavor) throws Exception {
        try (RedisServer server =
                        RedisServer.builder().flavor(flavor).tls(LOCAL).start();
                Wire trusting = Wire.to(server.port(), trusting(LOCAL));
                Wire doubting = Wire.to(server.port(), trusting(ELSEWHERE))) {
            assertThat(server.url()).isEqualTo("rediss://127.0.0.1:" + server.port());
            assertThat(trusting.call("PING")).isEqualTo("PONG");
            assertThatIOException().isThrownBy(() -> doubting.call("PING")).isInstanceOf(SSLHandshakeException.class);
        }
        assertThat(LOCAL.serverKey()).as("the caller's certificates").exists();
    }

    @ParameterizedTest
    @EnumSource(Flavor.class)
    void mutualTlsTurnsAwayAClientWithoutACertificate(Flavor flavor) throws Exception {
        try (RedisServer server = RedisServer.builder()
                        .flavor(flavor)
                        .mutualTls(ELSEWHERE)
                        .password("secret")
                        .start();
                Wire anonymous = Wire.to(server.port(), trusting(ELSEWHERE))) {
            assertThatIOException().isThrownBy(() -> anonymous.call("PING"));
            assertThat(server.command("PING")).isEqualTo("PONG");
            assertThat(server.connectedClients()).isZero();
        }
    }

    @Test
    void theClientFilesPassMutualTls() {
        try (RedisServer primary = RedisServer.builder()
                        .mutualTls(LOCAL)
                        .config("repl-diskless-sync-delay", "0")
                        .start();
                RedisServer replica = RedisServer.builder()
                        .tls(LOCAL)
                        .config("tls-replication", "yes")
                        .config(
                                "tls-client-cert-file",
                                LOCAL.clientCertificate().toString())
                        .config("tls-client-key-file", LOCAL.clientKey().toString())
                        .config("replicaof", primary.host(), Integer.toString(primary.port()))
                        .start()) {
            primary.command("SET", "k", "v");
            await().until(() -> replica.log().contains("Finished with success"));
            await().until(() -> "v".equals(replica.command("GET", "k")));
        }
    }

    @Test
    void aServersOwnCertificatesLastUntilItCloses() throws Exception {
        Path authority;
        try (RedisServer server = RedisServer.builder().tls().start()) {
            authority = server.certificates().certificateAuthority();
            SocketFactory sockets = trusting(server.certificates());
            server.restart();
            try (Wire client = Wire.to(server.port(), sockets)) {
                assertThat(client.call("PING")).isEqualTo("PONG");
            }
        }
        assertThat(authority.getParent()).doesNotExist();
    }

    @Test
    void theServerCertificateHasExactlyTheNamesAskedFor() throws Exception {
        int dns = 2;
        int ip = 7;
        assertThat(read(LOCAL.serverCertificate()).getSubjectAlternativeNames())
                .containsExactly(List.of(dns, "localhost"), List.of(ip, "127.0.0.1"), List.of(ip, "0:0:0:0:0:0:0:1"));
        assertThat(read(ELSEWHERE.serverCertificate()).getSubjectAlternativeNames())
                .containsExactly(List.of(dns, "cache.example"), List.of(ip, "192.0.2.7"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TestCertificates.create("localhost:6379"))
                .withMessageContaining("localhost:6379");
    }

    private static X509Certificate read(Path pem) throws Exception {
        try (InputStream in = Files.newInputStream(pem)) {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
        }
    }

    private static SocketFactory trusting(TestCertificates certificates) throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("ca", read(certificates.certificateAuthority()));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context.getSocketFactory();
    }
}
