package io.arknet.redis.result;

/**
 * A stream's counters.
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
        long entriesAdded,
        StreamId lastGeneratedId,
        StreamId maxDeletedId,
        StreamId firstId,
        long radixTreeKeys,
        long radixTreeNodes) {}
