package io.arknet.redis.internal.pubsub;

import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import java.util.LinkedList;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gives each {@link Mailbox} that has messages turns on its executor, one at a time, and counts those mailboxes so that
 * a graceful shutdown can wait.
 */
@SuppressWarnings("JdkObsolete") // An ArrayDeque loses its contents if the heap is too full for it to grow.
public final class Listeners implements Recoverable {
    /** After this a listener with more messages goes to the back of its executor's queue. */
    private static final long TURN = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long RETRY_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

    private static final ThreadLocal<Boolean> IN_LISTENER = new ThreadLocal<>();

    private final Loop loop;
    private final Executor ownThreads;
    private final AtomicInteger busy = new AtomicInteger();
    private final Queue<Mailbox<?, ?>> rejected = new LinkedList<>();
    private final Alarm retry;
    /** Counted as busy, but neither with its executor nor among the rejected yet. */
    private @Nullable Mailbox<?, ?> inHand;

    private boolean rejectionLogged;
    private volatile @Nullable Runnable whenIdle;

    Listeners(Loop loop, Executor threads) {
        this.loop = loop;
        this.ownThreads = new ListenerThreads(threads);
        this.retry = new Alarm(loop, this::retryRejected);
        loop.register(this);
    }

    /** Where listeners run unless the user names an executor. */
    public Executor ownThreads() {
        return ownThreads;
    }

    /** Whether this thread is running a listener, of any client. */
    static boolean isInListener() {
        return IN_LISTENER.get() != null;
    }

    /** Has a mailbox start on the IO thread, if it then has something to deliver. For any thread. */
    void wake(Mailbox<?, ?> mailbox) {
        loop.executeUnlessStopped(mailbox::startDelivery);
    }

    /** Delivers for as long as the mailbox has something that its listener takes. Called on the IO thread. */
    void start(Mailbox<?, ?> mailbox) {
        Turn first = new Turn(mailbox);
        mailbox.beginDelivery();
        busy.incrementAndGet();
        begin(first);
    }

    private void begin(Turn turn) {
        inHand = turn.mailbox;
        if (turn.mailbox.executor() instanceof ExecutorService service
                && service.isShutdown()
                && !turn.mailbox.isClosed()) {
            turn.mailbox.close();
            Log.warn(
                    Subscriptions.LOG,
                    "A subscription delivers no more messages, because its executor has been shut down",
                    null);
        }
        Throwable rejection = turn.mailbox.isClosed() ? null : turn.submit();
        if (rejection == null) {
            inHand = null;
            if (turn.kept) {
                deliver(turn.mailbox); // The executor is direct, or there is only a closed mailbox to empty.
            }
            return;
        }
        rejected.add(turn.mailbox);
        inHand = null;
        retry.ringBy(loop.now() + RETRY_PAUSE);
        if (!rejectionLogged) {
            rejectionLogged = true;
            Log.warn(
                    Subscriptions.LOG,
                    "An executor rejected a listener; its messages wait in their buffer until it is accepted",
                    rejection);
        }
    }

    private void retryRejected() {
        for (int left = rejected.size(); left > 0; left--) {
            Turn turn = new Turn(rejected.element());
            rejected.remove();
            begin(turn);
        }
    }

    @Override
    public void recover() {
        if (inHand != null) {
            rejected.add(inHand);
            inHand = null;
        }
        retry.cancel();
        retry.ringBy(loop.now() + RETRY_PAUSE);
        check();
    }

    /** The last listener may have had no heap with which to report. */
    @Override
    public void poll() {
        check();
    }

    /** Reports on the IO thread. */
    void whenIdle(Runnable action) {
        whenIdle = action;
        check();
    }

    private void check() {
        Runnable action = whenIdle;
        if (action != null && busy.get() == 0) {
            whenIdle = null;
            action.run();
        }
    }

    /** One task for an executor. If the executor rejects it or would run it in place, it stays with its submitter. */
    private final class Turn {
        private final Mailbox<?, ?> mailbox;
        private final Thread submitter = Thread.currentThread();
        private final AtomicBoolean taken = new AtomicBoolean();
        // Only the submitter uses these two.
        private boolean submitting;
        private boolean kept = true;

        Turn(Mailbox<?, ?> mailbox) {
            this.mailbox = mailbox;
        }

        /** Returns what the executor threw, if it has not got the task. */
        @Nullable
        Throwable submit() {
            submitting = true;
            kept = false;
            try {
                mailbox.executor().execute(this::runOnExecutor);
                return null;
            } catch (Throwable rejection) {
                kept = taken.compareAndSet(false, true); // It may have queued the task before it threw.
                return kept ? rejection : null;
            } finally {
                submitting = false;
            }
        }

        private void runOnExecutor() {
            if (submitter.equals(Thread.currentThread()) && submitting) {
                kept = true; // Delivering from here would deepen the stack with each turn.
            } else if (taken.compareAndSet(false, true)) {
                deliver(mailbox);
            }
        }
    }

    /** Ends when the mailbox has nothing to deliver, or its executor has taken the next turn. */
    private void deliver(Mailbox<?, ?> mailbox) {
        long turnEnds = loop.now() + TURN;
        do {
            try {
                if (loop.now() > turnEnds) {
                    if (handOver(mailbox)) {
                        return;
                    }
                    turnEnds = loop.now() + TURN;
                }
                deliverUntil(turnEnds, mailbox);
            } catch (OutOfMemoryError noRoom) {
                LockSupport.parkNanos(RETRY_PAUSE); // The other messages are still due.
            }
        } while (!mailbox.endDeliveryIfIdle());
        if (busy.decrementAndGet() == 0 && whenIdle != null) {
            loop.executeUnlessStopped(this::check);
        }
    }

    /** Marked as a callback, so that closeAndWait() refuses instead of waiting for its own caller. */
    private void deliverUntil(long deadline, Mailbox<?, ?> mailbox) {
        Callbacks.completing(() -> {
            IN_LISTENER.set(true);
            try {
                boolean more;
                do {
                    more = mailbox.deliverNext();
                } while (more && loop.now() < deadline);
                return true;
            } finally {
                IN_LISTENER.remove();
            }
        });
    }

    private boolean handOver(Mailbox<?, ?> mailbox) {
        if (mailbox.executor() instanceof ExecutorService service && service.isShutdown()) {
            return false; // It might discard the task without a word.
        }
        Turn next = new Turn(mailbox);
        return next.submit() == null && !next.kept;
    }
}
