package io.arknet.redis.internal.loop;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/** A client's or pool's one IO thread, and the short-lived helpers that do its blocking chores. */
public class IoThread implements Loop {
    private static final long ORIGIN = System.nanoTime();
    private static final AtomicInteger INSTANCES = new AtomicInteger();

    private final Worker worker;
    private final SingleThreadIoEventLoop loop;
    private final Set<Thread> helperThreads = ConcurrentHashMap.newKeySet();
    private final ExecutorService helpers;

    public IoThread(String role) {
        String name = "arknet-redis-" + role + "-" + INSTANCES.incrementAndGet();
        worker = new Worker(name);
        // A lone loop, not a group: a group's shutdown starts Netty's global thread, which would outlive us.
        loop = new SingleThreadIoEventLoop(null, (ThreadFactory) worker::running, Transport.BEST.handlers());
        helpers = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, SECONDS, new SynchronousQueue<>(), task -> {
            helperThreads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            Thread thread = new Thread(task, name + "-helper");
            thread.setDaemon(true);
            helperThreads.add(thread);
            return thread;
        });
    }

    /** Whether this is any client's or pool's IO thread. */
    public static boolean isCurrent() {
        return Thread.currentThread() instanceof Worker;
    }

    @Override
    public long now() {
        return System.nanoTime() - ORIGIN;
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(task);
    }

    @Override
    public Runnable schedule(Runnable task, long delayNanos) {
        ScheduledFuture<?> scheduled = loop.schedule(task, delayNanos, NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    /** Runs something that may block, such as a name lookup, on another thread. */
    public void offload(Runnable task) {
        helpers.execute(task);
    }

    public Channel newSocket() {
        return Transport.BEST.sockets().get();
    }

    public ChannelFuture register(Channel socket) {
        return loop.register(socket);
    }

    public boolean isStopping() {
        return loop.isShuttingDown();
    }

    /** Closes every socket and timer, and lets the thread end. */
    @SuppressWarnings("FutureReturnValueIgnored") // join() is the wait.
    void stop() {
        helpers.shutdown();
        loop.shutdownGracefully(0, 0, SECONDS);
    }

    /** Waits for the threads to end, through interrupts. False if the deadline passes with the IO thread alive. */
    boolean join(long deadline) {
        boolean interrupted = false;
        List<Thread> threads = new ArrayList<>(List.of(worker));
        for (int i = 0; i < threads.size(); i++) {
            while (threads.get(i).isAlive() && now() < deadline) {
                try {
                    NANOSECONDS.timedJoin(threads.get(i), deadline - now());
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
            if (i == 0) {
                threads.addAll(helperThreads); // Complete only now that the IO thread starts no more.
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !worker.isAlive();
    }

    private static final class Worker extends FastThreadLocalThread {
        private Runnable body = () -> {};

        Worker(String name) {
            super(name);
            setDaemon(true);
        }

        Thread running(Runnable eventLoop) {
            body = eventLoop;
            return this;
        }

        @Override
        public void run() {
            body.run();
        }
    }
}
