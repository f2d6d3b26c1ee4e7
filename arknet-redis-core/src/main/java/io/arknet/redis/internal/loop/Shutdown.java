package io.arknet.redis.internal.loop;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** {@code close} and {@code closeAndWait} for whatever owns an {@link IoThread}. */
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

    /** How long helpers get after that. One that needs more is stuck, as in a name lookup, which nothing interrupts. */
    private static final Duration HELPER_ALLOWANCE = Duration.ofMillis(250);

    private final IoThread io;
    private final Target target;
    private final Runnable afterwards;
    private final AtomicReference<@Nullable CompletableFuture<@Nullable Throwable>> waited = new AtomicReference<>();
    private volatile boolean closeDispatched;
    private volatile boolean terminated;
    private boolean draining;

    public Shutdown(IoThread io, Target target) {
        this(io, target, () -> {});
    }

    /** @param afterwards ends what the target has used, once the target has ended */
    public Shutdown(IoThread io, Target target, Runnable afterwards) {
        this.afterwards = afterwards;
        this.io = io;
        this.target = target;
        io.register(this);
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
        if (!terminated) {
            terminated = true;
            try {
                target.terminate();
                afterwards.run();
            } finally {
                io.stop();
            }
        }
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
                new Alarm(io, this::terminate).ringBy(deadline);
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
        boolean ended = io.join(Deadlines.after(deadline, JOIN_ALLOWANCE));
        if (ended) {
            io.awaitCompletions(Math.max(deadline, Deadlines.after(io.now(), HELPER_ALLOWANCE)));
            io.joinHelpers(Deadlines.after(io.now(), HELPER_ALLOWANCE));
        }
        return ended;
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
