package io.arknet.redis.spring;

import java.util.Objects;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Reads {@code enabled} like any other flag. {@code @ConditionalOnProperty} would take "yes" or a typo for false. */
final class OnEnabled extends SpringBootCondition {
    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        boolean enabled = isEnabled(context.getEnvironment());
        return new ConditionOutcome(enabled, OptionGroup.PREFIX + ".enabled is " + enabled);
    }

    static boolean isEnabled(Environment environment) {
        OptionGroup settings = new OptionGroup((ConfigurableEnvironment) environment, OptionGroup.PREFIX);
        return !Objects.equals(settings.value("enabled"), false);
    }
}
