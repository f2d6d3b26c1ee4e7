package io.arknet.redis.internal.loop;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDomainSocketChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueDomainSocketChannel;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import jdk.net.ExtendedSocketOptions;

/** The operating system's native transport where there is one, else NIO. */
enum Transport {
    EPOLL,
    KQUEUE,
    NIO;

    static final Transport BEST = Epoll.isAvailable() ? EPOLL : KQueue.isAvailable() ? KQUEUE : NIO;

    private static final int KEEP_ALIVE_PROBES = 3;
    private static final int MOST_KEEP_ALIVE_SECONDS = 32_767;

    IoHandlerFactory handlers() {
        return switch (this) {
            case EPOLL -> EpollIoHandler.newFactory();
            case KQUEUE -> KQueueIoHandler.newFactory();
            case NIO -> NioIoHandler.newFactory();
        };
    }

    /** What the first channel needs, which takes a cold JVM a fifth of the time to its first reply. */
    static void loadChannelClasses() {
        DefaultChannelId.newInstance();
        ByteBufAllocator.DEFAULT.ioBuffer().release();
    }

    /** Keep-alive is the only check that reaches past a blocked command. With kqueue it has the system's timing. */
    Channel newSocket(Duration idle, Duration patience) {
        Channel socket = switch (this) {
            case EPOLL -> new EpollSocketChannel();
            case KQUEUE -> new KQueueSocketChannel();
            case NIO -> new NioSocketChannel();
        };
        int idleSeconds = seconds(idle);
        int probeSeconds = Math.max(1, seconds(patience.dividedBy(KEEP_ALIVE_PROBES)));
        socket.config().setOption(ChannelOption.TCP_NODELAY, true);
        socket.config().setOption(ChannelOption.SO_KEEPALIVE, true);
        if (this == EPOLL) {
            socket.config().setOption(EpollChannelOption.TCP_KEEPIDLE, idleSeconds);
            socket.config().setOption(EpollChannelOption.TCP_KEEPINTVL, probeSeconds);
            socket.config().setOption(EpollChannelOption.TCP_KEEPCNT, KEEP_ALIVE_PROBES);
        } else if (this == NIO) {
            socket.config().setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), idleSeconds);
            socket.config().setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL), probeSeconds);
            socket.config().setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT), KEEP_ALIVE_PROBES);
        }
        return socket;
    }

    Channel newUnixSocket() {
        return switch (this) {
            case EPOLL -> new EpollDomainSocketChannel();
            case KQUEUE -> new KQueueDomainSocketChannel();
            case NIO -> new NioDomainSocketChannel();
        };
    }

    /** The native transports have a class of their own for a Unix socket's address. */
    SocketAddress ownFormOf(SocketAddress address) {
        return this != NIO && address instanceof UnixDomainSocketAddress unix
                ? new DomainSocketAddress(unix.getPath().toString())
                : address;
    }

    private static int seconds(Duration time) {
        return (int) Math.min(time.minusNanos(1).toSeconds() + 1, MOST_KEEP_ALIVE_SECONDS);
    }
}
