package io.arknet.redis.internal.loop;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.util.concurrent.AbstractScheduledEventExecutor;
import io.netty.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The parts of Netty's interface that serve groups and their life cycle. Our loop stands alone, and has its own. */
@SuppressWarnings("deprecation") // Netty still requires them.
abstract class BareEventLoop extends AbstractScheduledEventExecutor implements IoEventLoop {
    @Override
    public final IoEventLoop next() {
        return this;
    }

    @Override
    public final EventLoopGroup parent() {
        return this;
    }

    /** Only {@link IoThread} makes its sockets, from the same transport. */
    @Override
    public final boolean isCompatible(Class<? extends IoHandle> type) {
        return true;
    }

    @Override
    public final boolean isIoType(Class<? extends IoHandler> type) {
        return false;
    }

    @Override
    public final ChannelFuture register(Channel channel, ChannelPromise promise) {
        channel.unsafe().register(this, promise);
        return promise;
    }

    @Override
    public final ChannelFuture register(ChannelPromise promise) {
        return register(promise.channel(), promise);
    }

    @Override
    public final ChannelFuture register(Channel channel) {
        return register(channel, new DefaultChannelPromise(channel, this));
    }

    @Override
    public final Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        throw ownedByIoThread();
    }

    @Override
    public final void shutdown() {
        throw ownedByIoThread();
    }

    @Override
    public final Future<?> terminationFuture() {
        throw ownedByIoThread();
    }

    @Override
    public final boolean awaitTermination(long timeout, TimeUnit unit) {
        throw ownedByIoThread();
    }

    @Override
    public final boolean isTerminated() {
        return isShutdown();
    }

    private static UnsupportedOperationException ownedByIoThread() {
        return new UnsupportedOperationException("IoThread stops and joins this loop");
    }
}
