package io.arknet.redis.support;

import io.arknet.redis.internal.loop.IoThread;
import java.util.concurrent.CompletableFuture;

/** A real IO thread on which a test can make the handing over of tasks fail. */
public final class FaultyIoThread extends IoThread {
    private volatile Runnable beforeHandOver = () -> {};

    public FaultyIoThread() {
        super("faulty");
    }

    /** Runs this, which may throw, whenever another thread hands a task over. */
    public void beforeHandOver(Runnable fault) {
        beforeHandOver = fault;
    }

    public void reject(RuntimeException thrown) {
        beforeHandOver(() -> {
            throw thrown;
        });
    }

    public void recover() {
        beforeHandOver(() -> {});
    }

    /** Runs a task whatever the fault. Once that is done, so is all that was handed over before it. */
    public CompletableFuture<Void> run(Runnable task) {
        return CompletableFuture.runAsync(task, super::execute);
    }

    /** Waits until the tasks handed over so far have run, and what they hand over in turn. */
    public void settle() {
        for (int generation = 0; generation < 4; generation++) {
            run(() -> {}).join();
        }
    }

    @Override
    public void execute(Runnable task) {
        if (!isCurrent()) {
            beforeHandOver.run();
        }
        super.execute(task);
    }
}
