package io.arknet.redis.internal.loop;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Arithmetic on a {@link Loop}'s time that cannot overflow. */
public final class Deadlines {
    public static final long NEVER = Long.MAX_VALUE;

    private Deadlines() {}

    public static long after(long time, long nanos) {
        long sum = time + nanos;
        return sum < 0 ? NEVER : sum;
    }

    public static long after(long time, Duration duration) {
        return after(time, TimeUnit.NANOSECONDS.convert(duration));
    }

    /** A caller's own timeout in nanoseconds. */
    public static long positive(Duration timeout) {
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException("The timeout must be positive, but is " + timeout);
        }
        return TimeUnit.NANOSECONDS.convert(timeout);
    }
}
