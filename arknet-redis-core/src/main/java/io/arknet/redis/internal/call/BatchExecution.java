package io.arknet.redis.internal.call;

import io.arknet.redis.BatchResult;
import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Failure;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What all the typed views of one batch share: its commands, its deadline and its one execution. */
public final class BatchExecution {
    private final Batch batch = new Batch();
    private final boolean transaction;
    private CommandExecutor executor;
    private int added;
    private boolean executed;
    private boolean failsFast;
    // Kept up only when it fails fast.
    private boolean mayHaveWritten;
    private int slot = HashSlots.NONE;

    public BatchExecution(CommandExecutor executor, boolean transaction) {
        this.executor = executor;
        this.transaction = transaction;
    }

    public <T extends @Nullable Object> Queued<T> add(Command<T> command) {
        requireUnexecuted();
        CommandSpec<T> spec = CommandSpec.of(command);
        if (failsFast && !spec.isEmpty()) {
            check(spec);
        }
        added++;
        return batch.add(spec);
    }

    public int added() {
        return added;
    }

    public void setTimeout(Duration timeout) {
        requireUnexecuted();
        executor = executor.withTimeout(timeout);
    }

    public void failFast() {
        if (added > 0 && !failsFast) {
            throw new IllegalStateException("Call failFast() before adding commands");
        }
        failsFast = true;
    }

    public BatchResult run() {
        markExecuted();
        return batch.decodingHere(
                executor.endpoint(),
                () -> transaction ? executor.runTransaction(batch) : executor.runPipeline(batch, batch::result));
    }

    public RedisFuture<BatchResult> submit() {
        return submit(Telemetry.NO_CONTEXT);
    }

    public RedisFuture<BatchResult> submit(Function<Object, @Nullable Object> context) {
        markExecuted();
        return batch.runningAs(
                transaction
                        ? executor.submitTransaction(batch, context)
                        : executor.submitPipeline(batch, batch::result, context));
    }

    private void check(CommandSpec<?> command) {
        ConnectionMode mode = executor.mode();
        CommandSpec<?> previous = batch.size() == 0 ? null : batch.command(batch.size() - 1);
        Failure failure = CommandValidator.checkNext(command, previous, mayHaveWritten, mode, transaction);
        if (failure == null && mode == ConnectionMode.CLUSTER) {
            failure = transaction
                    ? CommandValidator.checkClusterTransaction(command, slot)
                    : CommandValidator.checkSlotsOf(command);
        }
        failure = failure == null ? CommandValidator.checkSizeOf(command) : failure;
        if (failure != null) {
            String subject = "Adding " + command + " to a " + (transaction ? "transaction" : "pipeline");
            throw failure.toException(subject, executor.endpoint(), false);
        }
        mayHaveWritten |= !command.changesNothing();
        slot = mode == ConnectionMode.CLUSTER ? HashSlots.both(slot, HashSlots.of(command)) : slot;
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
