package io.arknet.redis.spring;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.CompositeHealthContributorConfiguration;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;

/** Adds the health contributors {@code arknetRedis} and {@code arknetRedisPool} when Actuator is present. */
@AutoConfiguration(after = ArknetRedisAutoConfiguration.class)
@ConditionalOnClass(HealthContributor.class)
@Conditional(OnEnabled.class)
public final class ArknetRedisHealthAutoConfiguration {
    ArknetRedisHealthAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(RedisClient.class)
    @ConditionalOnEnabledHealthIndicator("arknet-redis")
    static class ForClients extends CompositeHealthContributorConfiguration<ClientHealthIndicator, RedisClient> {
        ForClients() {
            super(ClientHealthIndicator::new);
        }

        @Bean
        @ConditionalOnMissingBean(name = {"arknetRedisHealthIndicator", "arknetRedisHealthContributor"})
        HealthContributor arknetRedisHealthContributor(ConfigurableListableBeanFactory beans) {
            return createContributor(beans, RedisClient.class);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(RedisPool.class)
    @ConditionalOnEnabledHealthIndicator("arknet-redis-pool")
    static class ForPools extends CompositeHealthContributorConfiguration<PoolHealthIndicator, RedisPool> {
        ForPools() {
            super(PoolHealthIndicator::new);
        }

        @Bean
        @ConditionalOnMissingBean(name = {"arknetRedisPoolHealthIndicator", "arknetRedisPoolHealthContributor"})
        HealthContributor arknetRedisPoolHealthContributor(ConfigurableListableBeanFactory beans) {
            return createContributor(beans, RedisPool.class);
        }
    }
}
