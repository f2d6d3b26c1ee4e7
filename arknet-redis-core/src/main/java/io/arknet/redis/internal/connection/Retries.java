package io.arknet.redis.internal.connection;

import java.util.ArrayList;
import java.util.List;

/**
 * Requests that the server refused without running them, waiting to be tried again.
 *
 * <p>A caller who waits has nothing behind its request, so that one can always go again. An async caller may have, and
 * we cannot tell whose the later requests are. So while an async request is here, nothing new is written; it goes
 * again, first, if everything written behind it is refused too, and it fails with its refusal as soon as one is not.
 */
final class Retries {

    private final List<Request<?>> requests = new ArrayList<>();
    private boolean holdsUpOthers;
    private long due;

    void add(Request<?> request, long notBefore) {
        if (requests.isEmpty()) {
            due = notBefore;
        }
        requests.add(request);
        holdsUpOthers |= !request.hasNothingBehindIt();
    }

    List<Request<?>> requests() {
        return requests;
    }

    boolean holdsUpOthers() {
        return holdsUpOthers;
    }

    long due() {
        return due;
    }

    /** A later request has run, or may have, so the async ones here end with their refusal. */
    void overtake() {
        if (holdsUpOthers) {
            for (Request<?> request : requests) {
                if (!request.hasNothingBehindIt()) {
                    request.releaseBudget();
                    request.finish();
                }
            }
            dropSettled();
        }
    }

    void dropSettled() {
        // Each is asked once, since another thread may cancel it at any moment.
        requests.removeIf(request -> {
            boolean settled = request.isSettled();
            if (settled) {
                request.releaseBudget();
            }
            return settled;
        });
        holdsUpOthers = !requests.stream().allMatch(Request::hasNothingBehindIt);
    }

    void moveToFrontOf(Backlog queue) {
        for (int i = requests.size() - 1; i >= 0; i--) {
            queue.addFirst(requests.get(i));
        }
        requests.clear();
        holdsUpOthers = false;
    }
}
