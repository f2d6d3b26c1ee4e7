package io.arknet.redis.spring.internal;

import static java.util.Objects.requireNonNull;

import org.springframework.boot.autoconfigure.condition.ConditionEvaluationReport;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** Matches unless the application excludes Boot's {@code DataRedisAutoConfiguration}, by annotation or by property. */
public final class UnlessRedisExcluded extends SpringBootCondition {
    private static final String BOOTS = "org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration";

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        return ConditionEvaluationReport.get(requireNonNull(context.getBeanFactory()))
                        .getExclusions()
                        .contains(BOOTS)
                ? ConditionOutcome.noMatch("DataRedisAutoConfiguration is excluded")
                : ConditionOutcome.match();
    }
}
