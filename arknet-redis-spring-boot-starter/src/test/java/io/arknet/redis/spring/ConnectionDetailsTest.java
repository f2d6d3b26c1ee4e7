package io.arknet.redis.spring;

import static io.arknet.redis.spring.Applications.assertClientAndPoolWork;
import static io.arknet.redis.spring.Applications.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetailsFactories;
import org.springframework.boot.docker.compose.core.ConnectionPorts;
import org.springframework.boot.docker.compose.core.ImageReference;
import org.springframework.boot.docker.compose.core.RunningService;
import org.springframework.boot.docker.compose.service.connection.DockerComposeConnectionSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.mock.env.MockEnvironment;
import org.testcontainers.containers.Container;

/** No container runs here: Boot's own machinery is given stand-ins that publish the port of a real server. */
@ExtendWith(OutputCaptureExtension.class)
class ConnectionDetailsTest {
    @RegisterExtension
    static final RedisServer open = RedisServer.builder().build();

    @RegisterExtension
    static final RedisServer locked = RedisServer.builder().password("s3cret").build();

    @RegisterExtension
    static final RedisServer secured = RedisServer.builder().tls().build();

    @ParameterizedTest
    @CsvSource({
        "redis:7, REDIS_PASSWORD, s3cret",
        "docker.io/library/redis, REDIS_PASSWORD, s3cret",
        "valkey/valkey:8, VALKEY_EXTRA_FLAGS, --save 60 1 --requirepass s3cret",
        "redis/redis-stack, REDIS_ARGS, --requirepass \"s3cret\" --appendonly yes",
        "redis/redis-stack-server, REDIS_ARGS, --requirepass s3cret",
        "bitnami/redis, REDIS_PASSWORD, s3cret",
        "bitnamilegacy/valkey, VALKEY_PASSWORD, s3cret",
    })
    void aComposeServiceGivesTheServerAndItsPassword(String image, String variable, String value) {
        withDetails(compose(image, locked, Map.of(variable, value), Map.of()))
                .run(Applications::assertClientAndPoolWork);
    }

    @Test
    void anotherImageIsServedOnlyIfItsLabelSaysSo() {
        Map<String, String> label = Map.of("org.springframework.boot.service-connection", "valkey");

        assertThat(compose("mycorp/cache", open, Map.of(), Map.of())).isNull();
        withDetails(compose("mycorp/cache", open, Map.of(), label)).run(Applications::assertClientAndPoolWork);
    }

    @Test
    void aComposeServicesBundleTakesThePlaceOfTlsFiles() {
        Map<String, String> labels = Map.of(
                "org.springframework.boot.sslbundle.pem.truststore.certificate",
                "file:" + secured.certificates().certificateAuthority());

        withDetails(compose("redis", secured, Map.of(), labels))
                .withPropertyValues("arknet.redis.client_options.tls_certificate_authority=/only/in/production.pem")
                .run(Applications::assertClientAndPoolWork);
    }

    static class Containers {
        @Bean
        @ServiceConnection(name = "valkey/valkey")
        Container<?> valkey() {
            Container<?> container = mock();
            when(container.getHost()).thenReturn(locked.host());
            when(container.getEnvMap()).thenReturn(Map.of("VALKEY_PORT_NUMBER", "7000"));
            when(container.getMappedPort(7000)).thenReturn(locked.port());
            when(container.getCommandParts()).thenReturn(new String[] {"valkey-server", "--requirepass", "s3cret"});
            return container;
        }
    }

    @Test
    void aServiceConnectionGivesTheServerAndItsPassword() {
        runner(open)
                .withConfiguration(AutoConfigurations.of(ServiceConnectionAutoConfiguration.class))
                .withUserConfiguration(Containers.class)
                .withPropertyValues("arknet.redis.client_options.tls=true")
                .run(context -> {
                    assertClientAndPoolWork(context);
                    assertThat(locked.command("GET", "key")).isEqualTo(context.getId());
                });
    }

    @Test
    void aContainerTakesThePlaceOfWhatDescribesTheServerAndOfNothingElse(CapturedOutput log) {
        withDetails(compose("redis", open, Map.of(), Map.of()))
                .withPropertyValues(
                        "arknet.redis.username=production",
                        "arknet.redis.password=${ONLY_SET_IN_PRODUCTION}",
                        "arknet.redis.database=3",
                        "arknet.redis.ssl.bundle=production",
                        "arknet.redis.pool_options.certificate_authority=/only/in/production.pem",
                        "arknet.redis.client_name=billing",
                        "arknet.redis.protocol=resp2",
                        "arknet.redis.client_options.command_timeout=7s")
                .run(context -> {
                    assertClientAndPoolWork(context);
                    RedisClient client = context.getBean(RedisClient.class);
                    assertThat(client.call("CLIENT", "INFO").asString())
                            .contains(" name=billing ", " db=0 ", " resp=2");
                    assertThat(client.options().commandTimeout()).hasSeconds(7);
                });

        assertThat(log).containsPattern("WARN.*TLS is off.*arknet.redis.password.*arknet.redis.ssl.bundle");
    }

