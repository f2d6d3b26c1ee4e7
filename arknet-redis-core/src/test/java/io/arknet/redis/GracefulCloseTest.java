package io.arknet.redis;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;

/** What {@code closeAndWait} must finish although it runs on a blocking connection. */
@SuppressWarnings("FutureReturnValueIgnored") // The server shows what the calls did.
class GracefulCloseTest extends FaultScenario {
    @Test
    void anAcceptedPipelineWithWaitRunsInItsTurn() {
        RedisClient client = connect();
        client.async().set("k", "first");
        var pipeline = client.pipeline();
        pipeline.append("k", ", second");
        pipeline.waitForReplicas(1, ofMillis(50));
        var waited = pipeline.executeAsync();
        client.async().append("k", ", third");

        client.closeAndWait();

        assertThat(waited).isCompleted();
        assertThat(server().command("GET", "k")).isEqualTo("first, second, third");
    }

    @Test
    void anElementGoesBackThroughAnotherConnectionIfItsOwnWasHalfClosed() {
        RedisPool pool = RedisPool.create(
                relayed().protocol(Protocol.RESP2).build(), options().build(), PoolOptions.defaults());
        try (pool) {
            Lease lease = pool.acquire();
            lease.call("WATCH", "other");
            var pop = written(lease.callAsync("BLPOP", "jobs", "0"));
            await().until(() -> server().command("INFO", "clients").toString().contains("blocked_clients:1"));
            relay().delay(ofMillis(100));
            server().command("RPUSH", "jobs", "job");
            boolean cancelled = pop.cancel(false);

            pool.closeAndWait(ofSeconds(20));

            assertThat(server().command("LLEN", "jobs")).isEqualTo(cancelled ? 1L : 0L);
        }
    }
}
