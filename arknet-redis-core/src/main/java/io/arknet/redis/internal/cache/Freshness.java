package io.arknet.redis.internal.cache;

import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Loop;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Decides whether an entry that nothing has removed may still be believed. Shared by a client's caches. */
final class Freshness {
    private static final long LONGEST_SILENCE = TimeUnit.SECONDS.toNanos(2);

    private record Barrier(Request<?> request, long since) {}

    private final Loop loop;
    private final BooleanSupplier hasDatabases;
    private final Map<Connection, Source> sources = new HashMap<>();
    private final Queue<Barrier> barriers = new ConcurrentLinkedQueue<>();
    private final AtomicLong generation = new AtomicLong();
    private final AtomicLong noticesDueAt = new AtomicLong(-1);
    /** A fetch from before a script on a direct socket may have had its reply, which the IO thread has yet to read. */
    private final AtomicLong latestBarrierAt = new AtomicLong(-1);

    Freshness(Loop loop, BooleanSupplier hasDatabases) {
        this.loop = loop;
        this.hasDatabases = hasDatabases;
    }

    /** For the IO thread. */
    Source sourceFor(Connection connection) {
        Source source = sources.get(connection);
        if (source == null) {
            sources.keySet().removeIf(earlier -> !earlier.isOpen());
            source = new Source(loop, connection, hasDatabases.getAsBoolean(), this::voidAll);
            sources.put(connection, source);
        }
        return source;
    }

    long generation() {
        return generation.get();
    }

    /** Ends the life of every entry. Unlike removing them, it needs no heap and cannot stop halfway. */
    void voidAll() {
        generation.incrementAndGet();
    }

    /** Keys that the client cannot name may have changed, so each source must be heard from afresh. */
    void awaitNotices() {
        advance(noticesDueAt, loop.now());
    }

    private static void advance(AtomicLong time, long now) {
        for (long last = time.get(); last < now && !time.compareAndSet(last, now); ) {
            last = time.get();
        }
    }

    /** As {@link #awaitNotices()}, where they all come ahead of the reply to a request that is already under way. */
    void awaitNoticesBefore(Request<?> barrier) {
        long now = loop.now();
        advance(latestBarrierAt, now);
        hasOpenBarrier(now);
        barriers.add(new Barrier(barrier, now));
    }

    /** Whether a read that is made now may share this entry's request. */
    boolean mayJoin(Entry entry) {
        return entry.generation() == generation.get()
                && entry.askedAt() > Math.max(noticesDueAt.get(), latestBarrierAt.get());
    }

    boolean mayServe(Entry entry, Source source, long now) {
        // In this order: a barrier that fails moves noticesDueAt before it is done.
        long confirmedAt = source.confirmedAt();
        return !hasOpenBarrier(now)
                && confirmedAt > noticesDueAt.get()
                && now - confirmedAt <= LONGEST_SILENCE
                && entry.generation() == generation.get();
    }

    /** Drops those that are answered, or older than any confirmation that still counts. */
    private boolean hasOpenBarrier(long now) {
        Barrier oldest;
        while ((oldest = barriers.peek()) != null
                && (oldest.request().isDone() || now - oldest.since() > LONGEST_SILENCE)) {
            barriers.remove(oldest);
        }
        return oldest != null;
    }
}
