package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.TestCertificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

/** Whole applications, started from a YAML file, and what their operator reads when they stop. */
@ExtendWith(OutputCaptureExtension.class)
class StartupTest {
    @RegisterExtension
    static final RedisServer redis = RedisServer.builder().password("012345").build();

    private static final String LOGIN = "password: '012345'\n";

    @TempDir
    Path folder;

    private CapturedOutput output;

    @EnableAutoConfiguration
    static class Application {}

    @BeforeEach
    void capture(CapturedOutput output) {
        this.output = output;
    }

    @AfterEach
    void nothingIsLeftAndNoSecretWasShown() {
        assertThat(Applications.libraryThreads()).isEmpty();
        assertThat(output).doesNotContain("s3cret");
    }

    private ConfigurableApplicationContext start(RedisServer server, String yaml, String springOption)
            throws IOException {
        String options = "host: %s\nport: %d\n%s".formatted(server.host(), server.port(), yaml);
        Path file = Files.writeString(folder.resolve("application.yml"), "arknet.redis:\n" + options.indent(2));
        return SpringApplication.run(
                Application.class,
                "--spring.config.location=" + file.toUri(),
                "--spring.main.banner-mode=off",
                springOption);
    }

    private ConfigurableApplicationContext start(RedisServer server, String yaml) throws IOException {
        // At this level Boot also logs the stack trace behind a report, which must hold no secret either.
        return start(server, yaml, "--logging.level.org.springframework.boot.diagnostics=debug");
    }

    private String report(RedisServer server, String yaml) {
        assertThatRuntimeException().isThrownBy(() -> start(server, yaml).close());
        assertThat(output).contains("APPLICATION FAILED TO START");
        return output.getOut().substring(output.getOut().lastIndexOf("APPLICATION FAILED TO START"));
    }

