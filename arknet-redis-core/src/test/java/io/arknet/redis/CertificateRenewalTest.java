package io.arknet.redis;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ClientLog;
import io.arknet.redis.testkit.TestCertificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificateRenewalTest extends FaultScenario {
    @AutoClose
    static final TestCertificates old = TestCertificates.create();

    @AutoClose
    static final TestCertificates renewed = TestCertificates.create();

    @RegisterExtension
    final ClientLog log = new ClientLog();

    private Path authority;
    private Path certificate;
    private Path key;
    private ClientOptions.Builder options;

    @BeforeEach
    void installTheOldFiles(@TempDir Path folder) throws IOException {
        authority = folder.resolve("ca.pem");
        certificate = folder.resolve("client.pem");
        key = folder.resolve("client.key");
        install(old);
        server(s -> s.mutualTls(old));
        options = patient()
                .tlsCertificateAuthority(authority)
                .tlsCertificateFile(certificate)
                .tlsPrivateKeyFile(key);
    }

    @Test
    void newConnectionsOfAClientAndAPoolUseTheRenewedFiles() throws IOException {
        RedisClient client = connect(relayed(), options);
        RedisPool pool = clients.track(RedisPool.create(
                relayed().build(), options.build(), poolOptions().build()));
        clients.acquire(pool);

        install(renewed);
        renewServer();

        assertReconnects(client);
        assertThat(clients.acquire(pool).sync().ping()).isEqualTo("PONG");
    }

    @ParameterizedTest
    @ValueSource(strings = {"missing", "cut short", "not yet renewed"})
    void theLastGoodFilesStayInUseWhileTheKeyIs(String fault) throws IOException {
        RedisClient client = connect(relayed(), options);
        install(renewed);
        switch (fault) {
            case "missing" -> Files.delete(key);
            case "cut short" -> Files.writeString(key, Files.readString(key).substring(0, 200));
            default -> Files.copy(old.clientKey(), key, REPLACE_EXISTING);
        }

        assertReconnects(client);
        assertReconnects(client);

        assertThat(log.lines())
                .filteredOn(line -> line.contains("TLS files"))
                .singleElement()
                .asString()
                .startsWith("WARN")
                .contains(key.toString());
        install(renewed);
        renewServer();
        assertReconnects(client);
    }

    @Test
    void aReadThatFailsByChanceDoesNotLoseTheRenewal() throws IOException {
        AtomicInteger readsUntilFailure = new AtomicInteger();
        RedisClient client = connect(relayed(), options.tlsPrivateKeyFile(new TlsFile() {
            @Override
            public String name() {
                return "key";
            }

            @Override
            public byte[] read() throws IOException {
                if (readsUntilFailure.decrementAndGet() == 0) {
                    throw new IOException("Too many open files");
                }
                return Files.readAllBytes(key);
            }
        }));

        install(renewed);
        renewServer();
        readsUntilFailure.set(2); // The first notices the change, and the second is to load it.

        assertReconnects(client);
    }

    private void install(TestCertificates files) throws IOException {
        Files.copy(files.certificateAuthority(), authority, REPLACE_EXISTING);
        Files.copy(files.clientCertificate(), certificate, REPLACE_EXISTING);
        Files.copy(files.clientKey(), key, REPLACE_EXISTING);
    }

    private void renewServer() {
        relay().retarget(server(s -> s.mutualTls(renewed)));
    }

    private void assertReconnects(RedisClient client) {
        int before = relay().connections();
        relay().cut();
        await().until(() -> relay().connections() > before);
        assertThat(client.sync().withTimeout(ofSeconds(20)).ping()).isEqualTo("PONG");
    }
}
