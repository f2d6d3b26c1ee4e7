package io.arknet.redis.internal.routing;

import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Failure;
import java.util.stream.Stream;

/** A part of a client that has connections of its own, and ends when the client does. */
public interface Service {
    /** Fails all later submissions. Called on any thread. */
    void refuse(Failure failure);

    /** The shared connection is lost or silent, so pushes may have been missed. Called on the IO thread. */
    default void onSharedConnectionSuspect() {}

    /** Those of the calls that it runs, which count as the client's pending. Called on any thread. */
    default Stream<Budget> budgets() {
        return Stream.empty();
    }

    /** Winds down, and reports when its work is done. Called on the IO thread. */
    void drain(Failure failure, Runnable whenIdle);

    /** Ends at once. Called on the IO thread. */
    void terminate(Failure failure);
}
