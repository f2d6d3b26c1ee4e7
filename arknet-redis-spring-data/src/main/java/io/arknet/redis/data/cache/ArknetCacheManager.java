package io.arknet.redis.data.cache;

import java.util.Collection;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;

/** Stands in for a manager from Spring's builder, which cannot make a subclass. That one still configures each cache. */
final class ArknetCacheManager extends RedisCacheManager {
    private final RedisCacheManager built;
    private final UnaryOperator<Cache> adapt;

    ArknetCacheManager(RedisCacheManager built, ArknetCacheWriter unused, UnaryOperator<Cache> adapt) {
        super(unused, RedisCacheConfiguration.defaultCacheConfig(), built.isAllowRuntimeCacheCreation());
        this.built = built;
        this.adapt = adapt;
        setTransactionAware(built.isTransactionAware());
        initializeCaches();
    }

    @Override
    protected Collection<RedisCache> loadCaches() {
        return built.getCacheNames().stream()
                .map(name -> Objects.requireNonNull(getMissingCache(name)))
                .toList();
    }

    @Override
    protected @Nullable RedisCache getMissingCache(String name) {
        Cache cache = built.getCache(name);
        if (cache instanceof TransactionAwareCacheDecorator decorator) {
            cache = decorator.getTargetCache();
        }
        return cache == null ? null : (RedisCache) adapt.apply(cache);
    }

    @Override
    public void resetCaches() {
        built.resetCaches();
    }
}
