package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerError.Meaning;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The requests written on one connection, in order, which is all that matches a reply to its request.
 *
 * <p>So an entry leaves only with its last reply, or when the connection closes. One that times out or is cancelled
 * stays, keeps its budget, and has its replies dropped. If they take too long the connection has to go, but not while
 * another caller still waits on it.
 */
final class ReplyQueue {
    /** The connection whose queue it is. */
    interface Owner {
        void close(Failure failure);

        Connection.Listener listener();

        /** Whether closing it would cut short a call on a direct socket. */
        default boolean hasDirectCalls() {
            return false;
        }

        /** Has the server let go of the blocking command that it is holding. */
        void unblock();

        /** Sends a command that puts back what an abandoned pop has taken. */
        void putBack(CommandSpec<?> command);
    }

    private static final Failure UNDRAINED = disconnected("the reply to an abandoned request did not come within "
            + "drain_timeout; the server or the network has stalled");

    final SessionState session = new SessionState();
    final Batching batching;
    private final RequestList pending = new RequestList();
    private final Loop loop;
    private final Duration drainTimeout;
    private final Owner owner;
    private final Alarm alarm;

    /** How many replies the first request has had. */
    private int answered;

    private long progressAt;
    /** The newest abandoned request that has no live call ahead of it. */
    private @Nullable Request<?> lastDraining;

    /** When {@link #lastDraining} last ceased to be null. */
    private long drainingSince;

    private boolean draining = true;
    /** Set once blocking commands are to be ended, as at shutdown. */
    private @Nullable Failure blocksEnd;
    /** Whether the first request is being unblocked only to make way for a login. */
    private boolean interrupted;

