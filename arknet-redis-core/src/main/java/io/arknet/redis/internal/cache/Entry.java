package io.arknet.redis.internal.cache;

import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One read's place in the cache: first the callers who wait for its reply, then that reply until it expires. */
final class Entry {
    private final ReentrantLock lock = new ReentrantLock();
    private final long fetchDeadline;
    private @Nullable List<SingleRequest<?>> waiting;
    private volatile boolean queued;
    private volatile @Nullable ReplyReader reply;
    private volatile long expiry = Deadlines.NEVER;
    private volatile long bytes;

    Entry(SingleRequest<?> first, long fetchDeadline) {
        this.fetchDeadline = fetchDeadline;
        this.waiting = new ArrayList<>(List.of(first));
    }

    long fetchDeadline() {
        return fetchDeadline;
    }

    /** Its request now has a place in the client's order. */
    void markQueued() {
        queued = true;
    }

    /** False if the reply has come, or if an async caller's next command could overtake the request. */
    boolean join(SingleRequest<?> read) {
        lock.lock();
        try {
            return waiting != null && (read.isAwaited() || queued) && waiting.add(read);
        } finally {
            lock.unlock();
        }
    }

    /** Ends the wait, and returns those who waited. */
    List<SingleRequest<?>> fill(@Nullable ReplyReader received, long expiresAt, long size) {
        lock.lock();
        try {
            bytes = size;
            expiry = expiresAt;
            reply = received;
            List<SingleRequest<?>> all = waiting == null ? List.of() : waiting;
            waiting = null;
            return all;
        } finally {
            lock.unlock();
        }
    }

    /** Null while it is being fetched, and once it has expired. */
    @Nullable
    ReplyReader replyAt(long now) {
        ReplyReader received = reply;
        return received == null || hasExpired(now) ? null : received.share();
    }

    boolean hasExpired(long now) {
        return expiry <= now;
    }

    long bytes() {
        return bytes;
    }
}
