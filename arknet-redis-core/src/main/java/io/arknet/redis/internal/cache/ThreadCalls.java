package io.arknet.redis.internal.cache;

import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Deadlines;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The earlier calls of one thread that its cached reads must stay behind. Only that thread may call it.
 *
 * <p>An async write removes its keys' entries when it is submitted, but it may then wait in the client while another
 * thread's read passes it and caches the old value. So a thread does not use an entry that another thread made while
 * one of its own writes was open, until that write has ended. Older entries stay usable.
 */
final class ThreadCalls {
    private static final int FEWEST_TO_PRUNE = 16;

    /** Stands for a request without keeping it, or its result, on the heap. */
    static final class OpenCall {
        private final long since;

        /** A field, because the thread that sets it may have no stack left for a call. */
        volatile boolean ended;

        private OpenCall(long since) {
            this.since = since;
        }
    }

    /** Oldest first. Those before {@link #oldestOpen} have ended, and others may have. */
    private List<OpenCall> calls = new ArrayList<>();

    private int oldestOpen;
    private int pruneAt = FEWEST_TO_PRUNE;
    private OpenCall lastPipeline = new OpenCall(0);
    private volatile long writes;

    ThreadCalls() {
        lastPipeline.ended = true;
    }

    /** Call it before the write is submitted. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // There is one writer.
    void noteWrite() {
        writes++;
    }

    /** Tells any thread, later, whether this one has made a write since now. */
    BooleanSupplier writesFromNow() {
        long before = writes;
        return () -> writes != before;
    }

    /** Call it before an async request is submitted. */
    OpenCall track(Request<?> request, long now) {
        if (calls.size() >= pruneAt) {
            List<OpenCall> open = new ArrayList<>(calls);
            open.removeIf(call -> call.ended);
            calls = open;
            oldestOpen = 0;
            pruneAt = Math.max(FEWEST_TO_PRUNE, 2 * open.size());
        }
        OpenCall call = new OpenCall(now);
        request.beforeCompletion((value, thrown) -> call.ended = true);
        calls.add(call);
        if (request.runsInParts() || request.blocks()) {
            lastPipeline = call;
        }
        return call;
    }

    boolean mayUse(Entry entry) {
        return entry.madeBy() == this || entry.queuedAt < oldestOpenSince() || oldestOpen == calls.size();
    }

    /** Whether its next request would wait in the client for a pipeline, for however long that takes. */
    boolean isBehindPipeline() {
        return !lastPipeline.ended;
    }

    private long oldestOpenSince() {
        while (oldestOpen < calls.size() && calls.get(oldestOpen).ended) {
            oldestOpen++;
        }
        return oldestOpen < calls.size() ? calls.get(oldestOpen).since : Deadlines.NEVER;
    }
}
