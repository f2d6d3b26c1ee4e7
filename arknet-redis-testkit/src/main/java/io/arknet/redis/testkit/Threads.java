package io.arknet.redis.testkit;

import java.time.Duration;

/** Waits for the testkit's own threads. */
final class Threads {
    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(10);

    private Threads() {}

    /** Whether the thread ended in time. */
    static boolean awaitEnd(Thread thread) {
        // Tests of interruption reach close() with the flag still set.
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(JOIN_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }
}
