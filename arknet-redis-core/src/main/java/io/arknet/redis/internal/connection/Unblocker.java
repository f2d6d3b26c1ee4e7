package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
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

    /** The server answers 0 if the command has not reached it yet. */
    private static final long RETRY_PAUSE = TimeUnit.MILLISECONDS.toNanos(10);

    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);
    private static final int MOST_REDIRECTS = 5;

    private final Loop loop;
    private final SocketConnection connection;
    private final ReplyQueue replies;
    private final Supplier<ControlConnection> control;
    private final Alarm alarm;
    private long giveUpAt = Deadlines.NEVER;
    private CompletableFuture<?> puttingBack = CompletableFuture.completedFuture(true);
    private boolean asking;
    private boolean halfClosed;

    Unblocker(Loop loop, SocketConnection connection, ReplyQueue replies, Supplier<ControlConnection> control) {
        this.loop = loop;
        this.connection = connection;
        this.replies = replies;
        this.control = control;
        this.alarm = new Alarm(loop, this::proceed);
    }

    /** Whether a new command must not be written: it could be the one that is unblocked, or miss an element. */
    boolean isBusy() {
        return asking || halfClosed || !puttingBack.isDone();
    }

    void stop() {
        alarm.cancel();
        halfClosed = true;
    }

    void proceed() {
        if (halfClosed || !(asking || replies.needsUnblocking())) {
            giveUpAt = Deadlines.NEVER;
            return;
        }
        giveUpAt = Math.min(giveUpAt, loop.now() + PATIENCE);
        if (connection.clientId() == 0 || loop.polledAt() >= giveUpAt) {
            halfClose();
            return;
        }
        alarm.ringBy(giveUpAt);
        if (!asking) {
            asking = true;
            control.get().unblock(connection.clientId(), this::onAnswer);
        }
    }

    private void onAnswer(boolean accepted) {
        asking = false;
        if (accepted) {
            giveUpAt = replies.needsUnblocking() ? giveUpAt : Deadlines.NEVER;
            alarm.ringBy(loop.now() + RETRY_PAUSE);
            connection.reportProgressLater();
        } else {
            halfClose();
        }
    }

    private void halfClose() {
        if (!halfClosed) {
            stop();
            connection.shutdownOutput();
        }
    }

    /** Sends a command that returns an element, on the connection that took it if that can still be done. */
    void putBack(CommandSpec<?> undo) {
        boolean usualSession = !connection.listener().mayHaveSwitchedSession();
        InternalRequest request = new InternalRequest(undo);
        CompletableFuture<?> handled = followRedirects(request, usualSession ? MOST_REDIRECTS : 0);
        if (!halfClosed) {
            request.sendOn(connection, Deadlines.NEVER);
        } else if (usualSession) {
            sendElsewhere(request, control.get(), handled);
        } else {
            request.fail(new Failure(ErrorCode.DISCONNECTED, "its lease is on another database or user"));
        }
    }

    /** On a cluster, the key's slot may be moving. Returns what completes once the request's outcome has been acted on. */
    private CompletableFuture<?> followRedirects(InternalRequest request, int redirectsLeft) {
        return request.whenComplete(Callbacks.internal((done, lost) -> {
            String error = request.error();
            Redirect redirect = error == null || redirectsLeft == 0 ? null : Redirect.in(error);
            ControlConnection named = redirect == null ? null : control.get().toNodeNamedIn(redirect);
            if (redirect != null && named != null) {
                if (redirect.kind() == ServerError.ASK) {
                    named.send(new InternalRequest("ASKING"));
                }
                InternalRequest again = new InternalRequest(request.command(0));
                sendElsewhere(again, named, followRedirects(again, redirectsLeft - 1));
            } else if (lost != null || error != null) {
                String why = lost == null ? "the server answered " + error : lost.getMessage();
                Log.warn(Log.CLIENT, "An abandoned pop took an element, and may have lost it: " + why, lost);
            }
        }));
    }

    private void sendElsewhere(InternalRequest request, ControlConnection other, CompletableFuture<?> handled) {
        other.send(request);
        puttingBack = CompletableFuture.allOf(puttingBack, handled);
        afterPutBack(connection::reportProgressLater);
    }

    /** Runs something once no element is on its way back through another connection, so that shutdown waits for that. */
    void afterPutBack(Runnable action) {
        if (puttingBack.isDone()) {
            action.run();
        } else {
            Callbacks.whenDone(puttingBack, (done, lost) -> afterPutBack(action));
        }
    }
}
