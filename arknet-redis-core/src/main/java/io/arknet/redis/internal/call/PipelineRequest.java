package io.arknet.redis.internal.call;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pipeline, or one part of a pipeline that is too large to be admitted whole. Its commands are independent, so a cluster may send them to different nodes. */
public class PipelineRequest<T extends @Nullable Object> extends Request<T> {
    private final CommandExecutor executor;
    private final Batch batch;
    private final int from;
    private final int size;
    private final Supplier<T> result;

    /** Set while every command so far has been refused. */
    private @Nullable ServerError refusal;

    PipelineRequest(CommandExecutor executor, Batch batch, int from, int to, Cost cost, Supplier<T> result) {
        super(cost);
        this.executor = executor;
        this.batch = batch;
        this.from = from;
        this.size = to - from;
        this.result = result;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public CommandSpec<?> command(int index) {
        return batch.command(from + index);
    }

    @Override
    protected boolean claim() {
        batch.forgetRepliesFrom(from);
        return super.claim();
    }

    @Override
    protected boolean isRepeatable(int answered) {
        return readsOnly();
    }

    @Override
    public boolean hasDropped(int index) {
        return !batch.isAnswered(from + index);
    }

    @Override
    public void onProgress(long now, long roundTrip) {
        renewDeadline(now);
    }

    @Override
    public @Nullable ServerError refusal() {
        return refusal;
    }

    @Override
    public void accept(int index, ReplyReader reply) {
        if (index == 0 || refusal != null) {
            refusal = SingleRequest.refusalOf(command(index), reply);
        }
        if (isSettled()) {
            return;
        }
        Failure tooLarge = batch.retain(reply, 1, executor.options().maxPipelineResponseBytes());
        if (tooLarge == null) {
            batch.answer(from + index, reply, executor.endpoint());
        } else {
            fail(tooLarge);
        }
    }

    @Override
    public void finish() {
        if (!isSettled()) {
            succeed(result.get());
        }
    }

    @Override
    protected RedisException exception(Failure failure, boolean written) {
        String subject = "A pipeline of " + batch.size() + (size == 0 ? "" : " starting with " + batch.command(0));
        return batch.fail(failure.toException(subject, executor.endpoint(), written));
    }
}
