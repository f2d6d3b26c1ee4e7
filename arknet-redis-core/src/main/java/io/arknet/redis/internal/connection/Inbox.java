package io.arknet.redis.internal.connection;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Carries requests from any thread to the IO thread. One CAS adds a request, tells whether the IO thread needs waking,
 * and finds out whether the inbox is sealed, so nothing can slip in behind a shutdown.
 */
final class Inbox {
    enum Added {
        FIRST,
        BEHIND_OTHERS,
        REFUSED
    }

    private static final Object SEALED = new Object();

    /** The newest request, linked to the older ones; or null; or {@link #SEALED}. */
    private final AtomicReference<@Nullable Object> top = new AtomicReference<>();

    Added add(Request<?> request) {
        Object current;
        do {
            current = top.get();
            if (current == SEALED) {
                request.next = null;
                return Added.REFUSED;
            }
            request.next = (Request<?>) current;
        } while (!top.weakCompareAndSetVolatile(current, request));
        return current == null ? Added.FIRST : Added.BEHIND_OTHERS;
    }

    boolean isEmptyAndOpen() {
        return top.get() == null;
    }

    /** Empties it, and returns the oldest request, linked to the newer ones. */
    @Nullable
    Request<?> takeAll() {
        return oldestFirst(top.getAndUpdate(current -> current == SEALED ? SEALED : null));
    }

    /** As {@link #takeAll}, and refuses everything from now on. */
    @Nullable
    Request<?> seal() {
        return oldestFirst(top.getAndSet(SEALED));
    }

    private static @Nullable Request<?> oldestFirst(@Nullable Object newest) {
        Request<?> reversed = null;
        Request<?> request = newest == SEALED ? null : (Request<?>) newest;
        while (request != null) {
            Request<?> older = request.next;
            request.next = reversed;
            reversed = request;
            request = older;
        }
        return reversed;
    }
}
