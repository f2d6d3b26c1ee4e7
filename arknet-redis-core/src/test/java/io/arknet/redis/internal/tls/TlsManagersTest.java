package io.arknet.redis.internal.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.ClientCertificate;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.InvalidOptionException;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.SentinelOptions;
import java.net.Socket;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** TLS from key managers, trust stores and trust managers, in place of files. */
class TlsManagersTest {
    private static final Credential ROOT = Credential.root("root");
    private static final Credential OTHER = Credential.root("other");
    private static final Credential SERVER = ROOT.issue("server", "EC", "localhost", "app_redis", "127.0.0.1");
    private static final Credential CLIENT = ROOT.issue("client", "EC");

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "app_redis", "127.0.0.1"})
    void aTrustStoreAndKeyManagersGiveMutualTls(String host) throws Exception {
        assertThat(handshake(mutual().build(), host).getPeerCertificates()).containsExactly(CLIENT.certificate());
    }

    @ParameterizedTest
    @ValueSource(strings = {"other.test", "other_redis", "10.0.0.7"})
    void aManagerThatAcceptsEverythingCannotWaiveTheIdentity(String host) throws Exception {
        assertRefused(mutual().tlsTrustManager(() -> new Fixed(ROOT, true)).build(), host, "matching");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "app_redis"})
    void norTheChain(String host) throws Exception {
        assertRefused(mutual().tlsTrustManager(() -> new Fixed(OTHER, true)).build(), host, "PKIX path");
    }

    @ParameterizedTest
    @ValueSource(strings = {"localhost", "app_redis"})
    void aManagerCanRefuseAServerThatIsOtherwiseGood(String host) throws Exception {
        assertRefused(mutual().tlsTrustManager(() -> new Fixed(ROOT, false)).build(), host, "not pinned");
    }

    @Test
    void whatCouldNeverWorkIsRefusedWhenLoaded() throws Exception {
        assertUnloadable(mutual().tlsTrustStore(store()), "no certificate to trust");
        assertUnloadable(mutual().tlsKeyManagers(new KeyManager() {}), "X509ExtendedKeyManager");
        assertUnloadable(mutual().tlsProtocols(List.of("SSLv3")), "enables none");
        assertUnloadable(mutual().tlsCipherSuites(List.of("TLS_DH_anon_WITH_AES_128_GCM_SHA256")), "enables none");
    }

    @Test
    void poolAndSentinelsInheritEverything() throws Exception {
        String cipher = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
        ClientOptions client = mutual().tlsProtocols(List.of("TLSv1.2"))
                .tlsCipherSuites(List.of(cipher))
                .build();

        for (ClientOptions options : List.of(
                client,
                PoolOptions.defaults().clientOptions(client),
                sentinels().build().clientOptions(client))) {
            SSLSession session = handshake(options, "localhost");
            assertThat(options.tls()).isTrue();
            assertThat(session.getProtocol()).isEqualTo("TLSv1.2");
            assertThat(session.getCipherSuite()).isEqualTo(cipher);
            assertThat(session.getPeerCertificates()).containsExactly(CLIENT.certificate());
        }
    }

    @Test
    void anOverrideWinsWhetherItIsAFileOrNot() throws Exception {
        KeyStore other = store(OTHER);
        ClientOptions withFile = ROOT.trusted().build();
        var otherFile = Credential.file("other.pem", OTHER.certificatePem());

        for (ClientOptions options : List.of(
                PoolOptions.builder().certificateAuthority(otherFile).build().clientOptions(mutual().build()),
                PoolOptions.builder()
                        .clientConfiguration(pooled -> pooled.tlsTrustStore(other))
                        .build()
                        .clientOptions(withFile),
                sentinels().tlsCertificateAuthority(otherFile).build().clientOptions(mutual().build()),
                sentinels().tlsTrustStore(other).build().clientOptions(withFile))) {
            assertRefused(options, "localhost", "PKIX path");
        }
    }

    @Test
    void aRenewedManagerServesTheNextConnectionAndABrokenOneDoesNot() throws Exception {
        X509TrustManager first = new Fixed(OTHER, true);
        AtomicReference<Supplier<X509TrustManager>> current = new AtomicReference<>(() -> first);
        TlsSource source = new TlsSource(
                mutual().tlsTrustManager(() -> current.get().get()).build());
        TlsContext before = source.current();
        assertThat(source.current()).isSameAs(before);

        current.set(() -> {
            throw new IllegalStateException("half written");
        });
        assertThat(source.current()).isSameAs(before);

        current.set(() -> new Fixed(ROOT, true));
        assertThat(new MemoryServer(SERVER)
                        .accept(source.current().newEngine("localhost", 6379))
                        .isValid())
                .isTrue();
    }

    private static ClientOptions.Builder mutual() throws Exception {
        return ClientOptions.builder()
                .tlsTrustStore(store(ROOT))
                .tlsKeyManagers(new ClientCertificate(
                        List.of(CLIENT.certificate()), CLIENT.keys().getPrivate()));
    }

    private static SentinelOptions.Builder sentinels() {
        return SentinelOptions.builder().nodes(List.of("localhost")).master("main");
    }

    private static KeyStore store(Credential... authorities) throws Exception {
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        for (Credential authority : authorities) {
            store.setCertificateEntry("authority" + store.size(), authority.certificate());
        }
        return store;
    }

    private static SSLSession handshake(ClientOptions options, String host) throws Exception {
        return new MemoryServer(SERVER, ROOT).accept(TlsContext.load(options).newEngine(host, 6379));
    }

    private static void assertRefused(ClientOptions options, String host, String reason) {
        assertThatThrownBy(() -> handshake(options, host))
                .isInstanceOf(SSLHandshakeException.class)
                .hasMessageContaining(reason);
    }

    private static void assertUnloadable(ClientOptions.Builder options, String reason) {
        assertThatThrownBy(() -> TlsContext.load(options.build()))
                .isInstanceOf(InvalidOptionException.class)
                .hasMessageContaining(reason);
    }

    /** Gives every server the same answer. The JDK leaves all checks to a manager of this kind. */
    private static final class Fixed extends X509ExtendedTrustManager {
        private final Credential issuer;
        private final boolean accepts;

        Fixed(Credential issuer, boolean accepts) {
            this.issuer = issuer;
            this.accepts = accepts;
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[] {issuer.certificate()};
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
            if (!accepts) {
                throw new CertificateException("not pinned");
            }
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
                throws CertificateException {
            checkServerTrusted(chain, type);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
                throws CertificateException {
            checkServerTrusted(chain, type);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}
    }
}