    @Test
    void theClientIsConnectedOnceTheApplicationHasStarted() throws IOException {
        try (var context = start(redis, LOGIN)) {
            assertThat(context.getBean(RedisClient.class).status().connected()).isTrue();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            client_options.command_timeout: 5 | arknet.redis.client_options.command_timeout | needs a unit
            pool_options.max_connections: 0   | arknet.redis.pool_options.max_connections   | must be positive
            pasword: s3cret                   | arknet.redis.pasword                        | Did you mean
            url: redis://:s3cret@cache:x      | arknet.redis.url                            | cannot be read
            password: ${UNSET_PASSWORD}       | arknet.redis.password                       | ${UNSET_PASSWORD}
            """)
    void aBadSettingStopsStartUpWithItsNameAndLine(String yaml, String property, String reason) {
        String login = yaml.startsWith("password") ? "" : "\n" + LOGIN;

        assertThat(report(redis, yaml + login)).contains(property, "application.yml] - 4:", reason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "client_options.tls_certificate_authority",
                "pool_options.certificate_authority",
                "pool_options.client_configuration.tls_certificate_authority"
            })
    void aTlsFileThatDoesNotLoadIsNamed(String option) {
        assertThat(report(redis, LOGIN + option + ": classpath:missing.pem"))
                .contains("arknet.redis." + option + " (", "'classpath:missing.pem'", "does not exist");
    }

    @ParameterizedTest
    @ValueSource(strings = {"password: s3cret", "", "password: s3cret\nprotocol: resp2", "protocol: resp2"})
    void aRefusedLoginStopsStartUp(String yaml) {
        assertThat(report(redis, yaml))
                .contains(redis.host() + ":" + redis.port(), "Check arknet.redis.username and arknet.redis.password")
                .doesNotContain("quote it");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            012345       | arrived as a number or a boolean
            1e3          | arrived as a number or a boolean
            yes          | arrived as a number or a boolean
            `#s3cret`    | is empty. YAML drops a value that starts with #
            "012345\\n"  | starts or ends with a space or a line break
            '"012345"'   | is wrapped in quotes
            """)
    void aRefusedPasswordThatLooksMangledGetsAHint(String password, String hint) {
        assertThat(report(redis, "password: " + password)).contains("arknet.redis.password (", hint);
    }

    @Test
    void aKeyThatItsPasswordDoesNotOpenGetsTheSameHint() throws Exception {
        try (TestCertificates files = TestCertificates.create()) {
            PrivateKey key = PemContent.load(files.clientKey()).getPrivateKey();
            String algorithm = "PBEWithSHA1AndDESede";
            Cipher cipher = Cipher.getInstance(algorithm);
            PBEKeySpec password = new PBEKeySpec("012345".toCharArray());
            cipher.init(
                    Cipher.WRAP_MODE, SecretKeyFactory.getInstance(algorithm).generateSecret(password));
            byte[] der = new EncryptedPrivateKeyInfo(cipher.getParameters(), cipher.wrap(key)).getEncoded();
            String pem = "-----BEGIN ENCRYPTED PRIVATE KEY-----\n%s\n-----END ENCRYPTED PRIVATE KEY-----\n"
                    .formatted(Base64.getMimeEncoder().encodeToString(der));
            String yaml = """
                    client_options:
                      tls_certificate_file: %s
                      tls_private_key_file: %s
                      tls_private_key_password: 012345
                    """.formatted(files.clientCertificate(), Files.writeString(folder.resolve("key.pem"), pem));

            assertThat(report(redis, yaml))
                    .contains("cannot be decrypted", "client_options.tls_private_key_password (", "quote it");
        }
    }

    @Test
    void aMissingDatabaseStopsStartUp() {
        assertThat(report(redis, LOGIN + "database: 99")).contains("Set arknet.redis.database");
    }

    @Test
    void aServerWithoutResp3StopsStartUpUntilResp2IsChosen() throws IOException {
        try (RedisServer old =
                RedisServer.builder().config("rename-command", "HELLO", "").start()) {
            assertThat(report(old, "")).contains("arknet.redis.protocol: resp2");
            try (var context = start(old, "protocol: resp2")) {
                assertThat(context.getBean(RedisClient.class).sync().ping()).isEqualTo("PONG");
            }
        }
    }

    @Test
    void anUntrustedCertificateStopsStartUp() {
        try (RedisServer server = RedisServer.builder().tls().start();
                TestCertificates other = TestCertificates.create()) {
            assertThat(report(server, "client_options.tls_certificate_authority: " + other.certificateAuthority()))
                    .contains("certificate", "the TLS options under arknet.redis.client_options");
        }
    }

    @Test
    void aRefusalStopsStartUpUnderLazyInitializationToo() {
        assertThatRuntimeException()
                .isThrownBy(() -> start(redis, "password: s3cret", "--spring.main.lazy-initialization=true")
                        .close());
        assertThat(output).contains("Check arknet.redis.username");
    }

    @Test
    void anUnreachableServerLetsTheApplicationStartAndIsFoundLater() throws IOException {
        try (RedisServer server = RedisServer.builder().start()) {
            server.stop();
            try (var context = start(server, "")) {
                HealthIndicator health = context.getBean("arknetRedisHealthContributor", HealthIndicator.class);
                assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
                assertThat(output).contains("Starting without Redis");

                server.start();

                await().until(() -> server.connectedClients() == 1);
                // The server counts a connection before its handshake is over.
                await().untilAsserted(
                                () -> assertThat(health.health().getStatus()).isEqualTo(Status.UP));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fail_fast: true", "client_options.reconnect: false"})
    void anUnreachableServerStopsStartUpIfAskedOrIfTheClientWouldNeverRetry(String yaml) {
        try (RedisServer server = RedisServer.builder().start()) {
            server.stop();

            assertThat(report(server, yaml)).contains(server.host() + ":" + server.port(), "arknet.redis.fail_fast");
        }
    }

    @Test
    void aFrozenServerCountsAsUnreachable() throws IOException {
        try (RedisServer server = RedisServer.builder().start()) {
            server.freeze();
            try (var context = start(server, "client_options.connect_timeout: 200ms")) {
                assertThat(context.getBean(RedisClient.class).status().connected())
                        .isFalse();
            }
        }
    }
}
