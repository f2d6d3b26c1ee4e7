package io.arknet.redis.internal.loop;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** {@code close} and {@code closeAndWait} for whatever owns an {@link IoThread}, or {@linkplain #share shares} it. */
public final class Shutdown implements Recoverable {
    /** What is being shut down. */
    public interface Target {
        /** Refuses all further work. Called on any thread, perhaps more than once. */
        void shutAdmission();

        /** Reports when the accepted work has finished. Called on the IO thread. */
        void drain(Runnable whenIdle);

        /** Fails what is pending and closes every connection. Called once, on the IO thread. */
        void terminate();
    }

    /** How long past the grace period the IO thread gets to end; only a callback that blocks needs more. */
    private static final Duration JOIN_ALLOWANCE = Duration.ofSeconds(2);

    /** How long a helper's task gets after that. One that needs more is stuck, as in a name lookup. */
    private static final Duration HELPER_ALLOWANCE = Duration.ofMillis(250);

    private final IoThread io;
    private final Target target;
    private final Runnable afterwards;
    /** The thread's owner, unless this is. */
    private final @Nullable Shutdown owner;

    private final Set<Shutdown> sharers = ConcurrentHashMap.newKeySet();
    /** For a sharer: counted down once the target has ended, or never will because its thread is stopping. */
    private final CountDownLatch ended = new CountDownLatch(1);

    private final AtomicReference<@Nullable CompletableFuture<@Nullable Throwable>> waited = new AtomicReference<>();
    private final Alarm graceEnd;
    private volatile boolean closeDispatched;
    private volatile boolean terminated;
    private boolean draining;

    public Shutdown(IoThread io, Target target) {
        this(io, target, () -> {});
    }

    /** @param afterwards ends what the target has used, once the target has ended */
    public Shutdown(IoThread io, Target target, Runnable afterwards) {
        this(io, target, afterwards, null);
    }

    private Shutdown(IoThread io, Target target, Runnable afterwards, @Nullable Shutdown owner) {
        this.owner = owner;
        this.afterwards = afterwards;
        this.io = io;
        this.target = target;
        this.graceEnd = new Alarm(io, this::terminate);
        io.register(this);
    }

    /** For another target on the same thread. It can end first and leave the thread running, and ends when this does. */
    public Shutdown share(Target other) {
        Shutdown sharer = new Shutdown(io, other, () -> {}, this);
        sharers.add(sharer);
        if (terminated) {
            other.shutAdmission();
            sharer.markEnded();
        }
        return sharer;
    }

    public void close() {
        target.shutAdmission();
        dispatch(this::terminate);
        closeDispatched = true;
    }

    /** For an owner that no user has seen, and so has no callbacks to wait for. */
    public void closeAndJoin() {
        close();
        join(io.now());
    }

    /** The first caller does the work; those who come meanwhile share its outcome. */
    public void closeAndWait(Duration grace) {
        Callbacks.requireMayAwaitShutdown();
        if (grace.isNegative()) {
            throw new IllegalArgumentException("The grace period must not be negative, but is " + grace);
        }
        CompletableFuture<@Nullable Throwable> mine = new CompletableFuture<>();
        CompletableFuture<@Nullable Throwable> earlier = waited.compareAndExchange(null, mine);
        if (earlier == null) {
            try {
                drainAndJoin(Deadlines.after(io.now(), grace));
                mine.complete(null);
            } catch (RuntimeException | Error failure) {
                waited.set(null);
                mine.complete(failure);
            }
        }
        Throwable failure = (earlier == null ? mine : earlier).join();
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw (RuntimeException) failure;
        }
    }

    /** Ends everything now, without changing the reason for which calls are refused. Call it on the IO thread. */
    public void terminate() {
        if (terminated) {
            return;
        }
        terminated = true;
        graceEnd.cancel();
        try {
            for (Shutdown sharer : sharers) {
                sharer.target.shutAdmission();
                sharer.terminate();
            }
            target.terminate();
            afterwards.run();
        } finally {
            if (owner == null) {
                sharers.forEach(Shutdown::markEnded);
                io.stop();
            }
        }
        if (owner != null) {
            io.unregister(this);
            owner.sharers.remove(this);
            markEnded();
        }
    }

    private void markEnded() {
        terminated = true;
        ended.countDown();
    }

    /** The connections have closed, so a grace period has nothing left to wait for. */
    @Override
    public void recover() {
        if (terminated || draining || closeDispatched) {
            terminated = false;
            terminate();
        }
    }

    private void drainAndJoin(long deadline) {
        target.shutAdmission();
        dispatch(() -> {
            if (!terminated) {
                draining = true;
                graceEnd.ringBy(deadline);
                // As a task of its own, so that the callbacks of the last replies have returned.
                target.drain(() -> dispatch(this::terminate));
            }
        });
        if (!join(deadline)) {
            String message = "The IO thread did not stop within the grace period, because a callback is blocking it. "
                    + "It stops when the callback returns; a thread dump shows which one it is.";
            throw new RedisException(ErrorCode.TIMEOUT, false, message, null);
        }
    }

    private boolean join(long deadline) {
        long latest = Deadlines.after(deadline, JOIN_ALLOWANCE);
        if (!(owner == null ? io.join(latest) : awaitEnd(latest))) {
            return false;
        }
        io.awaitCompletions(Math.max(deadline, Deadlines.after(io.now(), HELPER_ALLOWANCE)));
        if (owner == null) {
            io.joinHelpers(Deadlines.after(io.now(), HELPER_ALLOWANCE), latest);
        }
        return true;
    }

    private boolean awaitEnd(long deadline) {
        return io.await(() -> ended.getCount() == 0, nanos -> ended.await(nanos, TimeUnit.NANOSECONDS), deadline);
    }

    private void dispatch(Runnable task) {
        try {
            if (!closeDispatched && !terminated) {
                io.execute(task);
            }
        } catch (RuntimeException rejected) {
            if (!terminated) {
                throw rejected;
            }
        }
    }
}
