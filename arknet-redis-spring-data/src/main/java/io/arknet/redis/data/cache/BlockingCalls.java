package io.arknet.redis.data.cache;

import io.arknet.redis.RedisClient;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Runs a blocking writer's calls on a few threads. A cache's writes keep their order, and its reads follow them. */
final class BlockingCalls {
    private static final int THREADS = 32;
    private static final int MOST_PENDING = 16_384;
    private static final CompletableFuture<?> NONE = CompletableFuture.completedFuture(null);

    private final Semaphore room = new Semaphore(MOST_PENDING);
    private final ThreadPoolExecutor threads;

    /** By cache, the end of its latest write, while that is pending. These never complete with a failure. */
    private final Map<String, CompletableFuture<?>> lastWrites = new ConcurrentHashMap<>();

    BlockingCalls() {
        CustomizableThreadFactory factory = new CustomizableThreadFactory("arknet-redis-cache-writer-");
        factory.setDaemon(true);
        threads = new ThreadPoolExecutor(THREADS, THREADS, 30, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory);
        threads.allowCoreThreadTimeOut(true);
    }

    <T extends @Nullable Object> CompletableFuture<T> read(String cache, Supplier<T> call) {
        return room.tryAcquire() ? afterWrites(cache, call) : noRoom();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Removing an entry cannot fail.
    synchronized CompletableFuture<Void> write(String cache, Runnable call) {
        if (!room.tryAcquire()) {
            return noRoom();
        }
        CompletableFuture<Void> write = CompletableFuture.allOf(afterWrites(cache, () -> {
            call.run();
            return true;
        }));
        CompletableFuture<?> ended = write.handle((done, failure) -> true);
        lastWrites.put(cache, ended);
        ended.thenRun(() -> lastWrites.remove(cache, ended));
        return write;
    }

    boolean hasPendingWrites(String cache) {
        return lastWrites.containsKey(cache);
    }

    void awaitWrites(String cache) {
        lastWrites.getOrDefault(cache, NONE).join();
    }

    /** Pending writes get a grace period, because a dropped eviction would leave a stale entry. */
    void close() {
        CompletableFuture.allOf(lastWrites.values().toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, RedisClient.DEFAULT_GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        threads.shutdown();
    }

    private <T extends @Nullable Object> CompletableFuture<T> afterWrites(String cache, Supplier<T> call) {
        return lastWrites
                .getOrDefault(cache, NONE)
                .thenApplyAsync(done -> call.get(), threads)
                .whenComplete((result, failure) -> room.release());
    }

    private static <T extends @Nullable Object> CompletableFuture<T> noRoom() {
        return CompletableFuture.failedFuture(new TransientDataAccessResourceException(
                MOST_PENDING + " calls are already waiting for a blocking RedisCacheWriter"));
    }
}
