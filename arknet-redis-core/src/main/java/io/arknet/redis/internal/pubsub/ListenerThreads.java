package io.arknet.redis.internal.pubsub;

import io.arknet.redis.internal.loop.Callbacks;
import java.util.LinkedList;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Takes a bounded number of threads from an unbounded pool, and queues the tasks that find them all busy. */
@SuppressWarnings("JdkObsolete") // An ArrayDeque loses its contents if the heap is too full for it to grow.
final class ListenerThreads implements Executor {
    /** Listeners often wait on a database, so this is far more than there are processors. */
    static final int MOST_THREADS = 128;

    private final Executor pool;
    private final HeapSafeLock lock = new HeapSafeLock();

    private final Queue<Runnable> waiting = new LinkedList<>();
    private int threads;

    ListenerThreads(Executor pool) {
        this.pool = pool;
    }

    @Override
    public void execute(Runnable task) {
        lock.lock();
        try {
            if (threads == MOST_THREADS) {
                waiting.add(task);
            } else {
                pool.execute(() -> runFrom(task));
                threads++;
            }
        } finally {
            lock.unlock();
        }
    }

    private void runFrom(Runnable first) {
        for (Runnable task = first; task != null; task = nextOrLeave()) {
            try {
                task.run();
            } catch (Throwable thrown) {
                // This thread still counts as busy, and the waiting tasks rely on it.
                Callbacks.logThrown(thrown);
            }
        }
    }

    private @Nullable Runnable nextOrLeave() {
        lock.lock();
        try {
            Runnable task = waiting.poll();
            if (task == null) {
                threads--;
            }
            return task;
        } finally {
            lock.unlock();
        }
    }
}
