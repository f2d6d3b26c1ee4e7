package io.arknet.redis;

/**
 * A local cache's counts since it was made.
 *
 * @param hits reads answered from memory
 * @param misses cacheable reads that had to wait for the server, whether or not they shared a request
 * @param invalidations keys that were dropped because they changed
 * @param bytes the memory in use now, as counted against {@link CacheOptions#maxBytes()}
 */
public record CacheStats(long hits, long misses, long invalidations, long bytes) {}
