package io.arknet.redis.spring;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Lazy;

/**
 * Provides a {@link RedisClient} and a {@link RedisPool} from the {@code arknet.redis} properties. Each backs off for
 * the application's own bean. They are never lazy, so that a bad setting or a refusal stops start-up.
 */
@AutoConfiguration
@Conditional(OnEnabled.class)
@Lazy(false)
public final class ArknetRedisAutoConfiguration {
    ArknetRedisAutoConfiguration() {}

    @Bean
    RedisConfiguration arknetRedisConfiguration(ConfigurableApplicationContext context) {
        OptionGroup settings = new OptionGroup(context.getEnvironment(), OptionGroup.PREFIX);
        return new RedisConfiguration(settings, context, OptionBeans.in(context));
    }

    @Bean
    LocalCacheSettings arknetRedisLocalCacheSettings(RedisConfiguration configuration) {
        return configuration.localCache();
    }

    @Bean
    RedisShutdown arknetRedisShutdown(RedisConfiguration configuration) {
        return new RedisShutdown(configuration.shutdownTimeout());
    }

    @Bean
    ArknetRedisFactory arknetRedisFactory(ConfigurableApplicationContext context, RedisShutdown shutdown) {
        return new ArknetRedisFactory(context, shutdown);
    }

    /** Declared before the starter's own client, so the condition sees only the application's. */
    @Bean
    @ConditionalOnBean(RedisClient.class)
    SmartInitializingSingleton arknetRedisUnusedOptionsWarning(RedisConfiguration configuration) {
        return configuration::warnOfUnusedClientOptions;
    }

    // Without destroyMethod = "", Spring would call close(), which fails what is pending.
    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    RedisClient arknetRedisClient(RedisConfiguration configuration, ArknetRedisFactory factory) {
        return factory.client(configuration);
    }

    /** Follows the client bean, whoever made it, so that the pool has the same server, login and TLS. */
    @Bean(destroyMethod = "")
    @ConditionalOnMissingBean
    @ConditionalOnSingleCandidate(RedisClient.class)
    RedisPool arknetRedisPool(RedisClient client, RedisConfiguration configuration, ArknetRedisFactory factory) {
        return factory.pool(configuration, client);
    }
}
