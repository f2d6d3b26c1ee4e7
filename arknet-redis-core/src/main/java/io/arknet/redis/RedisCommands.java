package io.arknet.redis;

import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredValue;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Typed commands that wait for their result. Thread-safe, and cheap to make.
 *
 * <p>A failure is a {@link RedisException}, and a server's error the {@link ServerException} among those. Interrupting
 * the caller cancels the call and leaves the interrupt set. An interrupt that was set before the call stops only a
 * blocking command, so that a {@code finally} block can release a lock.
 *
 * @param <K> keys, hash fields and channels
 * @param <V> values and members
 */
public final class RedisCommands<K, V> extends SyncMethods<K, V> {
    private final CommandExecutor executor;

    RedisCommands(CommandExecutor executor, Codecs<K, V> codecs) {
        super(codecs);
        this.executor = executor;
    }

    @Override
    public <T extends @Nullable Object> T call(Command<T> command) {
        return executor.run(command);
    }

    /** The same commands, each with this as its whole deadline, a blocking command's wait included. */
    public RedisCommands<K, V> withTimeout(Duration timeout) {
        return new RedisCommands<>(executor.withTimeout(timeout), codecs);
    }

    /** The same connection and deadline, for values of another type. */
    public <W> RedisCommands<K, W> with(Codec<W> values) {
        return new RedisCommands<>(executor, new Codecs<>(codecs.keys(), values));
    }

    /** The keys, fetched page by page as they are used. */
    public Scan<K> scanAll(ScanOptions options) {
        return new Scan<>(cursor -> scan(cursor, options));
    }

    /** A hash's fields and values, fetched page by page as they are used. */
    public Scan<KeyValue<K, V>> hscanAll(K key, ScanOptions options) {
        return new Scan<>(cursor -> hscan(key, cursor, options));
    }

    /** A set's members, fetched page by page as they are used. */
    public Scan<V> sscanAll(K key, ScanOptions options) {
        return new Scan<>(cursor -> sscan(key, cursor, options));
    }

    /** A sorted set's members and scores, fetched page by page as they are used. */
    public Scan<ScoredValue<V>> zscanAll(K key, ScanOptions options) {
        return new Scan<>(cursor -> zscan(key, cursor, options));
    }
}
