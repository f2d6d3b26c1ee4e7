package io.arknet.redis.internal.connection;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Recoverable;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a {@link Request}, which its caller holds. The IO thread races with callers who cancel or time out, and
 * one atomic word decides every race:
 *
 * <ul>
 *   <li>{@code SETTLED} is set once, by whoever gets to complete the future.
 *   <li>{@code WRITTEN} can be set only before that. So a request settled without it is never written, and the winner
 *       knows for certain whether it may have run. It is cleared only on the server's word that nothing ran.
 *   <li>{@code RESENT} takes its place when a read goes again after a lost connection, since that may have run.
 * </ul>
 */
public abstract class RequestFuture<T extends @Nullable Object> extends GuardedFuture<T> implements Recoverable {
    private static final int RESENT = 1;
    private static final int WRITTEN = 2;
    private static final int SETTLED = 4;
    private static final int FAILED = 8;
    /** It failed without its replies, so nobody will see any that still come. */
    private static final int ABANDONED = 16;

    @SuppressWarnings("unchecked") // A class literal cannot name a type argument.
    private static final AtomicIntegerFieldUpdater<RequestFuture<?>> STATE =
            AtomicIntegerFieldUpdater.newUpdater((Class<RequestFuture<?>>) (Class<?>) RequestFuture.class, "state");

    private volatile int state;
    private @Nullable BiConsumer<@Nullable Object, @Nullable Throwable> beforeCompletion;

    RequestFuture() {}

    /** The exception for the caller. Called at most once, by the thread that settles the request. */
    protected abstract RedisException exception(Failure failure, boolean written);

    /** Called after its callbacks, unless a reply or the holder of its future gave the exception. Recovery may repeat it. */
    protected void onFailed(Failure failure) {}

    /** Stops whatever is under way in place of a request that has failed. */
    abstract void cancelDelegate();

    /** The other thread that is parked until it is done, if any. */
    abstract @Nullable Thread waiter();

    /** Settles it on a thread that need not be the IO thread, and if that wins, runs the completion. */
    abstract boolean abandon(BooleanSupplier completion);

    /** Adds something that gets its value or exception ahead of its caller, and must not throw. Call before submission. */
    public final void beforeCompletion(BiConsumer<@Nullable Object, @Nullable Throwable> action) {
        beforeCompletion = beforeCompletion == null ? action : beforeCompletion.andThen(action);
    }

    final boolean isWritten() {
        return (state & WRITTEN) != 0;
    }

    public final boolean isSettled() {
        return (state & SETTLED) != 0;
    }

    public final boolean isAbandoned() {
        return (state & ABANDONED) != 0;
    }

    public final boolean hasFailed() {
        return (state & FAILED) != 0;
    }

    /** False if it has settled. */
    public final boolean markWritten() {
        return setUnlessSettled(WRITTEN);
    }

    /** The server has said that it ran nothing. False if the request has settled meanwhile. */
    public final boolean markUnwritten() {
        return STATE.compareAndSet(this, WRITTEN, 0) || STATE.compareAndSet(this, WRITTEN | RESENT, RESENT);
    }

    /** As {@link #markUnwritten}, for a read that may have run. */
    final boolean markResent() {
        return setUnlessSettled(RESENT) && markUnwritten();
    }

    /** False if it had settled already. */
    final boolean markAbandoned() {
        return setUnlessSettled(SETTLED | FAILED | ABANDONED);
    }

    protected final void succeed(@Nullable T value) {
        if (setUnlessSettled(SETTLED)) {
            publish(value, null);
        }
    }

    /** Fails it from the IO thread, or before it is submitted. */
    public final void fail(Failure failure) {
        if (markAbandoned()) {
            try {
                completeWith(failure, false);
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, this);
                throw thrown;
            }
        }
    }

    /** Fails it with what its replies have said. */
    protected final void fail(RedisException exception) {
        if (setUnlessSettled(SETTLED | FAILED)) {
            publish(null, exception);
        }
    }

    /** For a request whose settling thread has thrown. Completing the future again runs the callbacks that were left. */
    final void completeIfUnfinished() {
        if (isDone()) {
            super.complete(null);
        } else {
            super.completeExceptionally(exception(Failure.EXHAUSTED, mayHaveBeenWritten()));
        }
        LockSupport.unpark(waiter());
        if (isAbandoned()) {
            onFailed(Failure.EXHAUSTED);
        }
    }

    /** Fails it from any thread. */
    public final void abandon(Failure failure) {
        abandon(() -> completeWith(failure, false));
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        return abandon(() -> completeWith(Failure.CANCELLED, true)) || isCancelled();
    }

    @Override
    public final boolean complete(@Nullable T value) {
        return abandon(() -> publish(value, null));
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        Objects.requireNonNull(failure);
        return abandon(() -> publish(null, failure));
    }

    @Override
    public final boolean mayHaveRun() {
        boolean refused = isCompletedExceptionally()
                && handle((value, thrown) -> thrown instanceof RedisException failure && !failure.mayHaveRun())
                        .join();
        return mayHaveBeenWritten() && !refused;
    }

    private boolean mayHaveBeenWritten() {
        return (state & (WRITTEN | RESENT)) != 0;
    }

    private boolean completeWith(Failure failure, boolean asCancellation) {
        RedisException cause = exception(failure, mayHaveBeenWritten());
        boolean completed =
                publish(null, asCancellation ? new CancellationException(cause.getMessage()).initCause(cause) : cause);
        onFailed(failure);
        return completed;
    }

    /** Completes the future, whatever its hooks throw. For the one thread that has settled it. */
    private boolean publish(@Nullable T value, @Nullable Throwable thrown) {
        boolean completed;
        try {
            if (hasFailed()) {
                cancelDelegate();
            }
            if (beforeCompletion != null) {
                beforeCompletion.accept(value, thrown);
            }
        } catch (Error inHook) {
            IoThread.noteError(inHook, null);
        }
        try {
            completed = thrown == null ? super.complete(value) : super.completeExceptionally(thrown);
        } catch (Throwable unfinished) {
            IoThread.noteError(unfinished, this);
            throw unfinished;
        }
        LockSupport.unpark(waiter());
        return completed;
    }

    private boolean setUnlessSettled(int bits) {
        int current;
        do {
            current = state;
            if ((current & SETTLED) != 0) {
                return false;
            }
        } while (!STATE.compareAndSet(this, current, current | bits));
        return true;
    }
}
