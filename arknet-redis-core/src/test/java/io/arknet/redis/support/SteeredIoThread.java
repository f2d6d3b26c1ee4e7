package io.arknet.redis.support;

import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** A real IO thread whose clock a test can move on, so that no test races a short timeout on a busy machine. */
public final class SteeredIoThread extends IoThread {
    private final List<Timer> timers = new ArrayList<>();
    private final AtomicLong skipped = new AtomicLong();
    private final Supplier<ChannelHandler> tap;
    private volatile boolean reportsStalls;

    /** Each socket gets a handler from the tap, between it and the client. */
    public SteeredIoThread(Supplier<ChannelHandler> tap) {
        super("client");
        this.tap = tap;
    }

    /** Moves the clock on, and returns when the timers that fell due have run or have stopped the thread. */
    public void skip(Duration time) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        execute(() -> {
            skipFromWithin(time);
            super.schedule(() -> done.complete(null), 0);
        });
        await().until(() -> done.isDone() || isStopping());
    }

    /** Moves the clock on from a task on this thread. */
    public void skipFromWithin(Duration time) {
        skipped.addAndGet(time.toNanos());
        timers.forEach(Timer::arm);
    }

    /** Does something while the thread is kept busy, so that what is submitted meanwhile stays unwritten. */
    public void whileHeld(Runnable action) {
        Semaphore held = new Semaphore(0);
        Semaphore released = new Semaphore(0);
        execute(() -> {
            held.release();
            released.acquireUninterruptibly();
        });
        held.acquireUninterruptibly();
        try {
            action.run();
        } finally {
            released.release();
        }
    }

    /** Off at first, or any pause of a busy machine would take the blame in a timeout's message. */
    public void reportStalls() {
        reportsStalls = true;
    }

    @Override
    public long recentStall() {
        return reportsStalls ? super.recentStall() : 0;
    }

    @Override
    public long now() {
        return super.now() + skipped.get();
    }

    @Override
    public Runnable schedule(Runnable task, long delayNanos) {
        Timer timer = new Timer(task, Deadlines.after(now(), delayNanos));
        timers.add(timer);
        timer.arm();
        return () -> {
            timers.remove(timer);
            timer.disarm.run();
        };
    }

    @Override
    public Channel newSocket(Duration idle, Duration patience) {
        Channel socket = super.newSocket(idle, patience);
        socket.pipeline().addLast(tap.get());
        return socket;
    }

    private final class Timer {
        private final Runnable task;
        private final long due;
        private Runnable disarm = () -> {};

        Timer(Runnable task, long due) {
            this.task = task;
            this.due = due;
        }

        void arm() {
            disarm.run();
            disarm = SteeredIoThread.super.schedule(this::ring, Math.max(0, due - now()));
        }

        private void ring() {
            timers.remove(this);
            task.run();
        }
    }
}
