package io.arknet.redis;

import io.arknet.redis.internal.cache.LocalCache;
import io.arknet.redis.internal.call.CommandExecutor;

/**
 * A client's views with a local cache in front: typed reads of one key, such as {@code get} and {@code hgetall}, are
 * answered from memory until the server reports a change. Everything else, batches included, goes to the server.
 *
 * <p>The client reads its own writes at once, whichever of its views or {@linkplain RedisClient#pool() pools}
 * made them. Others' writes show when the server's notice arrives. A reply is kept no longer than its key's time to live or {@link
 * CacheOptions#maxAge()}, and is served only while its server has been heard from in the last 2 s, which a probe
 * sees to while the cache has entries. Concurrent misses of the
 * same read share one request. Each hit is decoded afresh, so callers never share an object; an async hit is complete
 * when it is returned.
 *
 * <p>It ends with its client, and needs no closing.
 */
public class CachedClient extends CommandRunner {
    private final LocalCache cache;

    CachedClient(CommandExecutor executor, LocalCache cache) {
        super(executor);
        this.cache = cache;
    }

    public CacheStats stats() {
        return cache.stats();
    }

    /** Forgets everything held locally. The server is not touched. */
    public void clear() {
        cache.clear();
    }
}
