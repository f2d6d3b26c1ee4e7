package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs one connection in again before its login expires.
 *
 * <p>Each time half of the remaining time has passed, it asks for a login that lasts longer. With one in hand it stops
 * new writes, and sends {@code AUTH} once the connection is owed nothing and is outside {@code MULTI}. A command that is
 * still blocked at the next halving is unblocked, and goes back to its send queue.
 *
 * <p>Newer servers leave a failed login unanswered while they have other output pending, such as a push, and the next
 * reply would be taken for its own. So only a {@code PING} follows it until both are over: a {@code PONG} in its place
 * shows that it has failed.
 */
final class LoginRenewal {
    static final long SHORTEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long PAUSE_ONCE_EXPIRED = TimeUnit.SECONDS.toNanos(1);

    private final Loop loop;
    private final Connection connection;
    private final ReplyQueue replies;
    private final LoginSource source;
    private final Supplier<ControlConnection> control;
    private final Duration commandTimeout;
    private final Alarm alarm;
    private long expiry = Deadlines.NEVER;
    private @Nullable Login next;
    private boolean unblocking;
    private boolean loggingIn;

    LoginRenewal(
            Loop loop,
            Connection connection,
            ReplyQueue replies,
            LoginSource source,
            Supplier<ControlConnection> control,
            Duration commandTimeout) {
        this.loop = loop;
        this.connection = connection;
        this.replies = replies;
        this.source = source;
        this.control = control;
        this.commandTimeout = commandTimeout;
        this.alarm = new Alarm(loop, this::attempt);
    }

    /** The connection has just logged in, or with {@link Deadlines#NEVER} has closed. */
    void restart(long newExpiry) {
        expiry = newExpiry;
        next = null;
        replies.session.noteOwnLogin();
        source.forget(this);
        alarm.cancel();
        if (expiry != Deadlines.NEVER && connection.isOpen()) {
            scheduleAttempt();
        }
    }

    /** Whether requests must stay in their send queue. */
    boolean holdsRequests() {
        return loggingIn || unblocking || isDue();
    }

    /** Whether not even the client's own requests may reach the server. */
    boolean isLoggingIn() {
        return loggingIn;
    }

    private boolean isDue() {
        return next != null && replies.session.allowsLogin();
    }

    private void scheduleAttempt() {
        long left = expiry - loop.now();
        alarm.ringBy(loop.now() + (left > 0 ? Math.max(left / 2, SHORTEST_PAUSE) : PAUSE_ONCE_EXPIRED));
    }

    private void attempt() {
        scheduleAttempt();
        source.fetchFor(this);
        if (isDue() && !unblocking && replies.isBlocked()) {
            interrupt(replies.toList().get(0));
        }
    }

    /** A supplier that caches may give the present login again. */
    void offer(Login login) {
        boolean lastsLonger = login.expiry() - SHORTEST_PAUSE > expiry;
        if (!lastsLonger || !connection.isOpen()) {
            return;
        }
        if (login.options().protocol() == Protocol.RESP3
                || !connection.listener().replacesToLogIn()) {
            next = login;
            proceed();
        }
    }

    /** Sends the login if the connection is ready for it. */
    void proceed() {
        Login login = next;
        if (login == null || !isDue() || loggingIn || !connection.isIdle()) {
            return;
        }
        CommandSpec<?> command = login.auth();
        if (command == null) {
            restart(login.expiry());
            return;
        }
        var auth = new InternalRequest(command) {
            boolean tookPong;

            @Override
            public void accept(int index, ReplyReader reply) {
                super.accept(index, reply);
                tookPong = error() == null && reply.rewind().text().equals("PONG");
            }
        };
        Callbacks.whenDone(auth, (done, lost) -> {
            if (lost == null && auth.tookPong) {
                replies.onDropped(); // Ends the PING, which is owed nothing more.
            }
        });
        InternalRequest ping = new InternalRequest("PING");
        Callbacks.whenDone(ping, (done, lost) -> {
            if (lost == null) {
                onAnswer(login, auth.tookPong ? "nothing" : auth.error());
            } else {
                Failure unanswered = new Failure(ErrorCode.DISCONNECTED, "the server did not answer a new login");
                loop.executeUnlessStopped(() -> connection.close(unanswered));
            }
        });
        long deadline = Deadlines.after(loop.now(), commandTimeout);
        auth.sendOn(connection, deadline);
        ping.sendOn(connection, deadline);
        loggingIn = true;
    }

    private void onAnswer(Login login, @Nullable String error) {
        loggingIn = false;
        next = null;
        if (error == null) {
            source.noteSuccess();
            restart(login.expiry());
        } else {
            // The connection keeps its old login. The error's first word only, since a proxy may quote the new one.
            source.noteFailure("the server answered AUTH with " + error.split(" ", 2)[0]);
        }
        connection.flush();
    }

    private void interrupt(Request<?> blocked) {
        List<LastIdLookup> lookups = LastIdLookup.allFor(blocked);
        // The control connection would look in another database, and the other commands of a pipeline would run again.
        boolean looksElsewhere = !lookups.isEmpty() && connection.listener().mayHaveSwitchedSession();
        if (connection.clientId() == 0 || blocked.size() > 1 || looksElsewhere) {
            source.noteFailure("a blocking command cannot be interrupted for it");
            return;
        }
        unblocking = true;
        lookups.forEach(control.get()::send);
        Callbacks.whenDone(CompletableFuture.allOf(lookups.toArray(LastIdLookup[]::new)), (done, lost) -> {
            if (!lookups.stream().allMatch(LastIdLookup::hasReplaced)) {
                endUnblocking("the $ of a blocked XREAD could not be replaced with an id from XREVRANGE");
            } else if (replies.resendWhenUnblocked(blocked)) {
                unblock();
            } else {
                endUnblocking(null);
            }
        });
    }

    private void unblock() {
        String failure = "CLIENT UNBLOCK, which interrupts a blocking command for it, did not succeed";
        control.get().unblock(connection.clientId(), accepted -> endUnblocking(accepted ? null : failure));
    }

    private void endUnblocking(@Nullable String failure) {
        unblocking = false;
        if (failure != null) {
            source.noteFailure(failure);
        }
        loop.executeUnlessStopped(() -> connection.listener().onProgress());
    }
}
