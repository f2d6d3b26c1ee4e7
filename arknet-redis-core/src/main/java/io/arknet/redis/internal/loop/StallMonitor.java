package io.arknet.redis.internal.loop;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/** Notices that the IO thread is not polling its sockets, and logs where it is. It runs on the deadline keeper's thread. */
final class StallMonitor {

    /** Counted, not timed, so that a pause of the whole JVM blames no callback. */
    private static final int LOOKS_BEFORE_LOGGING = 10;
    /** A longer gap between polls than an idle loop has. */
    private static final long SHORTEST_STALL = 2 * IoThread.POLL_INTERVAL;
    /** How long after its end a stall explains a timeout. */
    private static final long REMEMBERED = TimeUnit.MILLISECONDS.toNanos(200);

    private final Thread watched;
    /** Logs in the keeper's place, since a log that blocks may be what holds the IO thread. */
    private final Executor helpers;

    private volatile long polledAt = System.nanoTime();
    private volatile long stallEndedAt;
    private volatile long stallLength;
    private long seen;
    private int looks;

    StallMonitor(Thread watched, Executor helpers) {
        this.watched = watched;
        this.helpers = helpers;
    }

    /** The IO thread has just been started, which may be long after it was made. */
    void noteStart() {
        polledAt = System.nanoTime();
    }

    void notePoll() {
        long now = System.nanoTime();
        if (now - polledAt > SHORTEST_STALL) {
            stallEndedAt = now;
            stallLength = now - polledAt;
        }
        polledAt = now;
    }

    /** The length of a stall that is going on or has just ended, or 0. */
    long recentStall() {
        long now = System.nanoTime();
        long current = now - polledAt;
        return current > SHORTEST_STALL ? current : now - stallEndedAt < REMEMBERED ? stallLength : 0;
    }

    void look() {
        long latest = polledAt;
        looks = latest == seen ? looks + 1 : 0;
        seen = latest;
        if (looks == LOOKS_BEFORE_LOGGING) {
            report();
        }
    }

    private void report() {
        try {
            Throwable stack = new Throwable(watched.getName() + " is here");
            stack.setStackTrace(watched.getStackTrace());
            helpers.execute(() -> Log.warn(
                    Log.CLIENT,
                    watched.getName() + " has been blocked for a second, and delivers no reply meanwhile. Move the "
                            + "callback in this stack to another thread, or set a completionExecutor in ClientOptions.",
                    stack));
        } catch (OutOfMemoryError | RejectedExecutionException unreported) {
            // The IO thread is then waiting for memory, not for a callback, or else it is stopping.
        }
    }
}