    ReplyQueue(Loop loop, Duration drainTimeout, Owner owner) {
        this.loop = loop;
        this.drainTimeout = drainTimeout;
        this.owner = owner;
        this.batching = new Batching(loop, pending);
        this.alarm = new Alarm(loop, this::sweep);
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    List<Request<?>> toList() {
        return pending.toList();
    }

    boolean isBlocked() {
        Request<?> first = pending.peek();
        return first != null && first.blocks();
    }

    /** Whether the server may be holding a command that nobody wants it to. */
    boolean needsUnblocking() {
        Request<?> first = pending.peek();
        return first != null && first.blocks() && (first.isSettled() || isBeingEnded(first));
    }

    /** False if the request has left meanwhile. */
    boolean resendWhenUnblocked(Request<?> blocked) {
        interrupted = blocked.equals(pending.peek());
        return interrupted;
    }

    private boolean isBeingEnded(Request<?> request) {
        return blocksEnd != null && request.waitsForData();
    }

    /** Behind a blocking command, a request could be unblocked in its place, or hold up the return of its element. */
    boolean takesMore() {
        Request<?> last = pending.peekLast();
        return last == null || !(last.goesAlone() || last.blocks());
    }

    /** The command that the next reply answers. */
    @Nullable
    CommandSpec<?> due() {
        Request<?> request = pending.peek();
        return request == null ? null : request.command(answered);
    }

    /** The most results that the next reply can have, if that is a transaction's; otherwise 0. */
    int resultsDueFromExec() {
        return resultsDueFromExec(pending.peek(), answered);
    }

    static int resultsDueFromExec(@Nullable Request<?> request, int answered) {
        boolean isExec = request != null
                && answered < request.size()
                && request.command(answered).is(Trait.NOT_QUEUED);
        return isExec ? requireNonNull(request).size() : 0;
    }

    void add(Request<?> request) {
        pending.add(request); // First, so that an error below finds it here.
        batching.onAdded();
        alarm.ringBy(request.deadline());
    }

    /** Bytes have been read, or a long write has got further. */
    void onProgress(long now) {
        progressAt = now;
        batching.onProgress(now);
        Request<?> first = pending.peek();
        if (first != null) {
            first.onProgress(now, batching.shortestRoundTrip());
        }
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
        int index = answered;
        ServerError error = ServerError.in(reply);
        if (showsReplica(error, request.command(index), reply)) {
            owner.listener().onReplica();
        }
        if (error == ServerError.UNBLOCKED && blocksEnd != null && request.size() == 1) {
            request.markUnwritten();
            request.fail(blocksEnd);
        } else if (error == ServerError.UNBLOCKED && interrupted && request.markUnwritten()) {
            interrupted = false;
            returnToSendQueue(requireNonNull(pending.poll()));
            return;
        } else if (error == null && request.goesAlone() && reply.text().equals("QUEUED")) {
            // If it failed in EXEC, the results would be one short.
            throw new RespException(ErrorCode.UNSUPPORTED_COMMAND, "AUTH cannot be part of a transaction");
        }
        session.note(request.command(index), error);
        request.accept(index, reply.rewind());
        advance(request);
        if (error == null && request.blocks() && request.hasDropped(index)) {
            CommandSpec<?> undo = PopUndo.of(request.command(index), reply.rewind());
            if (undo != null) {
                owner.putBack(undo);
            }
        }
    }

    /** A script in a transaction is queued even on a replica, and is refused only when it writes. */
    static boolean showsReplica(@Nullable ServerError error, CommandSpec<?> command, ReplyReader reply) {
        if (error == null && reply.isAggregate() && command.is(Trait.NOT_QUEUED)) {
            for (int left = reply.count(); left > 0; left--) {
                ServerError inner = ServerError.in(reply.slice());
                if (inner != null && inner.means(Meaning.FROM_REPLICA)) {
                    return true;
                }
            }
        }
        return error != null && error.means(Meaning.FROM_REPLICA);
    }

    void onOversized(String limit) {
        Request<?> request = pending.peek();
        if (request == null) {
            throw unasked();
        }
        request.fail(Failure.oversized(limit));
        alarm.ringBy(drainDeadlineOf(request));
    }

    void onDropped() {
        Request<?> request = pending.peek();
        if (request != null) {
            session.note(request.command(answered), null);
            advance(request);
        }
    }

    /** Times out what is late, and gives up on the connection if an abandoned request's replies are overdue. */
    void sweep() {
        long now = loop.polledAt();
        boolean liveCallAhead = owner.hasDirectCalls();
        boolean overdue = false;
        for (Request<?> request : pending.toList()) {
            if (request.deadline() <= now) {
                request.timeOut();
            }
            if (!request.isSettled() && !isBeingEnded(request)) {
                alarm.ringBy(request.deadline());
                liveCallAhead |= request.hasCaller();
            } else if (!liveCallAhead) {
                long limit = drainDeadlineOf(request);
                overdue |= limit <= now;
                alarm.ringBy(limit <= now ? Deadlines.NEVER : limit);
            }
        }
        if (!draining) {
            pending.toList().stream().filter(Request::isSettled).forEach(Request::releaseBudget);
        }
        if (overdue && blocksEnd != null) {
            owner.close(blocksEnd);
        } else if (!liveCallAhead && (overdue || !draining)) {
            owner.close(overdue ? UNDRAINED : disconnected("it went silent"));
        } else if (needsUnblocking()) {
            owner.unblock();
        } else if (overdue) {
            owner.listener().onSilent();
        } else if (!draining) {
            owner.listener().onProgress();
        }
    }

    void stopDraining() {
        draining = false;
        sweep();
    }

    void failBlocked(Failure failure) {
        if (pending.toList().stream().anyMatch(Request::waitsForData)) {
            blocksEnd = failure;
            sweep();
        }
    }

    /** What to fail the requests with if the connection closes for this reason. */
    Failure reasonFor(Failure closing) {
        return blocksEnd == null ? closing : blocksEnd;
    }

    /**
     * Gives the reads back to their send queue, newest first so that they keep their order. A read stays if its thread
     * wrote behind it, since it would then see that later write.
     */
    void resendReads() {
        List<Request<?>> all = pending.toList();
        Set<Thread> laterWriters = new HashSet<>();
        for (int i = all.size() - 1; i >= 0; i--) {
            Request<?> request = all.get(i);
            if (request.hasCaller() && request.mayWrite()) {
                laterWriters.add(request.origin());
            } else if (!laterWriters.contains(request.origin())
                    && request.isRepeatable(i == 0 ? answered : 0)
                    && canGoBack(request)) {
                request.markLost();
            }
        }
        RequestList newestFirst = new RequestList();
        for (int left = pending.size(); left > 0; left--) {
            Request<?> request = requireNonNull(pending.poll());
            if (request.isWritten() || request.isSettled()) {
                pending.add(request);
            } else {
                newestFirst.addFirst(request);
            }
        }
        for (Request<?> read = newestFirst.poll(); read != null; read = newestFirst.poll()) {
            returnToSendQueue(read);
        }
    }

    /** It can be called again if it throws, and goes on where it was. */
    void failAll(Failure failure) {
        alarm.cancel();
        for (Request<?> request = pending.poll(); request != null; request = pending.poll()) {
            try {
                leave(request);
                request.fail(failure);
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, request);
                throw thrown;
            }
        }
    }

