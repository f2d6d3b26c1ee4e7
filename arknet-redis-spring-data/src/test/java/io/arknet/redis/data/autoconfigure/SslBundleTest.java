package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.Applications.swapped;
import static io.arknet.redis.data.autoconfigure.SettingsTest.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.spring.ArknetRedisConnectionDetails;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.TestCertificates;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class SslBundleTest {
    private static final String PEM = "spring.ssl.bundle.pem.redis.";
    private static final String JKS = "spring.ssl.bundle.jks.redis.";

    @RegisterExtension
    static RedisServer redis = RedisServer.builder().mutualTls().build();

    private final TestCertificates files = redis.certificates();

    @Test
    void aPemBundleServesClientAndPool() {
        assertConnects(withPemBundle());
    }

    @Test
    void aKeystoreBundleServesTheKeyThatItsAliasChooses(@TempDir Path folder) throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        addKey(store, "client", files.clientKey(), files.clientCertificate());
        addKey(store, "server", files.serverKey(), files.serverCertificate());
        store.setCertificateEntry(
                "ca",
                PemContent.load(files.certificateAuthority()).getCertificates().get(0));
        Path file = folder.resolve("redis.p12");
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, "changeit".toCharArray());
        }
        ApplicationContextRunner runner = swapped(redis)
                .withPropertyValues(
                        "spring.data.redis.ssl.bundle=redis",
                        JKS + "keystore.location=file:" + file,
                        JKS + "keystore.password=changeit",
                        JKS + "truststore.location=file:" + file,
                        JKS + "truststore.password=changeit");

        assertConnects(runner.withPropertyValues(JKS + "key.alias=client"));
        assertThat(refusal(runner)).contains("the SSL bundle 'redis'", "several private keys");
        assertThat(refusal(runner.withPropertyValues(JKS + "key.alias=ca"))).contains("no private key under key.alias");
        assertThat(refusal(runner.withPropertyValues(JKS + "key.alias=client", JKS + "key.password=s3cret")))
                .contains("the keystore of the SSL bundle 'redis'")
                .doesNotContain("s3cret");
    }

    @Test
    void theBundleOfConnectionDetailsApplies() {
        assertConnects(withDetails(SslBundle.of(stores(files.certificateAuthority()))));
    }

    @Test
    void theApplicationsDetailsUseTheBundleOfTheProperties() {
        withPlainDetails(withPemBundle()).forEach(runner -> assertConnects(runner));
    }

    @ParameterizedTest
    @CsvSource({"ssl.enabled=true", "url=rediss://127.0.0.1:1", "url=valkeys://127.0.0.1:1"})
    void theApplicationsDetailsCannotTurnTlsOff(String setting) {
        for (var runner : withPlainDetails(swapped().withPropertyValues("spring.data.redis." + setting))) {
            assertThat(refusal(runner)).contains("unable to find valid certification path");
        }
    }

    /** Ours and Boot's. */
    private static List<ApplicationContextRunner> withPlainDetails(ApplicationContextRunner runner) {
        ConnectOptions address =
                ConnectOptions.builder().host(redis.host()).port(redis.port()).build();
        return List.of(
                runner.withBean(ArknetRedisConnectionDetails.class, () -> () -> address),
                runner.withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
                    @Override
                    public Standalone getStandalone() {
                        return Standalone.of(address.host(), address.port());
                    }
                }));
    }

    @Test
    void aReloadedBundleServesTheNextConnection() {
        withPemBundle().run(context -> {
            var trust = context.getBean(RedisClient.class).options().tlsTrustManager();
            assertThat(trust.get()).isSameAs(trust.get());
            assertThat(trust.get().getAcceptedIssuers()).containsExactly(certificateIn(files.certificateAuthority()));

            context.getBean(DefaultSslBundleRegistry.class)
                    .updateBundle("redis", SslBundle.of(stores(files.serverCertificate())));

            assertThat(trust.get().getAcceptedIssuers()).containsExactly(certificateIn(files.serverCertificate()));
        });
    }

    @Test
    void tlsSurvivesOurOwnAddressAndOurOwnSwitch() {
        assertConnects(withPemBundle()
                .withPropertyValues(
                        "spring.data.redis.port=1",
                        "arknet.redis.url=redis://" + redis.host() + ":" + redis.port(),
                        "arknet.redis.client_options.tls=false"));
    }

    @Test
    void tlsWithoutABundleUsesTheJvmsTrustAndSoRefusesAPrivateAuthority() {
        String untrusted = "unable to find valid certification path";

        assertThat(refusal(swapped(redis).withPropertyValues("spring.data.redis.ssl.enabled=true")))
                .contains(untrusted);
        assertThat(refusal(swapped().withPropertyValues("spring.data.redis.url=" + redis.url())))
                .contains(untrusted);
        assertThat(refusal(withDetails(SslBundle.systemDefault()))).contains(untrusted);
    }

    @ParameterizedTest
    @CsvSource({
        PEM + "options.ciphers=NO_SUCH_CIPHER, cipher suites [NO_SUCH_CIPHER]",
        PEM + "options.enabled-protocols=SSLv3, protocols [SSLv3]",
        "spring.data.redis.ssl.verify-hostname=false, spring.data.redis.ssl.verify-hostname",
        "arknet.redis.client_options.tls_certificate_authority=ca.pem, is set together with the SSL bundle 'redis'",
        "spring.data.redis.ssl.bundle=missing, 'missing'"
    })
    void whatCannotBeHonouredStopsStartUpByName(String setting, String name) {
        assertThat(refusal(withPemBundle().withPropertyValues(setting))).contains(name);
    }

    @Test
    void aBundlesCiphersAndProtocolsApply() {
        ApplicationContextRunner narrowed = withPemBundle()
                .withPropertyValues(
                        PEM + "options.ciphers=TLS_AES_256_GCM_SHA384", PEM + "options.enabled-protocols=TLSv1.3");

        assertConnects(narrowed);
        narrowed.run(context -> {
            ClientOptions options = context.getBean(RedisClient.class).options();
            assertThat(options.tlsCipherSuites()).containsExactly("TLS_AES_256_GCM_SHA384");
            assertThat(options.tlsProtocols()).containsExactly("TLSv1.3");
        });
        withPemBundle()
                .withPropertyValues(PEM + "protocol=TLSv1.2")
                .run(context -> assertThat(
                                context.getBean(RedisClient.class).options().tlsProtocols())
                        .containsExactly("TLSv1.2"));
    }

    @Test
    void customManagersWorkWithAKeyThatCannotBeExported() throws Exception {
        TrustManagerFactory trust =
                SslBundle.of(stores(files.certificateAuthority())).getManagers().getTrustManagerFactory();
        try (SigningToken token =
                new SigningToken(PemContent.load(files.clientKey()).getPrivateKey())) {
            SslManagerBundle custom =
                    SslManagerBundle.of(token.keyManagers(certificateIn(files.clientCertificate())), trust);

            assertConnects(withDetails(SslBundle.of(null, null, null, null, custom)));

            assertThat(token.signatures()).isPositive();
        }
    }

    @Test
    void aTrustManagerThatAcceptsEverythingStopsStartUp() {
        SslManagerBundle insecure = SslManagerBundle.from(InsecureTrustManagerFactory.INSTANCE);

        assertThat(refusal(withDetails(SslBundle.of(null, null, null, null, insecure))))
                .contains("verification cannot be turned off");
    }

    private ApplicationContextRunner withPemBundle() {
        return swapped(redis)
                .withPropertyValues(
                        "spring.data.redis.ssl.bundle=redis",
                        PEM + "truststore.certificate=file:" + files.certificateAuthority(),
                        PEM + "keystore.certificate=file:" + files.clientCertificate(),
                        PEM + "keystore.private-key=file:" + files.clientKey());
    }

    private static ApplicationContextRunner withDetails(SslBundle bundle) {
        return swapped().withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
            @Override
            public Standalone getStandalone() {
                return Standalone.of(redis.host(), redis.port());
            }

            @Override
            public SslBundle getSslBundle() {
                return bundle;
            }
        });
    }

    private SslStoreBundle stores(Path trusted) {
        return new PemSslStoreBundle(
                PemSslStoreDetails.forCertificate("file:" + files.clientCertificate())
                        .withPrivateKey("file:" + files.clientKey()),
                PemSslStoreDetails.forCertificate("file:" + trusted));
    }

    private static X509Certificate certificateIn(Path file) throws IOException {
        return PemContent.load(file).getCertificates().get(0);
    }

    private static void addKey(KeyStore store, String alias, Path key, Path certificate) throws Exception {
        Certificate[] chain = PemContent.load(certificate).getCertificates().toArray(Certificate[]::new);
        store.setKeyEntry(alias, PemContent.load(key).getPrivateKey(), "changeit".toCharArray(), chain);
    }

    private static void assertConnects(ApplicationContextRunner runner) {
        runner.run(context -> {
            assertThat(context.getBean(RedisClient.class).sync().ping()).isEqualTo("PONG");
            try (Lease lease = context.getBean(RedisPool.class).acquire()) {
                assertThat(lease.sync().ping()).isEqualTo("PONG");
            }
        });
    }
}
