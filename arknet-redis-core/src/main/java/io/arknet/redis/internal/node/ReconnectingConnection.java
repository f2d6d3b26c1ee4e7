package io.arknet.redis.internal.node;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a send queue supplied with a working connection until it is terminated. A connection is replaced in three cases:
 *
 * <ul>
 *   <li>It closes. What was written on it has failed; what never left the send queue goes out on the next.
 *   <li>It goes silent. It takes nothing new, but stays open for as long as someone waits for a reply on it. A
 *       thread with an async call there sends nothing on the next until that call has ended, so that order is kept.
 *   <li>Its server turns out to be a replica. It stays in use, for reads, while the name is dialled again. Once that
 *       finds something else, it finishes what it has before the new one gets anything, so that order is kept.
 * </ul>
 */
public final class ReconnectingConnection implements Dialer.Outcome, Recoverable {
    /** Hears of the connection's life, on the IO thread. */
    public interface Observer {
        /** Called before anything from the send queue is written. */
        void onConnected(Connection connection, ServerInfo server);

        /** The connection takes no more requests, though it may still be open for replies. */
        void onLost(RedisException why);

        void onDialFailed(RedisException why);

        void onPush(ReplyReader push);

        /** The connection is silent, and stays in use only because it may not be replaced. */
        default void onSuspect() {}

        /** As {@link Connection.Listener#wantsCloseWatch}. */
        default boolean wantsCloseWatch() {
            return false;
        }

        /** As {@link Connection.Listener#onLate}. */
        default void onLate(boolean late) {}

        /** As {@link Connection.Listener#replacesToLogIn}. */
        default boolean replacesToLogIn() {
            return false;
        }

        /** The server has turned a request away for now, and it will be tried again. */
        default void onRefused() {}

        /** The server has shown itself to be a replica, and the name is being dialled again. */
        default void onDemoted() {}

        /** Called before {@link #onConnected}, if a connection has stayed silent while the server greeted this one. */
        default void onPeerSeemsDead() {}
    }

    private final Loop loop;
    private final Dialer dialer;
    private final SendQueue sendQueue;
    private final String endpoint;
    private final Observer observer;
    private final Backoff backoff = new Backoff();
    private final Alarm redial;
    private final List<Line> silent = new ArrayList<>();
    private @Nullable Line current;
    private @Nullable Line predecessor;
    private Role expectedRole = Role.UNKNOWN;
    private long nextProbe;
    private boolean dialling;
    private boolean started;
    /** Whether the observer believes that there is a connection. */
    private boolean up;

    private boolean refusedForGood;
    private @Nullable Failure termination;
    private @Nullable Runnable afterDirectCalls;

    public ReconnectingConnection(Loop loop, Dialer dialer, SendQueue sendQueue, String endpoint, Observer observer) {
        this.loop = loop;
        this.dialer = dialer;
        this.sendQueue = sendQueue;
        this.endpoint = endpoint;
        this.observer = observer;
        this.redial = new Alarm(loop, () -> dial(loop.now()));
        loop.register(this);
    }

    public void dial(long since) {
        if (termination == null && !dialling) {
            started = dialling = true;
            dialer.dial(since, this);
        }
    }

    public void terminate(Failure failure) {
        termination = failure;
        redial.cancel();
        afterDirectCalls = null;
        List<Line> lines = lines();
        sendQueue.detach(null, loop.now());
        lines.forEach(line -> line.connection.close(failure));
        sendQueue.terminate(failure);
        loop.unregister(this);
    }

    /** Reports when no call is under way on the direct sockets of any of its connections. */
    void afterDirectCalls(Runnable report) {
        afterDirectCalls = report;
        reportIfNoDirectCalls();
    }

    private void reportIfNoDirectCalls() {
        Runnable report = afterDirectCalls;
        if (report != null && lines().stream().noneMatch(line -> line.connection.hasDirectCalls())) {
            afterDirectCalls = null;
            report.run();
        }
    }

