package io.arknet.redis;

import io.arknet.redis.internal.call.BatchExecution;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.Codecs;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline or a transaction: typed commands that are collected here, and sent together by {@link #execute}. For one
 * thread and one execution. One that is dropped unexecuted has sent nothing and needs no closing.
 *
 * @param <K> keys, hash fields and channels
 * @param <V> values and members
 */
public final class RedisBatch<K, V> extends BatchMethods<K, V> {
    final BatchExecution execution;

    RedisBatch(CommandExecutor executor, Codecs<K, V> codecs, boolean transaction) {
        this(new BatchExecution(executor, transaction), codecs);
    }

    private RedisBatch(BatchExecution execution, Codecs<K, V> codecs) {
        super(codecs);
        this.execution = execution;
    }

    @Override
    public <T extends @Nullable Object> Queued<T> call(Command<T> command) {
        return execution.add(command);
    }

    /**
     * The same batch, for values of another type. Commands run in the order added, through whichever view, and
     * executing any view executes them all.
     *
     * <pre>{@code
     * var batch = client.transaction();
     * batch.with(json).set("user:1", user);
     * batch.sadd("users", "1");
     * batch.execute();
     * }</pre>
     */
    public <W> RedisBatch<K, W> with(Codec<W> values) {
        return with(codecs.keys(), values);
    }

    /** As {@link #with(Codec)}, for other keys too. */
    public <J, W> RedisBatch<J, W> with(Codec<J> keys, Codec<W> values) {
        return new RedisBatch<>(execution, new Codecs<>(keys, values));
    }

    /** Sets a deadline for the whole batch, in place of {@code command_timeout} from its last progress. */
    public RedisBatch<K, V> withTimeout(Duration timeout) {
        execution.setTimeout(timeout);
        return this;
    }

    /**
     * Checks each command as it is added. One for which the client would refuse the whole batch, such as a key of a
     * second slot in a cluster's transaction, throws its {@link RedisException} at once and is left out. The batch
     * stays usable.
     *
     * @throws IllegalStateException if a command has been added already
     */
    public RedisBatch<K, V> failFast() {
        execution.failFast();
        return this;
    }

    /** How many commands have been added. */
    public int size() {
        return execution.added();
    }

    /**
     * Sends the commands and waits for all their replies. A batch may be of any length. A single command's error is not
     * thrown here: it is in the result, and in that command's {@link Queued}.
     *
     * @throws RedisException if the batch as a whole failed, or the server discarded the transaction
     */
    public BatchResult execute() {
        return execution.run();
    }

    /** As {@link #execute}, without waiting. For a {@code Mono}, see {@link RedisReactiveCommands#execute}. */
    public RedisFuture<BatchResult> executeAsync() {
        return execution.submit();
    }
}
