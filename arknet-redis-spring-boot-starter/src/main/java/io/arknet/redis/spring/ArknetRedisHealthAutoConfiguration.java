package io.arknet.redis.spring;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.spring.internal.OnDemand;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.util.function.SingletonSupplier;

/** Adds the health contributors {@code arknetRedis} and {@code arknetRedisPool} when Actuator is present. */
@AutoConfiguration(after = ArknetRedisAutoConfiguration.class)
@ConditionalOnClass(HealthContributor.class)
@Conditional(OnEnabled.class)
public final class ArknetRedisHealthAutoConfiguration {
    ArknetRedisHealthAutoConfiguration() {}

    @Bean
    @ConditionalOnBean(RedisClient.class)
    @ConditionalOnEnabledHealthIndicator("arknet-redis")
    @Conditional(OnHealthEnabled.class)
    @ConditionalOnMissingBean(name = {"arknetRedisHealthIndicator", "arknetRedisHealthContributor"})
    HealthContributor arknetRedisHealthContributor(ConfigurableListableBeanFactory beans) {
        return contributor(beans, RedisClient.class, ClientHealthIndicator::new);
    }

    @Bean
    @ConditionalOnBean(RedisPool.class)
    @ConditionalOnEnabledHealthIndicator("arknet-redis-pool")
    @Conditional(OnHealthEnabled.class)
    @ConditionalOnMissingBean(name = {"arknetRedisPoolHealthIndicator", "arknetRedisPoolHealthContributor"})
    HealthContributor arknetRedisPoolHealthContributor(ConfigurableListableBeanFactory beans) {
        return contributor(beans, RedisPool.class, PoolHealthIndicator::new);
    }

    /** A bean that nothing uses has no health, which leaves it out of the report. */
    private static <T> HealthContributor contributor(
            ConfigurableListableBeanFactory beans, Class<T> type, Function<T, HealthIndicator> indicatorOf) {
        Map<String, HealthIndicator> indicators = new LinkedHashMap<>();
        for (String name : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type)) {
            if (!beans.containsBeanDefinition(name)
                    || beans.getBeanDefinition(name).isAutowireCandidate()) {
                SingletonSupplier<HealthIndicator> indicator =
                        SingletonSupplier.of(() -> indicatorOf.apply(beans.getBean(name, type)));
                indicators.put(
                        name,
                        () -> OnDemand.isUnused(beans, name)
                                ? null
                                : indicator.obtain().health());
            }
        }
        return indicators.size() == 1
                ? indicators.values().iterator().next()
                : CompositeHealthContributor.fromMap(indicators);
    }
}
