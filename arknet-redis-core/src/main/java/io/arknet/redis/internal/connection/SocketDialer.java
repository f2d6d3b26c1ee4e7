package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Handshake.Purpose;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.tls.TlsContext;
import io.arknet.redis.internal.tls.TlsSource;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Dials one endpoint over a Unix socket or TCP, with TLS if the options ask for it. */
public final class SocketDialer implements Dialer {
    /** Looks a name up; it may block. */
    public interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    /** @param clusterNode whether its owner can follow a cluster's redirects; if not, a cluster node is refused */
    record Factory(
            IoThread io,
            ConnectOptions client,
            ClientOptions options,
            @Nullable TlsSource tls,
            Resolver resolver,
            boolean clusterNode)
            implements DialerFactory {
        @Override
        public Dialer to(Address server) {
            return new SocketDialer(this, server, resolver);
        }

        @Override
        public DialerFactory forCluster() {
            return new Factory(io, client, options, tls, resolver, true);
        }
    }

    /** What one attempt needs that may take time to get. */
    record Plan(
            List<SocketAddress> addresses,
            Login login,
            @Nullable TlsContext tls) {}

    private static final WriteBufferWaterMark WRITE_BUFFER = new WriteBufferWaterMark(128 * 1024, 256 * 1024);
    private static final long CLOSE_NOTIFY_MILLIS = 100;
    /** Enough to empty a socket's buffer, so that no deadline is judged while its reply lies there. */
    private static final int READS_PER_POLL = 256;

    private final Factory factory;
    private final IoThread io;
    private final Address announced;

    private final ConnectOptions target;
    private final ClientOptions options;
    private final @Nullable TlsSource tls;
    private final Resolver resolver;
    private final Diagnosis diagnosis;

    private final Map<SocketAddress, ControlConnection> controls = new HashMap<>();
    private final LoginSource logins;

    private SocketDialer(Factory factory, Address announced, Resolver resolver) {
        this.factory = factory;
        this.io = factory.io;
        this.announced = announced;
        this.target = announced.with(factory.client);
        this.options = factory.options;
        this.tls = factory.tls;
        this.resolver = resolver;
        this.logins = new LoginSource(io, target.endpoint(), this::fetchLogin);
        this.diagnosis = new Diagnosis(target, tls != null);
    }

    @Override
    public void dial(long since, Outcome outcome) {
        Dial dial = new Dial(io, this, diagnosis, Deadlines.after(since, options.connectTimeout()), outcome);
        io.execute(dial::start);
    }

    /** Makes a plan, on a helper thread unless there is nothing to wait for. */
    void plan(long deadline, BiConsumer<@Nullable Plan, @Nullable Throwable> outcome) {
        InetAddress literal =
                target.host().contains("%") ? null : NetUtil.createInetAddressFromIpAddressString(target.host());
        boolean needsLookup = literal == null && target.socket() == null;
        if (!needsLookup && tls == null && target.credentials() == null) {
            outcome.accept(new Plan(addressesOf(literal), login(), null), null);
            return;
        }
        io.offload(
                () -> new Plan(
                        needsLookup ? addressesOf(resolver.resolve(target.host())) : addressesOf(literal),
                        login(),
                        tls == null ? null : tls.current()),
                deadline,
                outcome);
    }

    private List<SocketAddress> addressesOf(@Nullable InetAddress... hosts) {
        Path socket = target.socket();
        if (socket != null) {
            return List.of(UnixDomainSocketAddress.of(socket));
        }
        List<SocketAddress> addresses = new ArrayList<>();
        for (InetAddress host : hosts) {
            addresses.add(new InetSocketAddress(host, target.port()));
        }
        return addresses;
    }

    private void fetchLogin(BiConsumer<@Nullable Login, @Nullable Throwable> outcome) {
        io.offload(this::login, Deadlines.after(io.now(), options.connectTimeout()), outcome);
    }

