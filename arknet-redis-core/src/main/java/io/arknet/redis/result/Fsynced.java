package io.arknet.redis.result;

/**
 * Who has flushed some writes to the append-only file on disk.
 *
 * @param local whether the server itself has
 * @param replicas how many of its replicas have
 */
public record Fsynced(boolean local, long replicas) {}
