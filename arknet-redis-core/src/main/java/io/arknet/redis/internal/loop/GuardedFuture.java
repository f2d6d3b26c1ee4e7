package io.arknet.redis.internal.loop;

import io.arknet.redis.RedisFuture;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A future that throws instead of deadlocking when the IO thread waits for it, or for a stage derived from it. */
public class GuardedFuture<T extends @Nullable Object> extends RedisFuture<T> {
    /** A derived stage cannot know, so it gives the safe answer. */
    @Override
    public boolean mayHaveRun() {
        return true;
    }

    @Override
    public final <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new GuardedFuture<>();
    }

    @Override
    public final T join() {
        requireDoneOrMayBlock();
        return super.join();
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        requireDoneOrMayBlock();
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        requireDoneOrMayBlock();
        return super.get(timeout, unit);
    }

    private void requireDoneOrMayBlock() {
        if (!isDone()) {
            Callbacks.requireMayBlock();
        }
    }
}
