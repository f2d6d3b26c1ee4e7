package io.arknet.redis.result;

import java.time.Duration;

/**
 * An entry that was delivered and has not been acknowledged.
 *
 * @param idle the time since its last delivery
 */
public record PendingEntry(StreamId id, String consumer, Duration idle, long deliveryCount) {}
