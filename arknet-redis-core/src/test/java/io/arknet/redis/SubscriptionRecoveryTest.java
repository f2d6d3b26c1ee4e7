package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Subscriptions after the IO thread has run out of heap. */
class SubscriptionRecoveryTest {
    @RegisterExtension
    static final RedisCluster CLUSTER =
            RedisCluster.builder().replicasPerPrimary(0).build();

    /** Counts down the subscription logic's readings of the clock. The one that reaches zero throws. */
    final AtomicInteger readingsLeft = new AtomicInteger();

    final IoThread io = new IoThread("exhausted") {
        @Override
        public long now() {
            if (readingsLeft.get() > 0 && isCurrent() && isInPubSub() && readingsLeft.decrementAndGet() == 0) {
                throw new OutOfMemoryError("Made by the test");
            }
            return super.now();
        }
    };

    final List<String> heard = new CopyOnWriteArrayList<>();
    RedisClient client;

    @BeforeEach
    void connect() {
        client = RedisClient.start(
                ConnectOptions.builder()
                        .cluster(ClusterOptions.of(CLUSTER.nodes().get(0)))
                        .build(),
                ClientOptions.defaults(),
                () -> io,
                InetAddress::getAllByName);
        client.sync().ping();
    }

    @AfterEach
    void close() {
        client.closeAndWait();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aShardChannelFollowsItsSlotWhereverAnErrorStrikes(int reading) {
        client.pubSub().ssubscribe(message -> heard.add(message.payload()), "a");
        RedisServer next = CLUSTER.primaryOf(CLUSTER.primaryOf("a").equals(CLUSTER.primaryOf("b")) ? "c" : "b");
        readingsLeft.set(reading);

        CLUSTER.moveSlot(RedisCluster.slot("a"), next);

        await().until(() -> next.command("SPUBLISH", "a", "after") != null && !heard.isEmpty());
        assertThat(readingsLeft).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void subscribingEndsWhereverAnErrorStrikes(int reading) {
        readingsLeft.set(reading);

        var subscribing = client.pubSub().subscribeAsync(message -> {}, "news");

        await().until(subscribing::isDone);
        assertThat(readingsLeft).hasValue(0);
    }

    private static boolean isInPubSub() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().contains(".internal.pubsub.")));
    }
}
