package io.arknet.redis.internal.loop;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** The one thread on which a state machine runs, and its clock. Tests put a hand-driven one in its place. */
public interface Loop {
    /** Nanoseconds, never negative, so that deadlines compare as plain numbers. */
    long now();

    /** Runs a task later, in order, even when called on the loop. It throws if the task cannot be handed over. */
    void execute(Runnable task);

    /** As {@link #execute}, for a task that has no point once the loop has stopped. False if it has. */
    default boolean executeUnlessStopped(Runnable task) {
        try {
            execute(task);
            return true;
        } catch (RejectedExecutionException stopped) {
            return false;
        }
    }

    /** Runs a task after a delay, and returns what cancels it. Call both on the loop. */
    Runnable schedule(Runnable task, long delayNanos);

    /**
     * A time before which all input has been read. Judge lateness by this, not by {@link #now}: after a pause of the
     * JVM, replies may be waiting in a socket.
     */
    default long polledAt() {
        return now();
    }

    /** Keeps the deadlines of threads that wait. For any thread. */
    DeadlineKeeper keeper();

    /** For how many nanoseconds the loop has just been kept from running, or 0. For any thread. */
    default long recentStall() {
        return 0;
    }

    /** Runs a call's completion on the user's executor, or here if that refuses. Shutdown waits for it. */
    default void completeOn(Executor executor, Runnable completion) {
        executor.execute(completion);
    }

    /** Has a state machine recovered after any error, until it is unregistered. For any thread. */
    default void register(Recoverable machine) {}

    default void unregister(Recoverable machine) {}

    /** Has a socket closed after any error, until it is untracked. */
    default void track(SocketOwner socket) {}

    default void untrack(SocketOwner socket) {}
}
