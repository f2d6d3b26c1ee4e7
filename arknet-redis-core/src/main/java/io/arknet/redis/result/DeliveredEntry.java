package io.arknet.redis.result;

import java.time.Duration;

/**
 * An entry from {@code xreadgroupClaim}.
 *
 * @param idle the time since its previous delivery, or zero if there was none
 * @param earlierDeliveries how often it had been delivered before; 0 for a new entry
 */
public record DeliveredEntry<K, V>(StreamEntry<K, V> entry, Duration idle, long earlierDeliveries) {}
