package io.arknet.redis.spring;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** An application that has turned Boot's Redis check off wants no other either, unless it enables that one by name. */
final class OnHealthEnabled extends SpringBootCondition {
    private static final String BOOTS = "management.health.redis.enabled";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        String name = metadata.getAnnotations()
                .get(ConditionalOnEnabledHealthIndicator.class)
                .getString("value");
        Environment environment = context.getEnvironment();
        return environment.containsProperty("management.health." + name + ".enabled")
                        || environment.getProperty(BOOTS, Boolean.class, true)
                ? ConditionOutcome.match()
                : ConditionOutcome.noMatch(BOOTS + " is false");
    }
}