    private Login login() {
        return Login.of(target, io);
    }

    @Override
    public void reset(Connection connection, Runnable whenClean) {
        BiConsumer<@Nullable ServerInfo, @Nullable RedisException> outcome = (server, failure) -> {
            if (failure == null) {
                whenClean.run();
            } else {
                connection.close(new Failure(ErrorCode.HANDSHAKE_FAILED, "the reset failed", failure));
            }
        };
        if (target.credentials() == null) {
            greet(connection, login(), Purpose.RESET, outcome);
            return;
        }
        fetchLogin((login, thrown) -> {
            if (login == null) {
                outcome.accept(null, diagnosis.unreachable(Objects.requireNonNull(thrown)));
            } else {
                greet(connection, login, Purpose.RESET, outcome);
            }
        });
    }

    /** Sends the handshake. The outcome comes in a task of its own, once the input read with it has been handled. */
    void greet(
            Connection connection,
            Login login,
            Purpose purpose,
            BiConsumer<ServerInfo, @Nullable RedisException> outcome) {
        Handshake handshake = handshake(login, purpose);
        Callbacks.afterDone(handshake, io, (server, failure) -> {
            if (failure == null && handshake.leavesLogin()) {
                greet(connection, login, Purpose.AFTER_RESET, outcome);
            } else {
                connection.noteClientId(handshake.clientId());
                connection.noteLoginExpiry(login.expiry());
                outcome.accept(server, (RedisException) failure);
            }
        });
        handshake.sendOn(connection, Deadlines.NEVER);
    }

    Handshake handshake(Login login, Purpose purpose) {
        return new Handshake(login, purpose, factory.clusterNode, tls != null);
    }

    SSLEngine newEngine(TlsContext context) {
        return context.newEngine(target.host(), target.port());
    }

    /** A socket that is not yet connected. */
    Channel newSocket(int connectTimeoutMillis) {
        Channel socket = target.socket() == null
                ? io.newSocket(options.heartbeatInterval(), options.commandTimeout())
                : io.newUnixSocket();
        socket.config().setWriteBufferWaterMark(WRITE_BUFFER);
        socket.config()
                .setOption(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new AdaptiveRecvByteBufAllocator().maxMessagesPerRead(READS_PER_POLL));
        socket.config().setConnectTimeoutMillis(connectTimeoutMillis);
        return socket;
    }

    /** By address, because the name may lead to another server by now, where the same client id is somebody else. */
    private ControlConnection controlFor(SocketAddress peer) {
        return controls.computeIfAbsent(peer, same -> {
            Resolver pinned =
                    peer instanceof InetSocketAddress tcp ? host -> new InetAddress[] {tcp.getAddress()} : resolver;
            DialerFactory otherNodes = factory.clusterNode && target.socket() == null ? this::toOtherNode : null;
            return new ControlConnection(
                    io, new SocketDialer(factory, announced, pinned), otherNodes, options.commandTimeout());
        });
    }

    private Dialer toOtherNode(Address named) {
        return factory.to(named.hasHost() ? named : new Address(announced.host(), named.port()));
    }

    /** Makes a connection of a connected socket. With TLS, nothing written leaves before the peer is verified. */
    Connection open(Channel socket, SocketAddress peer, @Nullable TlsContext context) {
        SocketConnection connection = new SocketConnection(io, socket, options, () -> controlFor(peer), logins);
        if (options.reconnect() && options.maxDirectSockets() > 0) {
            connection.dialDirectSocketsWith(new DirectDialer(io, this, options, peer));
        }
        socket.pipeline().addLast(connection);
        if (context != null) {
            SslHandler handler = new SslHandler(newEngine(context));
            handler.setHandshakeTimeoutMillis(0); // connect_timeout covers it.
            handler.setCloseNotifyFlushTimeoutMillis(CLOSE_NOTIFY_MILLIS);
            socket.pipeline().addFirst(handler);
        }
        return connection;
    }
}
