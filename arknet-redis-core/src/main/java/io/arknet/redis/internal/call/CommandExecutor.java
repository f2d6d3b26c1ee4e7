package io.arknet.redis.internal.call;

import io.arknet.redis.BatchResult;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every view calls: checks a command or batch, gives it a deadline, submits it, and waits if asked to.
 *
 * @param currentMode asked for each call, because one address may turn out to be a cluster
 * @param ownTimeout nanoseconds for the whole call, or 0 for {@code command_timeout} on top of any block time
 */
public record CommandExecutor(
        RequestSink sink,
        Loop loop,
        ClientOptions options,
        String endpoint,
        Supplier<ConnectionMode> currentMode,
        Telemetry telemetry,
        long ownTimeout,
        ScanRequest.Cursors cursors) {

    public CommandExecutor(
            RequestSink sink,
            Loop loop,
            ClientOptions options,
            String endpoint,
            Supplier<ConnectionMode> currentMode,
            Telemetry telemetry) {
        this(sink, loop, options, endpoint, currentMode, telemetry, 0, new ScanRequest.Cursors());
    }

    public ConnectionMode mode() {
        return currentMode.get();
    }

    public CommandExecutor withSink(RequestSink other) {
        return new CommandExecutor(other, loop, options, endpoint, currentMode, telemetry, ownTimeout, cursors);
    }

    public CommandExecutor withTimeout(Duration timeout) {
        return new CommandExecutor(
                sink, loop, options, endpoint, currentMode, telemetry, Deadlines.positive(timeout), cursors);
    }

    public <T extends @Nullable Object> RedisFuture<T> submit(Command<T> command) {
        return submit(command, Telemetry.NO_CONTEXT);
    }

    public <T extends @Nullable Object> RedisFuture<T> submit(
            Command<T> command, Function<Object, @Nullable Object> context) {
        CommandSpec<T> spec = CommandSpec.of(command);
        if (spec.isEmpty()) {
            SingleRequest<T> unsent = new SingleRequest<>(spec, endpoint);
            prepare(unsent, null);
            unsent.answerEmpty();
            return relayed(unsent);
        }
        return submit(requestFor(spec), CommandValidator.checkAlone(spec, mode()), context);
    }

    @SuppressWarnings("NullAway") // Null only where T is nullable.
    public <T extends @Nullable Object> T run(Command<T> command) {
        CommandSpec<T> spec = CommandSpec.of(command);
        if (spec.isEmpty()) {
            return spec.emptyResult();
        }
        if (spec.hasUserDecoding()) {
            return runAndDecode(spec);
        }
        return run(requestFor(spec), CommandValidator.checkAlone(spec, mode()));
    }

    /** The user's codec runs on this thread, which is idle anyway, while the IO thread is everybody's. */
    private <T extends @Nullable Object> @Nullable T runAndDecode(CommandSpec<T> spec) {
        Request<ReplyReader> request = requestFor(spec.undecoded());
        prepareToWait(request);
        Failure refusal = refusalToWait(request, CommandValidator.checkAlone(spec, mode()));
        boolean interrupted = isInterruptIgnored(request);
        if (refusal == null && sink.answerLocally(request)) {
            return spec.decode(request.await(loop, interrupted), endpoint);
        }
        return telemetry.<@Nullable T>around(request, loop, () -> {
            submitUnlessRefused(request, refusal);
            return spec.decode(request.await(loop, interrupted), endpoint);
        });
    }

    public <T> RedisFuture<T> submitPipeline(Batch batch, Supplier<T> result) {
        return submitPipeline(batch, result, Telemetry.NO_CONTEXT);
    }

    <T> RedisFuture<T> submitPipeline(Batch batch, Supplier<T> result, Function<Object, @Nullable Object> context) {
        Request<T> request = requestFor(batch, result);
        return submit(request, validate(batch, request), context);
    }

    public <T> T runPipeline(Batch batch, Supplier<T> result) {
        Request<T> request = requestFor(batch, result);
        return run(request, validate(batch, request));
    }

    private <T> Request<T> requestFor(Batch batch, Supplier<T> result) {
        ConnectionMode mode = mode();
        Cost cost = batch.costOf(0, batch.size());
        boolean fits = cost.commands() <= options.maxPendingCommands() && cost.bytes() <= options.maxPendingBytes();
        boolean inParts = mode == ConnectionMode.LEASE
                ? !fits || batch.anyCommandIs(Trait.LOGS_IN)
                // In parts, its writes and the wait for them could go on different connections.
                : !fits && !batch.anyCommandIs(Trait.AWAITS_DURABILITY);
        inParts |= mode == ConnectionMode.CLUSTER && !cost.blocks() && batch.anyCommandIs(Trait.FLUSHES_EVERYTHING);
        return inParts
                ? new PipelineFeeder<>(this, batch, cost, result)
                : new PipelineRequest<>(this, batch, 0, batch.size(), cost, result);
    }

    private @Nullable Failure validate(Batch pipeline, Request<?> request) {
        Failure failure = CommandValidator.check(pipeline, mode(), false);
        return failure == null && request instanceof PipelineFeeder
                ? CommandValidator.checkParts(pipeline, mode())
                : failure;
    }

    public RedisFuture<BatchResult> submitTransaction(Batch batch, Function<Object, @Nullable Object> context) {
        return submit(new TransactionRequest(this, batch), CommandValidator.check(batch, mode(), true), context);
    }

    public BatchResult runTransaction(Batch batch) {
        return run(new TransactionRequest(this, batch), CommandValidator.check(batch, mode(), true));
    }

    /** For a request that its maker vouches for. */
    public <T> RedisFuture<T> submit(Request<T> request) {
        return submit(request, null, Telemetry.NO_CONTEXT);
    }

    public <T> T run(Request<T> request) {
        return run(request, null);
    }

    private <T extends @Nullable Object> Request<T> requestFor(CommandSpec<T> command) {
        if (ScanRequest.suits(command) && mode() == ConnectionMode.SERVER) {
            return new ScanRequest<>(command, endpoint, cursors);
        }
        if (command.mayBlock()) {
            return new BlockingRequest<>(command, endpoint, loop);
        }
        String digest = command.scriptDigest();
        return digest == null ? new SingleRequest<>(command, endpoint) : new ScriptRequest<>(command, digest, endpoint);
    }

    private <T extends @Nullable Object> RedisFuture<T> submit(
            Request<T> request, @Nullable Failure refusal, Function<Object, @Nullable Object> context) {
        hand(request, refusal, context, prepare(request, null));
        return relayed(request);
    }

    private <T extends @Nullable Object> RedisFuture<T> relayed(Request<T> request) {
        Executor executor = options.completionExecutor();
        return executor == null ? request : new RelayedFuture<>(request, executor, loop);
    }

    private <T extends @Nullable Object> T run(Request<T> request, @Nullable Failure refusal) {
        boolean interrupted = isInterruptIgnored(request);
        long now = prepareToWait(request);
        hand(request, refusalToWait(request, refusal), Telemetry.NO_CONTEXT, now);
        return request.await(loop, interrupted);
    }

    /** A cancelled task can still release its lock, but is not kept waiting by a blocking command. */
    private static boolean isInterruptIgnored(Request<?> request) {
        return Thread.currentThread().isInterrupted() && !request.blocks();
    }

    private long prepareToWait(Request<?> request) {
        Callbacks.requireMayBlock();
        return prepare(request, Thread.currentThread());
    }

    /** Returns the reason not to submit it, if there is one. */
    private static @Nullable Failure refusalToWait(Request<?> request, @Nullable Failure refusal) {
        return request.blocks() && Thread.currentThread().isInterrupted() ? Failure.INTERRUPTED : refusal;
    }

    private void hand(
            Request<?> request, @Nullable Failure refusal, Function<Object, @Nullable Object> context, long now) {
        if (refusal == null && sink.answerLocally(request)) {
            return;
        }
        telemetry.observe(request, context, loop, now);
        submitUnlessRefused(request, refusal);
    }

    private void submitUnlessRefused(Request<?> request, @Nullable Failure refusal) {
        Failure refused = refusal == null ? CommandValidator.checkSizeOf(request) : refusal;
        if (refused == null) {
            sink.submit(request);
        } else {
            request.fail(refused);
        }
    }

    /** Returns the time that it has read, which saves the listeners a reading. */
    private long prepare(Request<?> request, @Nullable Thread waiter) {
        long now = loop.now();
        if (ownTimeout > 0) {
            request.prepare(Deadlines.after(now, ownTimeout), waiter);
        } else {
            long timeout = Deadlines.after(request.blockTime(), options.commandTimeout());
            request.prepare(Deadlines.after(now, timeout), waiter);
            request.allowRenewal(timeout);
        }
        return now;
    }
}
