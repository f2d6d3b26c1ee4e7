package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/** The result of one command in a {@link RedisBatch}, there to be read once the batch has been executed. */
public interface Queued<T extends @Nullable Object> {
    /**
     * The result. It never waits. If the batch failed, results that arrived before the failure are still given.
     *
     * @throws RedisException the command's own error, or the batch's failure if it got no reply
     * @throws IllegalStateException if the batch has not finished
     */
    T get();
}
