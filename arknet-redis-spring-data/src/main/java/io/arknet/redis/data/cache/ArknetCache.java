package io.arknet.redis.data.cache;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;

/** Adds the two things that a writer is not told enough to do: sharing an async load, and clearing by a pattern. */
final class ArknetCache extends RedisCache {
    private final ArknetCacheWriter writer;

    ArknetCache(String name, ArknetCacheWriter writer, RedisCacheConfiguration configuration) {
        super(name, writer, configuration);
        this.writer = writer;
    }

    @Override
    @SuppressWarnings("unchecked") // As for any cache, the caller knows what type it stored.
    public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> loader) {
        // Worked out on the caller's thread, because a prefix may depend on it, as a tenant's does.
        byte[] redisKey = serializeCacheKey(createCacheKey(key));
        Duration timeToIdle = getCacheConfiguration().isTimeToIdleEnabled() ? timeToLive(key, null) : null;
        SharedLoads.Load loadAndStore = isCurrent -> loader.get().thenCompose(value -> {
            byte[] stored = serializeCacheValue(toStoreValue(value));
            return writer.storeLoaded(getName(), redisKey, stored, timeToLive(key, value), isCurrent)
                    .thenApply(done -> stored);
        });
        return writer.retrieve(getName(), redisKey, timeToIdle, loadAndStore)
                .thenApply(stored -> (T) fromStoreValue(deserializeCacheValue(stored)));
    }

    @Override
    public void clear(String keyPattern) {
        RedisCacheConfiguration configuration = getCacheConfiguration();
        String prefix = configuration.usePrefix() ? configuration.getKeyPrefixFor(getName()) : "";
        writer.clearMatching(getName(), serializeCacheKey(Globs.literal(prefix) + keyPattern));
    }

    private Duration timeToLive(Object key, @Nullable Object value) {
        return getCacheConfiguration().getTtlFunction().getTimeToLive(key, value);
    }
}
