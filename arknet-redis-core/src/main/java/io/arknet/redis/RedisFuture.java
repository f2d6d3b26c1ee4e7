package io.arknet.redis;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The result of an async call, and its handle.
 *
 * <p>It completes on the IO thread, so what depends on it must not block. It fails with a {@link RedisException}.
 * {@link #cancel} completes it at once with a {@code CancellationException} whose cause is a {@code RedisException}
 * with the code {@link ErrorCode#CANCELLED}; a request that has not been written by then never is. Completing it by
 * hand, or through {@code orTimeout}, abandons the request in the same way. Cancelling a derived stage does not.
 */
public abstract class RedisFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    protected RedisFuture() {}

    /** Whether the server may have run the request. The answer is final once this future is done. */
    public abstract boolean mayHaveRun();
}
