package io.arknet.redis.data.cache;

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
        return entries.offIoThread(writer.retrieve(name, key, timeToIdle));
    }

    @Override
    public CompletableFuture<Void> store(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        return entries.offIoThread(writer.store(name, key, value, ttl));
    }

    /** A writer with immediate writes would wait. */
    @Override
    public void put(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        if (!Entries.runIfMayWait(() -> writer.put(name, key, value, ttl))) {
            Entries.onFailure(writer.store(name, key, value, ttl), () -> {});
        }
    }

    @Override
    public void evict(String name, byte[] key) {
        removeHereOrInBackground(() -> writer.evict(name, key));
    }

    @Override
    public void clear(String name, byte[] pattern) {
        removeHereOrInBackground(() -> writer.clear(name, pattern));
    }

    /** Spring's writer waits only if it was told to. Always moving to another thread would reorder its writes. */
    private void removeHereOrInBackground(Runnable removal) {
        if (!Entries.runUnlessRefused(removal)) {
            Entries.onFailure(entries.inBackground(removal), () -> {});
        }
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key) {
        return writer.get(name, key);
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key, @Nullable Duration timeToIdle) {
        return writer.get(name, key, timeToIdle);
    }

    @Override
    public byte[] get(String name, byte[] key, Supplier<byte[]> loader, @Nullable Duration ttl, boolean timeToIdle) {
        return writer.get(name, key, loader, ttl, timeToIdle);
    }

    @Override
    public byte @Nullable [] putIfAbsent(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        return writer.putIfAbsent(name, key, value, ttl);
    }

    @Override
    public boolean evictIfPresent(String name, byte[] key) {
        return writer.evictIfPresent(name, key);
    }

    @Override
    public boolean invalidate(String name, byte[] pattern) {
        return writer.invalidate(name, pattern);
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
