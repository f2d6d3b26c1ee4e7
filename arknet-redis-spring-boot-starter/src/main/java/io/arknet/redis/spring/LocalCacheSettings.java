package io.arknet.redis.spring;

import io.arknet.redis.CacheOptions;

/**
 * The bean that holds {@code arknet.redis.cache.local}.
 *
 * @param enabled whether Spring's caches are to serve hits from memory
 * @param options the bounds; {@code client.cached(options)} gives the cache that Spring's caches use
 */
public record LocalCacheSettings(boolean enabled, CacheOptions options) {}
