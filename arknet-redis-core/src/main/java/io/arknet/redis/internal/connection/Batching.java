package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.util.concurrent.TimeUnit;

/** Judges when a connection's new calls are worth a write, from its round trip and from what is pending on it. */
final class Batching {
    /** With fewer requests pending, a wake-up of the IO thread costs too little to be worth any delay. */
    private static final int BUSY = 32;

    /** A reply that the shortest round trip would bring within this time is about to come. */
    private static final long SOON = TimeUnit.MICROSECONDS.toNanos(50);

    /** The calls of fewer woken callers are not worth a write of their own. */
    private static final int FEWEST_WOKEN = 16;

    private final Loop clock;
    private final RequestList pending;

    /** When a request was added with none pending, until there is progress. */
    private long awaitedSince = Deadlines.NEVER;

    private long shortestRoundTrip = Long.MAX_VALUE;

    /** The blocking callers that this read has woken, since {@link #takeWriteDue} was last true. */
    private int woken;

    Batching(Loop clock, RequestList pending) {
        this.clock = clock;
        this.pending = pending;
    }

    void onAdded() {
        if (pending.size() == 1) {
            awaitedSince = clock.now();
        }
    }

    void onProgress(long now) {
        woken = 0;
        if (awaitedSince <= now) {
            shortestRoundTrip = Math.min(shortestRoundTrip, now - awaitedSince);
            awaitedSince = Deadlines.NEVER;
        }
    }

    void onAnswered(Request<?> request) {
        if (request.isAwaited()) {
            woken++;
        }
    }

    long shortestRoundTrip() {
        return shortestRoundTrip;
    }

    /** See {@link Wire#expectsReplies}. False again once the first reply is so late that the server may have stalled. */
    boolean expectsReplies() {
        if (pending.size() < BUSY) {
            return false;
        }
        long lateness = clock.now() - requireNonNull(pending.peek()).writtenAt - shortestRoundTrip;
        return lateness > -SOON && lateness < WakeUps.LONGEST_DELAY;
    }

    /**
     * Whether to write in the middle of a read, once a third of the callers have been woken. Waking a thread takes longer
     * than the server takes for its command, and the server would be idle until the last.
     */
    boolean takeWriteDue() {
        boolean due = woken >= FEWEST_WOKEN && 2 * woken >= pending.size();
        if (due) {
            woken = 0;
        }
        return due;
    }
}
