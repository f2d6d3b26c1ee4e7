package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A queue linked through the requests themselves, so that no step allocates. A request is in one list at a time. */
final class RequestList {
    private @Nullable Request<?> first;
    private @Nullable Request<?> last;
    private int size;

    int size() {
        return size;
    }

    boolean isEmpty() {
        return first == null;
    }

    @Nullable
    Request<?> peek() {
        return first;
    }

    void add(Request<?> request) {
        request.next = null;
        if (last == null) {
            first = request;
        } else {
            last.next = request;
        }
        last = request;
        size++;
    }

    void addFirst(Request<?> request) {
        request.next = first;
        first = request;
        last = last == null ? request : last;
        size++;
    }

    /** For a list in the order of sequence numbers. A request nearly always belongs at one end. */
    void addInSequence(Request<?> request) {
        Request<?> before = first;
        if (before == null || request.sequence >= requireNonNull(last).sequence) {
            add(request);
        } else if (request.sequence < before.sequence) {
            addFirst(request);
        } else {
            while (requireNonNull(before.next).sequence <= request.sequence) {
                before = before.next;
            }
            request.next = before.next;
            before.next = request;
            size++;
        }
    }

    @Nullable
    Request<?> peekLast() {
        return last;
    }

    @Nullable
    Request<?> poll() {
        Request<?> request = first;
        if (request != null) {
            first = request.next;
            if (first == null) {
                last = null;
            }
            request.next = null;
            size--;
        }
        return request;
    }

    /** Removes the requests that have settled, gives back their budget, and returns how many they were. */
    int dropSettled() {
        int before = size;
        for (int left = size; left > 0; left--) {
            Request<?> request = requireNonNull(poll());
            if (request.isSettled()) {
                request.releaseBudget();
            } else {
                add(request);
            }
        }
        return before - size;
    }

    /** A copy, oldest first, which is safe to walk while callbacks change the list. */
    List<Request<?>> toList() {
        List<Request<?>> all = new ArrayList<>(size);
        for (Request<?> request = first; request != null; request = request.next) {
            all.add(request);
        }
        return all;
    }
}
