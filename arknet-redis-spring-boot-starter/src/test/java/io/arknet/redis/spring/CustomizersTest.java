package io.arknet.redis.spring;

import static io.arknet.redis.spring.Applications.assertClientAndPoolWork;
import static io.arknet.redis.spring.Applications.refusal;
import static io.arknet.redis.spring.Applications.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Credentials;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;

class CustomizersTest {
    @RegisterExtension
    final RedisServer redis = RedisServer.builder()
            .password("default-s3cret")
            .user("app", "first", "~*", "+@all")
            .build();

    /** Declared against their order. */
    static class Customizers {
        @Bean
        @Order(2)
        ConnectOptionsCustomizer lastName() {
            return options -> options.clientName(options.build().clientName() + "-2");
        }

        @Bean
        @Order(1)
        ConnectOptionsCustomizer firstName() {
            return options -> options.clientName(options.build().clientName() + "-1");
        }

        @Bean
        @Order(2)
        ClientOptionsCustomizer doubleTheQueue() {
            return options -> options.maxPendingCommands(options.build().maxPendingCommands() * 2);
        }

        @Bean
        @Order(1)
        ClientOptionsCustomizer lengthenTheQueue() {
            return options -> options.maxPendingCommands(options.build().maxPendingCommands() + 1);
        }

        @Bean
        @Order(2)
        PoolOptionsCustomizer doubleThePool() {
            return options -> options.maxConnections(options.build().maxConnections() * 2);
        }

        @Bean
        @Order(1)
        PoolOptionsCustomizer growThePool() {
            return options -> options.maxConnections(options.build().maxConnections() + 1);
        }
    }

    @Test
    void customizersRunInOrderAfterTheProperties() {
        runner(redis)
                .withUserConfiguration(Customizers.class)
                .withPropertyValues(
                        "arknet.redis.password=default-s3cret",
                        "arknet.redis.client_name=app",
                        "arknet.redis.client_options.max_pending_commands=10",
                        "arknet.redis.pool_options.max_connections=2")
                .run(context -> {
                    RedisPool pool = context.getBean(RedisPool.class);
                    assertThat(context.getBean(RedisClient.class).options().maxPendingCommands())
                            .isEqualTo(22);
                    assertThat(pool.diagnostics().maxConnections()).isEqualTo(6);
                    try (Lease lease = pool.acquire()) {
                        assertThat(lease.call("CLIENT", "GETNAME").asString()).isEqualTo("app-1-2");
                    }
                });
    }

    @Test
    void aCustomizersBadValueIsNotBlamedOnAProperty() {
        runner(redis)
                .withBean(ClientOptionsCustomizer.class, () -> options -> options.maxPendingCommands(0))
                .run(context ->
                        assertThat(context).getFailure().rootCause().hasMessageStartingWith("max_pending_commands"));
    }

    @Test
    void clientAndPoolFollowARotatedPassword() {
        AtomicReference<String> vault = new AtomicReference<>("first");
        runner(redis)
                .withBean(RedisCredentialsSupplier.class, () -> () -> new Credentials("app", vault.get()))
                .run(context -> {
                    assertClientAndPoolWork(context);

                    redis.command("ACL", "SETUSER", "app", "resetpass", ">second");
                    vault.set("second");
                    redis.command("CLIENT", "KILL", "USER", "app");

                    await().ignoreExceptions().untilAsserted(() -> assertClientAndPoolWork(context));
                    assertThat(context.getBean(RedisClient.class)
                                    .call("ACL", "WHOAMI")
                                    .asString())
                            .isEqualTo("app");
                });
    }

    @Test
    void anOpenConnectionFollowsASuppliedLoginThatExpires() {
        redis.command("ACL", "SETUSER", "next", "on", ">second", "~*", "+@all");
        AtomicReference<Credentials> vault = new AtomicReference<>(new Credentials("app", "first", Instant.now()));
        runner(redis).withBean(RedisCredentialsSupplier.class, () -> vault::get).run(context -> {
            RedisClient client = context.getBean(RedisClient.class);
            long id = client.call("CLIENT", "ID").asLong();

            vault.set(new Credentials("next", "second", Instant.now().plusSeconds(900)));

            await().until(() -> client.call("ACL", "WHOAMI").asString().equals("next"));
            assertThat(client.call("CLIENT", "ID").asLong()).isEqualTo(id);
        });
    }

    @ParameterizedTest
    @CsvSource({"password, s3cret", "username, app", "url, redis://:s3cret@127.0.0.1:PORT"})
    void aSupplierBesideAFixedLoginStopsStartUpByName(String option, String value) {
        String setting = "arknet.redis." + option + "=" + value.replace("PORT", "" + redis.port());

        assertThat(refusal(runner(redis)
                        .withBean(RedisCredentialsSupplier.class, () -> () -> new Credentials("app", "first"))
                        .withPropertyValues(setting)))
                .contains("RedisCredentialsSupplier bean gives the login, but so does arknet.redis." + option)
                .doesNotContain("s3cret");
    }
}
