package io.arknet.redis.spring.metrics;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisListener;
import io.micrometer.common.KeyValue;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.observation.MeterObservationHandler;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.Span;
import io.micrometer.tracing.Tracer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes a client span for each call that has a sampled span above it, named and tagged as OpenTelemetry's conventions
 * for Redis have it. Spring Boot does this for every client and pool bean; elsewhere:
 *
 * <pre>{@code
 * client.addListener(new RedisTracing(observations, tracer, "sessions", client.connectOptions()));
 * }</pre>
 */
public final class RedisTracing implements RedisListener {
    /** The name of the observations. */
    public static final String OBSERVATION = "arknet.redis.call";

    /** {@code ObservationThreadLocalAccessor.KEY}, whose class needs the optional context-propagation library. */
    private static final String REACTOR_KEY = "micrometer.observation";

    private final ObservationRegistry registry;
    private final Tracer tracer;
    private final KeyValues constants;

    /**
     * Traces one client or pool.
     *
     * @param name the value of the {@code client} attribute
     * @param target gives the server's address and the database
     */
    public RedisTracing(ObservationRegistry registry, Tracer tracer, String name, ConnectOptions target) {
        this.registry = registry;
        this.tracer = tracer;
        this.constants = describe(target).and("db.system.name", "redis", "client", name);
    }

    private static KeyValues describe(ConnectOptions target) {
        KeyValues database = KeyValues.of("db.namespace", Integer.toString(target.database()));
        // Among several servers, the one is chosen after the call begins.
        if (target.socket() != null) {
            return database.and("server.address", target.socket().toString());
        }
        return target.findsReplicas()
                ? database
                : database.and("server.address", target.host(), "server.port", Integer.toString(target.port()));
    }

    @Override
    public @Nullable Consumer<Outcome> onCall(Call call) {
        // The thread that subscribes may be in the midst of some other trace, so the subscriber's context wins.
        if (call.context().apply(REACTOR_KEY) instanceof Observation parent
                && !parent.equals(registry.getCurrentObservation())) {
            try (Observation.Scope scope = parent.openScope()) {
                return beginUnderCurrentSpan(call);
            }
        }
        return beginUnderCurrentSpan(call);
    }

    private @Nullable Consumer<Outcome> beginUnderCurrentSpan(Call call) {
        Span parent = tracer.currentSpan();
        if (parent == null || Boolean.FALSE.equals(parent.context().sampled())) {
            return null;
        }
        String operation = call.operation();
        CallContext context = new CallContext();
        context.addLowCardinalityKeyValues(constants);
        name(context, call.knownOperation());
        if (call.commands() != 1 && (operation.equals("PIPELINE") || operation.equals("MULTI"))) {
            context.addHighCardinalityKeyValue(
                    KeyValue.of("db.operation.batch.size", Integer.toString(call.commands())));
        }
        Observation observation = Observation.start(OBSERVATION, () -> context, registry);
        return outcome -> {
            name(context, call.knownOperation());
            end(observation, outcome);
        };
    }

    private static void name(CallContext context, String operation) {
        context.setContextualName(operation);
        context.addLowCardinalityKeyValue(KeyValue.of("db.operation.name", operation));
    }

    private static void end(Observation observation, Outcome outcome) {
        ErrorCode code = outcome.code();
        if (code != null) {
            String word = outcome.knownServerError();
            String type = word == null ? code.name() : word;
            if (word != null) {
                observation.lowCardinalityKeyValue("db.response.status_code", type);
            }
            observation.lowCardinalityKeyValue("error.type", type);
            observation.lowCardinalityKeyValue("arknet.redis.may_have_run", Boolean.toString(outcome.mayHaveRun()));
            observation.error(new CallFailed(type));
        }
        observation.stop();
    }

    /** Only an exception sets a span's status, and the caller's own may quote the server, and so a key or value. */
    private static final class CallFailed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        CallFailed(String type) {
            super(type, null, false, false);
        }
    }

    /**
     * Keeps Micrometer from timing these observations, which would record again what {@link RedisMetrics} has. Put it
     * ahead of the other meter handlers in a {@code FirstMatchingCompositeObservationHandler}. It needs {@code
     * micrometer-core}.
     */
    public static final class NoTimer implements MeterObservationHandler<Observation.Context> {
        public NoTimer() {}

        @Override
        public boolean supportsContext(Observation.Context context) {
            return context instanceof CallContext;
        }
    }
}