    private List<Line> lines() {
        return Stream.concat(silent.stream(), Stream.of(predecessor, current))
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public void recover() {
        silent.clear();
        predecessor = null;
        dialling = false;
        if (termination != null) {
            terminate(termination);
        } else if (up) {
            lose(Failure.EXHAUSTED);
        } else if (started) {
            current = null;
            redialLater();
        }
    }

    @Override
    public void poll() {
        // The send queue no longer tells a silent connection of cancellations.
        for (Line line : List.copyOf(silent)) {
            line.connection.sweep();
        }
        // Calls that fail at once should work again as soon as the server is back, so they cut the backoff short.
        if (current == null && !refusedForGood && sendQueue.takeCallRefused()) {
            dial(loop.now());
        }
    }

    /** Dials the name again while the present connection, to a replica, stays in use. */
    void lookForPrimary() {
        if (current != null && predecessor == null && sendQueue.options().reconnect() && loop.now() >= nextProbe) {
            nextProbe =
                    loop.now() + (expectedRole == Role.REPLICA ? Role.PROBE_INTERVAL_FOR_REPLICA : Role.PROBE_INTERVAL);
            observer.onDemoted();
            dial(loop.now());
        }
    }

    Role expectedRole() {
        return expectedRole;
    }

    @Override
    public void onReady(Connection ready, ServerInfo server) {
        dialling = false;
        if (current != null && server.role() == Role.REPLICA) {
            ready.close(Failure.CANCELLED);
        } else {
            use(ready, server);
        }
    }

    /** Takes this connection into use, once the present one has finished what it has. */
    public void use(Connection ready, ServerInfo server) {
        if (termination != null) {
            ready.close(Failure.CANCELLED);
            return;
        }
        Line demoted = current;
        if (demoted != null) {
            // Behind a predecessor it has had nothing to finish.
            predecessor = predecessor == null ? demoted : predecessor;
            lose(new Failure(ErrorCode.DISCONNECTED, "its server is a replica now"));
        }
        redial.cancel();
        expectedRole = expectedRole.expectedAfter(server.role());
        if (expectedRole == Role.REPLICA) {
            nextProbe = loop.now() + Role.PROBE_INTERVAL_FOR_REPLICA;
        }
        current = new Line(ready);
        ready.listen(current);
        up = true;
        // A server that was only busy answers the old connection before it greets a new one.
        for (Line line : silent) {
            if (line.connection.heardAt() < line.foundSilentAt) {
                observer.onPeerSeemsDead();
            }
        }
        observer.onConnected(ready, server);
        // Another connection is being answered, so the silent ones' abandoned replies are not worth their budget.
        for (Line line : List.copyOf(silent)) {
            line.connection.stopDraining();
        }
        if (demoted != null) {
            demoted.onProgress();
        }
        resume();
    }

    @Override
    public void onFailed(RedisException failure) {
        dialling = false;
        refusedForGood = failure instanceof HandshakeException;
        if (termination == null && current == null) {
            observer.onDialFailed(failure);
            sendQueue.noteOutage(failure);
            redialLater();
        }
    }

    @Override
    public void onTargetMoved() {
        dial(loop.now());
    }

    private void resume() {
        if (termination == null && current != null && predecessor == null) {
            sendQueue.attach(current.connection);
        }
    }

    private void lose(Failure failure) {
        // A server that accepts and then drops every connection must not be redialled in a tight loop.
        if (current != null && loop.now() - current.since > Backoff.LONGEST) {
            backoff.reset();
        }
        // A connection that has gone silent has been unreachable since it was last heard.
        boolean wasSilent = current != null && silent.contains(current);
        long since =
                wasSilent ? loop.now() - sendQueue.options().commandTimeout().toNanos() : loop.now();
        current = null;
        String message = "The connection to " + endpoint + " was lost: " + failure.reason() + ".";
        RedisException loss = new RedisException(failure.code(), false, message, failure.cause());
        sendQueue.detach(loss, Math.max(0, since));
        observer.onLost(loss);
        up = false;
        redialLater();
    }

    private void redialLater() {
        if (termination == null) {
            redial.ringBy(loop.now() + backoff.next());
        }
    }

    /** One socket: the present one, its predecessor, or one that has gone silent. */
    private final class Line implements Connection.Listener {
        private final Connection connection;
        private final long since = loop.now();
        private long foundSilentAt;

        Line(Connection connection) {
            this.connection = connection;
        }

        @Override
        public void onProgress() {
            if (this != current && connection.isIdle() && !connection.hasDirectCalls()) {
                silent.remove(this);
                connection.close(Failure.CANCELLED);
            }
            sendQueue.pump();
            reportIfNoDirectCalls();
        }

        @Override
        public void onPush(ReplyReader push) {
            if (this == current) {
                observer.onPush(push);
            }
        }

        @Override
        public boolean wantsHeartbeat() {
            return this == current;
        }

        @Override
        public boolean wantsCloseWatch() {
            return observer.wantsCloseWatch();
        }

        @Override
        public boolean replacesToLogIn() {
            return this == current && observer.replacesToLogIn();
        }

        @Override
        public void onLate(boolean late) {
            if (this == current) {
                observer.onLate(late);
            }
        }

        @Override
        public void onSilent() {
            if (silent.contains(this)) {
                return;
            }
            if (sendQueue.options().reconnect()) {
                silent.add(this);
                foundSilentAt = loop.now();
                sendQueue.noteOvertaken(); // What is stuck on it may yet run.
                sendQueue.holdThreadsBehind(connection.pending());
                leave(new Failure(ErrorCode.TIMEOUT, "it has been silent for command_timeout while replies are due"));
            } else {
                observer.onSuspect();
            }
        }

        @Override
        public void onReplica() {
            if (this == current) {
                lookForPrimary();
            }
        }

        @Override
        public boolean resendsReads() {
            return termination == null && sendQueue.options().reconnect();
        }

        @Override
        public boolean mayRetry(Request<?> request, ServerError refusal) {
            if (silent.contains(this) && !request.hasNothingBehindIt()) {
                return false; // Later requests have gone out on another connection.
            }
            if (this == current) {
                observer.onRefused();
            }
            return refusal != ServerError.READONLY
                    || (sendQueue.options().reconnect() && expectedRole.expectsPrimary(dialling || this != current));
        }

        @Override
        public void onClosed(Failure failure) {
            silent.remove(this);
            leave(failure);
            sendQueue.pump();
            reportIfNoDirectCalls();
        }

        private void leave(Failure failure) {
            if (this == predecessor) {
                predecessor = null;
                resume();
            } else if (this == current && termination == null) {
                lose(failure);
            }
        }
    }
}
