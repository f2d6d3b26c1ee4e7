package io.arknet.redis;

/**
 * Where reads go on a cluster, behind sentinels or among listed servers. A replica may be behind, so a read there can miss a write that has
 * just been answered, even the caller's own.
 *
 * <p>Only commands declared read-only, and pipelines of nothing else, count as reads. Raw commands, transactions,
 * scans, blocking commands, leases and the local cache always use the primary.
 */
public enum ReadFrom {
    PRIMARY,
    /** A replica if one is in reach, otherwise the primary. */
    REPLICA_PREFERRED,
    /** A replica. Without one, reads wait and then fail. */
    REPLICA
}
