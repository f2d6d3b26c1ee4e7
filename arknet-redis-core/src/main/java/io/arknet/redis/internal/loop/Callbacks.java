package io.arknet.redis.internal.loop;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps users' callbacks from harming the thread that runs them. */
public final class Callbacks {
    private static final ThreadLocal<Boolean> COMPLETING = new ThreadLocal<>();

    private Callbacks() {}

    /** Calls a listener, logging whatever it throws. */
    public static <T> void deliver(Consumer<? super T> listener, T event) {
        try {
            listener.accept(event);
        } catch (Throwable thrown) {
            logThrown(thrown);
        }
    }

    public static void logThrown(Throwable byListener) {
        Log.warn(Callbacks.class.getName(), "A listener threw; the client carries on", byListener);
    }

    /**
     * Wraps one of the client's own callbacks on a future, which would keep what the callback throws to itself and
     * leave a state machine half way.
     */
    public static <T extends @Nullable Object> BiConsumer<T, @Nullable Throwable> internal(
            BiConsumer<T, @Nullable Throwable> callback) {
        return (value, failure) -> {
            try {
                callback.accept(value, failure);
            } catch (Error thrown) {
                IoThread.noteError(thrown, null);
                throw thrown;
            }
        };
    }

    /** Runs one of the client's own callbacks, as {@link #internal}, on the thread that completes the future. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    public static <T extends @Nullable Object> void whenDone(
            CompletableFuture<T> future, BiConsumer<T, @Nullable Throwable> callback) {
        future.whenComplete(internal(callback));
    }

    /** As {@link #whenDone}, in a task of its own: a request completes while its connection is reading or closing. */
    public static <T extends @Nullable Object> void afterDone(
            CompletableFuture<T> future, Loop loop, BiConsumer<T, @Nullable Throwable> callback) {
        whenDone(future, (value, failure) -> loop.executeUnlessStopped(() -> callback.accept(value, failure)));
    }

    /** Completes a future on a user's thread, as cancelling does, which runs its callbacks there. */
    public static boolean completing(BooleanSupplier completion) {
        if (COMPLETING.get() != null) {
            return completion.getAsBoolean();
        }
        COMPLETING.set(true);
        try {
            return completion.getAsBoolean();
        } finally {
            COMPLETING.remove();
        }
    }

    /** Refuses to wait on a thread that would have to deliver what is waited for. */
    public static void requireMayBlock() {
        if (IoThread.isCurrent()) {
            throw refusal("A blocking call on the IO thread would deadlock. Use the async form here, "
                    + "or move this callback to your own executor, as thenApplyAsync does.");
        }
    }

    public static void requireMayAwaitShutdown() {
        if (IoThread.isCurrent() || COMPLETING.get() != null) {
            throw refusal("closeAndWait() waits for callbacks, so a callback cannot call it. Use close() here.");
        }
    }

    private static RedisException refusal(String message) {
        return new RedisException(ErrorCode.OPERATION_NOT_SUPPORTED, false, message, null);
    }
}
