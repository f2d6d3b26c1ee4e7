package io.arknet.redis.internal.tls;

import static io.arknet.redis.internal.tls.Credential.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.arknet.redis.ClientOptions;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.Properties;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TlsContextTest {
    private static final Credential ROOT = Credential.root("root");
    private static final Credential SERVER =
            ROOT.issue("server", "EC", "localhost", "*.cache.test", "app_redis", "127.0.0.1", "::1", "fe80::1");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            localhost     |              | localhost
            a.cache.test  |              | a.cache.test
            a.cache.test. |              | a.cache.test
            127.0.0.1     |              |
            ::1           |              |
            fe80::1%eth0  |              |
            APP_redis     |              |
            10.0.0.7      | b.cache.test | b.cache.test
            other_name    | localhost    | localhost
            other.test    | 127.0.0.1    |
            """)
    void acceptsAServerThatBearsTheIdentityAndSendsSniForNames(String host, String serverName, String sni)
            throws Exception {
        ExtendedSSLSession session =
                new MemoryServer(SERVER).accept(engine(ROOT.trusted().tlsServerName(serverName), host));

        assertThat(session.getRequestedServerNames())
                .isEqualTo(sni == null ? List.of() : List.of(new SNIHostName(sni)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            other.test     |             | other.test
            a.b.cache.test |             | a.b.cache.test
            server         |             | server
            10.0.0.7       |             | 10.0.0.7
            other_redis    |             | other_redis
            localhost      | other.test  | other.test
            localhost      | other_redis | other_redis
            127.0.0.1      | 10.0.0.7    | 10.0.0.7
            """)
    void refusesAServerThatLacksTheIdentity(String host, String serverName, String sought) {
        assertRefused(SERVER, ROOT.trusted().tlsServerName(serverName), host, "matching", sought);
    }

    @Test
    void aCertificateWithoutAlternativeNamesIsKnownByItsCommonName() throws Exception {
        Credential generic = ROOT.issue("Generic-cert", "EC");

        assertRefused(generic, ROOT.trusted(), "localhost", "localhost");
        assertRefused(generic, ROOT.trusted(), "app_redis", "app_redis");
        assertAccepted(generic, ROOT.trusted().tlsServerName("Generic-cert"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "127.0.0.1", "app_redis"})
    void refusesAServerFromAnotherAuthority(String host) {
        assertRefused(SERVER, Credential.root("other").trusted(), host, "PKIX path");
    }

    @Test
    void theJvmsTrustStoreServesUnlessAnAuthorityIsGiven(@TempDir Path directory) throws Exception {
        assertRefused(SERVER, ClientOptions.builder().tls(true), "localhost", "PKIX path");
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("root", ROOT.certificate());
        Path storeFile = directory.resolve("trust.jks");
        try (OutputStream out = Files.newOutputStream(storeFile)) {
            store.store(out, new char[0]);
        }
        Properties original = (Properties) System.getProperties().clone();
        System.setProperty("javax.net.ssl.trustStore", storeFile.toString());
        try {
            assertAccepted(SERVER, ClientOptions.builder().tls(true));
            assertRefused(SERVER, Credential.root("other").trusted(), "localhost", "PKIX path");
        } finally {
            System.setProperties(original);
        }
    }

    @Test
    void trustsEveryAuthorityOfABundle() throws Exception {
        Credential namesake = Credential.root("root");
        String bundle = "# Our roots\n" + namesake.certificatePem() + "\nOld\n===\n" + ROOT.certificatePem();
        ClientOptions.Builder options = ClientOptions.builder().tlsCertificateAuthority(file("ca.pem", bundle));

        assertAccepted(SERVER, options);
        assertAccepted(namesake.issue("server", "EC", "localhost"), options);
    }

    @Test
    void readsTheFilesAgainAtEachLoad(@TempDir Path directory) throws Exception {
        Path authority = Files.writeString(
                directory.resolve("ca.pem"), Credential.root("old").certificatePem());
        ClientOptions.Builder options = ClientOptions.builder().tlsCertificateAuthority(authority);
        assertRefused(SERVER, options, "localhost", "PKIX path");

        Files.writeString(authority, ROOT.certificatePem());

        assertAccepted(SERVER, options);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void presentsItsCertificateEvenIfTheServerDoesNotListItsIssuer(String protocol) throws Exception {
        Credential client = ROOT.issue("client", "EC");
        ClientOptions.Builder options = ROOT.trusted()
                .tlsCertificateFile(file("client.pem", client.certificatePem()))
                .tlsPrivateKeyFile(file("client.key", client.keyPem()));

        // A server that trusts just this certificate lists its subject, not its issuer.
        ExtendedSSLSession session =
                new MemoryServer(SERVER, client).speaking(protocol).accept(engine(options, "localhost"));

        assertThat(session.getPeerCertificates()).containsExactly(client.certificate());
    }

    private static SSLEngine engine(ClientOptions.Builder options, String host) {
        return TlsContext.load(options.build()).newEngine(host, 6379);
    }

    private static void assertAccepted(Credential server, ClientOptions.Builder options) throws Exception {
        SSLEngine client = engine(options, "localhost");
        new MemoryServer(server).accept(client);
        assertThat(client.getSession().getPeerCertificates()).containsExactly(server.certificate());
    }

    private static void assertRefused(Credential server, ClientOptions.Builder options, String host, String... reason) {
        SSLEngine client = engine(options, host);
        assertThatExceptionOfType(SSLHandshakeException.class)
                .isThrownBy(() -> new MemoryServer(server).accept(client))
                .withMessageContainingAll(reason);
    }
}
