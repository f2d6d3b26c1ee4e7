package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import java.util.concurrent.atomic.AtomicLong;

/** The heap held by async calls that wait to be written, against {@code max_queued_bytes}. Send queues can share one. */
public final class QueueSpace {
    private final long limit;
    /** Written by the IO thread alone. */
    private final AtomicLong used = new AtomicLong();

    public QueueSpace(ClientOptions options) {
        limit = options.maxQueuedBytes();
    }

    /**
     * Threads bound the blocking calls, so those count for nothing. One call counts for at most a quarter, so that a job
     * of any size finds room, and leaves some.
     */
    long chargeFor(Request<?> request) {
        return request.hasNothingBehindIt() ? 0 : Math.min(request.heapBytes(), largestCharge());
    }

    long largestCharge() {
        return limit / 4 + 1;
    }

    boolean hasRoomFor(long bytes) {
        return used.getOpaque() + bytes <= limit;
    }

    void add(long bytes) {
        used.setOpaque(used.getPlain() + bytes);
    }

    @Override
    public String toString() {
        return used.getOpaque() + " of max_queued_bytes " + limit;
    }
}
