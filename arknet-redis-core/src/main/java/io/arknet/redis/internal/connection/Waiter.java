package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.DeadlineKeeper;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Parks a blocking caller until its request is done. The IO thread times the request out, and the caller does so only
 * when a callback has stalled that thread. It parks with no timer until the keeper says that the deadline is near.
 */
final class Waiter implements DeadlineKeeper.Watched {
    /** How long past the deadline the IO thread, which reads its sockets first, is left to do the timing out. */
    private static final long GRACE = TimeUnit.MILLISECONDS.toNanos(100);

    private final Request<?> request;

    Waiter(Request<?> request) {
        this.request = request;
    }

    /**
     * An interrupt cancels the request, unless it was set beforehand, as it is in the {@code finally} block of a
     * cancelled task that releases a lock.
     */
    void await(Loop loop, boolean interruptedBefore) {
        DeadlineKeeper keeper = loop.keeper();
        int slot = keeper.watch(this, request.origin().getId());
        try {
            if (interruptedBefore) {
                Thread.interrupted();
            }
            park(loop, slot != DeadlineKeeper.NO_SLOT);
        } finally {
            if (interruptedBefore) {
                Thread.currentThread().interrupt();
            }
            keeper.unwatch(this, slot);
        }
    }

    private void park(Loop clock, boolean watched) {
        long giveUpAt = Deadlines.NEVER;
        while (!request.isDone()) {
            long now = clock.now();
            long left = request.deadline() - now;
            if (request.isSettled()) {
                LockSupport.park(request); // Another thread is about to complete it, and will unpark us.
            } else if (Thread.currentThread().isInterrupted()) {
                request.abandon(Failure.INTERRUPTED);
            } else if (watched && left > DeadlineKeeper.LEAST_NOTICE) {
                giveUpAt = Deadlines.NEVER;
                LockSupport.park(request);
            } else if (left > 0) {
                giveUpAt = Deadlines.NEVER;
                LockSupport.parkNanos(request, left);
            } else if (now < giveUpAt) {
                giveUpAt = Math.min(giveUpAt, now + GRACE);
                LockSupport.parkNanos(request, giveUpAt - now);
            } else {
                request.abandon(request.timeout());
            }
        }
    }

    @Override
    public long onLook(long now) {
        if (request.isDone()) {
            return DeadlineKeeper.DONE; // Its thread may have run out of stack before it could leave.
        }
        if (request.deadline() - now <= DeadlineKeeper.LEAST_NOTICE) {
            LockSupport.unpark(request.origin());
        }
        return Deadlines.NEVER;
    }
}
