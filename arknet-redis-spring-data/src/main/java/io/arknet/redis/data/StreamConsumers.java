package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Keeps outages from Spring's stream container, which by default cancels its subscription for good at the first
 * exception. Errors that waiting cannot cure, such as a missing group, still reach it.
 */
final class StreamConsumers {
    private static final Logger LOG = LoggerFactory.getLogger(StreamConsumers.class);
    static final Duration PAUSE = Duration.ofMillis(250);

    /**
     * A stalled server may yet answer an abandoned poll, and count those entries as delivered. So a poll waits this many
     * command timeouts: a minute by default, as on Lettuce.
     */
    private static final int TIMEOUTS_PER_POLL = 12;

    private StreamConsumers() {}

    /** One poll of a container. In an outage it gives no entries, so that the container can still be stopped. */
    static <T extends @Nullable Object, R> List<R> poll(
            RedisClient client,
            CommandRunner runner,
            Command<T> read,
            @Nullable Long blockMillis,
            Function<T, List<R>> converter) {

        try {
            return Call.convert(read, runner.call(read, pollTimeout(client, blockMillis)), converter);
        } catch (RedisException e) {
            if (!isOutage(e) || !pause()) {
                throw e;
            }
            warnOfLostEntries(e, read.mayWrite());
            return List.of();
        }
    }

    static Duration pollTimeout(RedisClient client, @Nullable Long blockMillis) {
        return client.options()
                .commandTimeout()
                .multipliedBy(TIMEOUTS_PER_POLL)
                .plusMillis(blockMillis == null ? 0 : blockMillis);
    }

    static void warnOfLostEntries(RedisException outage, boolean inGroup) {
        if (outage.mayHaveRun() && inGroup) {
            LOG.warn(
                    "A stream consumer's poll got no reply, and it polls again. Any entries in that reply are"
                            + " pending, or lost if it acknowledges automatically. {}",
                    outage.getMessage());
        }
    }

    /** Repeats the {@code XACK} of a container's listener until the server is back. A second one changes nothing. */
    static @Nullable Long acknowledge(Supplier<@Nullable Long> xack) {
        while (true) {
            try {
                return xack.get();
            } catch (DataAccessException e) {
                if (!(e.getCause() instanceof RedisException cause
                        && isOutage(cause)
                        && Callers.isStreamListener()
                        && pause())) {
                    throw e;
                }
            }
        }
    }

    static boolean isOutage(RedisException failure) {
        return switch (failure.code()) {
            case DISCONNECTED, CONNECTION_FAILED, HANDSHAKE_FAILED, TIMEOUT, QUEUE_FULL -> true;
            default -> failure instanceof ServerException refusal && refusal.isTransient();
        };
    }

    /** False if interrupted. */
    private static boolean pause() {
        try {
            Thread.sleep(PAUSE.toMillis());
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
