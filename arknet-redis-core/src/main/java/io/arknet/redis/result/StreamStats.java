package io.arknet.redis.result;

import org.jspecify.annotations.Nullable;

/**
 * A stream's counters. Redis 6 reports no {@code entriesAdded}, {@code maxDeletedId} or {@code firstId}: they are null.
 *
 * @param entriesAdded how many entries it has ever had
 * @param lastGeneratedId the ID that the next entry must exceed
 * @param maxDeletedId the highest ID that {@code xdel} removed, or {@link StreamId#ZERO}
 * @param firstId the ID of its first entry, or {@link StreamId#ZERO}
 * @param radixTreeKeys how many blocks hold its entries
 * @param radixTreeNodes the size of the index over those blocks
 */
public record StreamStats(
        long length,
        @Nullable Long entriesAdded,
        StreamId lastGeneratedId,
        @Nullable StreamId maxDeletedId,
        @Nullable StreamId firstId,
        long radixTreeKeys,
        long radixTreeNodes) {}
