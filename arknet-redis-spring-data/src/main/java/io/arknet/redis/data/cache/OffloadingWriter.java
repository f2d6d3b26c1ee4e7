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

/** An application's own writer, which can only block, with its calls moved off the threads that must not. */
final class OffloadingWriter implements RedisCacheWriter {
    private final RedisCacheWriter blocking;
    private final Entries entries;
    private final BlockingCalls calls;

    OffloadingWriter(RedisCacheWriter blocking, Entries entries) {
        this.blocking = blocking;
        this.entries = entries;
        this.calls = entries.blockingCalls();
    }

    @Override
    public boolean supportsAsyncRetrieve() {
        return true;
    }

    @Override
    public CompletableFuture<byte[]> retrieve(String name, byte[] key, @Nullable Duration timeToIdle) {
        return entries.offIoThread(calls.read(name, () -> blocking.get(name, key, timeToIdle)));
    }

    @Override
    public CompletableFuture<Void> store(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        return entries.offIoThread(calls.write(name, () -> blocking.put(name, key, value, ttl)));
    }

    @Override
    public void put(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        write(name, () -> blocking.put(name, key, value, ttl));
    }

    @Override
    public void evict(String name, byte[] key) {
        write(name, () -> blocking.evict(name, key));
    }

    @Override
    public void clear(String name, byte[] pattern) {
        write(name, () -> blocking.clear(name, pattern));
    }

    /** Behind a pending write it is queued, because the caller may be the IO thread that the other is waiting for. */
    private void write(String name, Runnable call) {
        if (calls.hasPendingWrites(name)) {
            Entries.logFailureOf(calls.write(name, call));
        } else {
            entries.waitingIfAllowed(call, () -> calls.write(name, call));
        }
    }

    private RedisCacheWriter afterWrites(String name) {
        calls.awaitWrites(name);
        return blocking;
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key) {
        return afterWrites(name).get(name, key);
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key, @Nullable Duration timeToIdle) {
        return afterWrites(name).get(name, key, timeToIdle);
    }

    @Override
    public byte[] get(String name, byte[] key, Supplier<byte[]> loader, @Nullable Duration ttl, boolean timeToIdle) {
        return afterWrites(name).get(name, key, loader, ttl, timeToIdle);
    }

    @Override
    public byte @Nullable [] putIfAbsent(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        return afterWrites(name).putIfAbsent(name, key, value, ttl);
    }

    @Override
    public boolean evictIfPresent(String name, byte[] key) {
        return afterWrites(name).evictIfPresent(name, key);
    }

    @Override
    public boolean invalidate(String name, byte[] pattern) {
        return afterWrites(name).invalidate(name, pattern);
    }

    @Override
    public <T> T execute(Function<RedisConnection, T> callback) {
        return blocking.execute(callback);
    }

    @Override
    public CacheStatistics getCacheStatistics(String name) {
        return blocking.getCacheStatistics(name);
    }

    @Override
    public void clearStatistics(String name) {
        blocking.clearStatistics(name);
    }

    @Override
    public RedisCacheWriter withStatisticsCollector(CacheStatisticsCollector collector) {
        return new OffloadingWriter(blocking.withStatisticsCollector(collector), entries);
    }
}
