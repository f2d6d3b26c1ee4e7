package io.arknet.redis.internal.connection;

/**
 * A thread other than the IO thread is settling a request. It says so before it starts, so that the IO thread waits for
 * the callbacks at shutdown, and completes the future if that thread runs out of stack or heap on the way.
 */
final class Abandonment {
    final Request<?> request;
    /** Set without a call, which could overflow the stack again. */
    volatile boolean ended;
    /** Whether this thread won the request and has not completed it. Published by {@link #ended}. */
    boolean unfinished;

    Abandonment(Request<?> request) {
        this.request = request;
    }
}
