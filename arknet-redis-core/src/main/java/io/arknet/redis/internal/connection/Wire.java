package io.arknet.redis.internal.connection;

import java.util.ArrayList;
import java.util.List;

/** Where an {@link SendQueue} writes: one connection, or several. Used on the IO thread only. */
public interface Wire {
    /** Whether a request can be written now. When that changes, the wire has its send queue {@link SendQueue#pump}. */
    boolean isWritable();

    /** Whether nothing written is still unanswered that a later request could overtake. */
    boolean isIdle();

    /** Whether requests that may write must stay in their send queue for now. */
    default boolean holdsWrites() {
        return false;
    }

    /** Whether a request must stay in its send queue for now, with its thread's later ones. Asked again at each pump. */
    default boolean defers(Request<?> request) {
        return holdsWrites() && request.mayWrite();
    }

    /** Whether it spreads requests over connections that keep no order among them. */
    default boolean isSeveral() {
        return true;
    }

    /** Whether it is busy and about to read replies, after which it has its send queue {@link SendQueue#pump}. */
    default boolean expectsReplies() {
        return false;
    }

    /** A copy of what is written and unanswered on a single connection, oldest first. */
    default List<Request<?>> pending() {
        return new ArrayList<>();
    }

    /** Takes a request unless it has settled, and from then on answers for its completion and its budget. */
    void offer(Request<?> request);

    void flush();

    /** Looks for written requests that have been abandoned. */
    void sweep();

    /** Ends the requests that the server is holding: each gets a reply that was on its way, or else this failure. */
    void failBlocked(Failure failure);
}