    @Test
    void aPlainContainerInPlaceOfATlsUrlGivesAWarning(CapturedOutput log) {
        withDetails(compose("redis", open, Map.of(), Map.of()))
                .withPropertyValues("arknet.redis.url=" + secured.url())
                .run(Applications::assertClientAndPoolWork);

        assertThat(log).containsPattern("WARN.*TLS is off.*arknet.redis.url");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "client_options.tls=true",
                "client_options.tls_server_name=localhost",
                "url=rediss://127.0.0.1:1",
                "url=rediss://:${ONLY_SET_IN_PRODUCTION}@${NOR_THIS}"
            })
    void theApplicationsDetailsCannotTurnTlsOff(String setting) {
        ApplicationContextRunner runner =
                withDetails(() -> withoutTls(secured)).withPropertyValues("arknet.redis." + setting);

        assertThat(Applications.refusal(runner)).contains("unable to find valid certification path");
    }

    @ParameterizedTest
    @CsvSource({"client_options.tls_certificate_authority=AUTHORITY", "ssl.bundle=redis"})
    void theApplicationsDetailsUseTheCertificatesOfTheProperties(String setting) {
        String authority = "file:" + secured.certificates().certificateAuthority();

        withDetails(() -> withoutTls(secured))
                .withPropertyValues(
                        "spring.ssl.bundle.pem.redis.truststore.certificate=" + authority,
                        "arknet.redis." + setting.replace("AUTHORITY", authority))
                .run(Applications::assertClientAndPoolWork);
    }

    @Test
    void theApplicationsDetailsCannotTurnThePoolsTlsOff() {
        withDetails(() -> withoutTls(open))
                .withPropertyValues("arknet.redis.pool_options.client_configuration.tls=true")
                .run(context -> {
                    RedisPool pool = context.getBean(RedisPool.class);
                    PoolOptions options =
                            context.getBean(ArknetRedisFactory.class).optionsOf(pool);
                    assertThat(options.clientOptions(ClientOptions.defaults()).tls())
                            .isTrue();
                });
    }

    @ParameterizedTest
    @CsvSource({
        "sentinel.tls=true, false",
        "sentinel.tls_server_name=localhost, false",
        "client_options.tls=true, false",
        "sentinel.tls=false, true"
    })
    void sentinelsUseTlsIfTheDetailsOrThePropertiesAskForIt(String setting, boolean detailsAsk) {
        SentinelOptions.Builder sentinels = SentinelOptions.builder()
                .nodes(List.of(secured.host() + ":" + secured.port()))
                .master("main");
        if (detailsAsk) {
            sentinels.tls(true);
        }
        ApplicationContextRunner runner = withDetails(() ->
                        ConnectOptions.builder().sentinel(sentinels.build()).build())
                .withPropertyValues("arknet.redis." + setting);

        assertThat(Applications.refusal(runner)).contains("unable to find valid certification path");
    }

    private static ConnectOptions withoutTls(RedisServer server) {
        return ConnectOptions.builder().host(server.host()).port(server.port()).build();
    }

    @Test
    void detailsThatAskForTlsUseTheTlsProperties() {
        withDetails(() -> ConnectOptions.fromUrl(secured.url()))
                .withPropertyValues("arknet.redis.client_options.tls_certificate_authority="
                        + secured.certificates().certificateAuthority())
                .run(Applications::assertClientAndPoolWork);
    }

    @Test
    void detailsCanNameSentinels() {
        try (SentinelGroup group = SentinelGroup.builder().start()) {
            SentinelOptions sentinels = SentinelOptions.builder()
                    .nodes(group.sentinelAddresses())
                    .master(group.masterName())
                    .build();

            withDetails(() -> ConnectOptions.builder().sentinel(sentinels).build())
                    .run(context -> {
                        assertClientAndPoolWork(context);
                        assertThat(group.primary().command("GET", "key")).isEqualTo(context.getId());
                    });
        }
    }

    /** The properties name a server that would refuse the client. */
    private static ApplicationContextRunner withDetails(ArknetRedisConnectionDetails details) {
        return runner(locked).withBean(ArknetRedisConnectionDetails.class, () -> details);
    }

    private static ArknetRedisConnectionDetails compose(
            String image, RedisServer server, Map<String, String> variables, Map<String, String> labels) {
        ConnectionPorts ports = mock();
        when(ports.get(6379)).thenReturn(server.port());
        RunningService service = mock();
        when(service.image()).thenReturn(ImageReference.of(image));
        when(service.host()).thenReturn(server.host());
        when(service.ports()).thenReturn(ports);
        when(service.env()).thenReturn(variables);
        when(service.labels()).thenReturn(labels);
        DockerComposeConnectionSource source = BeanUtils.instantiateClass(
                BeanUtils.getResolvableConstructor(DockerComposeConnectionSource.class),
                service,
                new MockEnvironment());
        return (ArknetRedisConnectionDetails) new ConnectionDetailsFactories(null)
                .getConnectionDetails(source, false)
                .get(ArknetRedisConnectionDetails.class);
    }
}
