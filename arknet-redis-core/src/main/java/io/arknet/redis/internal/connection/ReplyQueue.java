package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests written on one connection, in order, which is all that matches a reply to its request.
 *
 * <p>So an entry leaves only with its last reply, or when the connection closes. One that times out or is cancelled
 * stays, keeps its budget, and has its replies dropped; if they take too long, the connection has to go.
 */
final class ReplyQueue {
    private final Deque<Request<?>> pending = new ArrayDeque<>();
    private final Loop loop;
    private final Duration drainTimeout;
    private final Consumer<Failure> closeConnection;
    private final Alarm alarm;
    /** How many replies the first request has had. */
    private int answered;

    ReplyQueue(Loop loop, Duration drainTimeout, Consumer<Failure> closeConnection) {
        this.loop = loop;
        this.drainTimeout = drainTimeout;
        this.closeConnection = closeConnection;
        this.alarm = new Alarm(loop, this::sweep);
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    /** The command that the next reply answers. */
    @Nullable
    CommandSpec<?> due() {
        Request<?> request = pending.peek();
        return request == null ? null : request.command(answered);
    }

    void add(Request<?> request) {
        pending.add(request);
        alarm.ringBy(request.deadline());
    }

    void onReply(ReplyReader reply) {
        Request<?> request = pending.peek();
        if (request == null) {
            throw reply.isError()
                    ? new RespException(
                            ErrorCode.DISCONNECTED,
                            "the server said \"" + ServerErrors.withoutArguments(reply.text()) + "\" unasked")
                    : unasked();
        }
        request.accept(answered, reply);
        advance(request);
    }

    void onOversized(String limit) {
        Request<?> request = pending.peek();
        if (request == null) {
            throw unasked();
        }
        request.fail(new Failure(
                ErrorCode.RESPONSE_LIMIT, "the reply exceeds " + limit + "; read less at once or raise the limit"));
        beginDraining(request);
    }

    void onDropped() {
        Request<?> request = pending.peek();
        if (request != null) {
            advance(request);
        }
    }

    /** Times out what is late, and gives up on the connection if an abandoned request's replies are overdue. */
    void sweep() {
        long now = loop.now();
        for (Request<?> request : List.copyOf(pending)) {
            if (request.deadline() <= now && !request.isSettled()) {
                request.fail(request.timeout());
            }
            if (!request.isSettled()) {
                alarm.ringBy(request.deadline());
            } else if (request.blocks()) {
                // Left open, it could still pop an element that nobody would get.
                closeConnection.accept(disconnected("a blocking command on it was abandoned"));
                return;
            } else if (request.drainDeadline <= now) {
                closeConnection.accept(disconnected("the reply to an abandoned request did not come within "
                        + "drain_timeout; the server or the network has stalled"));
                return;
            } else {
                beginDraining(request);
            }
        }
    }

    void failBlocked(Failure failure) {
        if (pending.stream().anyMatch(Request::blocks)) {
            closeConnection.accept(failure);
        }
    }

    void failAll(Failure failure) {
        alarm.cancel();
        for (Request<?> request = pending.poll(); request != null; request = pending.poll()) {
            request.releaseBudget();
            request.fail(failure);
        }
    }

    private void advance(Request<?> request) {
        if (++answered == request.size()) {
            answered = 0;
            pending.remove();
            if (!request.needsResending() || !request.resend()) {
                // Before the callbacks, so that they find room for their next call.
                request.releaseBudget();
                request.finish();
            }
        } else if (request.isSettled()) {
            beginDraining(request);
        }
    }

    private void beginDraining(Request<?> request) {
        if (request.drainDeadline == Deadlines.NEVER) {
            request.drainDeadline = Deadlines.after(loop.now(), drainTimeout);
        }
        alarm.ringBy(request.drainDeadline);
    }

    private static Failure disconnected(String because) {
        return new Failure(ErrorCode.DISCONNECTED, "the connection was closed because " + because);
    }

    private static RespException unasked() {
        return new RespException(ErrorCode.PROTOCOL_ERROR, "the server sent a reply that nothing had asked for");
    }
}
