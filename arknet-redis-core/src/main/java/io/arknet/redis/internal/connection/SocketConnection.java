package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespException;
import io.arknet.redis.internal.resp.RespParser;
import io.arknet.redis.internal.resp.RespWriter;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Joins a Netty channel to the RESP writer, the parser and the reply queue. Anything thrown on the way closes it,
 * since a half-written request or half-handled reply would shift every later reply to the wrong caller.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Failed writes arrive in exceptionCaught; a close cannot be retried.
final class SocketConnection extends ChannelInboundHandlerAdapter
        implements Connection, RespParser.Listener, ReplyQueue.Owner, Watchdog.Subject {
    private static final Connection.Listener NOBODY = new Connection.Listener() {};

    /** What callbacks submit is written after each slice, so that the server works while we read the rest. */
    private static final int READ_SLICE = 6 * 1024;

    private final Loop loop;
    private final Channel channel;
    private final RespWriter writer = new RespWriter(this::send);
    private final RespParser parser;
    private final ReplyQueue replies;
    private final Watchdog watchdog;
    private final Duration commandTimeout;
    private Connection.Listener listener = NOBODY;
    private final Set<String> scriptsSent = new HashSet<>();
    private @Nullable Sorter sorter;
    private boolean open = true;

    SocketConnection(Loop loop, Channel channel, ClientOptions options) {
        this.loop = loop;
        this.channel = channel;
        this.parser = new RespParser(options.responseLimits(), this);
        this.replies = new ReplyQueue(loop, options.drainTimeout(), this);
        this.watchdog = new Watchdog(loop, options, this);
        this.commandTimeout = options.commandTimeout();
    }

    @Override
    public void listen(Connection.Listener owner) {
        listener = owner;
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
    public boolean isIdle() {
        return replies.isEmpty();
    }

    @Override
    public boolean isBlocked() {
        return replies.isBlocked();
    }

    @Override
    public void onIdleTooLong() {
        if (listener.wantsHeartbeat()) {
            new Errand("PING").sendOn(this, Deadlines.after(loop.now(), commandTimeout));
        }
    }

    @Override
    public void onSilent() {
        listener.onSilent();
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
        return open && channel.isWritable();
    }

    @Override
    public void write(Request<?> request) {
        try {
            boolean wasIdle = replies.isEmpty();
            replies.add(request);
            if (!open) {
                replies.failAll(new Failure(ErrorCode.DISCONNECTED, "the connection has closed"));
                return;
            }
            if (wasIdle) {
                watchdog.restart();
            }
            request.writeTo(writer, scriptsSent);
        } catch (Throwable thrown) {
            close(failureOf(thrown));
        }
    }

    @Override
    public void flush() {
        try {
            writer.flush();
            channel.flush();
        } catch (Throwable thrown) {
            close(failureOf(thrown));
        }
    }

    private void send(byte[] bytes, int offset, int length) {
        if (open) {
            channel.write(channel.alloc().ioBuffer(length).writeBytes(bytes, offset, length), channel.voidPromise());
        }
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
        if (!open) {
            return;
        }
        open = false;
        parser.stop();
        watchdog.stop();
        try {
            channel.close();
        } finally {
            replies.failAll(failure);
            Connection.Listener owner = listener;
            listener = NOBODY;
            if (loop.lending().isBorrowed()) {
                loop.execute(() -> owner.onClosed(failure));
            } else {
                owner.onClosed(failure);
            }
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf input = (ByteBuf) message;
        try {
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
            close(failureOf(thrown));
        } finally {
            input.release();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (open) {
            watchdog.restart();
        }
        listener.onProgress();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            // Later, because this can fire in the middle of a flush.
            loop.execute(() -> listener.onProgress());
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        closeAfterInput(new Failure(ErrorCode.DISCONNECTED, "the server closed the connection; its log may say why"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
        closeAfterInput(failureOf(thrown));
    }

    /** A paused parser may hold replies that arrived before the end. */
    private void closeAfterInput(Failure failure) {
        if (parser.isPaused()) {
            loop.execute(() -> close(failure));
        } else {
            close(failure);
        }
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
        } else if (loop.lending().isBorrowed()) {
            // Its handler is somebody else's callback, and what follows it must not overtake it.
            ReplyReader push = frame.copy();
            parser.pause();
            loop.execute(() -> resumeWith(push));
        } else {
            listener.onPush(frame.rewind());
        }
    }

    private void resumeWith(ReplyReader push) {
        try {
            listener.onPush(push);
            parser.resume();
        } catch (Throwable thrown) {
            close(failureOf(thrown));
        }
        listener.onProgress();
    }

    @Override
    public void onOversized(String limit) {
        if (sorter != null) {
            throw new RespException(ErrorCode.RESPONSE_LIMIT, "a published message exceeds " + limit);
        }
        replies.onOversized(limit);
    }

    @Override
    public void onDropped() {
        replies.onDropped();
    }

    private static Failure failureOf(Throwable thrown) {
        Throwable cause = thrown instanceof DecoderException && thrown.getCause() != null ? thrown.getCause() : thrown;
        if (cause instanceof RespException broken) {
            return new Failure(broken.code(), "the connection was closed because " + broken.getMessage(), cause);
        }
        return new Failure(
                ErrorCode.DISCONNECTED,
                "the connection broke (" + cause + "); check the network and the server's log",
                cause);
    }
}
