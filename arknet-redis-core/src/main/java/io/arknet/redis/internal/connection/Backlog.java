package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.loop.Loop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A send queue's unwritten requests, first come first served, except that one thread's requests can be held while other
 * threads' pass. A hold keeps that thread's order when an earlier call of its own runs elsewhere: on a connection that
 * has gone silent, on a blocking connection, or in parts.
 */
final class Backlog {
    private final RequestList queue = new RequestList();
    private final Map<Thread, HeldThread> held = new HashMap<>();
    /** The held threads whose first request may be free to go. Theirs are older than those in the queue. */
    private final List<HeldThread> released = new ArrayList<>();
    /** Where the request that was last peeked at is. */
    private RequestList peeked = queue;

    private long sequence;
    private int size;

    /** A part keeps its call's number, which is ahead of the calls that are held for it. */
    void add(Request<?> request) {
        if (request.order() != Request.Order.PART) {
            request.sequence = ++sequence;
        }
        queue.add(request);
        size++;
    }

    /** For a request that was written before any of these. */
    void addFirst(Request<?> request) {
        HeldThread own = held.get(request.origin());
        if (own == null) {
            queue.addFirst(request);
        } else {
            own.requests.addInSequence(request);
        }
        size++;
    }

    /** The oldest request that is not held. */
    @Nullable
    Request<?> peek() {
        for (int last = released.size() - 1; last >= 0; last--) {
            HeldThread thread = released.get(last);
            Request<?> first = thread.requests.peek();
            if (first != null && !thread.holdsUp(first)) {
                thread.renewDeadline(first);
                peeked = thread.requests;
                return first;
            }
            released.remove(last);
        }
        Request<?> request = queue.peek();
        if (peeked != queue) {
            peeked = queue; // Not stored every time: G1 puts a memory fence behind each store in an old object.
        }
        for (; request != null && !held.isEmpty() && mustHold(request); request = queue.peek()) {
            defer();
        }
        return request;
    }

    /** Removes what {@link #peek} has returned. */
    void remove() {
        if (peeked.poll() != null) {
            size--;
        }
    }

    /** Holds what {@link #peek} has returned, and its thread's later requests, until the next {@link #review}. */
    void defer() {
        if (peeked == queue) {
            HeldThread own = heldThread(requireNonNull(queue.peek()).origin());
            own.requests.addInSequence(requireNonNull(queue.poll()));
        } else {
            released.remove(released.size() - 1);
        }
    }

    private boolean mustHold(Request<?> request) {
        HeldThread own = held.get(request.origin());
        return own != null && own.holdsUp(request);
    }

    private HeldThread heldThread(Thread origin) {
        return held.computeIfAbsent(origin, same -> new HeldThread());
    }

    /** Holds a thread's requests after a sequence number, until all the awaited ones have settled. */
    void hold(Thread origin, long after, List<Request<?>> awaited) {
        heldThread(origin).hold(after, awaited);
    }

    /** Lets go of what is no longer held. */
    void review(Loop clock) {
        if (!held.isEmpty()) {
            long now = clock.now();
            held.values().forEach(thread -> thread.dropEndedHolds(now));
            held.values().removeIf(HeldThread::isEmpty);
            released.clear();
            released.addAll(held.values());
        }
    }

    int size() {
        return size;
    }

    boolean isIdle() {
        return size == 0 && held.isEmpty();
    }

    void dropSettled() {
        size -= queue.dropSettled();
        held.values().forEach(thread -> size -= thread.requests.dropSettled());
    }

    /** A copy, in which each thread's requests are in order and have their deadlines renewed. */
    List<Request<?>> toList(long now) {
        List<Request<?>> all = new ArrayList<>(size);
        for (HeldThread thread : held.values()) {
            thread.dropEndedHolds(now);
            all.addAll(thread.requests.toList());
        }
        all.addAll(queue.toList());
        for (int i = 0; i < all.size() && !held.isEmpty(); i++) {
            HeldThread own = held.get(all.get(i).origin());
            if (own != null && all.get(i).order() != Request.Order.PART) {
                own.renewDeadline(all.get(i));
            }
        }
        return all;
    }
}
