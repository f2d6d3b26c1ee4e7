package io.arknet.redis.internal.loop;

import org.jspecify.annotations.Nullable;

/** One timer for any number of deadlines: it rings at the earliest, and its owner then sets it for the next. */
public final class Alarm {
    /** Deadlines closer together than this share a ring, since each ring costs its owner a scan. */
    private static final long SHORTEST_DELAY = 1_000_000;

    private final Loop loop;
    private final Runnable action;
    private long time = Deadlines.NEVER;
    private @Nullable Runnable cancellation;

    public Alarm(Loop loop, Runnable action) {
        this.loop = loop;
        this.action = action;
    }

    public void ringBy(long deadline) {
        if (deadline < time) {
            // Scheduled first, so that the earlier timer stands if this one cannot be allocated.
            Runnable scheduled = loop.schedule(this::ring, Math.max(deadline - loop.now(), SHORTEST_DELAY));
            cancel();
            cancellation = scheduled;
            time = deadline;
        }
    }

    public void cancel() {
        Runnable scheduled = cancellation;
        cancellation = null;
        time = Deadlines.NEVER;
        if (scheduled != null) {
            scheduled.run();
        }
    }

    private void ring() {
        cancellation = null;
        time = Deadlines.NEVER;
        action.run();
    }
}
