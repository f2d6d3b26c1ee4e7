package io.arknet.redis.support;

import io.arknet.redis.internal.loop.IoThread;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * An IO thread on which the heap can seem to be full. Its state machines read the clock, queue tasks, set timers and
 * move bytes between most of their steps, so an {@link OutOfMemoryError} from those stops them at arbitrary points.
 */
public final class ScarceHeapIoThread extends IoThread {
    private final AtomicLong thrown = new AtomicLong();
    private volatile BooleanSupplier shortage;

    public ScarceHeapIoThread() {
        super("scarce");
    }

    /** From now on, one in so many of those steps throws. */
    public void beginShortage(SplittableRandom random, int oneIn) {
        shortage = () -> random.nextInt(oneIn) == 0;
    }

    /** Of the steps that are taken inside a method of this name, only the one with this number throws. */
    public void failStep(String method, int number) {
        AtomicLong steps = new AtomicLong();
        shortage = () -> StackWalker.getInstance()
                        .walk(frames ->
                                frames.anyMatch(frame -> frame.getMethodName().equals(method)))
                && steps.incrementAndGet() == number;
    }

    public void endShortage() {
        shortage = null;
    }

    public long errorsThrown() {
        return thrown.get();
    }

    private void allocate() {
        BooleanSupplier now = shortage;
        if (now != null && isCurrent() && now.getAsBoolean()) {
            thrown.incrementAndGet();
            throw new OutOfMemoryError("thrown on purpose");
        }
    }

    @Override
    public long now() {
        allocate();
        return super.now();
    }

    @Override
    public void execute(Runnable task) {
        allocate();
        super.execute(task);
    }

    @Override
    public Runnable schedule(Runnable task, long delayNanos) {
        allocate();
        return super.schedule(task, delayNanos);
    }

    @Override
    public Channel newSocket(Duration idle, Duration patience) {
        allocate();
        Channel socket = super.newSocket(idle, patience);
        socket.pipeline().addLast(new ChannelDuplexHandler() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                allocateOrDrop(bytes);
                context.fireChannelRead(bytes);
            }

            @Override
            public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
                allocateOrDrop(bytes);
                var unused = context.write(bytes, promise);
            }
        });
        return socket;
    }

    private void allocateOrDrop(Object bytes) {
        try {
            allocate();
        } catch (OutOfMemoryError full) {
            ReferenceCountUtil.release(bytes);
            throw full;
        }
    }
}
