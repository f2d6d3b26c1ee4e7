package io.arknet.redis.internal.cache;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.BooleanSupplier;

/** Tells whether a thread has made a write since some moment. Threads can share a count, so it may err towards yes. */
final class WriteCounts {
    private static final int STRIPES = 1024;

    private final AtomicLongArray counts = new AtomicLongArray(STRIPES);

    /** Call it before the write is submitted. */
    void noteWrite() {
        counts.incrementAndGet(stripe());
    }

    /** For any thread to ask later, about this one. */
    BooleanSupplier writesFromNow() {
        int stripe = stripe();
        long before = counts.get(stripe);
        return () -> counts.get(stripe) != before;
    }

    private static int stripe() {
        return System.identityHashCode(Thread.currentThread()) & (STRIPES - 1);
    }
}
