package io.arknet.redis.data;

import io.arknet.redis.CommandRunner;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.RedisPipelineException;

/**
 * What was called since {@code openPipeline()}, as steps that run one after the other: batches of plain calls, and
 * transactions. A command's error takes its result's place. Any other failure ends the pipeline there.
 */
final class Pipeline {
    /** Each batch has its own deadline and its own limit on replies, so neither bounds the pipeline's length. */
    private static final int CALLS_PER_BATCH = 4096;

    private final List<Consumer<CommandRunner>> steps = new ArrayList<>();
    private final List<@Nullable Object> results = new ArrayList<>();
    private @Nullable List<Call<?>> openBatch;
    private @Nullable DataAccessException firstError;
    private @Nullable RedisException endingFailure;
    private boolean hasLoneStep;

    void add(Call<?> call) {
        if (openBatch == null) {
            List<Call<?>> calls = new ArrayList<>();
            steps.add(runner -> runInBatches(calls, runner));
            openBatch = calls;
        }
        openBatch.add(call);
    }

    /** Whether something in it runs by itself, which on a client may mean on another connection than the rest. */
    boolean hasLoneStep() {
        return hasLoneStep;
    }

    void addStepWithResult(Function<CommandRunner, ? extends @Nullable Object> step) {
        addStep(runner -> results.add(step.apply(runner)));
    }

    /** Adds something that runs by itself, once all before it has been answered. */
    void addStep(Consumer<CommandRunner> step) {
        openBatch = null;
        hasLoneStep = true;
        steps.add(runner -> {
            try {
                step.accept(runner);
            } catch (ServerException e) {
                note(Failures.translate(e));
            } catch (DataAccessException e) {
                note(e);
            }
        });
    }

    /** Runs what has been added so far. Its results and failures wait for {@link #run}. */
    void flush(CommandRunner runner) {
        try {
            if (endingFailure == null) {
                steps.forEach(step -> step.accept(runner));
            }
        } catch (RedisException failure) {
            endingFailure = failure;
        } finally {
            steps.clear();
            openBatch = null;
        }
    }

    List<@Nullable Object> run(CommandRunner runner) {
        flush(runner);
        if (endingFailure != null) {
            // This wins over an earlier command's error: it says whether the calls without a result may have run.
            throw failed(Failures.translate(endingFailure));
        }
        if (firstError != null) {
            throw failed(firstError);
        }
        return results;
    }

    private void runInBatches(List<Call<?>> calls, CommandRunner runner) {
        // WAIT vouches only for the writes of its own batch.
        boolean whole = calls.stream().anyMatch(call -> call.command().awaitsDurability());
        int size = whole ? calls.size() : CALLS_PER_BATCH;
        for (int from = 0; from < calls.size(); from += size) {
            runBatch(calls.subList(from, Math.min(calls.size(), from + size)), runner);
        }
    }

    private void runBatch(List<Call<?>> calls, CommandRunner runner) {
        RedisBatch<?, ?> batch = runner.pipeline();
        List<Call.Outcome> outcomes = Call.addAll(calls, batch);
        try {
            batch.execute();
        } catch (RedisException failure) {
            collect(outcomes, failure.code());
            throw failure;
        }
        collect(outcomes, null);
    }

    /** Takes the results up to the first call that the batch's own failure, if any, left without one. */
    private void collect(List<Call.Outcome> outcomes, @Nullable ErrorCode batchFailure) {
        for (Call.Outcome outcome : outcomes) {
            try {
                outcome.addTo(results);
            } catch (RedisException e) {
                if (e.code() == batchFailure) {
                    return;
                }
                note(Failures.translate(e));
            } catch (DataAccessException e) {
                note(e);
            }
        }
    }

    private void note(DataAccessException error) {
        results.add(error);
        if (firstError == null) {
            firstError = error;
        }
    }

    private RedisPipelineException failed(DataAccessException cause) {
        return new RedisPipelineException("The pipeline failed: " + cause.getMessage(), cause, results);
    }
}
