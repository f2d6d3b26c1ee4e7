package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisAsyncCommands;
import io.arknet.redis.RedisClient;
import io.arknet.redis.support.Gate;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.SlotMove;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Pops that are cancelled just after they have taken an element, while their slot moves. */
class ClusterAbandonedPopsTest extends ClusterScenario {
    private static final int SLOT = RedisCluster.slot("b");

    private SlotMove move;

    @AfterEach
    void moveTheSlotBack() {
        move.finish();
        cluster.moveSlot(SLOT, primaries.get(0));
    }

    @Test
    void oneOnTheImportingNodeIsPutBackBeforeTheClientHasClosed() {
        RedisClient client = connect();
        RedisClient producer = connect();
        move = cluster.beginMove(SLOT, primaries.get(1));
        Future<?> pop = client.async().blpop(Duration.ZERO, "b");
        awaitBlocked(primaries.get(1), 1);

        cancelUnseen(pop, client.async(), () -> producer.sync().rpush("b", "job"));
        client.closeAndWait();

        assertThat(producer.sync().lrange("b", 0, -1)).containsExactly("job");
    }

    @Test
    void oneOnALeaseIsPutBackOnTheImportingNode() {
        RedisClient client = connect();
        try (Lease lease = client.pool(PoolOptions.defaults()).acquire("b")) {
            Future<?> pop = lease.async().blpop(Duration.ZERO, "b");
            awaitBlocked(primaries.get(0), 1);

            cancelUnseen(pop, client.async(), () -> {
                primaries.get(0).command("RPUSH", "b", "job");
                move = cluster.beginMove(SLOT, primaries.get(1));
            });

            await().untilAsserted(
                            () -> assertThat(client.sync().lrange("b", 0, -1)).containsExactly("job"));
            assertThat(lease.sync().ping()).isEqualTo("PONG");
        }
    }

    /** Holds the IO thread meanwhile, so that the pop is cancelled with its reply unread. */
    private void cancelUnseen(Future<?> pop, RedisAsyncCommands<String, String> sameIoThread, Runnable push) {
        try (Gate gate = new Gate()) {
            var held = sameIoThread.blpop(Duration.ZERO, "a").thenRun(gate::pass);
            primaries.get(2).command("RPUSH", "a", "go");
            gate.awaitReached();
            push.run();
            assertThat(pop.cancel(false)).isTrue();
            assertThat(held).isNotDone();
        }
    }
}
