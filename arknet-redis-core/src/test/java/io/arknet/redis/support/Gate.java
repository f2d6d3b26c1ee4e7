package io.arknet.redis.support;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.CompletableFuture;

/** Holds a callback, and so the thread that runs it, until the test opens or closes the gate. */
public final class Gate implements AutoCloseable {
    private final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> opened = new CompletableFuture<>();

    /** For the callback. It waits through interrupts. */
    public void pass() {
        reached.complete(null);
        opened.join();
    }

    public void awaitReached() {
        reached.orTimeout(20, SECONDS).join();
    }

    public void open() {
        opened.complete(null);
    }

    @Override
    public void close() {
        open();
    }
}
