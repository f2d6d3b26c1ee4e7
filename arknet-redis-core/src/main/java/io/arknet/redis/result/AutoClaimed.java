package io.arknet.redis.result;

import java.util.List;

/**
 * One step of {@code xautoclaim} through a group's pending entries.
 *
 * @param next where the next step starts; after the last step, the beginning again
 * @param claimed may be empty even though more steps follow
 * @param deleted pending entries that were no longer in the stream, and that the group has now forgotten. Redis 6.2
 *     reports none, and keeps them pending.
 */
public record AutoClaimed<T>(StreamId next, List<T> claimed, List<StreamId> deleted) {
    /** Whether this step reached the end of the pending entries. */
    public boolean isLast() {
        return next.equals(StreamId.ZERO);
    }
}
