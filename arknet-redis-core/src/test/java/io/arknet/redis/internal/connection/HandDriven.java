package io.arknet.redis.internal.connection;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.support.ManualLoop;
import io.arknet.redis.support.Replies;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A send queue joined to a reply queue as a connection joins them, with the test as both the clock and the server. */
abstract class HandDriven implements Wire, ReplyQueue.Owner {
    static final Duration DRAIN = ofSeconds(7);
    static final Duration DEADLINE = ofSeconds(5);
    static final Duration TICK = ofMillis(1);
    static final Failure LOST = new Failure(DISCONNECTED, "it was lost");

    final ManualLoop loop = new ManualLoop();
    final ClientOptions options = ClientOptions.builder()
            .maxPendingCommands(maxPendingCommands())
            .maxPendingBytes(50L * maxPendingCommands())
            .maxQueuedBytes(maxQueuedBytes())
            .build();
    final SendQueue sendQueue = new SendQueue(loop, options);
    final ReplyQueue replies = new ReplyQueue(loop, DRAIN, this);
    final List<Request<?>> written = new ArrayList<>();
    final List<Failure> closes = new ArrayList<>();
    boolean writable = true;
    boolean writesHeld;
    int flushes;
    int unblocks;
    final List<CommandSpec<?>> putBack = new ArrayList<>();

    int maxPendingCommands() {
        return 4;
    }

    long maxQueuedBytes() {
        return 0;
    }

    @BeforeEach
    void attach() {
        sendQueue.attach(this);
    }

    @AfterEach
    void theBudgetReturnsToZero() {
        loop.rejectTasks(null);
        replies.failAll(LOST);
        sendQueue.terminate(LOST);
        loop.runTasks();

        assertThat(sendQueue.budget().commands()).isZero();
        assertThat(sendQueue.budget().bytes()).isZero();
        assertThat(loop.pendingTimers()).isZero();
    }

    /** Submits a command as an async caller does. */
    Request<Reply> submit(String... command) {
        return submit(DEADLINE, null, command);
    }

    /** Submits a command as a blocking caller does, but does not wait. */
    Request<Reply> submitAwaited(String... command) {
        return submit(DEADLINE, Thread.currentThread(), command);
    }

    Request<Reply> submit(Duration timeout, Thread waiter, String... command) {
        Request<Reply> request = new SingleRequest<>(CommandSpec.raw(command), "host:1");
        request.prepare(loop.now() + timeout.toNanos(), waiter);
        sendQueue.submit(request);
        return request;
    }

    RedisFuture<List<Reply>> submitPipeline(int size) {
        return submitPipeline(size, DEADLINE.toNanos());
    }

    /** With 0 for a timeout of its own, it has the default deadline. */
    RedisFuture<List<Reply>> submitPipeline(int size, long ownTimeout) {
        Batch batch = new Batch(Collections.nCopies(size, Command.of("PING")));
        var executor =
                new CommandExecutor(sendQueue, loop, options, "host:1", () -> ConnectionMode.SERVER, new Telemetry());
        return (ownTimeout == 0 ? executor : executor.withTimeout(Duration.ofNanos(ownTimeout)))
                .submitPipeline(batch, batch::replies);
    }

    Request<Reply> send(String... command) {
        Request<Reply> request = submit(command);
        loop.runTasks();
        return request;
    }

    void answer(long... numbers) {
        for (long number : numbers) {
            replies.onReply(Replies.reader(":" + number + "\r\n"));
        }
        sendQueue.pump();
    }

    @Override
    public void close(Failure failure) {
        closes.add(failure);
        replies.failAll(failure);
        sendQueue.detach(new IOException("down"), loop.now());
        sendQueue.pump();
    }

    @Override
    public Connection.Listener listener() {
        return new Connection.Listener() {
            @Override
            public boolean mayRetry(Request<?> request, ServerError refusal) {
                return true;
            }
        };
    }

    @Override
    public void unblock() {
        unblocks++;
    }

    @Override
    public void putBack(CommandSpec<?> command) {
        putBack.add(command);
    }

    @Override
    public boolean isSeveral() {
        return false;
    }

    @Override
    public List<Request<?>> pending() {
        return replies.toList();
    }

    @Override
    public boolean expectsReplies() {
        return replies.batching.expectsReplies();
    }

    @Override
    public boolean holdsWrites() {
        return writesHeld;
    }

    @Override
    public boolean isIdle() {
        return replies.isEmpty();
    }

    @Override
    public boolean isWritable() {
        return writable;
    }

    @Override
    public void offer(Request<?> request) {
        if (!request.claim()) {
            return;
        }
        written.add(request);
        replies.add(request);
    }

    @Override
    public void flush() {
        flushes++;
    }

    @Override
    public void sweep() {
        replies.sweep();
    }

    @Override
    public void failBlocked(Failure failure) {
        replies.failBlocked(failure);
    }
}
