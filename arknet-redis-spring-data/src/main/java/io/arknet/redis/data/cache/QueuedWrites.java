package io.arknet.redis.data.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls of another writer that may wait, from callers that may not. Each cache's start in order, in the background. */
final class QueuedWrites {
    private final Map<String, CompletableFuture<Void>> last = new ConcurrentHashMap<>();
    private final Executor background;

    QueuedWrites(Executor background) {
        this.background = background;
    }

    /** The next write starts when this one returns its future, not when that completes. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the result.
    <T extends @Nullable Object> CompletableFuture<T> add(String cache, Supplier<CompletableFuture<T>> write) {
        CompletableFuture<Void> returned = new CompletableFuture<>();
        CompletableFuture<Void> before = last.put(cache, returned);
        CompletableFuture<CompletableFuture<T>> called =
                (before == null ? completedFuture(null) : before).thenApplyAsync(any -> write.get(), background);
        called.whenComplete((outcome, failure) -> {
            last.remove(cache, returned);
            returned.complete(null);
        });
        return called.thenCompose(outcome -> outcome);
    }

    /** Completes, never exceptionally, when the cache's writes so far have returned. Null if they have. */
    @Nullable
    CompletableFuture<Void> pending(String cache) {
        return last.get(cache);
    }

    void awaitAll(Duration limit) {
        CompletableFuture.allOf(last.values().toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, limit.toNanos(), TimeUnit.NANOSECONDS)
                .join();
    }
}
