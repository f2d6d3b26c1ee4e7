package io.arknet.redis.benchmarks;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.data.cache.ArknetCacheWriter;
import io.arknet.redis.data.cache.CacheManagerPostProcessor;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** One Spring application, on our driver or on Lettuce's. */
final class SpringClient implements Client {
    private static final String CACHE = "values";

    private final AnnotationConfigApplicationContext context;
    private final StringRedisTemplate template;
    private final Lookup lookup;

    private SpringClient(AnnotationConfigApplicationContext context) {
        this.context = context;
        context.register(Application.class);
        context.refresh();
        template = context.getBean(StringRedisTemplate.class);
        lookup = context.getBean(Lookup.class);
    }

    /** With the beans that the auto-configuration makes, and for {@code @Cacheable} with the local cache on. */
    static Client onArknet(URI server, Style style) {
        var context = new AnnotationConfigApplicationContext();
        context.registerBean(
                RedisClient.class,
                () -> RedisClient.connect(server.toString()),
                bean -> bean.setDestroyMethodName("closeAndWait"));
        context.registerBean(
                RedisPool.class,
                () -> RedisPool.create(
                        ConnectOptions.fromUrl(server.toString()), ClientOptions.defaults(), PoolOptions.defaults()),
                bean -> bean.setDestroyMethodName("closeAndWait"));
        context.registerBean(ArknetConnectionFactory.class);
        context.registerBean(
                ArknetCacheWriter.class,
                () -> new ArknetCacheWriter(
                        context.getBean(ArknetConnectionFactory.class),
                        style == Style.CACHEABLE ? CacheOptions.defaults() : null));
        context.registerBean(
                CacheManagerPostProcessor.class,
                () -> new CacheManagerPostProcessor(() -> context.getBean(ArknetCacheWriter.class)));
        return new SpringClient(context);
    }

    /** On the factory's defaults, so with one shared connection, and with Spring's own cache writer. */
    static Client onLettuce(URI server) {
        LettuceClient.requireNativeTransport();
        var context = new AnnotationConfigApplicationContext();
        context.registerBean(
                LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(server.getHost(), server.getPort()));
        return new SpringClient(context);
    }

    @Override
    public @Nullable String get(String key) {
        return template.opsForValue().get(key);
    }

    /** Unlike {@code put}, which Spring's writer sends in the background, this waits for the server. */
    @Override
    public void cacheIfAbsent(String key, Object value) {
        requireNonNull(context.getBean(CacheManager.class).getCache(CACHE)).putIfAbsent(key, value);
    }

    @Override
    public String getCached(String key) {
        return lookup.find(key);
    }

    @Override
    public void close() {
        context.close();
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    static class Application {
        @Bean
        StringRedisTemplate template(RedisConnectionFactory factory) {
            return new StringRedisTemplate(factory);
        }

        /** As Boot builds it when nothing is set: Java serialization and no time to live. */
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory factory) {
            return RedisCacheManager.builder(factory).build();
        }

        @Bean
        Lookup lookup() {
            return new Lookup();
        }
    }

    static class Lookup {
        /** Every entry is stored before the load starts, so reaching the body means that a call was no hit. */
        @Cacheable(CACHE)
        public String find(String key) {
            throw new IllegalStateException("The @Cacheable method ran for " + key + ", but every call must be a hit");
        }
    }
}
