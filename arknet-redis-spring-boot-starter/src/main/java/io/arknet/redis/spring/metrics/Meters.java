package io.arknet.redis.spring.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import java.util.function.ToDoubleFunction;

/** Registers the meters of one client or pool under their common prefix and tag. */
final class Meters {
    private static final String PREFIX = "arknet.redis.";

    private final MeterRegistry registry;
    private final Tags tags;

    Meters(MeterRegistry registry, String client) {
        this(registry, Tags.of("client", client));
    }

    private Meters(MeterRegistry registry, Tags tags) {
        this.registry = registry;
        this.tags = tags;
    }

    Meters tagged(String key, String value) {
        return new Meters(registry, tags.and(key, value));
    }

    OutcomeTimers timers(String name, String description) {
        return new OutcomeTimers(
                Timer.builder(PREFIX + name).description(description).tags(tags), registry);
    }

    Counter counter(String name, String description) {
        return Counter.builder(PREFIX + name)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    /** As with a gauge, the registry holds the source weakly, so the function must not capture it. */
    <T> void counter(String name, String description, T source, ToDoubleFunction<T> count) {
        FunctionCounter.builder(PREFIX + name, source, count)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    <T> void gauge(String name, String description, T source, ToDoubleFunction<T> value) {
        Gauge.builder(PREFIX + name, source, value)
                .description(description)
                .baseUnit(name.endsWith(".bytes") ? BaseUnits.BYTES : null)
                .tags(tags)
                .register(registry);
    }
}
