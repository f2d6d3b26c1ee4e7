package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.Protocol;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.data.ArknetBlockingConnectionFactory;
import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.data.cache.ArknetCacheWriter;
import io.arknet.redis.data.cache.CacheManagerPostProcessor;
import io.arknet.redis.spring.ArknetRedisAutoConfiguration;
import io.arknet.redis.spring.LocalCacheSettings;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.OnDemand;
import io.arknet.redis.spring.internal.StartupException;
import io.arknet.redis.spring.internal.UnlessRedisExcluded;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Provides the {@link RedisConnectionFactory} on which Boot builds templates, repositories, caches and sessions. It runs
 * before Boot's own, so that Lettuce and Jedis back off if they are present, and after Redisson's, whose factory stays.
 */
@AutoConfiguration(
        after = ArknetRedisAutoConfiguration.class,
        afterName = "org.redisson.spring.starter.RedissonAutoConfigurationV4",
        before = DataRedisAutoConfiguration.class)
@EnableConfigurationProperties(DataRedisProperties.class)
@ImportRuntimeHints(SpringDataHints.class)
public final class ArknetDataRedisAutoConfiguration {
    private static final String REACTOR = "reactor.core.publisher.Flux";

    ArknetDataRedisAutoConfiguration() {}

    /** Present even beside another factory, or else the starter's client would go to localhost. */
    @Bean
    @ConditionalOnMissingBean
    BaseOptions arknetRedisBaseOptions(DataRedisProperties properties, ListableBeanFactory beans) {
        return new SpringDataOptions(properties, beans);
    }

    /** Declared before our factory, so the condition sees only another. Beside that, a client may well have no use. */
    @Bean
    @ConditionalOnBean(RedisConnectionFactory.class)
    static OnDemand arknetRedisOnDemand() {
        return new OnDemand();
    }

    @Bean
    static ListenerContainers arknetRedisListenerContainers() {
        return new ListenerContainers();
    }

    @Bean
    @Conditional(UnlessRedisExcluded.class)
    @ConditionalOnMissingBean(RedisConnectionFactory.class)
    @ConditionalOnSingleCandidate(RedisClient.class)
    @ConditionalOnBean(RedisPool.class)
    @ConditionalOnClass(name = REACTOR)
    ArknetConnectionFactory redisConnectionFactory(RedisClient client, RedisPool pool) {
        return new ArknetConnectionFactory(client, pool);
    }

    @Bean("redisConnectionFactory")
    @Conditional(UnlessRedisExcluded.class)
    @ConditionalOnMissingBean(RedisConnectionFactory.class)
    @ConditionalOnSingleCandidate(RedisClient.class)
    @ConditionalOnBean(RedisPool.class)
    @ConditionalOnMissingClass(REACTOR)
    ArknetBlockingConnectionFactory blockingRedisConnectionFactory(RedisClient client, RedisPool pool) {
        return new ArknetBlockingConnectionFactory(client, pool);
    }

    @Bean
    @Fallback
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(ArknetBlockingConnectionFactory.class)
    ArknetCacheWriter arknetRedisCacheWriter(
            ArknetBlockingConnectionFactory factory, ObjectProvider<LocalCacheSettings> settings) {
        LocalCacheSettings local = settings.getIfAvailable();
        if (local == null || !local.enabled()) {
            return new ArknetCacheWriter(factory, null);
        }
        if (factory.client().connectOptions().protocol() != Protocol.RESP3) {
            throw new StartupException(
                    "arknet.redis.cache.local.enabled needs RESP3, but the client's protocol is resp2.",
                    "Turn the local cache off, or set arknet.redis.protocol: resp3.");
        }
        return new ArknetCacheWriter(factory, local.options());
    }

    @Bean
    @ConditionalOnSingleCandidate(ArknetCacheWriter.class)
    static CacheManagerPostProcessor arknetRedisCacheManagerPostProcessor(ObjectProvider<ArknetCacheWriter> writer) {
        return new CacheManagerPostProcessor(writer::getObject);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RedisCacheManagerBuilderCustomizer.class)
    static final class BootsCacheManager {
        /** First, so that the application's own customizers can choose another writer. */
        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        RedisCacheManagerBuilderCustomizer arknetRedisCacheWriterCustomizer(
                ObjectProvider<ArknetCacheWriter> writers, ObjectProvider<RedisConnectionFactory> factories) {
            return builder -> writers.ifUnique(writer -> {
                // Boot's manager is meant for the primary factory, which may be another server's.
                if (writer.factory().equals(factories.getIfUnique())) {
                    builder.cacheWriter(writer);
                }
            });
        }
    }
}
