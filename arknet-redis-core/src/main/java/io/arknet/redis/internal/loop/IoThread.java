package io.arknet.redis.internal.loop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.ScheduledFuture;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A client's or pool's one IO thread, and the short-lived helpers that do its blocking chores. */
public class IoThread implements Loop {
    interface TimedWait {
        void atMost(long nanos) throws InterruptedException;
    }

    /** How often {@link Recoverable#poll} is called, which also bounds the delay from a wake-up that was lost. */
    static final long POLL_INTERVAL = MILLISECONDS.toNanos(100);

    /** Work that ignores the interrupt at its deadline keeps its thread, and each new attempt would take another. */
    private static final int MOST_STUCK = 256;

    private static final long ORIGIN = System.nanoTime();
    private static final AtomicInteger INSTANCES = new AtomicInteger();

    private final Worker worker;
    private final NettyLoop loop;
    private final Recovery recovery = new Recovery();
    private final StallMonitor stalls;
    private final DeadlineKeeper keeper = new DeadlineKeeper();
    private final Thread stallWatcher;
    private final Set<Thread> helperThreads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor helpers;
    private final Set<FutureTask<?>> chores = new HashSet<>();
    private final Set<FutureTask<?>> completions = ConcurrentHashMap.newKeySet();
    private final Alarm poll = new Alarm(this, this::pollMachines);
    private long polledAt;

