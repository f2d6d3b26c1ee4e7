package io.arknet.redis.result;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stream's entries, groups and consumers. Lists of entries, pending or not, stop at the count that was asked for. */
public record StreamDetails<K, V>(StreamStats stats, List<StreamEntry<K, V>> entries, List<Group> groups) {
    /** A group, with its oldest pending entries and all its consumers. */
    public record Group(StreamGroupInfo info, List<Delivery> pending, List<Consumer> consumers) {}

    /**
     * A consumer, with its oldest pending entries.
     *
     * @param seenAt when it last tried to read or claim (on Redis 7.0, when it last succeeded)
     * @param activeAt when it last got an entry; null if it never did, and on Redis 7.0
     */
    public record Consumer(
            String name, Instant seenAt, @Nullable Instant activeAt, long pendingCount, List<Delivery> pending) {}

    /** The latest delivery of a pending entry, and how many there have been. */
    public record Delivery(StreamId id, String consumer, Instant deliveredAt, long deliveryCount) {}
}
