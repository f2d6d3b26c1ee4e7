package io.arknet.redis.internal.loop;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logging that cannot throw into a failure path, as it would when the heap is full. */
public final class Log {
    public static final String CLIENT = "io.arknet.redis.RedisClient";
    public static final String POOL = "io.arknet.redis.RedisPool";

    private Log() {}

    public static void debug(String logger, @Nullable String message) {
        write(logger, log -> log.debug("{}", message));
    }

    public static void info(String logger, String message) {
        write(logger, log -> log.info("{}", message));
    }

    public static void warn(String logger, @Nullable String message, @Nullable Throwable cause) {
        write(logger, log -> log.warn(message, cause));
    }

    public static void error(String logger, String message, @Nullable Throwable cause) {
        write(logger, log -> log.error(message, cause));
    }

    private static void write(String logger, Consumer<Logger> entry) {
        try {
            entry.accept(LoggerFactory.getLogger(logger));
        } catch (Throwable nowhereToReport) {
            // The entry is lost, which is better than losing what the caller was about to do.
        }
    }
}
