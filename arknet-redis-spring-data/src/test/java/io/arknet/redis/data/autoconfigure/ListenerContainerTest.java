package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.Applications.swapped;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.beans.factory.config.RuntimeBeanReference;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.SyncTaskExecutor;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import org.springframework.data.redis.listener.Topic;

class ListenerContainerTest {
    private static final String NAME = "redisMessageListenerContainer";

    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final MessageListener collector = (message, pattern) -> heard.add(new String(message.getBody(), UTF_8));

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneThreadOrNoneGetsEveryMessageInOrderAcrossChannels(boolean synchronous) {
        ExecutorService oneThread = Executors.newSingleThreadExecutor();
        try {
            listeningOn(synchronous ? new SyncTaskExecutor() : oneThread).run(context -> {
                var pipeline = context.getBean(RedisClient.class).pipeline();
                IntStream.range(0, 600)
                        .forEach(i -> pipeline.publish(List.of("a", "b", "px").get(i % 3), "" + i));

                pipeline.execute();

                await().until(() -> heard.size() == 600);
                assertThat(heard)
                        .isEqualTo(IntStream.range(0, 600)
                                .mapToObj(Integer::toString)
                                .toList());
            });
        } finally {
            oneThread.shutdownNow();
        }
    }

    @Test
    void itRidesOutAKillAStallAndAnOutage() {
        listeningOn(new SyncTaskExecutor())
                .withPropertyValues(
                        "spring.data.redis.timeout=300ms", "arknet.redis.client_options.heartbeat_interval=100ms")
                .run(context -> {
                    var container = context.getBean(RedisMessageListenerContainer.class);

                    server.command("CLIENT", "KILL", "TYPE", "pubsub");
                    awaitHearing("a", "after the kill");

                    server.freeze();
                    await().during(Duration.ofSeconds(1)).until(container::isListening);
                    server.thaw();
                    awaitHearing("b", "after the stall");

                    server.stop();
                    await().during(Duration.ofSeconds(1)).until(container::isListening);
                    server.start();
                    awaitHearing("px", "after the outage");
                });
    }

    @Test
    void noThreadOfBootsContainerKeepsTheJvmAlive() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        swapped(server).run(context -> {
            context.getBean(RedisMessageListenerContainer.class).addMessageListener(collector, new ChannelTopic("a"));
            awaitHearing("a", "hello");

            await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> !thread.isDaemon() && !before.contains(thread))
                    .extracting(Thread::getName)
                    .noneMatch(name -> name.startsWith(NAME) || name.startsWith("arknet")));
        });
    }

    @Test
    void aListenerCanBeAddedWhileTheOnlyChannelIsRemoved() {
        swapped(server).run(context -> {
            var container = context.getBean(RedisMessageListenerContainer.class);
            MessageListener leaving = (message, pattern) -> {};
            container.addMessageListener(leaving, new ChannelTopic("old"));
            // The container asks a topic for its name after noting the listener, and before subscribing.
            Topic removesTheOther = new ChannelTopic("new") {
                @Override
                public String getTopic() {
                    container.removeMessageListener(leaving);
                    return super.getTopic();
                }
            };

            assertThat(CompletableFuture.runAsync(() -> container.addMessageListener(collector, removesTheOther)))
                    .succeedsWithin(Duration.ofSeconds(10));

            awaitHearing("new", "hello");
        });
    }

    @Test
    void removingAListenerDoesNotWaitForOneThatIsBusy() {
        CountDownLatch removed = new CountDownLatch(1);
        MessageListener busy = (message, pattern) -> {
            heard.add("busy");
            await().atMost(Duration.ofMinutes(1)).until(() -> removed.getCount() == 0);
        };
        withContainer(new SyncTaskExecutor(), container -> {
                    container.addMessageListener(busy, new ChannelTopic("a"));
                    container.addMessageListener(collector, new ChannelTopic("b"));
                })
                .withPropertyValues("spring.data.redis.timeout=1m")
                .run(context -> {
                    var container = context.getBean(RedisMessageListenerContainer.class);
                    awaitHearing("a", "busy");

                    var removing = CompletableFuture.runAsync(() -> {
                        container.removeMessageListener(collector);
                        container.removeMessageListener(busy);
                        container.addMessageListener(collector, new ChannelTopic("c"));
                    });

                    assertThat(removing).succeedsWithin(Duration.ofSeconds(10));
                    removed.countDown();
                    awaitHearing("c", "hello");
                });
    }

    private ApplicationContextRunner listeningOn(Executor executor) {
        return withContainer(
                executor,
                container -> container.addMessageListener(
                        collector, List.of(new ChannelTopic("a"), new ChannelTopic("b"), new PatternTopic("p*"))));
    }

    private ApplicationContextRunner withContainer(
            Executor executor, Consumer<RedisMessageListenerContainer> listeners) {
        RedisMessageListenerContainer container = new RedisMessageListenerContainer();
        container.setTaskExecutor(executor);
        container.setMaxSubscriptionRegistrationWaitingTime(10_000);
        listeners.accept(container);
        BeanDefinitionCustomizer onOurFactory = definition -> definition
                .getPropertyValues()
                .add("connectionFactory", new RuntimeBeanReference("redisConnectionFactory"));
        return swapped(server).withBean(NAME, RedisMessageListenerContainer.class, () -> container, onOurFactory);
    }

    private void awaitHearing(String channel, String text) {
        await().until(() -> {
            server.command("PUBLISH", channel, text);
            return heard.contains(text);
        });
    }
}
