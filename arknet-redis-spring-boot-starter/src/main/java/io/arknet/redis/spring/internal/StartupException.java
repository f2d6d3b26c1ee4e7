package io.arknet.redis.spring.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Stops start-up with a report. Boot 4.0 has no exception that carries one. */
public final class StartupException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String action;

    public StartupException(String description, String action) {
        this(description, action, null);
    }

    public StartupException(String description, String action, @Nullable Throwable cause) {
        super(description, cause);
        this.action = action;
    }

    public FailureAnalysis analysis() {
        return new FailureAnalysis(getMessage(), action, this);
    }

    /** First, or one of Boot's analyzers might report the cause and quote a secret. */
    @Order(Ordered.HIGHEST_PRECEDENCE)
    static final class Analyzer extends AbstractFailureAnalyzer<StartupException> {
        @Override
        protected FailureAnalysis analyze(Throwable rootFailure, StartupException cause) {
            return cause.analysis();
        }
    }
}
