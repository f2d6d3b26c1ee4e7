package io.arknet.redis.internal.cache;

import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.loop.Deadlines;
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
    private static final class Link {
        final Waiter waiter;
        final @Nullable Link earlier;
        final boolean closed;

        Link(Waiter waiter, @Nullable Link earlier, boolean closed) {
            this.waiter = waiter;
            this.earlier = earlier;
            this.closed = closed;
        }
    }

    private final ThreadCalls madeBy;
    private final long askedAt;
    private final long fetchDeadline;
    private final long generation;
    private final AtomicReference<@Nullable Link> waiting;
    private volatile @Nullable Value value;

    /** When its request had been given a place in the client's order. */
    volatile long queuedAt = Deadlines.NEVER;

    /** An error cut its fetching short. A field, because the thread that sets it may have no stack for a call. */
    volatile boolean broken;

    Entry(Waiter first, ThreadCalls madeBy, long askedAt, long fetchDeadline, long generation) {
        this.madeBy = madeBy;
        this.askedAt = askedAt;
        this.fetchDeadline = fetchDeadline;
        this.generation = generation;
        this.waiting = new AtomicReference<>(new Link(first, null, false));
    }

    ThreadCalls madeBy() {
        return madeBy;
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
            Link latest = waiting.get();
            if (latest == null
                    || latest.closed
                    || !(queuedAt != Deadlines.NEVER || waiter.read().isAwaited())) {
                return false;
            }
            if (waiting.compareAndSet(latest, new Link(waiter, latest, false))) {
                return true;
            }
        }
    }

    /** Lets no more join, and returns the waiters in their order. They can be had again until {@link #dropWaiters}. */
    Deque<Waiter> close() {
        Link latest = waiting.updateAndGet(last -> last == null ? null : new Link(last.waiter, last.earlier, true));
        Deque<Waiter> all = new ArrayDeque<>();
        for (Link link = latest; link != null; link = link.earlier) {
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
