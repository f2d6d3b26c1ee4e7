package io.arknet.redis.internal.loop;

/** The one thread on which a state machine runs, and its clock. Tests put a hand-driven one in its place. */
public interface Loop {
    /** Nanoseconds, never negative, so that deadlines compare as plain numbers. */
    long now();

    /** Runs a task later, in order, even when called on the loop. It throws if the task cannot be handed over. */
    void execute(Runnable task);

    /** Runs a task after a delay, and returns what cancels it. Call both on the loop. */
    Runnable schedule(Runnable task, long delayNanos);

    default Lending lending() {
        return Lending.NEVER;
    }
}
