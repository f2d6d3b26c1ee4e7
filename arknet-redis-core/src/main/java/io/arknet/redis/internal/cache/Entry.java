package io.arknet.redis.internal.cache;

import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One read's place in the cache: first the callers who wait for its reply, then that reply until it expires. It has no
 * lock, which a caller who runs out of stack could keep for good.
 */
final class Entry {
    /** @param overtaken whether its caller has made a write since, which the read must not land behind */
    record Waiter(SingleRequest<?> read, BooleanSupplier overtaken) {}

    record Value(ReplyReader reply, Source source, long expiry, long bytes) {}

    /** The waiters, newest first. */
    private static final class ReconnectingConnection {
        final Waiter waiter;
        final @Nullable ReconnectingConnection earlier;
        final boolean closed;

        ReconnectingConnection(Waiter waiter, @Nullable ReconnectingConnection earlier, boolean closed) {
            this.waiter = waiter;
            this.earlier = earlier;
            this.closed = closed;
        }
    }

    private final long askedAt;
    private final long fetchDeadline;
    private final long generation;
    private final AtomicReference<@Nullable ReconnectingConnection> waiting;
    private volatile @Nullable Value value;

    /** Its request has a place in the client's order. */
    volatile boolean queued;

    /** An error cut its fetching short. A field, because the thread that sets it may have no stack for a call. */
    volatile boolean broken;

    Entry(Waiter first, long askedAt, long fetchDeadline, long generation) {
        this.askedAt = askedAt;
        this.fetchDeadline = fetchDeadline;
        this.generation = generation;
        this.waiting = new AtomicReference<>(new ReconnectingConnection(first, null, false));
    }

    long askedAt() {
        return askedAt;
    }

    long fetchDeadline() {
        return fetchDeadline;
    }

    long generation() {
        return generation;
    }

    /** False if the wait is over, or if an async caller's next command could overtake the request. */
    boolean join(Waiter waiter) {
        while (true) {
            ReconnectingConnection latest = waiting.get();
            if (latest == null || latest.closed || !(queued || waiter.read().isAwaited())) {
                return false;
            }
            if (waiting.compareAndSet(latest, new ReconnectingConnection(waiter, latest, false))) {
                return true;
            }
        }
    }

    /** Lets no more join, and returns the waiters in their order. They can be had again until {@link #dropWaiters}. */
    Deque<Waiter> close() {
        ReconnectingConnection latest = waiting.updateAndGet(
                last -> last == null ? null : new ReconnectingConnection(last.waiter, last.earlier, true));
        Deque<Waiter> all = new ArrayDeque<>();
        for (ReconnectingConnection link = latest; link != null; link = link.earlier) {
            all.addFirst(link.waiter);
        }
        return all;
    }

    /** False if they have been dropped before. */
    boolean dropWaiters() {
        return waiting.getAndSet(null) != null;
    }

    void fill(Value received) {
        value = received;
    }

    /** Null until it has been fetched. */
    @Nullable
    Value value() {
        return value;
    }
}
