package io.arknet.redis.internal.loop;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A Netty event loop that belongs to whichever thread holds its token: normally the IO thread, but for a lone blocking
 * caller the two hand-offs to and from that thread would cost more than the round trip itself.
 *
 * <p>So when one thread has been calling alone, the IO thread puts the token down for it and naps. That guest takes
 * the token for each call, writes, reads its own reply and puts the token back. The rules that keep this invisible:
 *
 * <ul>
 *   <li>A guest runs socket IO only, never tasks or timers, and only while the loop has a single socket. Whatever that
 *       socket brings besides the guest's reply is made a task by its connection, so nobody else's callback runs there.
 *   <li>Any task wakes the IO thread, which recalls the token. The guest then waits for its reply like any caller.
 *   <li>So does a nap in which no call began. A slow reply is thus awaited where interrupts and deadlines work, and an
 *       idle client goes back to sleeping on its socket instead of polling.
 *   <li>Virtual threads are never invited, since waiting in native code would pin their carrier.
 * </ul>
 */
final class LendableEventLoop extends BareEventLoop implements Lending {
    private static final long NAP = TimeUnit.MILLISECONDS.toNanos(2);
    /** After a longer gap between calls, a guest first looks whether the socket has closed, as the IO thread would. */
    private static final long LONGEST_UNWATCHED = TimeUnit.MICROSECONDS.toNanos(50);

    private static final int TASKS_BETWEEN_READS = 256;

    private final Thread home;
    private final Transport transport;
    private final IoHandler handler;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicReference<@Nullable Thread> token;
    private final AtomicBoolean started = new AtomicBoolean();
    private final IoHandlerContext untilNextTimer = new Wait(true, true);
    private final IoHandlerContext untilRecalled = new Wait(true, false);
    private final IoHandlerContext noWait = new Wait(false, false);
    private final Runnable poll;
    private volatile @Nullable Thread guest;
    private volatile int turns;
    private volatile boolean stopping;
    private volatile boolean stopped;

    // For the token's holder only.
    private final List<IoRegistration> sockets = new ArrayList<>();
    private @Nullable Thread invited;
    private long lastTurnEnd;

    /** The thread must call {@link #run}; it is started by the first task. */
    LendableEventLoop(Thread home, Transport transport) {
        this.home = home;
        this.transport = transport;
        this.token = new AtomicReference<>(home);
        this.handler = transport.handlers().newHandler(this);
        this.poll = () -> handler.run(untilNextTimer);
    }

    void run() {
        handler.initialize();
        try {
            while (!stopping) {
                guarded(poll);
                runTasks();
                lendIfInvited();
            }
            handler.prepareToDestroy();
        } finally {
            stopped = true;
            while (!tasks.isEmpty()) {
                runTasks();
            }
            cancelScheduledTasks();
            handler.destroy();
        }
    }

    private void runTasks() {
        long now = ticker().nanoTime();
        for (Runnable timer = pollScheduledTask(now); timer != null; timer = pollScheduledTask(now)) {
            guarded(timer);
        }
        Runnable task;
        for (int i = 0; i < TASKS_BETWEEN_READS && (task = tasks.poll()) != null; i++) {
            guarded(task);
        }
    }

    private void guarded(Runnable work) {
        invited = null; // Whatever runs after an invitation may have made it untrue.
        try {
            work.run();
        } catch (Throwable thrown) {
            LoggerFactory.getLogger(IoThread.class).warn("A task on the IO thread failed", thrown);
        }
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        if (stopped && Thread.currentThread() != home && tasks.remove(task)) {
            throw new RejectedExecutionException("The IO thread has stopped");
        }
        if (!started.get() && started.compareAndSet(false, true)) {
            home.start();
        } else if (token.get() == home) {
            handler.wakeup();
        } else {
            LockSupport.unpark(home);
        }
    }

    @Override
    public void invite(@Nullable Thread caller) {
        invited = caller;
    }

    private void lendIfInvited() {
        Thread caller = invited;
        invited = null;
        if (caller == null || !tasks.isEmpty() || stopping || !transport.mayBeDrivenBy(caller)) {
            return;
        }
        sockets.removeIf(socket -> !socket.isValid());
        if (sockets.size() != 1) {
            return;
        }
        Thread.interrupted(); // A callback may have left it set, and then parking would spin.
        lastTurnEnd = ticker().nanoTime();
        guest = caller;
        token.set(null);
        int seen = turns - 1;
        while (tasks.isEmpty() && guest != null && turns != seen) {
            seen = turns;
            LockSupport.parkNanos(this, NAP);
        }
        guest = null;
        handler.wakeup();
        while (!token.compareAndSet(null, home)) {
            LockSupport.park(this);
        }
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the token's holder counts.
    public boolean borrow() {
        Thread caller = Thread.currentThread();
        if (guest != caller || !token.compareAndSet(null, caller)) {
            return false;
        }
        turns++;
        long now = ticker().nanoTime();
        long nextTimer = nextScheduledTaskDeadlineNanos();
        boolean usable = false;
        try {
            if (nextTimer != -1 && nextTimer <= now) {
                guest = null;
            } else if (guest == caller && now - lastTurnEnd > LONGEST_UNWATCHED) {
                handler.run(noWait);
            }
            usable = mayGoOn();
            return usable;
        } finally {
            if (!usable) {
                giveBack();
            }
        }
    }

    @Override
    public boolean isBorrowed() {
        return token.get() != home;
    }

    @Override
    public void driveUntil(java.util.concurrent.Future<?> reply) {
        while (!reply.isDone() && mayGoOn()) {
            handler.run(untilRecalled);
        }
    }

    @Override
    public void giveBack() {
        lastTurnEnd = ticker().nanoTime();
        token.set(null);
        if (guest != Thread.currentThread()) {
            LockSupport.unpark(home);
        }
    }

    private boolean mayGoOn() {
        return tasks.isEmpty() && !stopping && (guest == Thread.currentThread() || Thread.currentThread() == home);
    }

    @Override
    public boolean inEventLoop(Thread thread) {
        return token.get() == thread;
    }

    @Override
    public Future<IoRegistration> register(IoHandle socket) {
        try {
            IoRegistration registration = handler.register(socket);
            sockets.removeIf(old -> !old.isValid());
            sockets.add(registration);
            return newSucceededFuture(registration);
        } catch (Exception e) {
            return newFailedFuture(e);
        }
    }

    /** Closes every socket and timer, and lets the thread end. Call it on the IO thread. */
    void stop() {
        stopping = true;
    }

    @Override
    public boolean isShuttingDown() {
        return stopping;
    }

    @Override
    public boolean isShutdown() {
        return stopped;
    }

    private final class Wait implements IoHandlerContext {
        private final boolean blocks;
        private final boolean timed;

        Wait(boolean blocks, boolean timed) {
            this.blocks = blocks;
            this.timed = timed;
        }

        @Override
        public boolean canBlock() {
            return blocks && mayGoOn() && !(timed && hasScheduledTasks());
        }

        @Override
        public long delayNanos(long now) {
            return LendableEventLoop.this.delayNanos(now, TimeUnit.SECONDS.toNanos(1));
        }

        @Override
        public long deadlineNanos() {
            return timed ? nextScheduledTaskDeadlineNanos() : -1;
        }
    }
}
