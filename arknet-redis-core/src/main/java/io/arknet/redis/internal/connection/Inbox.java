package io.arknet.redis.internal.connection;

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests from any thread to the IO thread. One CAS adds a request, counts it, tells whether the IO thread
 * needs waking, and finds out whether the inbox is sealed. So nothing can slip in behind a shutdown, and a caller whose
 * stack overflows has either submitted its request or changed nothing.
 */
final class Inbox {
    enum Added {
        FIRST,
        BEHIND_OTHERS,
        NO_ROOM,
        SEALED
    }

    /** The newest request, linked to the older ones; or null; or {@link Added#SEALED}. */
    private final AtomicReference<@Nullable Object> top = new AtomicReference<>();

    Added add(Request<?> request, Budget budget) {
        while (true) {
            Object current = top.get();
            request.next = null;
            if (current == Added.SEALED) {
                return Added.SEALED;
            }
            Request<?> newest = (Request<?>) current;
            if (!budget.accepts(request, newest)) {
                // If the IO thread has taken the inbox meanwhile, the budget may have counted its requests twice.
                VarHandle.loadLoadFence();
                if (top.get() == current) {
                    return Added.NO_ROOM;
                }
                continue;
            }
            request.next = newest;
            if (top.weakCompareAndSetVolatile(current, request)) {
                return current == null ? Added.FIRST : Added.BEHIND_OTHERS;
            }
        }
    }

    @Nullable
    Request<?> newest() {
        return top.get() instanceof Request<?> request ? request : null;
    }

    /** Empties it, and returns the oldest request, linked to the newer ones. For the IO thread. */
    @Nullable
    Request<?> takeAll() {
        return newest() == null ? null : oldestFirst(top.getAndSet(null));
    }

    /** As {@link #takeAll}, and refuses everything from now on. */
    @Nullable
    Request<?> seal() {
        return oldestFirst(top.getAndSet(Added.SEALED));
    }

    private static @Nullable Request<?> oldestFirst(@Nullable Object newest) {
        Request<?> reversed = null;
        Request<?> request = newest == Added.SEALED ? null : (Request<?>) newest;
        while (request != null) {
            Request<?> older = request.next;
            request.next = reversed;
            reversed = request;
            request = older;
        }
        return reversed;
    }
}
