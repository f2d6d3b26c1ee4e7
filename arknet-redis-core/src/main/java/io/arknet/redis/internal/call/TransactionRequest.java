package io.arknet.redis.internal.call;

import io.arknet.redis.BatchResult;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespException;
import io.arknet.redis.internal.status.DefaultBatchResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code MULTI}, a batch and {@code EXEC}. Written back to back, it is safe on a connection that others share. */
public final class TransactionRequest extends Request<BatchResult> {
    private static final CommandSpec<?> MULTI = CommandSpec.raw("MULTI");
    private static final CommandSpec<?> EXEC = CommandSpec.raw("EXEC");

    private final CommandExecutor executor;
    private final Batch batch;
    private @Nullable String multiError;
    private @Nullable RedisException firstQueueingError;
    private @Nullable RedisException error;
    private @Nullable ServerError refusal;
    private boolean aborted;

    TransactionRequest(CommandExecutor executor, Batch batch) {
        super(batch.costOf(0, batch.size()).plus(MULTI).plus(EXEC).neverBlocking());
        this.executor = executor;
        this.batch = batch;
    }

    @Override
    public int size() {
        return batch.size() + 2;
    }

    @Override
    public CommandSpec<?> command(int index) {
        return index == 0 ? MULTI : index <= batch.size() ? batch.command(index - 1) : EXEC;
    }

    @Override
    public void onProgress(long now, long roundTrip) {
        renewDeadline(now);
    }

    @Override
    public void accept(int index, ReplyReader reply) {
        if (index == 0) {
            firstQueueingError = error = null;
            refusal = null;
            multiError = reply.isError() ? ServerErrors.withoutArguments(reply.text()) : null;
        } else if (multiError != null) {
            // With no transaction open, the commands ran one by one, and these are their results.
            if (index <= batch.size() && retain(reply)) {
                batch.answer(index - 1, reply, executor.endpoint());
            }
        } else if (index > batch.size()) {
            acceptExec(reply);
        } else if (reply.isError() && firstQueueingError == null) {
            refusal = RetryPolicy.refusalIn(reply); // A script's too: while queueing, it has not started.
            firstQueueingError = ServerErrors.exception(command(index), executor.endpoint(), reply.text());
        }
    }

    private void acceptExec(ReplyReader reply) {
        if (reply.isError()) {
            String text = ServerErrors.withoutArguments(reply.text());
            String why = firstQueueingError == null ? text : firstQueueingError.getMessage();
            error = new ServerException(
                    text, false, subject() + " was discarded, and did not run: " + why, firstQueueingError);
            if (!ServerError.of(text).discardsTransaction()) {
                finish();
                // The transaction may still be open, and would swallow the next callers' commands.
                throw new RespException(ErrorCode.PROTOCOL_ERROR, "the server refused EXEC with \"" + text + "\"");
            }
        } else if (reply.skipNull()) {
            aborted = true;
        } else if (reply.count() != batch.size()) {
            throw new RespException(ErrorCode.PROTOCOL_ERROR, "EXEC did not give one result for each command");
        } else if (retain(reply)) {
            for (int i = 0; i < batch.size(); i++) {
                batch.answer(i, reply.slice(), executor.endpoint());
            }
        }
    }

    /** Only if {@code EXEC} has confirmed that the transaction was discarded. */
    @Override
    public @Nullable ServerError refusal() {
        return error == null ? null : refusal;
    }

    private boolean retain(ReplyReader reply) {
        Failure tooLarge = batch.retain(
                reply, multiError == null ? batch.size() : 1, executor.options().maxPipelineResponseBytes());
        if (tooLarge != null) {
            fail(tooLarge);
        }
        return !isSettled();
    }

    @Override
    public void finish() {
        if (isSettled()) {
            return;
        }
        if (multiError != null) {
            boolean ran = batch.result().errors().stream()
                            .filter(e -> !e.mayHaveRun())
                            .count()
                    < batch.size();
            String outcome = ran ? "its commands ran one by one, not atomically" : "so were its commands";
            String message = subject() + " failed: MULTI was refused (" + multiError + "), and " + outcome + ".";
            fail(batch.fail(new ServerException(multiError, ran, message, null)));
        } else if (error != null) {
            fail(batch.fail(error));
        } else if (aborted) {
            String message = subject() + " did not run, because a watched key changed.";
            batch.fail(new RedisException(ErrorCode.CONFLICT, false, message, null));
            succeed(new DefaultBatchResult(true, List.of()));
        } else {
            succeed(batch.result());
        }
    }

    @Override
    protected RedisException exception(Failure failure, boolean written) {
        return batch.fail(failure.toException("A transaction of " + batch.size(), executor.endpoint(), written));
    }

    private String subject() {
        return "A transaction of " + batch.size() + " on " + executor.endpoint();
    }
}
