package io.arknet.redis;

import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.Caller;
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
    private final Batch batch = new Batch();
    private final boolean transaction;
    private Caller caller;
    private boolean executed;

    RedisBatch(Caller caller, Codecs<K, V> codecs, boolean transaction) {
        super(codecs);
        this.caller = caller;
        this.transaction = transaction;
    }

    @Override
    public <T extends @Nullable Object> Queued<T> call(Command<T> command) {
        requireUnexecuted();
        return batch.add(command);
    }

    /** Sets a deadline for the whole batch, in place of {@code command_timeout} from its last progress. */
    public RedisBatch<K, V> withTimeout(Duration timeout) {
        requireUnexecuted();
        caller = caller.withTimeout(timeout);
        return this;
    }

    /** How many commands have been added. */
    public int size() {
        return batch.size();
    }

    /**
     * Sends the commands and waits for all their replies. A batch may be of any length. A single command's error is not thrown here: it is in the result, and in that command's {@link Queued}.
     *
     * @throws RedisException if the batch as a whole failed, or the server discarded the transaction
     */
    public BatchResult execute() {
        markExecuted();
        return transaction ? caller.runTransaction(batch) : caller.runPipeline(batch, batch::result);
    }

    /** As {@link #execute}, without waiting. */
    public RedisFuture<BatchResult> executeAsync() {
        markExecuted();
        return batch.runningAs(
                transaction ? caller.submitTransaction(batch) : caller.submitPipeline(batch, batch::result));
    }

    private void markExecuted() {
        requireUnexecuted();
        executed = true;
    }

    private void requireUnexecuted() {
        if (executed) {
            throw new IllegalStateException("This batch has been executed; start a new one");
        }
    }
}
