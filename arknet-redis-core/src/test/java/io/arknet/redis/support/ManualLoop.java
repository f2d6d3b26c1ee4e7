package io.arknet.redis.support;

import io.arknet.redis.internal.loop.DeadlineKeeper;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A loop on which nothing runs and no time passes until the test says so. The test's thread plays the IO thread; other
 * threads may call {@link #now} and {@link #execute}, as they may on the real one.
 */
public final class ManualLoop implements Loop {
    private record Timer(long due, long sequence, Runnable task) {}

    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<Timer> timers =
            new PriorityQueue<>(Comparator.comparingLong(Timer::due).thenComparingLong(Timer::sequence));
    private volatile long now;
    private volatile RuntimeException rejection;
    private long sequence;

    @Override
    public DeadlineKeeper keeper() {
        return new DeadlineKeeper();
    }

    @Override
    public long now() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        RuntimeException thrown = rejection;
        if (thrown != null) {
            throw thrown;
        }
        tasks.add(task);
    }

    @Override
    public Runnable schedule(Runnable task, long delayNanos) {
        Timer timer = new Timer(Deadlines.after(now, delayNanos), sequence++, task);
        timers.add(timer);
        return () -> timers.remove(timer);
    }

    /** Runs the tasks handed over so far, and those that they hand over. */
    public void runTasks() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
        }
    }

    /** Lets time pass, running each timer at its own moment and all tasks in between. */
    public void advance(Duration time) {
        long end = Deadlines.after(now, time);
        runTasks();
        while (!timers.isEmpty() && timers.peek().due() <= end) {
            Timer timer = timers.remove();
            now = Math.max(now, timer.due());
            timer.task().run();
            runTasks();
        }
        now = Math.max(now, end);
    }

    /** Lets time pass with nothing running, as when a callback blocks the IO thread. */
    public void stall(Duration time) {
        now = Deadlines.after(now, time);
    }

    /** Makes {@link #execute} throw this from now on; null makes it accept tasks again. */
    public void rejectTasks(RuntimeException thrown) {
        rejection = thrown;
    }

    public int pendingTasks() {
        return tasks.size();
    }

    public int pendingTimers() {
        return timers.size();
    }
}
