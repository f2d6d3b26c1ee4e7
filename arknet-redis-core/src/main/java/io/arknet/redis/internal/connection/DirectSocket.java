package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerError.Meaning;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.loop.DeadlineKeeper;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespParser;
import io.arknet.redis.internal.resp.RespWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A socket on which one blocking caller at a time writes its request and reads its own replies.
 *
 * <p>The caller takes it with one compare-and-set, and gives it back only when exactly its replies have been read. So
 * whatever is thrown in between costs this socket alone. Other threads do nothing to a taken socket but close it, which
 * is how a deadline, an interrupt or a failover ends the caller's wait.
 */
final class DirectSocket implements RespParser.Listener, DeadlineKeeper.Watched {
    /** After so long a pause, a write first looks whether the server has closed the socket, since it cannot go again. */
    private static final long PAUSE_BEFORE_WRITE = TimeUnit.MICROSECONDS.toNanos(50);

    private static final long PAUSE_BEFORE_READ = TimeUnit.MILLISECONDS.toNanos(10);

    /** The time that a caller gets past its deadline to read a reply that has arrived, and more after a pause of the JVM. */
    private static final long GRACE = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long GRACE_AFTER_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);

    /** A call must have ended by then, because of the login. */
    final long usableUntil;

    private final Loop clock;
    private final BlockingChannel channel;
    private final RespWriter writer = new RespWriter(this::write);
    private final RespParser parser;
    private final Set<String> scriptsSent = new HashSet<>();
    private final AtomicReference<@Nullable Request<?>> call = new AtomicReference<>();
    private volatile @Nullable Failure closedBy;
    private volatile long activeAt;
    private volatile boolean sawReplica;

    /** A field, because the caller that sets it may have no stack left for a call. */
    volatile @Nullable Request<?> abandonedBy;

    // For the caller.
    private int answered;
    private boolean refused;
    private boolean reusable = true;

    // For the deadline keeper.
    private long overdueDeadline;
    private long closeAt;

    DirectSocket(Loop clock, BlockingChannel channel, ResponseLimits limits, long usableUntil) {
        this.usableUntil = usableUntil;
        this.clock = clock;
        this.channel = channel;
        this.parser = new RespParser(limits, this);
        this.activeAt = clock.now();
    }

    boolean take(Request<?> request) {
        return call.get() == null && call.compareAndSet(null, request);
    }

    void release() {
        call.set(null);
    }

    /** The request that has taken it. */
    @Nullable
    Request<?> call() {
        return closedBy == null ? call.get() : null;
    }

    /** When it last began a call or read anything. */
    long activeAt() {
        return activeAt;
    }

    boolean hasSeenReplica() {
        return sawReplica;
    }

    boolean isClosed() {
        return !channel.channel.isOpen();
    }

    /**
     * Completes the request that has taken it, and then releases or closes itself. It returns false instead if the request
     * should go on the shared connection: none of it has run, or it only reads.
     */
    boolean run(Request<?> request, long now) {
        long pause = now - activeAt;
        activeAt = now;
        answered = 0;
        refused = false;
        channel.begin();
        try {
            if (pause > PAUSE_BEFORE_WRITE
                    && (pause > PAUSE_BEFORE_READ || !request.isRepeatable(0))
                    && channel.hasInputOrEnded()) {
                close(Failure.CANCELLED);
                return false;
            }
            if (request.claim()) {
                exchange(request);
            }
        } catch (IOException e) {
            return failUnlessRepeatable(request, e);
        } catch (UncheckedIOException e) {
            return failUnlessRepeatable(request, requireNonNull(e.getCause()));
        } catch (RuntimeException e) {
            return failUnlessRepeatable(request, e);
        }
        boolean again = refused || request.refusal() != null;
        if (reusable && parser.isBetweenMessages() && !channel.hasUnreadInput()) {
            release();
        } else {
            close(Failure.CANCELLED);
        }
        if (again && request.markUnwritten()) {
            return false;
        }
        request.finish();
        return true;
    }

    private void exchange(Request<?> request) throws IOException {
        channel.begin();
        request.writeTo(writer, scriptsSent);
        writer.flush();
        channel.flush();
        while (answered < request.size() && !request.isSettled()) {
            parser.feed(channel.read());
            activeAt = clock.now();
            request.onProgress(activeAt, Long.MAX_VALUE); // It measures no round trip.
        }
        reusable &= answered == request.size();
    }

    private void write(byte[] bytes, int offset, int length) {
        try {
            channel.write(bytes, offset, length);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean failUnlessRepeatable(Request<?> request, Exception thrown) {
        // The JDK reports an interrupt even if the write that it came in has succeeded.
        boolean interrupted = thrown instanceof ClosedByInterruptException;
        close(interrupted ? Failure.INTERRUPTED : Failure.broken(thrown));
        Failure failure = requireNonNull(closedBy);
        if (!request.isWritten() || (!channel.hasSent() && !interrupted)) {
            request.markUnwritten();
            return request.isSettled();
        }
        if (failure.code() == ErrorCode.DISCONNECTED && request.isRepeatable(answered) && request.markLost()) {
            return false;
        }
        request.fail(failure);
        return true;
    }

    @Override
    public void onReply(ReplyReader reply) {
        Request<?> request = requireNonNull(call.get());
        if (answered == request.size()) {
            reusable = false;
            return;
        }
        ServerError error = ServerError.in(reply);
        if (ReplyQueue.showsReplica(error, request.command(answered), reply)) {
            sawReplica = true;
        }
        if (error != null && (error.means(Meaning.RETRYABLE) || error == ServerError.NOAUTH)) {
            reusable &= error != ServerError.NOAUTH;
            refused = request.size() == 1 && !request.command(0).is(Trait.SCRIPT);
        }
        request.accept(answered++, reply.rewind());
    }

    /** It has neither subscribed nor asked for tracking. */
    @Override
    public void onPush(ReplyReader push) {}

    @Override
    public void onOversized(String limit) {
        reusable = false;
        parser.stop();
        requireNonNull(call.get()).fail(Failure.oversized(limit));
    }

    @Override
    public void onDropped() {}

    @Override
    public int extraValues() {
        return ReplyQueue.resultsDueFromExec(call.get(), answered);
    }

    @Override
    public long onLook(long now) {
        Request<?> request = call.get();
        long deadline = request == null ? Deadlines.NEVER : request.deadline();
        if (isClosed() || now < deadline) {
            return isClosed() ? DeadlineKeeper.DONE : deadline;
        }
        if (overdueDeadline != deadline) {
            overdueDeadline = deadline;
            closeAt = now + GRACE + Math.min(now - deadline, GRACE_AFTER_PAUSE);
        }
        if (now >= closeAt) {
            close(Failure.UNANSWERED);
        }
        return closeAt;
    }

    /** For any thread. The first failure is the one that its caller gets. */
    void close(Failure failure) {
        if (closedBy == null) {
            closedBy = failure;
        }
        close(channel.channel);
    }

    static void close(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            // The descriptor is gone all the same.
        }
    }

    /** Closes it unless it is taken, and without the reset that a socket with a call on it needs. */
    void closeIfIdle() {
        if (take(new InternalRequest("QUIT"))) {
            try {
                channel.channel.setOption(StandardSocketOptions.SO_LINGER, -1);
            } catch (IOException e) {
                // It is closed already.
            }
            close(Failure.CANCELLED);
        }
    }
}
