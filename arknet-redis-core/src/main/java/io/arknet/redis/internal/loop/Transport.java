package io.arknet.redis.internal.loop;

import io.netty.channel.Channel;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.util.function.Supplier;

/** The operating system's native transport where there is one, else NIO. */
record Transport(IoHandlerFactory handlers, Supplier<Channel> sockets) {
    static final Transport BEST = best();

    private static Transport best() {
        if (Epoll.isAvailable()) {
            return new Transport(EpollIoHandler.newFactory(), EpollSocketChannel::new);
        }
        if (KQueue.isAvailable()) {
            return new Transport(KQueueIoHandler.newFactory(), KQueueSocketChannel::new);
        }
        return new Transport(NioIoHandler.newFactory(), NioSocketChannel::new);
    }
}
