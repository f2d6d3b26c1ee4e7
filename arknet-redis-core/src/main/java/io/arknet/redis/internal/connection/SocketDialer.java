package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.tls.TlsContext;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.ssl.SslHandler;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Dials one endpoint over TCP, with TLS if the options ask for it. */
public final class SocketDialer implements Dialer {
    /** Looks a name up; it may block. */
    public interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    private static final WriteBufferWaterMark WRITE_BUFFER = new WriteBufferWaterMark(128 * 1024, 256 * 1024);
    private static final long CLOSE_NOTIFY_MILLIS = 100;

    private final IoThread io;
    private final ConnectOptions target;
    private final ClientOptions options;
    private final @Nullable TlsContext tls;
    private final Resolver resolver;
    private final Diagnosis diagnosis;

    public SocketDialer(
            IoThread io, ConnectOptions target, ClientOptions options, @Nullable TlsContext tls, Resolver resolver) {
        this.io = io;
        this.target = target;
        this.options = options;
        this.tls = tls;
        this.resolver = resolver;
        this.diagnosis = new Diagnosis(target, tls != null);
    }

    /** Reads the TLS files, if TLS is on. Do this before starting a thread, so that a bad file leaves none behind. */
    public static @Nullable TlsContext loadTls(ConnectOptions target, ClientOptions options) {
        return target.tls() || options.tls() ? TlsContext.load(options) : null;
    }

    @Override
    public void dial(long since, Outcome outcome) {
        Dial dial = new Dial(io, this, diagnosis, Deadlines.after(since, options.connectTimeout()), outcome);
        io.execute(() -> dial.start(target.host(), target.port(), resolver));
    }

    @Override
    public void reset(Connection connection, Runnable whenClean) {
        greet(connection, true, (server, failure) -> {
            if (failure == null) {
                whenClean.run();
            } else {
                connection.close(new Failure(ErrorCode.HANDSHAKE_FAILED, "the reset failed", failure));
            }
        });
    }

    /** Sends the handshake. The outcome comes in a task of its own, once the input read with it has been handled. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback only hands over.
    void greet(Connection connection, boolean reset, BiConsumer<ServerInfo, @Nullable RedisException> outcome) {
        Handshake handshake = new Handshake(target, reset, diagnosis);
        handshake.whenComplete((server, failure) -> io.execute(() -> outcome.accept(server, (RedisException) failure)));
        handshake.claim();
        connection.write(handshake);
        connection.flush();
    }

    /** Sets up a socket that is not yet connected. */
    static void configure(Channel socket, int connectTimeoutMillis) {
        socket.config().setOption(ChannelOption.TCP_NODELAY, true);
        socket.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        socket.config().setWriteBufferWaterMark(WRITE_BUFFER);
        socket.config().setConnectTimeoutMillis(connectTimeoutMillis);
    }

    /** Makes a connection of a connected socket. With TLS, nothing written leaves before the peer is verified. */
    Connection open(Channel socket) {
        SocketConnection connection = new SocketConnection(io, socket, options);
        socket.pipeline().addLast(connection);
        if (tls != null) {
            SslHandler handler = new SslHandler(tls.newEngine(target.host(), target.port()));
            handler.setHandshakeTimeoutMillis(0); // connect_timeout covers it.
            handler.setCloseNotifyFlushTimeoutMillis(CLOSE_NOTIFY_MILLIS);
            socket.pipeline().addFirst(handler);
        }
        return connection;
    }
}
