package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.Applications.swapped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.data.cache.ArknetCacheWriter;
import io.arknet.redis.spring.ArknetRedisAutoConfiguration;
import io.arknet.redis.spring.ArknetRedisConnectionDetails;
import io.arknet.redis.spring.internal.StartupException;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.boot.testcontainers.service.connection.ServiceConnectionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.testcontainers.containers.Container;

@ExtendWith(OutputCaptureExtension.class)
class SettingsTest {
    @RegisterExtension
    static RedisServer open = RedisServer.builder().build();

    @RegisterExtension
    static RedisServer locked = RedisServer.builder()
            .password("s3cret")
            .user("app", "app-s3cret", "~*", "+@all")
            .build();

    @Test
    void winsOverLettuceUnderBootsBeanName() {
        swapped(open).run(context -> {
            assertThat(context).hasSingleBean(RedisConnectionFactory.class);
            assertThat(context.getBean("redisConnectionFactory")).isInstanceOf(ArknetConnectionFactory.class);
            context.getBean(StringRedisTemplate.class).opsForValue().set("who", "us");
            assertThat(open.command("GET", "who")).isEqualTo("us");
        });
    }

    @Test
    void backsOffForTheApplicationsFactoryAndStillAimsTheClient() {
        swapped(open)
                .withBean(LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(open.host(), open.port()))
                .run(context -> {
                    assertThat(context)
                            .doesNotHaveBean(ArknetConnectionFactory.class)
                            .doesNotHaveBean(ArknetCacheWriter.class);
                    assertThat(context.getBean(RedisClient.class)
                                    .connectOptions()
                                    .port())
                            .isEqualTo(open.port());
                });
    }

    @Test
    void turnedOffItLeavesSentinelToLettuce() {
        swapped()
                .withPropertyValues(
                        "arknet.redis.enabled=false",
                        "spring.data.redis.sentinel.master=main",
                        "spring.data.redis.sentinel.nodes=" + open.host() + ":" + open.port())
                .run(context -> assertThat(context).hasSingleBean(LettuceConnectionFactory.class));
    }

    @Test
    void springsPropertiesApplyAndOtherDriversTuningIsMappedOrLogged(CapturedOutput log) {
        locked.version().assume("Redis 6.2", "CLIENT INFO");
        swapped(locked)
                .withPropertyValues(
                        "spring.data.redis.username=app",
                        "spring.data.redis.password=app-s3cret",
                        "spring.data.redis.database=3",
                        "spring.data.redis.client-name=billing",
                        "spring.data.redis.timeout=1500",
                        "spring.data.redis.connect-timeout=3s",
                        "spring.data.redis.lettuce.pool.maxActive=1",
                        "spring.data.redis.lettuce.pool.max-wait=300ms",
                        "spring.data.redis.lettuce.pool.min-idle=2",
                        "spring.data.redis.jedis.pool.max-active=-1")
                .run(context -> {
                    RedisClient client = context.getBean(RedisClient.class);
                    assertThat(client.call("CLIENT", "INFO").asString())
                            .contains(" name=billing ", " db=3 ", " user=app ");
                    assertThat(client.options().commandTimeout()).isEqualTo(Duration.ofMillis(1500));
                    assertThat(client.options().connectTimeout()).isEqualTo(Duration.ofSeconds(3));
                    RedisPool pool = context.getBean(RedisPool.class);
                    try (Lease only = pool.acquire(Duration.ofSeconds(10))) {
                        assertThat(only.call("CLIENT", "INFO").asString()).contains(" db=3 ", " user=app ");
                        // Sooner than the 5 s that a pool waits by default.
                        assertThat(pool.acquireAsync())
                                .failsWithin(Duration.ofSeconds(4))
                                .withThrowableOfType(ExecutionException.class)
                                .withMessageContaining("max_connections 1");
                    }
                });
        assertThat(log).contains("spring.data.redis.lettuce.pool.min-idle", "jedis.pool.max-active has no effect");
    }

