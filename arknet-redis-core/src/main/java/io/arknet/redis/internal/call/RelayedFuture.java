package io.arknet.redis.internal.call;

import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.Loop;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A request's future for a client with a {@code completionExecutor}: it has the same outcome, on that executor. */
final class RelayedFuture<T extends @Nullable Object> extends GuardedFuture<T> {
    private final Request<T> request;
    /** The thread that is abandoning the request through this future, which then completes it without delay. */
    private volatile @Nullable Thread abandoning;

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    RelayedFuture(Request<T> request, Executor executor, Loop loop) {
        this.request = request;
        boolean alreadyDone = request.isDone();
        request.whenComplete((value, thrown) -> {
            Runnable completion = () -> relay(value, thrown);
            if (alreadyDone || abandoning == Thread.currentThread()) {
                completion.run();
            } else {
                loop.completeOn(executor, completion);
            }
        });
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
        abandoning = Thread.currentThread();
        return request.cancel(mayInterruptIfRunning);
    }

    @Override
    public boolean complete(@Nullable T value) {
        abandoning = Thread.currentThread();
        return request.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        abandoning = Thread.currentThread();
        return request.completeExceptionally(failure);
    }
}
