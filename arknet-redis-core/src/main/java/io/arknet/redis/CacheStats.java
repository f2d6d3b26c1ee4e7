package io.arknet.redis;

/**
 * A local cache's counts since it was made.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public interface CacheStats {
    /** Reads answered from memory. */
    long hits();

    /** Cacheable reads that had to wait for the server, whether or not they shared a request. */
    long misses();

    /** Keys that were dropped because they changed. */
    long invalidations();

    /** The memory in use now, as counted against {@link CacheOptions#maxBytes()}. */
    long bytes();
}
