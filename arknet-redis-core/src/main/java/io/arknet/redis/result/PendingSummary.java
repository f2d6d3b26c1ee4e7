package io.arknet.redis.result;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a group has delivered and that nobody has acknowledged.
 *
 * @param lowest null if there are none
 * @param highest null if there are none
 * @param consumers how many each consumer holds, for those that hold any
 */
public record PendingSummary(
        long count, @Nullable StreamId lowest, @Nullable StreamId highest, Map<String, Long> consumers) {}
