package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.Deadlines;
import java.util.ArrayList;
import java.util.List;

/** One thread's unwritten requests while they cannot go in their turn, and what they are waiting for. */
final class HeldThread {
    /** Holds the requests after a sequence number, until all the awaited ones have settled. */
    private record Hold(long after, List<Request<?>> awaited, boolean forPipeline) {
        boolean isOver() {
            while (!awaited.isEmpty() && awaited.get(awaited.size() - 1).isSettled()) {
                awaited.remove(awaited.size() - 1);
            }
            return awaited.isEmpty();
        }
    }

    /** In the order of their sequence numbers. */
    final RequestList requests = new RequestList();

    private final List<Hold> holds = new ArrayList<>();
    private long lastHeldForPipeline = Deadlines.NEVER;

    void hold(long after, List<Request<?>> awaited) {
        holds.add(new Hold(after, new ArrayList<>(awaited), awaited.get(0).runsInParts()));
    }

    void dropEndedHolds(long now) {
        if (holds.stream().anyMatch(Hold::forPipeline)) {
            lastHeldForPipeline = now;
        }
        holds.removeIf(Hold::isOver);
    }

    /** Whether it is behind a hold, or behind a request that is here. */
    boolean holdsUp(Request<?> request) {
        Request<?> first = requests.peek();
        return (first != null && first.sequence < request.sequence)
                || holds.stream().anyMatch(hold -> request.sequence > hold.after);
    }

    /** The time that a call waits for its own thread's large pipeline does not count against a default deadline. */
    void renewDeadline(Request<?> request) {
        if (lastHeldForPipeline != Deadlines.NEVER) {
            request.renewDeadline(lastHeldForPipeline);
        }
    }

    boolean isEmpty() {
        return holds.isEmpty() && requests.isEmpty();
    }
}
