package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.data.ArknetBlockingConnectionFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.data.redis.health.DataRedisHealthIndicator;
import org.springframework.boot.health.autoconfigure.contributor.CompositeHealthContributorConfiguration;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/**
 * Provides the {@code redis} health contributor in place of Boot's blocking and reactive ones, which would wait out
 * {@code command_timeout} on a frozen server.
 */
@AutoConfiguration(
        after = ArknetDataRedisAutoConfiguration.class,
        beforeName = {
            "org.springframework.boot.data.redis.autoconfigure.health.DataRedisHealthContributorAutoConfiguration",
            "org.springframework.boot.data.redis.autoconfigure.health.DataRedisReactiveHealthContributorAutoConfiguration"
        })
@ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
@ConditionalOnBean(ArknetBlockingConnectionFactory.class)
@ConditionalOnEnabledHealthIndicator("redis")
public final class ArknetDataRedisHealthAutoConfiguration
        extends CompositeHealthContributorConfiguration<HealthIndicator, RedisConnectionFactory> {
    ArknetDataRedisHealthAutoConfiguration() {
        super(factory -> factory instanceof ArknetBlockingConnectionFactory ours
                ? new ServerHealthIndicator(ours.client())
                : new DataRedisHealthIndicator(factory));
    }

    @Bean
    @ConditionalOnMissingBean(name = {"redisHealthIndicator", "redisHealthContributor"})
    HealthContributor redisHealthContributor(ConfigurableListableBeanFactory beans) {
        return createContributor(beans, RedisConnectionFactory.class);
    }
}
