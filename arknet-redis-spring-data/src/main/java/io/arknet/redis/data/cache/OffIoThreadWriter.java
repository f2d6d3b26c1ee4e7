package io.arknet.redis.data.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.CacheStatistics;
import org.springframework.data.redis.cache.CacheStatisticsCollector;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnection;

/**
 * An application's own writer, with its futures completed off the IO thread. Spring runs the cached method where the
 * lookup completes, and that method may block, on Redis too.
 *
 * <p>Nothing tells whether the writer waits for a removal, so those of a thread that must not wait are queued. The
 * cache's later calls keep their place behind them.
 */
final class OffIoThreadWriter implements RedisCacheWriter {
    private final RedisCacheWriter writer;
    private final Entries entries;

    OffIoThreadWriter(RedisCacheWriter writer, Entries entries) {
        this.writer = writer;
        this.entries = entries;
    }

    @Override
    public boolean supportsAsyncRetrieve() {
        return true;
    }

    @Override
    public CompletableFuture<byte[]> retrieve(String name, byte[] key, @Nullable Duration timeToIdle) {
        CompletableFuture<Void> pending = entries.queued().pending(name);
        return entries.offIoThread(
                pending == null
                        ? retrieveUnlessStale(name, key, timeToIdle)
                        : pending.thenCompose(written -> retrieveUnlessStale(name, key, timeToIdle)));
    }

    private CompletableFuture<byte[]> retrieveUnlessStale(String name, byte[] key, @Nullable Duration timeToIdle) {
        return entries.stale().contains(name, key) ? completedFuture(null) : writer.retrieve(name, key, timeToIdle);
    }

    @Override
    public CompletableFuture<Void> store(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        return entries.offIoThread(storeInTurn(name, key, value, ttl));
    }

    private CompletableFuture<Void> storeInTurn(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        return entries.queued().pending(name) == null
                ? writer.store(name, key, value, ttl)
                : entries.queued().add(name, () -> writer.store(name, key, value, ttl));
    }

    @Override
    public void put(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        if (!runIfAllowed(name, () -> writer.put(name, key, value, ttl))) {
            Entries.onFailure(storeInTurn(name, key, value, ttl), () -> markStale(name, key));
        }
    }

    @Override
    public void evict(String name, byte[] key) {
        Runnable evict = () -> writer.evict(name, key);
        if (!runIfAllowed(name, evict)) {
            queue(name, evict, () -> markStale(name, key));
        }
    }

    @Override
    public boolean evictIfPresent(String name, byte[] key) {
        if (Waiting.skipsAnswer()) {
            queue(name, () -> writer.evictIfPresent(name, key), () -> markStale(name, key));
            return false;
        }
        entries.awaitQueued(name);
        return writer.evictIfPresent(name, key);
    }

    @Override
    public void clear(String name, byte[] pattern) {
        Runnable clear = () -> writer.clear(name, pattern);
        if (!runIfAllowed(name, clear)) {
            queue(name, clear, () -> markAllStale(name, pattern));
        }
    }

    @Override
    public boolean invalidate(String name, byte[] pattern) {
        if (Waiting.skipsAnswer()) {
            queue(name, () -> writer.invalidate(name, pattern), () -> markAllStale(name, pattern));
            return false;
        }
        entries.awaitQueued(name);
        return writer.invalidate(name, pattern);
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key) {
        return isStale(name, key) ? null : writer.get(name, key);
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key, @Nullable Duration timeToIdle) {
        return isStale(name, key) ? null : writer.get(name, key, timeToIdle);
    }

    @Override
    public byte[] get(String name, byte[] key, Supplier<byte[]> loader, @Nullable Duration ttl, boolean timeToIdle) {
        return isStale(name, key) ? loader.get() : writer.get(name, key, loader, ttl, timeToIdle);
    }

    @Override
    public byte @Nullable [] putIfAbsent(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        if (isStale(name, key)) {
            writer.evictIfPresent(name, key);
        }
        return writer.putIfAbsent(name, key, value, ttl);
    }

    /** Waits to learn how the queued writes ended. */
    private boolean isStale(String name, byte[] key) {
        entries.awaitQueued(name);
        return entries.stale().contains(name, key);
    }

    private boolean runIfAllowed(String name, Runnable write) {
        return Waiting.runIfAllowed(() -> {
            entries.awaitQueued(name);
            write.run();
        });
    }

    /** The repair runs before the calls that wait for the removal. */
    private void queue(String name, Runnable removal, Runnable repair) {
        Supplier<CompletableFuture<Void>> repairing = () -> {
            Entries.onFailure(CompletableFuture.runAsync(removal, Runnable::run), repair);
            return completedFuture(null);
        };
        Entries.onFailure(entries.queued().add(name, repairing), repair);
    }

    private void markStale(String name, byte[] key) {
        entries.stale().addKey(key, () -> writer.evictIfPresent(name, key));
    }

    private void markAllStale(String name, byte[] pattern) {
        entries.stale().addPattern(name, pattern, () -> writer.invalidate(name, pattern));
    }

    @Override
    public <T> T execute(Function<RedisConnection, T> callback) {
        return writer.execute(callback);
    }

    @Override
    public CacheStatistics getCacheStatistics(String name) {
        return writer.getCacheStatistics(name);
    }

    @Override
    public void clearStatistics(String name) {
        writer.clearStatistics(name);
    }

    @Override
    public RedisCacheWriter withStatisticsCollector(CacheStatisticsCollector collector) {
        return new OffIoThreadWriter(writer.withStatisticsCollector(collector), entries);
    }
}
