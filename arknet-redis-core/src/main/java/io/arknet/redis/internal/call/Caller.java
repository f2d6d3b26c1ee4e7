package io.arknet.redis.internal.call;

import io.arknet.redis.BatchResult;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every view calls: checks a command or batch, gives it a deadline, submits it, and waits if asked to.
 *
 * @param ownTimeout nanoseconds for the whole call, or 0 for {@code command_timeout} on top of any block time
 */
public record Caller(
        RequestSink sink, Loop loop, ClientOptions options, String endpoint, boolean onLease, long ownTimeout) {

    public Caller withSink(RequestSink other) {
        return new Caller(other, loop, options, endpoint, onLease, ownTimeout);
    }

    public Caller withTimeout(Duration timeout) {
        return new Caller(sink, loop, options, endpoint, onLease, Deadlines.positive(timeout));
    }

    public <T extends @Nullable Object> RedisFuture<T> submit(Command<T> command) {
        CommandSpec<T> spec = CommandSpec.of(command);
        return submit(requestFor(spec), Refusals.ofLone(spec, onLease));
    }

    @SuppressWarnings("NullAway") // Null only where T is nullable.
    public <T extends @Nullable Object> T run(Command<T> command) {
        CommandSpec<T> spec = CommandSpec.of(command);
        if (spec.hasUserDecoding()) {
            // This thread is idle anyway, and the IO thread is everybody's.
            return spec.decode(run(spec.undecoded()), endpoint);
        }
        return run(requestFor(spec), Refusals.ofLone(spec, onLease));
    }

    public <T> RedisFuture<T> submitPipeline(Batch batch, Supplier<T> result) {
        return submit(new PipelineRequest<>(this, batch, 0, batch.size(), result), Refusals.of(batch, onLease, false));
    }

    public <T> T runPipeline(Batch batch, Supplier<T> result) {
        var whole = new PipelineRequest<>(this, batch, 0, batch.size(), result);
        Failure refusal = Refusals.of(batch, onLease, false);
        if (refusal == null
                && Budget.neverFits(whole.size(), whole.bytes(), options) != null
                && !Refusals.mustStayWhole(batch, onLease)) {
            Callbacks.requireMayBlock();
            refusal = PipelineFeeder.commandThatNeverFits(batch, options);
            if (refusal == null) {
                new PipelineFeeder(this, batch).feed(deadlineOf(whole));
                return result.get();
            }
        }
        return run(whole, refusal);
    }

    public RedisFuture<BatchResult> submitTransaction(Batch batch) {
        return submit(new TransactionRequest(this, batch), Refusals.of(batch, onLease, true));
    }

    public BatchResult runTransaction(Batch batch) {
        return run(new TransactionRequest(this, batch), Refusals.of(batch, onLease, true));
    }

    /** For a request that its maker vouches for. */
    public <T> RedisFuture<T> submit(Request<T> request) {
        return submit(request, null);
    }

    public <T> T run(Request<T> request) {
        return run(request, null);
    }

    private <T extends @Nullable Object> Request<T> requestFor(CommandSpec<T> command) {
        String digest = command.scriptDigest();
        return digest == null ? new SingleRequest<>(command, endpoint) : new ScriptRequest<>(command, digest, endpoint);
    }

    private <T extends @Nullable Object> Request<T> submit(Request<T> request, @Nullable Failure refusal) {
        request.prepare(deadlineOf(request), null);
        hand(request, refusal);
        return request;
    }

    private <T extends @Nullable Object> T run(Request<T> request, @Nullable Failure refusal) {
        Callbacks.requireMayBlock();
        beginAwaited(request, deadlineOf(request), refusal);
        return request.await(loop);
    }

    void beginAwaited(Request<?> request, long deadline, @Nullable Failure refusal) {
        Thread caller = Thread.currentThread();
        request.prepare(deadline, caller);
        hand(request, caller.isInterrupted() ? Failure.INTERRUPTED : refusal);
    }

    private void hand(Request<?> request, @Nullable Failure refusal) {
        if (refusal == null) {
            sink.submit(request);
        } else {
            request.fail(refusal);
        }
    }

    private long deadlineOf(Request<?> request) {
        long now = loop.now();
        return ownTimeout > 0
                ? Deadlines.after(now, ownTimeout)
                : Deadlines.after(Deadlines.after(now, options.commandTimeout()), request.blockTime());
    }
}
