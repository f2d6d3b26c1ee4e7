package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Ends a blocking command on one connection without losing a reply that is on its way.
 *
 * <p>{@code CLIENT UNBLOCK}, sent on another connection, makes the server answer with either an element or an error.
 * Where that is refused, or the client's id is unknown, the connection is half closed instead. The server then sends
 * what it has already written, and loses only an element that it pops in the very moment that it reads the close.
 */
final class Unblocker {
    /** The connection that is blocked. */
    interface Subject {
        boolean needsUnblocking();

        long clientId();

        void shutdownOutput();

        /** No {@code CLIENT UNBLOCK} is under way any more, so the connection can take another command. */
        void onUnblockEnded();
    }

    /** The server answers 0 if the command has not reached it yet. */
    private static final long RETRY_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final Subject subject;
    private final Supplier<ControlConnection> control;
    private final Alarm alarm;
    private long giveUpAt = Deadlines.NEVER;
    private CompletableFuture<?> puttingBack = CompletableFuture.completedFuture(true);
    private boolean asking;
    private boolean halfClosed;

    Unblocker(Loop loop, Subject subject, Supplier<ControlConnection> control) {
        this.loop = loop;
        this.subject = subject;
        this.control = control;
        this.alarm = new Alarm(loop, this::proceed);
    }

    /** Whether a new command must not be written: it could be the one that is unblocked. */
    boolean isBusy() {
        return asking || halfClosed;
    }

    void stop() {
        alarm.cancel();
        halfClosed = true;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    void proceed() {
        if (halfClosed || !(asking || subject.needsUnblocking())) {
            giveUpAt = Deadlines.NEVER;
            return;
        }
        giveUpAt = Math.min(giveUpAt, loop.now() + PATIENCE);
        if (subject.clientId() == 0 || loop.polledAt() >= giveUpAt) {
            halfClose();
            return;
        }
        alarm.ringBy(giveUpAt);
        if (!asking) {
            asking = true;
            Errand unblock = new Errand("CLIENT", "UNBLOCK", Long.toString(subject.clientId()), "ERROR");
            unblock.whenComplete(Callbacks.internal((done, lost) -> onAnswer(lost == null && unblock.error() == null)));
            control.get().send(unblock);
        }
    }

    private void onAnswer(boolean accepted) {
        asking = false;
        if (accepted) {
            giveUpAt = subject.needsUnblocking() ? giveUpAt : Deadlines.NEVER;
            alarm.ringBy(loop.now() + RETRY_PAUSE);
            subject.onUnblockEnded();
        } else {
            halfClose();
        }
    }

    private void halfClose() {
        if (!halfClosed) {
            stop();
            subject.shutdownOutput();
        }
    }

    /** Sends a command that returns an element, on the connection that took it if that can still be done. */
    void putBack(CommandSpec<?> command, Connection taker) {
        Errand errand = new PopUndo(command);
        if (!halfClosed) {
            errand.sendOn(taker, Deadlines.NEVER);
        } else if (taker.listener().mayHaveSwitchedSession()) {
            errand.fail(new Failure(ErrorCode.DISCONNECTED, "its lease is on another database or user"));
        } else {
            control.get().send(errand);
            puttingBack = errand;
        }
    }

    /** Runs something once no element is on its way back through another connection, so that shutdown waits for that. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    void afterPutBack(Runnable action) {
        puttingBack.whenComplete(Callbacks.internal((done, lost) -> action.run()));
    }
}