    private void advance(Request<?> request) {
        if (!request.equals(pending.peek())) {
            return; // Accepting the reply has closed the connection.
        }
        if (++answered < request.size()) {
            if (request.isSettled()) {
                alarm.ringBy(drainDeadlineOf(request));
            }
            return;
        }
        answered = 0;
        interrupted = false;
        if (request.equals(lastDraining)) {
            lastDraining = null;
        }
        var unused = pending.poll();
        try {
            if (!resend(request)) {
                batching.onAnswered(request);
                // Before the callbacks, so that they find room for their next call.
                leave(request);
                request.finish();
            }
        } catch (Throwable thrown) {
            IoThread.noteError(thrown, request);
            throw thrown;
        }
        Request<?> next = pending.peek();
        if (next != null && (next.isSettled() || blocksEnd != null)) {
            alarm.ringBy(loop.now());
        }
    }

    /** Gives a request back to its send queue, if its replies show that none of it ran and it should go again. */
    private boolean resend(Request<?> request) {
        ServerError refusal = request.refusal();
        if (refusal == null) {
            return false;
        }
        long pause = request.pauseAfter(refusal, loop.now());
        boolean again = pause != RetryPolicy.GIVE_UP
                && (refusal.means(Meaning.NEEDS_SOURCE) || owner.listener().mayRetry(request, refusal))
                && canGoBack(request)
                && request.markUnwritten();
        if (again) {
            requireNonNull(request.sendQueue()).takeBack(request, pause);
        }
        return again;
    }

    private static boolean canGoBack(Request<?> request) {
        SendQueue source = request.sendQueue();
        return source != null && !source.isTerminated();
    }

    private static void returnToSendQueue(Request<?> request) {
        requireNonNull(request.sendQueue()).takeBackFirst(request);
    }

    /** The request has left for good and may have run, so earlier refused ones cannot go again behind it. */
    private static void leave(Request<?> request) {
        request.releaseBudget();
        SendQueue source = request.sendQueue();
        if (source != null && request.order() != Request.Order.ANY) {
            source.noteOvertaken();
        }
    }

    /** The time starts when no live call is ahead of it, and again whenever bytes move. */
    private long drainDeadlineOf(Request<?> request) {
        if (lastDraining == null) {
            drainingSince = loop.now();
        }
        lastDraining = request;
        return Deadlines.after(Math.max(drainingSince, progressAt), drainTimeout);
    }

    private static Failure disconnected(String because) {
        return new Failure(ErrorCode.DISCONNECTED, "the connection was closed because " + because);
    }

    private static RespException unasked() {
        return new RespException(ErrorCode.PROTOCOL_ERROR, "the server sent a reply that nothing had asked for");
    }
}
