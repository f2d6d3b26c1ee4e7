package io.arknet.redis.spring;

import static io.arknet.redis.spring.Applications.assertClientAndPoolWork;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.TestCertificates;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.util.unit.DataSize;

@ExtendWith(OutputCaptureExtension.class)
class AutoConfigurationTest {
    @RegisterExtension
    static final RedisServer redis = RedisServer.builder().build();

    @RegisterExtension
    static final RedisServer secured =
            RedisServer.builder().mutualTls().password("s3cret").build();

    private final ApplicationContextRunner runner = Applications.runner(redis);

    private static RedisClient ownClient(RedisServer server) {
        return RedisClient.start(ConnectOptions.fromUrl(server.url()), ClientOptions.defaults());
    }

    @Test
    void providesAClientAndAPool(CapturedOutput output) {
        runner.withPropertyValues("arknet.redis.database=3", "arknet.redis.client_name=billing")
                .run(context -> {
                    assertClientAndPoolWork(context);
                    assertThat(redis.command("CLIENT", "LIST")).asString().containsPattern("name=billing .* db=3 ");
                });
        assertThat(output).doesNotContain("WARN");
    }

    @Test
    void worksWithoutActuator() {
        runner.withClassLoader(
                        new FilteredClassLoader("org.springframework.boot.health", "org.springframework.boot.actuate"))
                .run(context -> {
                    assertClientAndPoolWork(context);
                    assertThat(context).doesNotHaveBean(HealthContributor.class);
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", "off"})
    void enabledFalseTurnsEverythingOff(String off) {
        runner.withPropertyValues("arknet.redis.enabled=" + off, "arknet.redis.password=${UNSET}")
                .run(context -> assertThat(context)
                        .doesNotHaveBean(RedisClient.class)
                        .doesNotHaveBean(RedisPool.class)
                        .doesNotHaveBean(HealthContributor.class));
    }

    @Test
    void thePoolBacksOffForTheApplicationsOwn() {
        ConnectOptions connect = ConnectOptions.fromUrl(redis.url());
        runner.withBean(
                        "own",
                        RedisPool.class,
                        () -> RedisPool.create(connect, ClientOptions.defaults(), PoolOptions.defaults()))
                .run(context -> {
                    assertThat(context).getBeanNames(RedisPool.class).containsExactly("own");
                    assertClientAndPoolWork(context);
                });
    }

    @Test
    void besideTheApplicationsOwnClientThePoolTakesItsServerLoginAndTls(CapturedOutput output) {
        TestCertificates files = secured.certificates();
        ConnectOptions connect = ConnectOptions.builder()
                .host(secured.host())
                .port(secured.port())
                .password("s3cret")
                .build();
        ClientOptions options = ClientOptions.builder()
                .tlsCertificateAuthority(files.certificateAuthority())
                .tlsCertificateFile(files.clientCertificate())
                .tlsPrivateKeyFile(files.clientKey())
                .build();
        runner.withBean("own", RedisClient.class, () -> RedisClient.start(connect, options))
                .withPropertyValues("arknet.redis.pool_options.client_configuration.tls=false")
                .run(context -> {
                    assertThat(context).getBeanNames(RedisClient.class).containsExactly("own");
                    assertClientAndPoolWork(context);
                });
        assertThat(output).contains("does not apply [arknet.redis.host, arknet.redis.port]");
    }

    @Test
    void thePoolDoesNotGuessBetweenTwoClients() {
        runner.withBean("one", RedisClient.class, () -> ownClient(redis))
                .withBean("two", RedisClient.class, () -> ownClient(redis))
                .run(context -> assertThat(context).hasNotFailed().doesNotHaveBean(RedisPool.class));
    }

    @Test
    void tlsFilesArePathsOrResourceLocations() throws Exception {
        TestCertificates files = secured.certificates();
        Path authority = files.certificateAuthority();
        String key = Base64.getEncoder().encodeToString(Files.readAllBytes(files.clientKey()));
        URL[] classPath = {authority.getParent().toUri().toURL()};
        try (URLClassLoader loader = new URLClassLoader(classPath, getClass().getClassLoader())) {
            Applications.runner(secured)
                    .withClassLoader(loader)
                    .withPropertyValues(
                            "arknet.redis.password=s3cret",
                            "arknet.redis.client_options.tls_certificate_authority=classpath:"
                                    + authority.getFileName(),
                            "arknet.redis.client_options.tls_certificate_file=" + files.clientCertificate(),
                            "arknet.redis.client_options.tls_private_key_file=base64:" + key,
                            "arknet.redis.pool_options.certificate_authority=" + authority.toUri())
                    .run(Applications::assertClientAndPoolWork);
        }
    }

    @ConfigurationProperties("own")
    record OwnProperties(Duration delay, DataSize size) {}

    @EnableConfigurationProperties(OwnProperties.class)
    static class WithOwnProperties {}

    @Test
    void theApplicationsOtherPropertiesKeepSpringsFormats() {
        ApplicationContextRunner own = runner.withUserConfiguration(WithOwnProperties.class);

        own.withPropertyValues("own.delay=5")
                .run(context ->
                        assertThat(context.getBean(OwnProperties.class).delay()).hasMillis(5));
        own.withPropertyValues("own.size=16 Mi")
                .run(context -> assertThat(context).getFailure().hasCauseInstanceOf(BindException.class));
    }

    @ConfigurationPropertiesScan("io.arknet")
    static class ScanningOurPackage {}

    @Test
    void aPropertiesScanOverOurPackageChangesNothing() {
        runner.withUserConfiguration(ScanningOurPackage.class)
                .withPropertyValues("arknet.redis.client_options.command_timeout=2 seconds")
                .run(context -> assertThat(
                                context.getBean(RedisClient.class).options().commandTimeout())
                        .hasSeconds(2));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void thePoolHasItsOwnQueueForAsyncCalls(boolean poolQueues) {
        Applications.runner(redis)
                .withPropertyValues(
                        "arknet.redis.client_options.max_pending_commands=1",
                        "arknet.redis.client_options.max_queued_bytes=" + (poolQueues ? "0" : "1 MiB"),
                        "arknet.redis.pool_options.client_configuration.max_queued_bytes="
                                + (poolQueues ? "1 MiB" : "0"))
                .run(context -> {
                    try (Lease lease = context.getBean(RedisPool.class).acquire()) {
                        RedisFuture<?> first;
                        CompletableFuture<?> second;
                        redis.freeze();
                        try {
                            first = lease.async().ping();
                            await().until(first::mayHaveRun); // Only then is it sure to count against the limit.
                            second = lease.async().ping();
                        } finally {
                            redis.thaw();
                        }
                        first.join();
                        assertThat(second.handle((pong, failure) ->
                                                failure instanceof RedisException e ? e.code() : pong)
                                        .join())
                                .isEqualTo(poolQueues ? "PONG" : ErrorCode.QUEUE_FULL);
                    }
                });
    }
}
