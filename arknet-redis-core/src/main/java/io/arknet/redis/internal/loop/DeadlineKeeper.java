package io.arknet.redis.internal.loop;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the deadlines of callers who wait with no timer, because a timer for each call costs a virtual thread more than
 * the call itself. It has a thread of its own, which no callback can hold up, and it allocates nothing.
 */
public final class DeadlineKeeper {
    /** Something that waits. */
    public interface Watched {
        /** Called at every look. Returns when it needs the next, which is never later than usual, or {@link #DONE}. */
        long onLook(long now);
    }

    public static final long DONE = -1;
    public static final int NO_SLOT = -1;

    static final long LOOK_INTERVAL = TimeUnit.MILLISECONDS.toNanos(100);

    /** A deadline that is at least this far away will be seen in time. */
    public static final long LEAST_NOTICE = LOOK_INTERVAL * 3 / 2;

    private static final int SLOTS = 4096;
    private static final int MOST_PROBES = 16;
    /** Keeps the slots of threads with consecutive ids in different cache lines. */
    private static final int STRIDE = 17;

    private final AtomicReferenceArray<@Nullable Watched> slots = new AtomicReferenceArray<>(SLOTS);

    /**
     * Returns its slot, or {@link #NO_SLOT} if it has to keep its own deadline. For any thread.
     *
     * @param id a number that others who are watched are unlikely to have
     */
    public int watch(Watched watched, long id) {
        for (int i = 0; i < MOST_PROBES; i++) {
            int slot = ((int) id * STRIDE + i) & (SLOTS - 1);
            if (slots.getPlain(slot) == null && slots.compareAndSet(slot, null, watched)) {
                return slot;
            }
        }
        return NO_SLOT;
    }

    public void unwatch(Watched watched, int slot) {
        if (slot != NO_SLOT) {
            slots.compareAndSet(slot, watched, null);
        }
    }

    /** Runs until it is interrupted, and has the monitor look at the IO thread too. */
    void run(Loop clock, StallMonitor stalls) {
        long usualLook = 0;
        while (!Thread.currentThread().isInterrupted()) {
            long now = clock.now();
            if (now >= usualLook) {
                usualLook = now + LOOK_INTERVAL;
                stalls.look();
            }
            LockSupport.parkNanos(this, Math.min(usualLook, look(now)) - now);
        }
    }

    private long look(long now) {
        long next = Deadlines.NEVER;
        for (int slot = 0; slot < SLOTS; slot++) {
            Watched watched = slots.get(slot);
            try {
                long again = watched == null ? Deadlines.NEVER : watched.onLook(now);
                if (again == DONE) {
                    slots.compareAndSet(slot, watched, null);
                } else {
                    next = Math.min(next, again);
                }
            } catch (RuntimeException | Error noRoom) {
                // The next look tries again.
            }
        }
        return next;
    }
}