    public IoThread(String role) {
        NettyVersion.require42();
        int instance = INSTANCES.incrementAndGet();
        String name = "arknet-redis-" + role + "-" + instance;
        worker = new Worker(name);
        loop = new NettyLoop(worker, recovery, this::beforePoll);
        stalls = new StallMonitor(worker, this::offload);
        stallWatcher = new Thread(() -> keeper.run(this, stalls), name + "-monitor");
        stallWatcher.setDaemon(true);
        helpers = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 5, SECONDS, new SynchronousQueue<>(), task -> {
            helperThreads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
            Thread thread = new Thread(task, name + "-helper");
            thread.setDaemon(true);
            helperThreads.add(thread);
            return thread;
        });
        if (instance == 1) {
            helpers.execute(Transport::loadChannelClasses); // Beside the caller, who has its own classes to load.
        }
    }

    /** Whether this is any client's or pool's IO thread. */
    public static boolean isCurrent() {
        return Thread.currentThread() instanceof Worker;
    }

    /**
     * Has the current IO thread close its connections and recover, without allocating. On other threads it does
     * nothing.
     *
     * @param inHand what the error may have left unfinished, if no state machine knows of it any more
     */
    public static void noteError(Throwable thrown, @Nullable Recoverable inHand) {
        if (Thread.currentThread() instanceof Worker current) {
            current.recovery().noteError(thrown, inHand);
        }
    }

    @Override
    public long now() {
        return System.nanoTime() - ORIGIN;
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(guarded(task));
    }

    @Override
    public Runnable schedule(Runnable task, long delayNanos) {
        ScheduledFuture<?> scheduled = loop.schedule(guarded(task), delayNanos, NANOSECONDS);
        return () -> scheduled.cancel(false);
    }

    private Runnable guarded(Runnable task) {
        return () -> {
            recovery.run();
            try {
                task.run();
            } catch (Throwable thrown) {
                if (!loop.isShutdown()) {
                    recovery.noteError(thrown, null);
                }
            }
        };
    }

    private void beforePoll() {
        polledAt = now();
        stalls.notePoll();
        poll.ringBy(polledAt + POLL_INTERVAL);
    }

    private void pollMachines() {
        recovery.machines().forEach(Recoverable::poll);
    }

    @Override
    public DeadlineKeeper keeper() {
        return keeper;
    }

    @Override
    public long polledAt() {
        return polledAt;
    }

    @Override
    public long recentStall() {
        return stalls.recentStall();
    }

    @Override
    public void completeOn(Executor executor, Runnable completion) {
        FutureTask<Boolean> task =
                new FutureTask<>(() -> Callbacks.completing(() -> {
                    completion.run();
                    return true;
                })) {
                    @Override
                    protected void done() {
                        completions.remove(this);
                    }
                };
        completions.add(task);
        try {
            executor.execute(task);
        } catch (RuntimeException | Error refused) {
            task.run();
        }
    }

    /** Waits for those that have been handed over so far. */
    void awaitCompletions(long deadline) {
        for (FutureTask<?> completion : List.copyOf(completions)) {
            await(completion::isDone, nanos -> MILLISECONDS.sleep(1), deadline);
        }
    }

    @Override
    public void register(Recoverable machine) {
        recovery.machines().add(machine);
    }

    @Override
    public void unregister(Recoverable machine) {
        recovery.machines().remove(machine);
    }

    @Override
    public void track(SocketOwner socket) {
        recovery.sockets().add(socket);
    }

    @Override
    public void untrack(SocketOwner socket) {
        recovery.sockets().remove(socket);
    }

    /** Runs something that may block, such as a name lookup, on another thread. */
    public void offload(Runnable task) {
        helpers.execute(task);
    }

    /** Gets a value on another thread and reports here. Past the deadline it is interrupted, and nothing is reported. */
    public <T> void offload(Callable<T> work, long deadline, BiConsumer<@Nullable T, @Nullable Throwable> outcome) {
        if (chores.size() >= MOST_STUCK
                && chores.stream().filter(Future::isCancelled).count() >= MOST_STUCK) {
            String why = MOST_STUCK + " earlier name lookups or calls of the credentials supplier have not returned";
            execute(() -> outcome.accept(null, new RejectedExecutionException(why)));
            return;
        }
        FutureTask<T> task = new FutureTask<>(work);
        chores.add(task);
        Runnable cancelTimer = schedule(() -> task.cancel(true), deadline - now());
        offload(() -> {
            task.run();
            executeUnlessStopped(() -> {
                chores.remove(task);
                cancelTimer.run();
                report(task, outcome);
            });
        });
    }

    private static <T> void report(Future<T> done, BiConsumer<@Nullable T, @Nullable Throwable> outcome) {
        if (done.isCancelled()) {
            return;
        }
        try {
            outcome.accept(done.get(), null);
        } catch (ExecutionException | InterruptedException e) {
            outcome.accept(null, Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    /** A socket whose peer the kernel probes after the idle time, and gives up on after about the patience. */
    public Channel newSocket(Duration idle, Duration patience) {
        return Transport.BEST.newSocket(idle, patience);
    }

    public Channel newUnixSocket() {
        return Transport.BEST.newUnixSocket();
    }

    /** Takes the address in the JDK's form, also for a Unix socket. */
    public ChannelFuture connect(Channel socket, SocketAddress address) {
        return socket.connect(Transport.BEST.ownFormOf(address));
    }

    public ChannelFuture register(Channel socket) {
        return loop.register(socket);
    }

    public boolean isStopping() {
        return loop.isShuttingDown();
    }

    /** Closes every socket and timer, and lets the thread end. Call it on the IO thread. */
    @SuppressWarnings("FutureReturnValueIgnored") // The thread is joined instead.
    void stop() {
        helpers.shutdown();
        chores.forEach(chore -> chore.cancel(true));
        loop.shutdownGracefully(0, 0, SECONDS);
    }

    /** Waits for the IO thread to end, once it has been handed a task. False if the deadline passes first. */
    boolean join(long deadline) {
        return join(worker, deadline);
    }

    /**
     * Call it after {@link #join}, when no more can start.
     *
     * @param stuckAt when a helper that is still in its task is given up on; the others only need their turn to end
     */
    void joinHelpers(long stuckAt, long deadline) {
        helperThreads.forEach(helper -> join(helper, stuckAt));
        if (helpers.getActiveCount() == 0) {
            helperThreads.stream().filter(Thread::isAlive).forEach(helper -> join(helper, deadline));
        }
        if (stallWatcher.isAlive()) {
            join(stallWatcher, Math.max(stuckAt, deadline));
        }
    }

    private boolean join(Thread thread, long deadline) {
        return await(() -> hasEnded(thread), nanos -> NANOSECONDS.timedJoin(thread, nanos), deadline);
    }

    /** False if the deadline passes first. An interrupt is kept for the caller, and does not end the wait. */
    boolean await(BooleanSupplier condition, TimedWait wait, long deadline) {
        boolean interrupted = false;
        while (!condition.getAsBoolean() && now() < deadline) {
            try {
                wait.atMost(deadline - now());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return condition.getAsBoolean();
    }

    /** Whoever hands over the first task starts the thread, and may not have got that far. */
    private static boolean hasEnded(Thread thread) {
        return thread.getState() != Thread.State.NEW && !thread.isAlive();
    }

    /** Netty starts it, through {@link #execute}, when the first task is handed over. */
    private final class Worker extends FastThreadLocalThread implements Executor {
        private Runnable eventLoop = () -> {};

        Worker(String name) {
            super(name);
            setDaemon(true);
        }

        Recovery recovery() {
            return recovery;
        }

        @Override
        public void execute(Runnable task) {
            eventLoop = task;
            start();
        }

        @Override
        public void run() {
            try {
                stalls.noteStart();
                stallWatcher.start();
                eventLoop.run();
            } finally {
                stallWatcher.interrupt();
                recovery.machines().clear();
                FastThreadLocal.removeAll();
            }
        }
    }
}
