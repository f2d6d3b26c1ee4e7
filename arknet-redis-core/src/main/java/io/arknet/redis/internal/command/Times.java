package io.arknet.redis.internal.command;

import java.math.BigDecimal;
import java.time.Duration;

/** Durations as the server takes them. */
public final class Times {
    private Times() {}

    /** Whole milliseconds, rounded up: to the server, zero means "for ever" or "delete now". */
    public static long millis(Duration time) {
        if (time.isNegative()) {
            throw new IllegalArgumentException("The duration must not be negative, but is " + time);
        }
        return time.plusNanos(999_999).toMillis();
    }

    /** A blocking command's timeout in seconds, with a fraction. */
    public static String seconds(Duration time) {
        long millis = millis(time);
        // Older servers truncate 0.001 s to 0 ms, and then block for ever.
        return BigDecimal.valueOf(millis == 1 ? 2 : millis, 3)
                .stripTrailingZeros()
                .toPlainString();
    }
}
