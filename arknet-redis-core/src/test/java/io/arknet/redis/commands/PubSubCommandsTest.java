package io.arknet.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.MessageListener;
import io.arknet.redis.RedisPubSub;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PubSubCommandsTest extends TypedCommandTest {
    private final BlockingQueue<byte[]> payloads = new LinkedBlockingQueue<>();
    private final MessageListener<String, byte[]> listener = message -> payloads.add(message.payload());
    private RedisPubSub<String, byte[]> pubSub;

    @BeforeEach
    void awaitTheEarlierTestsSubscribersLeaving() {
        await().until(() -> redis.pubsubChannels("*").isEmpty()
                && (!version().isAtLeast("Redis 7.0")
                        || redis.pubsubShardchannels("*").isEmpty())
                && redis.pubsubNumpat() == 0);
        pubSub = clients.connect(target(), options -> {}).pubSub(Codec.bytes());
    }

    @Test
    void publishCountsTheSubscriptionsReached() throws Exception {
        // On another channel, because a cluster may still be passing the message on when the subscriptions begin.
        assertThat(redis.publish("empty", "unheard")).isZero();
        pubSub.subscribe(listener, NON_ASCII);
        pubSub.psubscribe(listener, "grö*");

        // A cluster counts only the subscribers of the node that publishes.
        assertThat(binary.publish(NON_ASCII.getBytes(UTF_8), BINARY)).isBetween(clustered ? 0L : 2L, 2L);
        assertThat(payloads.take()).isEqualTo(BINARY);
    }

    @Test
    void spublishReachesOnlyShardSubscribers() throws Exception {
        pubSub.subscribe(listener, "news");
        assertThat(redis.spublish("news", "unheard")).isZero();
        pubSub.ssubscribe(listener, "news");

        assertThat(redis.spublish("news", NON_ASCII)).isEqualTo(1);
        assertThat(payloads.take()).asString(UTF_8).isEqualTo(NON_ASCII);
    }

    @Test
    void channelsAndPatternsAreListedAndCounted() {
        assertThat(redis.pubsubChannels("*")).isEmpty();
        assertThat(redis.pubsubNumpat()).isZero();
        pubSub.subscribe(listener, "news", NON_ASCII);
        pubSub.psubscribe(listener, "a*", "n*");

        assertThat(redis.pubsubChannels("g*")).containsExactly(NON_ASCII);
        assertThat(redis.pubsubNumsub("news", "none")).containsExactly(entry("news", 1L), entry("none", 0L));
        assertThat(redis.pubsubNumsub()).isEmpty();
        assertThat(redis.pubsubNumpat()).isEqualTo(2);
    }

    @Test
    void shardChannelsAreListedAndCountedApart() {
        pubSub.subscribe(listener, "plain");
        assertThat(redis.pubsubShardchannels("*")).isEmpty();
        pubSub.ssubscribe(listener, "news", NON_ASCII);

        assertThat(redis.pubsubShardchannels("g*")).containsExactly(NON_ASCII);
        assertThat(redis.pubsubShardnumsub("news", "plain")).containsExactly(entry("news", 1L), entry("plain", 0L));
    }
}
