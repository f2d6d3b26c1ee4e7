package io.arknet.redis.internal.loop;

import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.RejectedExecutionHandlers;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** Netty's event loop, made to outlive an {@link Error}, which would otherwise end its thread. */
final class NettyLoop extends SingleThreadIoEventLoop {
    private static final int FRAMES_TO_WAKE = 64;

    private final Recovery recovery;
    private final Runnable beforePoll;

    NettyLoop(Executor threadStarter, Recovery recovery, Runnable beforePoll) {
        super(
                null,
                threadStarter,
                Transport.BEST.handlers(),
                new TaskQueue(),
                new TaskQueue(),
                RejectedExecutionHandlers.reject());
        this.recovery = recovery;
        this.beforePoll = beforePoll;
    }

    @Override
    protected void run() {
        while (true) {
            try {
                super.run();
                recovery.run(); // An error may have cut the shutdown short.
                ioHandler().prepareToDestroy(); // Netty leaves the sockets open if one of its tasks shuts it down.
                return;
            } catch (Throwable thrown) {
                recovery.noteError(thrown, null);
            }
        }
    }

    @Override
    protected int runIo() {
        recovery.run();
        beforePoll.run();
        return super.runIo();
    }

    /**
     * Netty notes that it has woken the loop before it does so, and a stack overflow in between would leave the loop
     * deaf for a second. So the overflow is provoked first, and the next poll finds the task.
     */
    @Override
    public void execute(Runnable task) {
        if (!inEventLoop()) {
            Stacks.require(FRAMES_TO_WAKE);
        }
        super.execute(task);
    }

    /**
     * One CAS adds a task. Netty's own queue takes two steps, and if a caller's stack overflowed between them, the IO
     * thread would spin for ever.
     */
    private static final class TaskQueue extends ConcurrentLinkedQueue<Runnable> {
        private static final long serialVersionUID = 1L;

        /** The IO thread waits for memory here, because Netty would lose the timer that it is moving to this queue. */
        @Override
        public boolean offer(Runnable task) {
            while (true) {
                try {
                    return super.offer(task);
                } catch (OutOfMemoryError noRoom) {
                    if (!IoThread.isCurrent()) {
                        throw noRoom;
                    }
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
    }
}
