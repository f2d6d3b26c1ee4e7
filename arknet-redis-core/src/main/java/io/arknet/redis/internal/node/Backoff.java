package io.arknet.redis.internal.node;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Pauses between attempts to connect: doubling up to a second, and jittered so that clients do not retry in step. */
public final class Backoff {
    static final long LONGEST = TimeUnit.SECONDS.toNanos(1);
    private static final long SHORTEST = TimeUnit.MILLISECONDS.toNanos(10);

    private long ceiling = SHORTEST;

    public long next() {
        long pause = ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling);
        ceiling = Math.min(2 * ceiling, LONGEST);
        return pause;
    }

    public void reset() {
        ceiling = SHORTEST;
    }
}
