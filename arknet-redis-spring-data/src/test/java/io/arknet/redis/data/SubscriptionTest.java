package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.SubscriptionListener;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

class SubscriptionTest extends DriverTestBase {
    private final RecordingListener listener = new RecordingListener();

    @Test
    void aSubscriptionSurvivesARestartAndSaysWhenItIsBack() throws Exception {
        try (RedisConnection connection = factory.getConnection()) {
            subscribe(connection);

            server.restart();

            assertThat(listener.next()).isEqualTo("+channel 'news' 1");
            server.command("PUBLISH", "news", "back");
            assertThat(listener.next()).isEqualTo("['news', 'back', null]");
        }
    }

    @Test
    void closingTheConnectionEndsTheSubscriptionOnTheServer() throws Exception {
        RedisConnection connection = factory.getConnection();
        subscribe(connection);

        connection.close();

        assertThat(template.convertAndSend("news", "unheard")).isZero();
        assertThat(listener.next()).isEqualTo("-channel 'news' 0");
    }

    @Test
    void messagesKeepTheirOrderAcrossChannelsAndComeAheadOfTheNoticeOfLeaving() throws Exception {
        RedisConnection connection = factory.getConnection();
        subscribe(connection);
        connection.getSubscription().subscribe(b("sport"));
        assertThat(listener.next()).isEqualTo("+channel 'sport' 2");
        var pipeline = factory.client().pipeline();
        IntStream.range(0, 500).forEach(i -> pipeline.publish(i % 2 == 0 ? "news" : "sport", "" + i));

        pipeline.execute();
        connection.getSubscription().unsubscribe(b("sport"));

        for (int i = 0; i < 500; i++) {
            assertThat(listener.next()).isEqualTo("['%s', '%d', null]", i % 2 == 0 ? "news" : "sport", i);
        }
        assertThat(listener.next()).isEqualTo("-channel 'sport' 1");
        connection.close();
    }

    @Test
    void aListenerThatIsBusyWithOneMessageGetsTheNextBeforeUnsubscribingReturns() {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        RedisConnection connection = factory.getConnection();
        connection.subscribe(
                (message, pattern) -> {
                    long busyUntil = System.nanoTime() + (heard.isEmpty() ? 200_000_000 : 0);
                    while (System.nanoTime() < busyUntil) {
                        Thread.onSpinWait();
                    }
                    heard.add(new String(message.getBody(), UTF_8));
                },
                b("news"));
        template.convertAndSend("news", "first");
        template.convertAndSend("news", "second");

        connection.getSubscription().unsubscribe();

        assertThat(heard).containsExactly("first", "second");
    }

    @Test
    void aListenerCanLeaveAtItsFirstMessageOnABusyChannel() {
        var publishing = new ReactiveStringRedisTemplate(factory)
                .convertAndSend("busy", "")
                .repeat();
        Disposable publisher = Flux.merge(publishing, publishing, publishing).subscribe();
        try {
            for (int round = 0; round < 50; round++) {
                RedisConnection connection = factory.getConnection();
                CompletableFuture<Boolean> stayed = new CompletableFuture<>();
                connection.subscribe(
                        (message, pattern) -> {
                            connection.getSubscription().unsubscribe();
                            stayed.complete(connection.isSubscribed());
                        },
                        b("busy"));

                assertThat(stayed).succeedsWithin(Duration.ofSeconds(10)).isEqualTo(false);
            }
        } finally {
            publisher.dispose();
        }
    }

    @Test
    void closingTheClientFreesAContainersThread() {
        BlockingQueue<Thread> freed = startContainer(listener);
        assertThat(freed).isEmpty();

        factory.client().closeAndWait();

        await().until(() -> !freed.isEmpty());
    }

    @Test
    void aContainersThreadIsFreedIfTheClientEndsJustAsItHasSubscribed() {
        class Closer implements MessageListener, SubscriptionListener {
            @Override
            public void onMessage(Message message, byte[] pattern) {}

            @Override
            public void onChannelSubscribed(byte[] channel, long count) {
                factory.client().closeAndWait();
            }
        }

        BlockingQueue<Thread> freed = startContainer(new Closer());

        await().until(() -> !freed.isEmpty());
    }

    /** Returns a queue that gets the container's subscribing thread when that is free again. */
    private BlockingQueue<Thread> startContainer(MessageListener onNews) {
        BlockingQueue<Thread> freed = new LinkedBlockingQueue<>();
        RedisMessageListenerContainer container = new RedisMessageListenerContainer();
        container.setConnectionFactory(factory);
        container.setTaskExecutor(new SyncTaskExecutor());
        container.setSubscriptionExecutor(task -> new Thread(() -> {
                    task.run();
                    freed.add(Thread.currentThread());
                })
                .start());
        container.setMaxSubscriptionRegistrationWaitingTime(10_000);
        container.addMessageListener(onNews, new ChannelTopic("news"));
        container.afterPropertiesSet();
        container.start();
        return freed;
    }

    @Test
    void aSubscriptionThatCannotBeRestoredSaysThatItHasEnded() throws Exception {
        ClientOptions once = ClientOptions.builder().reconnect(false).build();
        RedisConnection connection = factory(server.url(), once).getConnection();
        subscribe(connection);

        server.command("CLIENT", "KILL", "TYPE", "pubsub");

        assertThat(listener.next()).isEqualTo("-channel 'news' 0");
        assertThat(connection.isSubscribed()).isFalse();
    }

    @Test
    void aRefusedChannelLeavesNoneOfItsCallSubscribed() {
        server.version().assume("Redis 6.2", "An ACL rule for channels");
        server.command("ACL", "SETUSER", "default", "resetchannels", "&a", "&c");
        RedisConnection connection = factory.getConnection();

        assertThatThrownBy(() -> connection.subscribe(listener, b("a"), b("b"), b("c")))
                .isInstanceOf(RedisSystemException.class)
                .hasMessageContaining("NOPERM");

        await().until(() -> factory.client().sync().pubsubChannels("*").isEmpty());
    }

    @Test
    void aContainerTakesPatternsAndMoreChannelsThanTheBudget() throws Exception {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        MessageListener collector = (message, pattern) -> heard.add(new String(message.getBody(), UTF_8));
        RedisMessageListenerContainer container = new RedisMessageListenerContainer();
        container.setConnectionFactory(factory(
                server.url(), ClientOptions.builder().maxPendingCommands(16).build()));
        container.setTaskExecutor(new SyncTaskExecutor());
        container.setSubscriptionExecutor(new SimpleAsyncTaskExecutor());
        container.setMaxSubscriptionRegistrationWaitingTime(10_000);
        container.addMessageListener(collector, new PatternTopic("p*"));
        IntStream.range(0, 100).forEach(i -> container.addMessageListener(collector, new ChannelTopic("c" + i)));
        container.afterPropertiesSet();
        container.start();
        try {
            container.addMessageListener(collector, new ChannelTopic("late"));
            container.removeMessageListener(collector, new ChannelTopic("c0"));

            assertThat(Stream.of("c0", "c99", "pq", "late").map(channel -> template.convertAndSend(channel, channel)))
                    .containsExactly(0L, 1L, 1L, 1L);
            await().untilAsserted(() -> assertThat(heard).containsExactlyInAnyOrder("c99", "pq", "late"));
        } finally {
            container.destroy();
        }
        await().until(() -> factory.client().sync().pubsubChannels("*").isEmpty());
    }

    private void subscribe(RedisConnection connection) throws InterruptedException {
        connection.subscribe(listener, b("news"));
        assertThat(listener.next()).isEqualTo("+channel 'news' 1");
    }
}
