package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ShutdownTest {
    @RegisterExtension
    final RedisServer redis = RedisServer.builder().build();

    @AfterEach
    void noThreadOrConnectionIsLeft() {
        assertThat(Applications.libraryThreads()).isEmpty();
        redis.thaw();
        await().until(() -> redis.connectedClients() == 0);
    }

    record ClientUser(RedisClient client) {
        @PreDestroy
        void sayGoodbye() {
            client.sync().incr("goodbyes");
        }
    }

    record PoolUser(RedisPool pool) {
        @PreDestroy
        void sayGoodbye() {
            try (Lease lease = pool.acquire()) {
                lease.sync().incr("goodbyes");
            }
        }
    }

    @Test
    void preDestroyMethodsCanStillUseRedis() {
        Applications.runner(redis)
                .withUserConfiguration(ClientUser.class, PoolUser.class)
                .run(context -> assertThat(context).hasNotFailed());

        assertThat(redis.command("GET", "goodbyes")).isEqualTo("2");
    }

    @Test
    void requestsInFlightFinish() {
        Applications.runner(redis).run(context -> {
            Lease lease = context.getBean(RedisPool.class).acquire();
            RedisClient client = context.getBean(RedisClient.class);
            redis.command("CLIENT", "PAUSE", "500", "WRITE");
            CompletableFuture<Long> leased = lease.async().incr("leased");
            CompletableFuture<Long> shared = client.async().incr("shared");
            lease.release();

            context.close();

            assertThat(leased).isCompletedWithValue(1L);
            assertThat(shared).isCompletedWithValue(1L);
        });
    }

    @Test
    void whatOutlastsTheShutdownTimeoutFailsAsClosed() {
        Applications.runner(redis)
                .withPropertyValues("arknet.redis.shutdown_timeout=200ms")
                .run(context -> {
                    Lease lease = context.getBean(RedisPool.class).acquire();
                    RedisClient client = context.getBean(RedisClient.class);
                    redis.freeze();
                    // Under the default of 10 s, their own 5 s deadline would fail these first.
                    List<CompletableFuture<Long>> stuck =
                            List.of(lease.async().incr("n"), client.async().incr("n"));

                    context.close();

                    assertThat(stuck)
                            .allSatisfy(call -> assertThat(call)
                                    .failsWithin(Duration.ZERO)
                                    .withThrowableThat()
                                    .havingCause()
                                    .isInstanceOfSatisfying(
                                            RedisException.class,
                                            e -> assertThat(e.code()).isEqualTo(ErrorCode.CLOSED)));
                });
    }

    @Test
    void theClientGetsOnlyWhatThePoolLeftOfTheBudgetEvenIfThePoolFails() {
        List<Duration> clientGrace = new ArrayList<>();
        RedisShutdown shutdown = new RedisShutdown(Duration.ofMillis(50));
        shutdown.add(clientGrace::add);
        shutdown.add(grace -> {
            long end = System.nanoTime() + grace.toNanos();
            await().until(() -> System.nanoTime() - end > 0);
            throw new IllegalStateException("the pool did not close");
        });

        shutdown.destroy();

        assertThat(clientGrace).containsExactly(Duration.ofMillis(1));
    }

    @Test
    void pausingAndRestartingTheContextClosesNothing() {
        Applications.runner(redis).run(context -> {
            RedisClient client = context.getBean(RedisClient.class);
            RedisPool pool = context.getBean(RedisPool.class);

            context.pause();
            context.restart();
            context.stop();
            context.start();

            assertThat(client.sync().incr("n")).isEqualTo(1);
            try (Lease lease = pool.acquire()) {
                assertThat(lease.sync().incr("n")).isEqualTo(2);
            }
        });
    }
}
