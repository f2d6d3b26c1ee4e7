package io.arknet.redis.result;

import org.jspecify.annotations.Nullable;

/**
 * The state of a consumer group.
 *
 * @param consumers how many it has
 * @param pending how many entries it has delivered that nobody has acknowledged
 * @param entriesRead how many of the stream's entries it has passed, or null if the server cannot tell
 * @param lag how many entries it has yet to deliver, or null if the server cannot tell
 */
public record StreamGroupInfo(
        String name,
        long consumers,
        long pending,
        StreamId lastDeliveredId,
        @Nullable Long entriesRead,
        @Nullable Long lag) {}
