package io.arknet.redis.spring.internal;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import java.time.Duration;

/**
 * The deadlines of the health contributors. Actuator runs them one after another, and probes commonly allow 3 s for all:
 * the client's, the pool's and Spring Data's.
 */
public final class HealthChecks {
    /** For a command on the shared connection. */
    public static final Duration CLIENT_DEADLINE = Duration.ofMillis(750);

    /** Longer, because the pool may have to connect first. */
    public static final Duration POOL_DEADLINE = Duration.ofSeconds(1);

    private HealthChecks() {}

    /** The reason for {@code DOWN}. A timeout's own message advises raising {@code command_timeout}, to no avail here. */
    public static String describe(RedisException failure, String command, Duration deadline) {
        return failure.code() == ErrorCode.TIMEOUT && failure.mayHaveRun()
                ? command + " got no reply within " + deadline.toMillis() + " ms."
                : String.valueOf(failure.getMessage());
    }
}
