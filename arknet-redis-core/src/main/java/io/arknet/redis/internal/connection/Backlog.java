package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.loop.Loop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An outbox's unwritten requests, first come first served, except that one thread's requests can be held while other
 * threads' pass. A hold keeps that thread's order when an earlier call of its own runs elsewhere: on a connection that
 * has gone silent, on a blocking connection, or in parts.
 */
final class Backlog {
    /** Holds a thread's requests after a sequence number, until all the awaited ones have settled. */
    private record Hold(Thread origin, long after, List<Request<?>> awaited, boolean forPipeline) {
        boolean covers(Request<?> request) {
            return request.origin().equals(origin) && request.sequence > after;
        }

        boolean isOver() {
            while (!awaited.isEmpty() && awaited.get(awaited.size() - 1).isSettled()) {
                awaited.remove(awaited.size() - 1);
            }
            return awaited.isEmpty();
        }
    }

    private final RequestList queue = new RequestList();
    /** Older than all in the queue. */
    private final RequestList held = new RequestList();

    private final List<Hold> holds = new ArrayList<>();
    /** Threads with an async write that the wire holds back. */
    private final Set<Thread> heldWriters = new HashSet<>();

    private boolean writesHeld;
    private long sequence;

    /** A later part of a call keeps the number 0, which is ahead of the calls that are held for it. */
    void add(Request<?> request) {
        request.sequence = request.continuesAcceptedCall() ? 0 : ++sequence;
        queue.add(request);
    }

    /** For a request that was written before any of these. */
    void addFirst(Request<?> request) {
        held.moveToFrontOf(queue);
        queue.addFirst(request);
    }

    /** The oldest request that is not held. */
    @Nullable
    Request<?> peek() {
        Request<?> request = queue.peek();
        while (request != null && (writesHeld || !holds.isEmpty()) && mustHold(request)) {
            held.add(requireNonNull(queue.poll()));
            request = queue.peek();
        }
        return request;
    }

    /** Removes what {@link #peek} has returned. */
    void remove() {
        var unused = queue.poll();
    }

    private boolean mustHold(Request<?> request) {
        if (writesHeld && (request.mayWrite() || heldWriters.contains(request.origin()))) {
            if (!request.isAwaited()) {
                heldWriters.add(request.origin());
            }
            return true;
        }
        return holds.stream().anyMatch(hold -> hold.covers(request));
    }

    void hold(Thread origin, long after, List<Request<?>> awaited) {
        holds.add(
                new Hold(origin, after, new ArrayList<>(awaited), awaited.get(0).runsInParts()));
    }

    /** Puts the held requests back in the queue if any hold has ended. */
    void review(boolean wireHoldsWrites, Loop clock) {
        if (writesHeld != wireHoldsWrites || (!holds.isEmpty() && holds.stream().anyMatch(Hold::isOver))) {
            renewBehindPipelines(clock.now());
            holds.removeIf(Hold::isOver);
            held.moveToFrontOf(queue);
            heldWriters.clear();
        }
        writesHeld = wireHoldsWrites;
    }

    /** The time that a call waits for its own thread's large pipeline does not count against a default deadline. */
    void renewBehindPipelines(long now) {
        for (Hold hold : holds) {
            if (hold.forPipeline) {
                toList().stream().filter(hold::covers).forEach(request -> request.renewDeadline(now));
            }
        }
    }

    int size() {
        return queue.size() + held.size();
    }

    boolean isIdle() {
        return size() == 0 && holds.isEmpty();
    }

    void dropSettled() {
        held.dropSettled();
        queue.dropSettled();
    }

    List<Request<?>> toList() {
        List<Request<?>> all = held.toList();
        all.addAll(queue.toList());
        return all;
    }
}
