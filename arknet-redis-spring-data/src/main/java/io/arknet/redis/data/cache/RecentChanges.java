package io.arknet.redis.data.cache;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The keys and caches that this instance has changed so lately that a replica may be behind. They share a fixed number
 * of slots, so a few others count as changed too. Thread-safe.
 */
final class RecentChanges {
    private static final int SLOTS = 1 << 16;

    private final long origin = System.nanoTime();
    private final long lagNanos;

    /** Nanoseconds from {@link #origin}. */
    private final AtomicLongArray changedUntil = new AtomicLongArray(SLOTS);

    RecentChanges(Duration lag) {
        lagNanos = lag.toNanos();
    }

    void addKey(byte[] key) {
        add(Arrays.hashCode(key));
    }

    void addCache(String cache) {
        add(cache.hashCode());
    }

    boolean contains(String cache, byte[] key) {
        long until = Math.max(changedUntil.get(slot(cache.hashCode())), changedUntil.get(slot(Arrays.hashCode(key))));
        return System.nanoTime() - origin < until;
    }

    private void add(int hash) {
        changedUntil.set(slot(hash), System.nanoTime() - origin + lagNanos);
    }

    private static int slot(int hash) {
        return (hash ^ (hash >>> 16)) & (SLOTS - 1);
    }
}
