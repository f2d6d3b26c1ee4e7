package io.arknet.redis;

import static io.arknet.redis.Owner.connectionId;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.TestCertificates;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The server here speaks only TLS and demands a client certificate, so any lease at all proves both. */
class PoolTlsTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().mutualTls().build();

    @AutoClose
    static final TestCertificates strangers = TestCertificates.create();

    @RegisterExtension
    final Clients clients = new Clients();

    private final Path authority = server.certificates().certificateAuthority();
    private final String plainUrl = "redis://" + server.host() + ":" + server.port();
    private final ClientOptions.Builder client = Owner.PATIENT.toBuilder()
            .tlsCertificateAuthority(authority)
            .tlsCertificateFile(server.certificates().clientCertificate())
            .tlsPrivateKeyFile(server.certificates().clientKey());

    @Test
    void takesTheClientsAuthorityAndCertificateAndResetsOverTls() {
        RedisPool pool = pool(plainUrl, client.build(), options -> {});
        long id;
        try (Lease lease = clients.acquire(pool)) {
            id = connectionId(lease);
        }

        assertThat(connectionId(clients.acquire(pool))).isEqualTo(id);
    }

    @Test
    void anOverrideCannotTurnTheClientsTlsOff() {
        ClientOptions trustsTheJvm = Owner.PATIENT.toBuilder().tls(true).build();

        assertUntrusted(pool(plainUrl, trustsTheJvm, options -> options.clientConfiguration(c -> c.tls(false))));
    }

    @Test
    void anOverrideCannotTurnARedissUrlPlain() {
        assertUntrusted(pool(server.url(), Owner.PATIENT, options -> options.clientConfiguration(c -> c.tls(false))));
    }

    @Test
    void itsAuthorityWinsOverTheClientsAndTheOverrides() {
        Path wrong = strangers.certificateAuthority();
        RedisPool pool = pool(
                plainUrl,
                client.tlsCertificateAuthority(wrong).build(),
                options -> options.certificateAuthority(authority)
                        .clientConfiguration(pooled -> pooled.tlsCertificateAuthority(wrong)));

        assertThat(clients.acquire(pool).sync().ping()).isEqualTo("PONG");
    }

    @Test
    void itsAuthorityReplacesTheClientsRatherThanAddingToIt() {
        assertUntrusted(pool(
                plainUrl, client.build(), options -> options.certificateAuthority(strangers.certificateAuthority())));
    }

    @Test
    void itsAuthorityAloneTurnsTlsOn() {
        assertUntrusted(pool(
                plainUrl, Owner.PATIENT, options -> options.certificateAuthority(strangers.certificateAuthority())));
    }

    @Test
    void verifiesTheServersIdentity() {
        assertUntrusted(pool(plainUrl, client.tlsServerName("other.example").build(), options -> {}));
    }

    @Test
    void aFileThatDoesNotLoadIsNamedAndNoThreadIsStarted() {
        Path missing = authority.resolveSibling("missing.pem");

        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool(plainUrl, client.build(), options -> options.certificateAuthority(missing)))
                .withMessageContaining("missing.pem");
        assertThat(libraryThreads()).isEmpty();
    }

    @Test
    void closeAndWaitClosesATlsSocketThatCannotBeFlushed() {
        RedisPool pool = pool(plainUrl, client.build(), options -> {});
        Lease lease = clients.acquire(pool);
        server.freeze();
        RedisFuture<Void> stuck = lease.async().set("k", "x".repeat(15 << 20));
        try {
            await().until(stuck::mayHaveRun);
            pool.closeAndWait(Duration.ZERO);
        } finally {
            server.thaw();
        }

        await().until(() -> server.connectedClients() == 0);
    }

    private RedisPool pool(String url, ClientOptions options, Consumer<PoolOptions.Builder> settings) {
        PoolOptions.Builder pool = PoolOptions.builder().maxConnections(1).acquireTimeout(Owner.AGES);
        settings.accept(pool);
        return clients.track(RedisPool.create(ConnectOptions.fromUrl(url), options, pool.build()));
    }

    /** Only a pool that spoke TLS and checked the certificate can fail in this way. */
    private static void assertUntrusted(RedisPool pool) {
        assertThat(notRun(ErrorCode.HANDSHAKE_FAILED, pool::acquire)).hasCauseInstanceOf(SSLHandshakeException.class);
    }
}
