package io.arknet.redis;

import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.Codecs;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Typed commands that return a {@link RedisFuture} at once. Thread-safe, and cheap to make.
 *
 * <p>One thread's calls run in the order made, except that later ones do not wait for a blocking command. With the
 * budget full a call waits for room, and fails with {@link ErrorCode#QUEUE_FULL} only if the queue is full too.
 *
 * @param <K> keys, hash fields and channels
 * @param <V> values and members
 */
public final class RedisAsyncCommands<K, V> extends AsyncMethods<K, V> {
    private final CommandExecutor executor;

    RedisAsyncCommands(CommandExecutor executor, Codecs<K, V> codecs) {
        super(codecs);
        this.executor = executor;
    }

    @Override
    public <T extends @Nullable Object> RedisFuture<T> call(Command<T> command) {
        return executor.submit(command);
    }

    /** The same commands, each with this as its whole deadline, a blocking command's wait included. */
    public RedisAsyncCommands<K, V> withTimeout(Duration timeout) {
        return new RedisAsyncCommands<>(executor.withTimeout(timeout), codecs);
    }
}
