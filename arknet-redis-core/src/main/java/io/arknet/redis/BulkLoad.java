package io.arknet.redis;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Callbacks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;

/** Runs an iterator's commands as one pipeline after another, so that only one pipeline is in memory. */
final class BulkLoad {
    private static final int MOST_COMMANDS = 32 * 1024;
    private static final long MOST_BYTES = 4 << 20;

    private final CommandExecutor executor;
    private final Consumer<? super LoadError> onError;
    /** For each command of the current pipeline, its index in the load. An empty command has an index but is not sent. */
    private final List<Long> indexes = new ArrayList<>();

    private long taken;
    private boolean started;

    BulkLoad(CommandExecutor executor, Consumer<? super LoadError> onError) {
        this.executor = executor;
        this.onError = requireNonNull(onError, "The error handler is null");
    }

    long run(Iterator<? extends Command<?>> commands) {
        Callbacks.requireMayBlock();
        while (commands.hasNext()) {
            Batch batch = Batch.keepingOnlyErrors();
            try {
                fill(batch, commands);
            } finally {
                send(batch); // Also if the iterator throws, so that nothing that it has given is lost.
            }
        }
        return taken;
    }

    private void fill(Batch batch, Iterator<? extends Command<?>> commands) {
        indexes.clear();
        long bytes = 0;
        do {
            CommandSpec<?> command = CommandSpec.of(commands.next());
            if (!command.isEmpty()) {
                batch.add(command);
                indexes.add(taken);
                bytes += command.encodedSize();
            }
            taken++;
        } while (batch.size() < MOST_COMMANDS && bytes < MOST_BYTES && commands.hasNext());
    }

    private void send(Batch batch) {
        RedisException failure = null;
        // A single pipeline would run in spite of an interrupt that is already set, and a load could never be stopped.
        if (started && Thread.currentThread().isInterrupted()) {
            failure = Failure.INTERRUPTED.toException("Its next pipeline", executor.endpoint(), false);
        } else {
            try {
                executor.runPipeline(batch, () -> true);
            } catch (RedisException e) {
                failure = e;
            }
        }
        int answered = batch.forEachError((index, error) -> {
            onError.accept(new LoadError(indexes.get(index), batch.command(index), error));
        });
        if (failure != null) {
            throw new LoadException(failure, answered < batch.size() ? indexes.get(answered) : taken, taken);
        }
        started = true;
    }
}
