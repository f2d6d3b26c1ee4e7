package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.FaultRelay;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;

class ClientPoolTest extends FeatureTest {
    private static final List<BiConsumer<Lease, String>> WRITES = List.of(
            (lease, value) -> lease.sync().set("k", value),
            (lease, value) -> lease.call("SET", "k", value),
            (lease, value) -> lease.call("EVAL", "redis.call('SET', KEYS[1], ARGV[1])", "1", "k", value),
            (lease, value) -> {
                var pipeline = lease.pipeline();
                pipeline.set("k", value);
                pipeline.execute();
            },
            (lease, value) -> {
                var transaction = lease.transaction();
                transaction.set("k", value);
                transaction.execute();
            });

    @Test
    void aLeasesWritesShowAtOnceInItsClientsCache() {
        // The relay holds back the server's notice, as a network may.
        try (FaultRelay relay = FaultRelay.to(server)) {
            relay.fragment(1);
            RedisClient far = clients.connect(relay.url());
            var cached = far.cached().sync();
            try (Lease lease = far.pool().acquire()) {
                for (int i = 0; i < 100; i++) {
                    cached.get("k");
                    WRITES.get(i % WRITES.size()).accept(lease, "v" + i);
                    assertThat(cached.get("k")).isEqualTo("v" + i);

                    lease.call("MULTI");
                    lease.call("SET", "k", "queued");
                    assertThat(cached.get("k")).isEqualTo("v" + i);
                    lease.call("EXEC");
                    assertThat(cached.get("k")).isEqualTo("queued");
                }
            }
            far.closeAndWait();
        }
    }

    @Test
    void closingAPoolLeavesItsClientAndTheOtherPoolsAlone() {
        RedisPool shared = client.pool();
        RedisPool other = client.pool(PoolOptions.defaults());
        assertThat(client.pool()).isSameAs(shared).isNotSameAs(other);

        shared.closeAndWait();

        assertThat(redis.ping()).isEqualTo("PONG");
        other.acquire().release();
        client.pool().acquire().release();
    }

    @Test
    void aPoolRunsOnItsClientsIoThreadWithItsOwnOptions() {
        RedisPool pool = client.pool(PoolOptions.builder()
                .clientConfiguration(own -> own.commandTimeout(ofMillis(50)))
                .build());
        try (Lease lease = pool.acquire()) {
            server.freeze();
            try {
                var patient = client.async().ping();
                assertThatThrownBy(lease.sync()::ping)
                        .isInstanceOfSatisfying(
                                RedisException.class,
                                late -> assertThat(late.code()).isEqualTo(ErrorCode.TIMEOUT));
                assertThat(patient).isNotDone();
            } finally {
                server.thaw();
            }
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("arknet-redis-pool"));
    }

    @Test
    void aPoolsGracefulCloseFinishesItsCallsAndClosesOnlyItsConnections() {
        RedisPool pool = client.pool(PoolOptions.defaults());
        var accepted = pool.acquire().async().incr("n");

        pool.closeAndWait();

        assertThat(accepted).isCompletedWithValue(1L);
        notRun(CLOSED, pool::acquire);
        awaitConnections(1);
    }

    @Test
    void closingAClientFailsItsPoolsWaiters() {
        RedisPool pool = client.pool(PoolOptions.builder().maxConnections(1).build());
        Lease only = pool.acquire();
        var waiter = pool.acquireAsync();
        await().until(() -> pool.diagnostics().waiters() == 1);

        client.close();
        pool.closeAndWait();

        assertThat(waiter).isCompletedExceptionally();
        notRun(CLOSED, () -> only.sync().ping());
    }

    @Test
    void aPoolOutlivesAClientThatDoesNotReconnect() {
        RedisClient once = clients.track(RedisClient.connect(
                ConnectOptions.fromUrl(server.url()),
                ClientOptions.builder().reconnect(false).build()));
        RedisPool pool = once.pool();

        server.command("CLIENT", "KILL", "TYPE", "normal");
        await().until(() -> !once.status().connected());

        try (Lease lease = pool.acquire()) {
            assertThat(lease.sync().ping()).isEqualTo("PONG");
        }
    }

    @Test
    void closingAClientClosesItsPoolsAlsoLaterOnes() {
        RedisPool pool = client.pool();

        client.close();

        notRun(CLOSED, pool::acquire);
        notRun(CLOSED, client.pool(PoolOptions.defaults())::acquire);
    }

    @Test
    void aGracefulCloseLetsALeasesCallsFinish() {
        var accepted = client.pool().acquire().async().incr("n");

        client.closeAndWait();

        assertThat(accepted).isCompletedWithValue(1L);
        awaitConnections(0);
    }

    @Test
    void aThreadWhoseInterruptIsSetGetsALeaseAndKeepsItsInterrupt() {
        RedisPool pool = client.pool();
        Thread.currentThread().interrupt();
        try {
            pool.acquire().release();
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
