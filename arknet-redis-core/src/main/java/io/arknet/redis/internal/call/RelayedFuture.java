package io.arknet.redis.internal.call;

import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A request's future for a client with a {@code completionExecutor}: it has the same outcome, on that executor. */
final class RelayedFuture<T extends @Nullable Object> extends GuardedFuture<T> implements Recoverable {
    private final Request<T> request;
    /** The thread that is abandoning the request through this future, which then completes it without delay. */
    private volatile @Nullable Thread abandoning;

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    RelayedFuture(Request<T> request, Executor executor, Loop loop) {
        this.request = request;
        boolean alreadyDone = request.isDone();
        request.whenComplete((value, thrown) -> {
            try {
                if (alreadyDone || Thread.currentThread().equals(abandoning)) {
                    relay(value, thrown);
                } else {
                    loop.completeOn(executor, () -> relay(value, thrown));
                }
            } catch (Error noRoom) {
                IoThread.noteError(noRoom, this);
            }
        });
    }

    /** Passes the outcome on here and now, if there is one. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    public void recover() {
        if (request.isDone()) {
            request.whenComplete(this::relay);
        }
    }

    /** A request that has ended cannot be abandoned, so its outcome need not wait for the executor. */
    private boolean abandon(BooleanSupplier how) {
        abandoning = Thread.currentThread();
        boolean abandoned = how.getAsBoolean();
        recover();
        return abandoned;
    }

    private void relay(@Nullable T value, @Nullable Throwable thrown) {
        if (thrown == null) {
            super.complete(value);
        } else {
            super.completeExceptionally(thrown);
        }
    }

    @Override
    public boolean mayHaveRun() {
        return request.mayHaveRun();
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return abandon(() -> request.cancel(mayInterruptIfRunning));
    }

    @Override
    public boolean complete(@Nullable T value) {
        return abandon(() -> request.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return abandon(() -> request.completeExceptionally(failure));
    }
}
