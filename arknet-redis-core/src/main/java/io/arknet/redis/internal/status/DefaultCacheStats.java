package io.arknet.redis.internal.status;

import io.arknet.redis.CacheStats;

/** The implementation of {@link CacheStats}. */
public record DefaultCacheStats(long hits, long misses, long invalidations, long bytes) implements CacheStats {}
