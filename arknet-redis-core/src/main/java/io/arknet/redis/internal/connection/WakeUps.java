package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gets the IO thread to pump a send queue. Callers leave it asleep while a busy connection's replies are about to wake
 * it: their calls would queue behind those at the server anyway, and each wake-up and small write takes processor time
 * from the callers.
 */
final class WakeUps {
    /** The longest that a call stays in the inbox if those replies do not come. */
    static final long LONGEST_DELAY = TimeUnit.MILLISECONDS.toNanos(1);

    private final Loop loop;
    private final Inbox inbox;
    private final Runnable pump;
    private final Alarm fallback;
    private volatile boolean pumpIsDue;

    WakeUps(Loop loop, Inbox inbox, Runnable pump) {
        this.loop = loop;
        this.inbox = inbox;
        this.pump = pump;
        this.fallback = new Alarm(loop, () -> {
            reset();
            pump.run();
        });
    }

    /** For the thread that has put the first request in the inbox. */
    void onSubmitted() {
        if (!pumpIsDue) {
            wake();
        }
    }

    /** For the IO thread, after it has written all that it can. */
    void onPumped(@Nullable Wire wire) {
        if (wire != null && wire.expectsReplies()) {
            if (!pumpIsDue) {
                fallback.ringBy(loop.now() + LONGEST_DELAY);
                pumpIsDue = true;
            }
        } else if (pumpIsDue) {
            // Cleared before the inbox is read, so a caller either sees this or has its request seen.
            pumpIsDue = false;
            if (inbox.newest() != null) {
                wake();
            }
        }
    }

    /** Callers wake the IO thread again. For that thread, which must pump next. */
    void reset() {
        pumpIsDue = false;
        fallback.cancel();
    }

    /** For any thread. */
    void wake() {
        handOver(pump);
    }

    /** For any thread. */
    void handOver(Runnable task) {
        try {
            loop.execute(task);
        } catch (RuntimeException | Error thrown) {
            // The loop has stopped, or else the send queue's next poll finds the work.
        }
    }
}
