package io.arknet.redis.data.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.data.cache.ArknetCacheWriter;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.event.EventListener;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.annotation.RedisListener;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.RedisOperations;
import org.springframework.data.redis.core.SessionCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamReadRequest;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.session.Session;
import org.springframework.session.data.redis.RedisIndexedSessionRepository;
import org.springframework.session.events.SessionCreatedEvent;

/** An application that knows only Spring's own Redis API, run before and after its server restarts. */
public final class WholeApplication implements Runnable {
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableCaching
    @Import({Inbox.class, Prices.class})
    static class Application {
        @Bean(initMethod = "start", destroyMethod = "stop")
        StreamMessageListenerContainer<String, MapRecord<String, String, String>> orders(
                RedisConnectionFactory factory, Inbox inbox) {
            var container = StreamMessageListenerContainer.create(
                    factory,
                    StreamMessageListenerContainerOptions.builder()
                            .pollTimeout(Duration.ofMillis(200))
                            .errorHandler(outage -> {})
                            .build());
            container.register(
                    StreamReadRequest.builder(StreamOffset.fromStart("orders"))
                            .cancelOnError(outage -> false)
                            .build(),
                    order -> inbox.received.add("order " + order.getValue().get("item")));
            return container;
        }

        /** Boot 4.0 has no {@code @RedisListener}. */
        @Bean
        @ConditionalOnMissingClass("org.springframework.data.redis.annotation.RedisListener")
        RedisMessageListenerContainer news(RedisConnectionFactory factory, Inbox inbox) {
            var container = new RedisMessageListenerContainer();
            container.setConnectionFactory(factory);
            container.addMessageListener(
                    (message, pattern) -> inbox.onNews(new String(message.getBody(), UTF_8)), new ChannelTopic("news"));
            return container;
        }
    }

    static class Inbox {
        final List<String> received = new CopyOnWriteArrayList<>();

        @RedisListener(topic = "news")
        void onNews(String text) {
            received.add("news " + text);
        }

        @EventListener
        void onSession(SessionCreatedEvent event) {
            received.add("session " + event.getSessionId());
        }
    }

    static class Prices {
        @Cacheable("prices")
        CompletableFuture<String> price(String item) {
            return CompletableFuture.completedFuture(item + " at " + System.nanoTime());
        }
    }

    @Override
    public void run() {
        try (RedisServer redis = RedisServer.builder().start()) {
            new WebApplicationContextRunner()
                    .withUserConfiguration(Application.class)
                    .withPropertyValues(Applications.address(redis))
                    .withPropertyValues(
                            "spring.session.data.redis.repository-type=indexed",
                            "spring.data.redis.listener.recovery.delay=100ms",
                            "arknet.redis.cache.local.enabled=true")
                    .run(context -> {
                        exercise(context, redis, "before");

                        redis.restart();

                        await().until(() -> health(context).equals(Status.UP));
                        exercise(context, redis, "after");
                    });
        }
    }

    private static void exercise(ApplicationContext context, RedisServer redis, String round) {
        assertThat(health(context)).isEqualTo(Status.UP);
        useTemplate(context.getBean(StringRedisTemplate.class));
        useRepository(context.getBean(People.class), round);
        useCache(context, redis);
        useListeners(context, redis, round);
        useSessions(context, round);
    }

    private static Status health(ApplicationContext context) {
        return context.getBean("redisHealthContributor", HealthIndicator.class)
                .health()
                .getStatus();
    }

    private static void useTemplate(StringRedisTemplate template) {
        template.opsForValue().set("count", "1", Duration.ofMinutes(1));
        List<Object> results = template.execute(new SessionCallback<>() {
            @Override
            public <K, V> List<Object> execute(RedisOperations<K, V> bound) {
                template.watch("count");
                template.multi();
                template.opsForValue().increment("count");
                template.opsForList().rightPush("log", "counted");
                return template.exec();
            }
        });

        assertThat(results).containsExactly(2L, 1L);
        assertThat(template.getExpire("count")).isBetween(1L, 60L);
        assertThatThrownBy(() -> template.opsForValue().get("log")).isInstanceOf(DataAccessException.class);
    }

    private static void useRepository(People people, String round) {
        Person ada = people.save(new Person("1", "Ada", round));
        people.save(new Person("2", "Alan", "elsewhere"));

        assertThat(people.findByCity(round)).containsExactly(ada);
        people.deleteById("1");
        assertThat(people.findByCity(round)).isEmpty();
        assertThat(people.count()).isOne();
    }

    private static void useCache(ApplicationContext context, RedisServer redis) {
        Prices prices = context.getBean(Prices.class);

        assertThat(prices.price("tea").join()).isEqualTo(prices.price("tea").join());
        assertThat(redis.command("EXISTS", "prices::tea")).isEqualTo(1L);
        assertThat(context.getBean(CacheManager.class).getCache("prices").getNativeCache())
                .isInstanceOf(ArknetCacheWriter.class);
    }

    private static void useListeners(ApplicationContext context, RedisServer redis, String round) {
        StringRedisTemplate template = context.getBean(StringRedisTemplate.class);
        await().until(() -> redis.command("PUBSUB", "NUMSUB", "news").equals(List.of("news", 1L))
                && !redis.command("PUBSUB", "NUMPAT").equals(0L));

        template.convertAndSend("news", round);
        template.opsForStream().add("orders", Map.of("item", round));

        await().untilAsserted(() ->
                assertThat(context.getBean(Inbox.class).received).containsOnlyOnce("news " + round, "order " + round));
    }

    private static void useSessions(ApplicationContext context, String round) {
        RedisIndexedSessionRepository sessions = context.getBean(RedisIndexedSessionRepository.class);
        var session = sessions.createSession();
        session.setAttribute(FindByIndexNameSessionRepository.PRINCIPAL_NAME_INDEX_NAME, round);
        session.setAttribute("basket", List.of("tea"));
        sessions.save(session);

        Session found = sessions.findByPrincipalName(round).get(session.getId());
        assertThat(found.<List<String>>getAttribute("basket")).containsExactly("tea");
        await().until(() -> context.getBean(Inbox.class).received.contains("session " + session.getId()));
        sessions.deleteById(session.getId());
        assertThat(sessions.findById(session.getId())).isNull();
    }
}
