package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.SocketOwner;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespException;
import io.arknet.redis.internal.resp.RespParser;
import io.arknet.redis.internal.resp.RespWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.DecoderException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins a Netty channel to the RESP writer, the parser and the reply queue. Anything thrown on the way closes it,
 * since a half-written request or half-handled reply would shift every later reply to the wrong caller. It is marked
 * dead before anything is allocated, because the heap may be full.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failed writes arrive in exceptionCaught; a close cannot be retried.
final class SocketConnection extends ChannelInboundHandlerAdapter
        implements Connection, RespParser.Listener, ReplyQueue.Owner, SocketOwner {
    private static final Connection.Listener NOBODY = new Connection.Listener() {};
    private static final Failure SERVER_CLOSED =
            new Failure(ErrorCode.DISCONNECTED, "the server closed the connection; its log may say why");

    /** What callbacks submit is written after each slice, so that the server works while we read the rest. */
    private static final int READ_SLICE = 6 * 1024;
    /** A large value goes in buffers of this size, so that its progress shows. */
    private static final int WRITE_SLICE = 256 * 1024;

    /** How long after writes are held the replies to earlier ones are believed: about the least that a promotion takes. */
    private static final long TRUSTED_IN_HOLD = TimeUnit.MILLISECONDS.toNanos(100);

    private final Loop loop;
    private final Channel channel;
    private final RespWriter writer = new RespWriter(this::send);
    private final RespParser parser;
    private final ReplyQueue replies;
    private final Watchdog watchdog;
    private final Unblocker unblocker;
    private final LoginRenewal renewal;
    private final Alarm lastAcknowledgement;
    private final Duration commandTimeout;
    private Connection.Listener listener = NOBODY;
    private final Set<String> scriptsSent = new HashSet<>();
    private @Nullable Sorter sorter;
    private @Nullable DirectDialer directDialer;
    private @Nullable DirectSockets direct;
    private boolean open = true;
    private @Nullable Failure closedBy;
    private boolean writesHeld;
    private long clientId;
    private long unsentBytes;
    private volatile long heardAt;

    SocketConnection(
            Loop loop,
            Channel channel,
            ClientOptions options,
            Supplier<ControlConnection> control,
            LoginSource logins) {
        this.loop = loop;
        this.channel = channel;
        this.parser = new RespParser(options.responseLimits(), this);
        this.replies = new ReplyQueue(loop, options.drainTimeout(), this);
        this.watchdog = new Watchdog(loop, options, this, replies);
        this.commandTimeout = options.commandTimeout();
        this.unblocker = new Unblocker(loop, this, replies, control);
        this.renewal = new LoginRenewal(loop, this, replies, logins, control, commandTimeout);
        this.lastAcknowledgement = new Alarm(loop, this::withholdAcknowledgements);
        loop.track(this);
    }

    void dialDirectSocketsWith(DirectDialer dialer) {
        directDialer = dialer;
    }

    @Override
    public @Nullable DirectSockets allowDirectSockets(BooleanSupplier isIdle) {
        if (open && directDialer != null) {
            direct = new DirectSockets(loop, this, isIdle, directDialer);
            direct.hold(writesHeld);
        }
        return direct;
    }

    @Override
    public boolean hasDirectCalls() {
        return direct != null && direct.hasCalls();
    }

    /** A direct socket has been owed a reply since then, so the server must show here that it is alive. */
    void probe(long quietSince) {
        if (replies.isEmpty()) {
            sendHeartbeat();
        }
        if (open && !replies.isEmpty()) {
            watchdog.backdate(Math.max(quietSince, heardAt));
        }
    }

    @Override
    public void listen(Connection.Listener owner) {
        listener = owner;
        if (open && owner.wantsCloseWatch()) {
            watchdog.watchClosely();
        }
    }

    @Override
    public Connection.Listener listener() {
        return listener;
    }

    @Override
    public void sortWith(Sorter byContent) {
        sorter = byContent;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean hasOpenTransaction() {
        return replies.session.hasOpenTransaction();
    }

    @Override
    public boolean isIdle() {
        return replies.isEmpty() && !(open && unblocker.isBusy());
    }

    @Override
    public boolean expectsReplies() {
        return replies.batching.expectsReplies();
    }

    @Override
    public List<Request<?>> pending() {
        return replies.toList();
    }

    @Override
    public long heardAt() {
        return heardAt;
    }

    @Override
    public long clientId() {
        return clientId;
    }

    @Override
    public void noteClientId(long id) {
        clientId = id;
    }

    @Override
    public void noteLoginExpiry(long expiry) {
        renewal.restart(expiry);
    }

    @Override
    public boolean holdsWrites() {
        return writesHeld;
    }

    @Override
    public void holdWrites(boolean held) {
        if (writesHeld != held) {
            writesHeld = held;
            if (direct != null) {
                direct.hold(held);
            }
            lastAcknowledgement.cancel();
            if (held) {
                lastAcknowledgement.ringBy(loop.now() + TRUSTED_IN_HOLD);
            } else if (open) {
                channel.config().setAutoRead(true);
            }
            reportProgressLater();
        }
    }

    /** The server may be deposed by now, and its word for a write would be false. Unread, the outcome is unknown. */
    private void withholdAcknowledgements() {
        if (direct != null) {
            direct.withholdAcknowledgements();
        }
        if (open
                && replies.toList().stream()
                        .anyMatch(request -> request.mayWrite() && !request.waitsForData() && request.hasCaller())) {
            channel.config().setAutoRead(false);
        }
    }

    void sendHeartbeat() {
        if (listener.wantsHeartbeat() && open) {
            new InternalRequest("PING").sendOn(this, Deadlines.after(loop.now(), commandTimeout));
        }
    }

    /** Whether a long write has got further since this was last asked. */
    boolean hasWrittenMore() {
        long before = unsentBytes;
        unsentBytes = channel.isActive() ? channel.bytesBeforeWritable() : 0;
        if (unsentBytes < before) {
            replies.onProgress(loop.now());
        }
        return unsentBytes < before;
    }

    @Override
    public void stopDraining() {
        replies.stopDraining();
    }

    /** False while the socket is backed up: a request that stays unwritten can still be known not to have run. */
    @Override
    public boolean isWritable() {
        if (open && !channel.isWritable()) {
            flush();
        }
        return open
                && channel.isWritable()
                && replies.takesMore()
                && !unblocker.isBusy()
                && !renewal.holdsRequests()
                && (direct == null || !direct.holdsRequests());
    }

    @Override
    public void write(Request<?> request) {
        try {
            boolean wasIdle = replies.isEmpty();
            replies.add(request);
            if (open) {
                if (wasIdle) {
                    watchdog.restart();
                }
                request.writeTo(writer, scriptsSent);
            } else if (closedBy != null) {
                replies.failAll(closedBy);
            }
        } catch (Throwable thrown) {
            closeAfter(thrown);
        }
    }

    @Override
    public void flush() {
        try {
            if (open && !renewal.isLoggingIn()) {
                writer.flush();
                channel.flush();
            }
            if (open && (unsentBytes > 0 || !channel.isWritable()) && hasWrittenMore()) {
                watchdog.restart();
            }
        } catch (Throwable thrown) {
            closeAfter(thrown);
        }
    }

    private void send(byte[] bytes, int offset, int length) {
        for (int sent = 0; sent < length && open; sent += WRITE_SLICE) {
            int slice = Math.min(WRITE_SLICE, length - sent);
            ByteBuf buffer = channel.alloc().ioBuffer(slice).writeBytes(bytes, offset + sent, slice);
            channel.write(buffer, channel.voidPromise());
        }
    }

    @Override
    public void unblock() {
        unblocker.proceed();
    }

    void shutdownOutput() {
        ((DuplexChannel) channel).shutdownOutput();
    }

    @Override
    public void putBack(CommandSpec<?> command) {
        unblocker.putBack(command);
    }

    @Override
    public void sweep() {
        replies.sweep();
    }

    @Override
    public void failBlocked(Failure failure) {
        replies.failBlocked(failure);
    }

    @Override
    public void close(Failure failure) {
        if (open) {
            markDead();
            closeDead(failure);
        }
    }

    @Override
    public void markDead() {
        open = false;
        parser.stop();
        if (direct != null) {
            direct.retire();
        }
    }

    @Override
    public void abort(Throwable cause) {
        markDead();
        closeDead(closedBy == null ? Failure.exhausted(cause) : closedBy);
    }

    private void closeAfter(Throwable thrown) {
        boolean wasOpen = open;
        markDead();
        try {
            if (thrown instanceof Error || thrown.getCause() instanceof Error) {
                IoThread.noteError(thrown, null);
            } else if (wasOpen) {
                closeDead(failureOf(thrown));
            }
        } catch (Throwable again) {
            IoThread.noteError(again, null);
        }
    }

    /** Each step can be repeated, since {@link #abort} comes if one throws. */
    private void closeDead(Failure failure) {
        try {
            closedBy = replies.reasonFor(failure);
            watchdog.stop();
            unblocker.stop();
            renewal.restart(Deadlines.NEVER);
            lastAcknowledgement.cancel();
            if (!replies.isEmpty() && failure.code() != ErrorCode.CLOSED && channel.isActive()) {
                // The kernel must not deliver a failed write later, behind its caller's writes on a new connection.
                channel.config().setOption(ChannelOption.SO_LINGER, 0);
            }
            channel.close();
            if (direct != null) {
                direct.close(failure);
            }
            if (closedBy.code() == ErrorCode.DISCONNECTED && listener.resendsReads()) {
                replies.resendReads();
            }
            replies.failAll(closedBy);
            Connection.Listener owner = listener;
            listener = NOBODY;
            loop.untrack(this);
            owner.onClosed(failure);
        } catch (Throwable thrown) {
            IoThread.noteError(thrown, null);
            throw thrown;
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf input = (ByteBuf) message;
        try {
            heardAt = loop.now();
            replies.onProgress(heardAt);
            ByteBuffer bytes = input.nioBuffer();
            int end = bytes.limit();
            while (end - bytes.position() > READ_SLICE) {
                parser.feed(bytes.limit(bytes.position() + READ_SLICE));
                if (!open) {
                    return;
                }
                listener.onProgress();
            }
            parser.feed(bytes.limit(end));
        } catch (Throwable thrown) {
            closeAfter(thrown);
        } finally {
            input.release();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        try {
            if (open) {
                watchdog.onHeard();
                replies.onProgress(heardAt);
                reportProgress();
            }
        } catch (Throwable thrown) {
            closeAfter(thrown);
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            reportProgressLater();
        }
    }

    /** In a task of its own, because the cause can come in the middle of a flush. */
    void reportProgressLater() {
        loop.executeUnlessStopped(this::reportProgress);
    }

    private void reportProgress() {
        renewal.proceed();
        listener.onProgress();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        unblocker.afterPutBack(() -> close(SERVER_CLOSED));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
        closeAfter(thrown);
    }

    @Override
    public void onReply(ReplyReader reply) {
        route(reply, true);
    }

    @Override
    public void onPush(ReplyReader push) {
        route(push, false);
    }

    private void route(ReplyReader frame, boolean typedAsReply) {
        if (sorter == null ? typedAsReply : sorter.isReply(frame, replies.due())) {
            replies.onReply(frame.rewind());
            if (replies.batching.takeWriteDue() && open) {
                listener.onProgress();
            }
        } else {
            listener.onPush(frame.rewind());
        }
    }

    @Override
    public void onOversized(String limit) {
        if (sorter != null) {
            throw new RespException(ErrorCode.RESPONSE_LIMIT, "a published message exceeds " + limit);
        }
        replies.onOversized(limit);
    }

    @Override
    public int extraValues() {
        return replies.resultsDueFromExec();
    }

    @Override
    public void onDropped() {
        replies.onDropped();
    }

    private static Failure failureOf(Throwable thrown) {
        return Failure.broken(
                thrown instanceof DecoderException && thrown.getCause() != null ? thrown.getCause() : thrown);
    }
}
