package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.arknet.redis.Lease;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ApplicationContext;

class HealthTest {
    @RegisterExtension
    final RedisServer redis =
            RedisServer.builder().user("probe", "s3cret", "+ping").build();

    private static Health client(ApplicationContext context) {
        return context.getBean("arknetRedisHealthContributor", HealthIndicator.class)
                .health();
    }

    private static Health pool(ApplicationContext context) {
        return context.getBean("arknetRedisPoolHealthContributor", HealthIndicator.class)
                .health();
    }

    private static List<Status> both(ApplicationContext context) {
        return List.of(client(context).getStatus(), pool(context).getStatus());
    }

    @Test
    void theClientReportsLatencyServerProtocolAndPending() {
        Applications.runner(redis).run(context -> {
            Health health = client(context);

            assertThat(health.getStatus()).isEqualTo(Status.UP);
            assertThat(health.getDetails())
                    .containsEntry("endpoint", redis.host() + ":" + redis.port())
                    .containsEntry("protocol", "resp3")
                    .containsKeys("server", "pendingCommands", "pendingBytes");
            assertThat((Double) health.getDetails().get("latencyMs")).isPositive();
            assertThat(redis.command("INFO", "server"))
                    .asString()
                    .contains("_version:" + health.getDetails().get("version"));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"resp2", "resp3"})
    void pingIsTheOnlyRightNeeded(String protocol) {
        Applications.runner(redis)
                .withPropertyValues(
                        "arknet.redis.username=probe",
                        "arknet.redis.password=s3cret",
                        "arknet.redis.protocol=" + protocol)
                .run(context -> {
                    assertThat(both(context)).containsOnly(Status.UP);
                    assertThat(client(context).getDetails()).containsEntry("protocol", protocol);
                });
    }

    @Test
    void aPingThatTheServerRefusesIsDown() {
        Applications.runner(redis).run(context -> {
            redis.command("ACL", "SETUSER", "default", "-ping");

            assertThat(both(context)).containsOnly(Status.DOWN);
            assertThat(client(context).getDetails().get("error")).asString().contains("NOPERM");
        });
    }

    @Test
    void aBusyPoolIsUpAndIsNotQueuedFor() {
        Applications.runner(redis)
                .withPropertyValues("arknet.redis.pool_options.max_connections=1")
                .run(context -> {
                    try (Lease held = context.getBean(RedisPool.class).acquire()) {
                        Health health = pool(context);

                        assertThat(health.getStatus()).isEqualTo(Status.UP);
                        assertThat(health.getDetails())
                                .containsEntry("busy", true)
                                .containsEntry("leased", 1)
                                .containsEntry("idle", 0)
                                .containsEntry("maxConnections", 1)
                                .containsEntry("returnSubmissionFailures", 0L);
                        assertThat(held.sync().ping()).isEqualTo("PONG");
                    }
                });
    }

    @Test
    void aFrozenServerIsDownWithinThreeSecondsWhateverTheTimeoutsAndUpAfterARestart() {
        Applications.runner(redis)
                .withPropertyValues(
                        "arknet.redis.client_options.command_timeout=1m",
                        "arknet.redis.client_options.connect_timeout=1m",
                        "arknet.redis.client_options.drain_timeout=1m",
                        "arknet.redis.pool_options.acquire_timeout=1m")
                .run(context -> {
                    RedisPool pool = context.getBean(RedisPool.class);
                    assertThat(both(context)).containsOnly(Status.UP);
                    await().until(() -> pool.diagnostics().idle() == 1);

                    redis.freeze();
                    // The pool's first check meets its idle connection, the second a new one.
                    for (int check = 0; check < 2; check++) {
                        assertThat(assertTimeout(Duration.ofSeconds(3), () -> both(context)))
                                .containsOnly(Status.DOWN);
                    }

                    assertThat(client(context).getDetails()).containsEntry("error", "PING got no reply within 750 ms.");

                    redis.restart();
                    await().untilAsserted(() -> assertThat(both(context)).containsOnly(Status.UP));
                });
    }

    @Test
    void aPoolOfOneDoesNotPassAFrozenServerOffAsBusy() {
        Applications.runner(redis)
                .withPropertyValues("arknet.redis.pool_options.max_connections=1")
                .run(context -> {
                    RedisPool pool = context.getBean(RedisPool.class);
                    pool.acquire().release();
                    await().until(() -> pool.diagnostics().idle() == 1);

                    redis.freeze();

                    for (int check = 0; check < 3; check++) {
                        assertThat(pool(context).getStatus())
                                .as("check %d", check)
                                .isEqualTo(Status.DOWN);
                    }
                    redis.thaw();
                });
    }

    @Test
    void eachContributorCanBeTurnedOff() {
        Applications.runner(redis)
                .withPropertyValues("management.health.arknet-redis-pool.enabled=false")
                .run(context -> assertThat(context)
                        .getBeanNames(HealthContributor.class)
                        .containsExactly("arknetRedisHealthContributor"));
        Applications.runner(redis)
                .withPropertyValues("management.health.arknet-redis.enabled=false")
                .run(context -> assertThat(context)
                        .getBeanNames(HealthContributor.class)
                        .containsExactly("arknetRedisPoolHealthContributor"));
    }
}
