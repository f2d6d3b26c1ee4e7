package io.arknet.redis.spring;

import static io.arknet.redis.spring.Applications.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.spring.internal.StartupException;
import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.mock.env.MockEnvironment;

/** A server that only Spring's own prefixes name must not turn into localhost. */
class UnreadPrefixesTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    /** Should the check miss, the client goes to this test's server. */
    private final ApplicationContextRunner onLocalhost =
            runner().withPropertyValues("arknet.redis.port=" + server.port());

    @ParameterizedTest
    @CsvSource({
        "spring.redis.host=cache.invalid, host",
        "spring.data.redis.host=cache.invalid, host",
        "spring.Data.Redis.HOST=${ONLY_SET_IN_PRODUCTION}, host",
        "spring.data.redis.url=redis://:s3cret@cache.invalid, url",
        "spring.redis.cluster.nodes[0]=cache.invalid:7000, cluster.nodes",
        "spring.data.redis.sentinel.nodes=cache.invalid:26379, sentinel.nodes",
        "spring.data.redis.masterreplica.nodes=cache.invalid:6379, servers",
        "spring.redis.database=3, database"
    })
    void aPropertyStopsStartUpAndNamesOurs(String setting, String ours) {
        assertStops(onLocalhost.withPropertyValues(setting), ours);
    }

    @ParameterizedTest
    @CsvSource({
        "SPRING_REDIS_HOST, host",
        "SPRING_DATA_REDIS_URL, url",
        "SPRING_DATA_REDIS_CLUSTER_NODES_0, cluster.nodes"
    })
    void soDoesAnEnvironmentVariable(String variable, String ours) {
        assertStops(withVariable(variable, "cache.invalid"), ours);
    }

    @Test
    void soDoesAnotherPortOfLocalhost() {
        OptionGroup settings =
                new OptionGroup(new MockEnvironment().withProperty("spring.redis.port", "6380"), OptionGroup.PREFIX);

        assertThatThrownBy(() -> UnreadPrefixes.check(
                        settings, OptionBeans.in(new DefaultListableBeanFactory()), ConnectOptions.defaults()))
                .hasMessageContaining("spring.redis.port");
    }

    @Test
    void whatNamesNoOtherServerIsPassedOver() {
        onLocalhost
                .withPropertyValues("spring.redis.host=localhost", "spring.redis.url=", "spring.data.redis.timeout=1s")
                .run(Applications::assertClientAndPoolWork);
    }

    @Test
    void aServerThatOurPrefixOrABeanNamesIsUsed() {
        List<ApplicationContextRunner> runners = List.of(
                runner(server),
                runner().withPropertyValues("arknet.redis.url=" + server.url()),
                runner().withBean(ArknetRedisConnectionDetails.class, () -> () -> ConnectOptions.fromUrl(server.url())),
                runner().withBean(
                                ConnectOptionsCustomizer.class,
                                () -> to -> to.host(server.host()).port(server.port())),
                runner().withBean(RedisClient.class, () -> RedisClient.connect(server.url())));

        for (ApplicationContextRunner runner : runners) {
            runner.withPropertyValues("spring.redis.host=cache.invalid", "spring.data.redis.port=1")
                    .run(Applications::assertClientAndPoolWork);
        }
    }

    private ApplicationContextRunner withVariable(String name, String value) {
        return onLocalhost.withInitializer(context -> context.getEnvironment()
                .getPropertySources()
                .addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", Map.of(name, value))));
    }

    private static void assertStops(ApplicationContextRunner runner, String ours) {
        runner.run(context -> {
            assertThat(context).hasFailed();
            StartupException report =
                    (StartupException) NestedExceptionUtils.getMostSpecificCause(context.getStartupFailure());
            assertThat(report.getMessage()).contains("is not read").doesNotContain("s3cret");
            assertThat(report.analysis().getAction()).startsWith("Set arknet.redis." + ours + ",");
        });
    }
}
