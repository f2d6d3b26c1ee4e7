package io.arknet.redis.spring;

import static io.arknet.redis.spring.Applications.assertClientAndPoolWork;
import static io.arknet.redis.spring.Applications.refusal;
import static io.arknet.redis.spring.Applications.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CachedClient;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import jakarta.annotation.PreDestroy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;

class SecondClientTest {
    @RegisterExtension
    static final RedisServer main = RedisServer.builder().build();

    @RegisterExtension
    final RedisServer billing = RedisServer.builder().password("s3cret").build();

    static class Billing {
        @Bean(defaultCandidate = false, destroyMethod = "")
        RedisClient billingClient(ArknetRedisFactory redis) {
            return redis.client("billing.redis");
        }

        @Bean(defaultCandidate = false, destroyMethod = "")
        RedisPool billingPool(ArknetRedisFactory redis, @Qualifier("billingClient") RedisClient client) {
            return redis.pool("billing.redis", client);
        }
    }

    record Ledger(@Qualifier("billingClient") RedisClient client) {
        @PreDestroy
        void sayGoodbye() {
            client.sync().incr("goodbyes");
        }
    }

    private ApplicationContextRunner both() {
        return runner(main)
                .withUserConfiguration(Billing.class)
                .withPropertyValues("billing.redis.url=" + billing.url(), "billing.redis.password=s3cret");
    }

    @Test
    void aWriteOnItsPoolShowsAtOnceInItsLocalCache() {
        both().run(context -> {
            CachedClient cached =
                    context.getBean("billingClient", RedisClient.class).cached();
            try (Lease lease = context.getBean("billingPool", RedisPool.class).acquire()) {
                for (int i = 0; i < 200; i++) {
                    long written = lease.sync().incr("n");
                    assertThat(cached.sync().get("n")).isEqualTo("" + written);
                }
            }
        });
    }

    @Test
    void eachClientAndPoolHasItsOwnServerOptionsAndHealth() {
        both().withPropertyValues(
                        "billing.redis.clientOptions.command-timeout=7 seconds",
                        "billing.redis.pool_options.max_connections=3")
                .withBean(ConnectOptionsCustomizer.class, () -> options -> options.database(5))
                .withBean(ClientOptionsCustomizer.class, () -> options -> options.maxPendingCommands(77))
                .run(context -> {
                    assertClientAndPoolWork(context);
                    RedisClient client = context.getBean("billingClient", RedisClient.class);
                    RedisPool pool = context.getBean("billingPool", RedisPool.class);
                    try (Lease lease = pool.acquire()) {
                        lease.sync().set("whose", "billing");
                    }

                    assertThat(billing.command("KEYS", "*")).isEqualTo(List.of("whose"));
                    assertThat(client.options().commandTimeout()).hasSeconds(7);
                    assertThat(client.options().maxPendingCommands()).isEqualTo(77);
                    assertThat(pool.diagnostics().maxConnections()).isEqualTo(3);
                    assertThat(context.getBean(RedisClient.class).options().commandTimeout())
                            .hasSeconds(5);

                    billing.stop();
                    assertThat(status(context, "arknetRedis", "billingClient")).isEqualTo(Status.DOWN);
                    assertThat(status(context, "arknetRedisPool", "billingPool"))
                            .isEqualTo(Status.DOWN);
                    await().until(() ->
                            status(context, "arknetRedis", "arknetRedisClient").equals(Status.UP));
                });
    }

    @Test
    void itShutsDownGracefullyAfterTheBeansThatUseIt() {
        both().withUserConfiguration(Ledger.class).run(context -> {
            Lease lease = context.getBean("billingPool", RedisPool.class).acquire();
            billing.command("CLIENT", "PAUSE", "500", "WRITE");
            CompletableFuture<Long> leased = lease.async().incr("leased");
            lease.release();

            context.close();

            assertThat(leased).isCompletedWithValue(1L);
        });

        assertThat(billing.command("GET", "goodbyes")).isEqualTo("1");
        await().until(() -> billing.connectedClients() == 0);
    }

    @ParameterizedTest
    @CsvSource({
        "pasword=x, Did you mean billing.redis.password?",
        "client_options.command_timeout=5, billing.redis.client_options.command_timeout",
        "url=, Nothing under billing.redis names a server",
        "shutdown_timeout=1s, is an option under arknet.redis only",
        "password=wrong, WRONGPASS",
    })
    void itsMistakesStopStartUpUnderItsOwnPrefix(String setting, String report) {
        assertThat(refusal(both().withPropertyValues("billing.redis." + setting)))
                .contains(report);
    }

    @Test
    void thePrefixCannotOverlapTheStartersOwn() {
        runner(main)
                .run(context -> assertThatIllegalArgumentException()
                        .isThrownBy(
                                () -> context.getBean(ArknetRedisFactory.class).client("arknet.redis.billing"))
                        .withMessageContaining("overlaps arknet.redis"));
    }

    private static Status status(ApplicationContext context, String contributor, String bean) {
        var all = context.getBean(contributor + "HealthContributor", CompositeHealthContributor.class);
        return ((HealthIndicator) all.getContributor(bean)).health().getStatus();
    }
}
