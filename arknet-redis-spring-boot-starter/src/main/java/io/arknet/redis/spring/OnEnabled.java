package io.arknet.redis.spring;

import io.arknet.redis.spring.internal.UnlessRedisExcluded;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/**
 * Reads {@code enabled} like any other flag; {@code @ConditionalOnProperty} would take "yes" or a typo for false. Where
 * the starter stands in for Lettuce, excluding Boot's Redis auto-configuration changes the default to false.
 */
final class OnEnabled extends SpringBootCondition {
    private static final String DRIVER = "io.arknet.redis.data.ArknetConnectionFactory";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        if (flag(context.getEnvironment()) == null && ClassUtils.isPresent(DRIVER, context.getClassLoader())) {
            return new UnlessRedisExcluded().getMatchOutcome(context, metadata);
        }
        boolean enabled = isEnabled(context.getEnvironment());
        return new ConditionOutcome(enabled, OptionGroup.PREFIX + ".enabled is " + enabled);
    }

    static boolean isEnabled(Environment environment) {
        return !Objects.equals(flag(environment), false);
    }

    private static @Nullable Object flag(Environment environment) {
        return new OptionGroup((ConfigurableEnvironment) environment, OptionGroup.PREFIX).value("enabled");
    }
}
