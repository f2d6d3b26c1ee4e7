package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.Applications.address;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.testkit.RedisServer;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.health.DataRedisReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.ReactiveHealthContributor;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.health.registry.HealthContributorRegistry;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Which clients and health checks an application ends up with. */
class BackingOffTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    @EnableAutoConfiguration
    static class Plain {}

    @EnableAutoConfiguration(exclude = DataRedisAutoConfiguration.class)
    static class Excluding {}

    static class OwnFactoryOnOurClient {
        @Bean
        RedisConnectionFactory factory(RedisClient client, RedisPool pool) {
            return new ArknetConnectionFactory(client, pool);
        }
    }

    @Test
    void excludingBootsAutoConfigurationTurnsUsOff() {
        String exclude = "spring.autoconfigure.exclude=" + DataRedisAutoConfiguration.class.getName();
        for (var runner : new ApplicationContextRunner[] {
            application(Excluding.class), application(Plain.class).withPropertyValues(exclude)
        }) {
            runner.run(context -> {
                assertThat(context).doesNotHaveBean(RedisClient.class).doesNotHaveBean(RedisConnectionFactory.class);
                assertThat(health(context)).isEmpty();
            });
        }
        application(Excluding.class)
                .withPropertyValues("arknet.redis.enabled=true")
                .run(context -> assertThat(context)
                        .hasSingleBean(RedisClient.class)
                        .doesNotHaveBean(RedisConnectionFactory.class));
    }

    @Test
    void besideAnotherFactoryTheClientWaitsToBeAskedFor() {
        try (RedisServer other = RedisServer.builder().start()) {
            application(Plain.class)
                    .withBean(
                            LettuceConnectionFactory.class,
                            () -> new LettuceConnectionFactory(other.host(), other.port()))
                    .run(context -> {
                        assertThat(context).doesNotHaveBean(ArknetConnectionFactory.class);
                        assertThat(health(context)).isEmpty();
                        assertThat(server.connectedClients()).isZero();

                        assertThat(context.getBean(RedisClient.class).sync().ping())
                                .isEqualTo("PONG");
                        assertThat(health(context)).containsEntry("arknetRedis", Status.UP);
                    });
        }
    }

    @Test
    void anApplicationsFactoryCanUseTheStartersClient() {
        application(OwnFactoryOnOurClient.class, Plain.class)
                .run(context -> assertThat(health(context))
                        .containsEntry("arknetRedis", Status.UP)
                        .containsEntry("arknetRedisPool", Status.UP));
    }

    @Test
    void turningBootsHealthCheckOffTurnsOffThoseNotEnabledByName() {
        ApplicationContextRunner off =
                application(Plain.class).withPropertyValues("management.health.redis.enabled=false");

        off.run(context -> assertThat(health(context)).isEmpty());
        off.withPropertyValues("management.health.arknet-redis.enabled=true")
                .run(context -> assertThat(health(context)).containsOnlyKeys("arknetRedis"));
    }

    @Test
    void theRedisContributorGivesUpOnAFrozenServerAtItsOwnDeadline() {
        application(Plain.class).run(context -> {
            HealthIndicator redis = context.getBean("redisHealthContributor", HealthIndicator.class);
            assertThat(redis.health().getDetails().get("version")).asString().matches("\\d+\\..*");

            server.freeze();
            Health frozen = redis.health();
            var onWebFlux = (ReactiveHealthIndicator) ReactiveHealthContributor.adapt(redis);
            Health reactively = onWebFlux.health().block();
            server.thaw();

            assertThat(frozen.getStatus()).isEqualTo(Status.DOWN);
            assertThat(frozen.getDetails()).containsEntry("error", "INFO got no reply within 750 ms.");
            assertThat(reactively).isEqualTo(frozen);
            assertThat(context)
                    .hasSingleBean(ReactiveRedisConnectionFactory.class)
                    .doesNotHaveBean(DataRedisReactiveHealthIndicator.class);
        });
    }

    private ApplicationContextRunner application(Class<?>... configurations) {
        return new ApplicationContextRunner()
                .withUserConfiguration(configurations)
                .withPropertyValues(address(server));
    }

    private static Map<String, Status> health(ApplicationContext context) {
        Map<String, Status> statuses = new TreeMap<>();
        context.getBean(HealthContributorRegistry.class).forEach(entry -> {
            Health health =
                    entry.name().matches("(?i).*redis.*") ? ((HealthIndicator) entry.contributor()).health() : null;
            if (health != null) {
                statuses.put(entry.name(), health.getStatus());
            }
        });
        return statuses;
    }
}
