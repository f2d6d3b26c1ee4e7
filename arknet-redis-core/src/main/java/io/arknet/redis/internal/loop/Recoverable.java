package io.arknet.redis.internal.loop;

/**
 * A state machine that can be put right after an error, such as a full heap, has stopped it between any two steps.
 *
 * <p>When anything escapes from code on the IO thread, the thread closes all its connections, which fails what was
 * written on them, and fails the dials under way. It then calls {@link #recover} on each of these, newest first, and
 * runs nothing else until all have returned. A task may have been lost, so a flag that stands for one must be cleared.
 */
public interface Recoverable {
    /** Finishes or fails what was in hand, and sets its alarms again. It is repeated if anything throws again. */
    void recover();

    /** Called ten times a second, for work whose caller ran out of stack or heap before it could wake the IO thread. */
    default void poll() {}
}