    @Test
    void springsUrlOverridesItsOtherPropertiesAsInBoot() {
        ConnectOptions options = connectOptions(swapped(open)
                .withPropertyValues(
                        "spring.data.redis.url=redis://s3cret@" + locked.host() + ":" + locked.port() + "/2",
                        "spring.data.redis.username=nobody",
                        "spring.data.redis.database=5"));

        assertThat(options.port()).isEqualTo(locked.port());
        assertThat(options.username()).isNull();
        assertThat(options.password()).isEqualTo("s3cret");
        assertThat(options.database()).isEqualTo(2);
    }

    @Test
    void exactlyTheSettingsWithoutEffectAreLogged(CapturedOutput log) {
        connectOptions(swapped()
                .withPropertyValues(
                        "spring.data.redis.url=" + open.url(),
                        "spring.data.redis.database=5",
                        "spring.data.redis.pool.max-active=4",
                        "spring.data.redis.timeout=9s",
                        "arknet.redis.client_options.command_timeout=2s",
                        "spring.data.redis.connectTimeout=3s",
                        "spring.data.redis.listener.auto-startup=false",
                        "spring.data.redis.repositories.enabled=false")
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new SystemEnvironmentPropertySource(
                                "test-systemEnvironment",
                                Map.of(
                                        "SPRING_DATA_REDIS_CLIENT_NAME",
                                        "billing",
                                        "SPRING_DATA_REDIS_PASSWORD",
                                        "s3cret")))));

        String line = log.getAll()
                .lines()
                .filter(text -> text.contains("have no effect"))
                .findFirst()
                .orElseThrow();
        assertThat(line.replaceAll(".*\\[|]|spring.data.redis.", "").split(", ", -1))
                .containsExactlyInAnyOrder("database", "pool.max-active", "timeout", "password");
        assertThat(log).doesNotContain("s3cret");
    }

    @Test
    void aRefusedPasswordThatYamlReadAsANumberGetsTheHintToQuoteIt() {
        swapped(locked)
                .withInitializer(context -> context.getEnvironment()
                        .getPropertySources()
                        .addFirst(new MapPropertySource("yaml", Map.of("spring.data.redis.password", 5349))))
                .run(context -> assertThat(context.getStartupFailure())
                        .satisfies(failure -> assertThat(action(failure))
                                .contains("spring.data.redis.password")
                                .containsIgnoringCase("quote")));
    }

    private static String action(Throwable failure) {
        return failure instanceof StartupException report ? report.analysis().getAction() : action(failure.getCause());
    }

    @Test
    void ourPropertiesOverrideSpringsOneByOne() {
        locked.version().assume("Redis 6.2", "CLIENT INFO");
        swapped(locked)
                .withPropertyValues(
                        "spring.data.redis.username=app",
                        "spring.data.redis.password=outdated",
                        "spring.data.redis.database=3",
                        "spring.data.redis.timeout=9s",
                        "arknet.redis.password=app-s3cret",
                        "arknet.redis.database=0",
                        "arknet.redis.client_options.command_timeout=2s")
                .run(context -> {
                    RedisClient client = context.getBean(RedisClient.class);
                    assertThat(client.call("CLIENT", "INFO").asString()).contains(" db=0 ", " user=app ");
                    assertThat(client.options().commandTimeout()).isEqualTo(Duration.ofSeconds(2));
                });
    }

    @Test
    void oneServersLoginIsNotSentToAnother(CapturedOutput log) {
        ConnectOptions options = connectOptions(swapped(locked)
                .withPropertyValues(
                        "spring.data.redis.password=s3cret",
                        "spring.data.redis.database=3",
                        "arknet.redis.url=" + open.url()));

        assertThat(options.port()).isEqualTo(open.port());
        assertThat(options.password()).isNull();
        assertThat(options.database()).isZero();
        assertThat(log).contains("names another server").doesNotContain("s3cret");
    }

    @Test
    void aLoginForTheSameServerOrForNoneInParticularApplies() {
        for (ApplicationContextRunner runner : List.of(swapped(locked), swapped())) {
            ConnectOptions options = connectOptions(
                    runner.withPropertyValues("spring.data.redis.password=s3cret", "arknet.redis.url=" + locked.url()));

            assertThat(options.password()).isEqualTo("s3cret");
        }
    }

    @Test
    void connectionDetailsTakeThePlaceOfTheProperties() {
        ConnectOptions options = connectOptions(swapped(locked)
                .withPropertyValues("spring.data.redis.password=s3cret", "spring.data.redis.cluster.max-redirects=3")
                .withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
                    @Override
                    public Standalone getStandalone() {
                        return Standalone.of(open.host(), open.port(), 4);
                    }
                }));

        assertThat(options.port()).isEqualTo(open.port());
        assertThat(options.password()).isNull();
        assertThat(options.database()).isEqualTo(4);
    }

    static class Containers {
        @Bean
        @ServiceConnection(name = "redis")
        Container<?> redis() {
            Container<?> standIn = mock();
            when(standIn.getHost()).thenReturn(locked.host());
            when(standIn.getMappedPort(6379)).thenReturn(locked.port());
            when(standIn.getEnvMap()).thenReturn(Map.of("REDIS_PASSWORD", "s3cret"));
            return standIn;
        }
    }

    @Test
    void aContainerThatBothBootAndTheStarterRecogniseServesTheTemplate() {
        swapped(open)
                .withConfiguration(AutoConfigurations.of(ServiceConnectionAutoConfiguration.class))
                .withUserConfiguration(Containers.class)
                .withPropertyValues("spring.data.redis.ssl.bundle=production", "spring.data.redis.timeout=7s")
                .run(context -> {
                    assertThat(context)
                            .hasSingleBean(DataRedisConnectionDetails.class)
                            .hasSingleBean(ArknetRedisConnectionDetails.class);
                    context.getBean(StringRedisTemplate.class).opsForValue().set("where", "container");
                    assertThat(locked.command("GET", "where")).isEqualTo("container");
                    assertThat(context.getBean(RedisClient.class).options().commandTimeout())
                            .hasSeconds(7);
                });
    }

    @Test
    void aServerUnderBoot2sPrefixAloneStopsStartUp() {
        String old = "spring.redis.host=cache.invalid";

        assertThat(refusal(swapped().withPropertyValues(old, "spring.data.redis.port=" + open.port())))
                .contains("spring.redis.host", "is not read");
        assertThat(connectOptions(swapped(open).withPropertyValues(old)).port()).isEqualTo(open.port());
    }

    @Test
    void aStandaloneConfigurationBeanTakesThePlaceOfTheProperties() {
        RedisStandaloneConfiguration server = new RedisStandaloneConfiguration(locked.host(), locked.port());
        server.setPassword("s3cret");

        ConnectOptions options =
                connectOptions(swapped(open).withBean(RedisStandaloneConfiguration.class, () -> server));

        assertThat(options.port()).isEqualTo(locked.port());
        assertThat(options.password()).isEqualTo("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sentinel.master=main                     | spring.data.redis.sentinel.nodes
            sentinel.nodes=127.0.0.1:1               | spring.data.redis.sentinel.master
            cluster.max-redirects=3                  | spring.data.redis.cluster.nodes
            masterreplica.nodes=                     | spring.data.redis.masterreplica.nodes
            masterreplica.nodes=127.0.0.1:port       | spring.data.redis.masterreplica.nodes
            timeout=0                                | spring.data.redis.timeout
            connect-timeout=-1s                      | spring.data.redis.connect-timeout
            client-name=two words                    | spring.data.redis.client-name
            host=                                    | spring.data.redis.host
            host=${NO_SUCH_HOST_VARIABLE}            | spring.data.redis.host
            port=0                                   | spring.data.redis.port
            database=-1                              | spring.data.redis.database
            url=redis-sentinel://:s3cret@127.0.0.1:1 | spring.data.redis.url
            url=redis://:s3cret@127.0.0.1:port       | spring.data.redis.url
            """)
    void whatCannotBeHonouredStopsStartUpByName(String setting, String name) {
        assertThat(refusal(swapped(open).withPropertyValues("spring.data.redis." + setting)))
                .contains(name)
                .doesNotContain("s3cret");
    }

    @Test
    void anEmptyUrlDoesNotMeanLocalhost() {
        assertThat(refusal(swapped()
                        .withPropertyValues("spring.data.redis.url=", "spring.data.redis.port=" + open.port())))
                .contains("spring.data.redis.url is empty");
    }

    @Test
    void beansThatCannotBeHonouredStopStartUpByName() {
        assertThat(refusal(swapped(open)
                        .withBean(
                                "ha",
                                RedisSentinelConfiguration.class,
                                () -> new RedisSentinelConfiguration("main", Set.of()))))
                .contains("sentinel.nodes of the RedisSentinelConfiguration bean");
        assertThat(refusal(swapped(open).withBean("shards", RedisClusterConfiguration.class)))
                .contains("cluster.nodes of the RedisClusterConfiguration bean");
        assertThat(refusal(swapped(open)
                        .withBean(
                                "useSsl",
                                LettuceClientConfigurationBuilderCustomizer.class,
                                () -> builder -> builder.useSsl())))
                .contains("LettuceClientConfigurationBuilderCustomizer bean 'useSsl'");
        assertThat(refusal(swapped(open)
                        .withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
                            @Override
                            public Cluster getCluster() {
                                return List::of;
                            }
                        })))
                .contains("cluster.nodes of the DataRedisConnectionDetails bean");
    }

    @Test
    void aBadLocalCacheStopsStartUpByName() {
        ApplicationContextRunner local = swapped(open).withPropertyValues("arknet.redis.cache.local.enabled=true");

        assertThat(refusal(local.withPropertyValues("arknet.redis.protocol=resp2")))
                .contains("arknet.redis.cache.local.enabled needs RESP3");
        assertThat(refusal(local.withPropertyValues("arknet.redis.cache.local.max_bytes=0")))
                .contains("arknet.redis.cache.local.max_bytes");
    }

    /** The report of a start-up that must fail. */
    static String refusal(ApplicationContextRunner runner) {
        String[] report = new String[1];
        runner.run(context -> {
            assertThat(context).hasFailed();
            report[0] = NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure())
                    .getMessage();
        });
        return report[0];
    }

    static ConnectOptions connectOptions(ApplicationContextRunner runner) {
        ConnectOptions[] options = new ConnectOptions[1];
        runner.run(context -> {
            RedisClient client = context.getBean(RedisClient.class);
            assertThat(client.sync().ping()).isEqualTo("PONG");
            options[0] = client.connectOptions();
        });
        return options[0];
    }

    @Test
    void withoutTheDriverAServerThatOnlyBootsDetailsNameStopsStartUp() {
        // Should the check miss, the client goes to this test's server.
        ApplicationContextRunner starterAlone = new ApplicationContextRunner()
                .withConfiguration(
                        AutoConfigurations.of(ArknetRedisAutoConfiguration.class, DataRedisAutoConfiguration.class))
                .withPropertyValues("arknet.redis.port=" + open.port());
        ApplicationContextRunner withDetails =
                starterAlone.withBean(DataRedisConnectionDetails.class, () -> new DataRedisConnectionDetails() {
                    @Override
                    public Standalone getStandalone() {
                        return Standalone.of("cache.invalid", 6379);
                    }
                });

        assertThat(refusal(withDetails)).contains("The DataRedisConnectionDetails bean is not read");
        starterAlone.run(context -> assertThat(context).hasNotFailed());
        withDetails
                .withPropertyValues("arknet.redis.host=" + open.host())
                .run(context -> assertThat(context).hasNotFailed());
    }
}
