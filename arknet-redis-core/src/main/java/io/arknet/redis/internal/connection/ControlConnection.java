package io.arknet.redis.internal.connection;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A second connection to a server, opened on demand and soon closed, for commands about a connection that is blocked. */
final class ControlConnection implements Dialer.Outcome, Connection.Listener {
    private static final long IDLE_LIFE = TimeUnit.SECONDS.toNanos(5);

    private final Loop loop;
    private final Dialer dialer;
    private final @Nullable DialerFactory clusterNodes;
    private final Duration timeout;
    private final List<InternalRequest> waiting = new ArrayList<>();
    private final Alarm idle;
    private @Nullable Connection connection;

    /** @param clusterNodes gives a dialer for another node, if the server is part of a cluster */
    ControlConnection(Loop loop, Dialer dialer, @Nullable DialerFactory clusterNodes, Duration timeout) {
        this.clusterNodes = clusterNodes;
        this.loop = loop;
        this.dialer = dialer;
        this.timeout = timeout;
        this.idle = new Alarm(loop, this::closeIfIdle);
    }

    /** One to the node that a {@code MOVED} or {@code ASK} names. Null for any other refusal. */
    @Nullable
    ControlConnection toNodeNamedIn(Redirect redirect) {
        Address node = redirect.target();
        if (clusterNodes == null || node == null) {
            return null;
        }
        try {

            return new ControlConnection(loop, clusterNodes.to(node), clusterNodes, timeout);
        } catch (IllegalArgumentException notAnAddress) {
            return null;
        }
    }

    /** The request fails if it cannot be sent. */
    void send(InternalRequest request) {
        if (connection != null && connection.isOpen()) {
            request.sendOn(connection, Deadlines.after(loop.now(), timeout));
            idle.cancel();
            idle.ringBy(loop.now() + IDLE_LIFE);
            return;
        }
        if (waiting.isEmpty()) {
            dialer.dial(loop.now(), this);
        }
        waiting.add(request);
    }

    /** Ends another connection's blocking command with an error, and reports whether the server took the order. */
    void unblock(long clientId, Consumer<Boolean> accepted) {
        InternalRequest unblock = new InternalRequest("CLIENT", "UNBLOCK", Long.toString(clientId), "ERROR");
        Callbacks.whenDone(unblock, (done, lost) -> accepted.accept(lost == null && unblock.error() == null));
        send(unblock);
    }

    @Override
    public void onReady(Connection ready, ServerInfo server) {
        List<InternalRequest> requests = takeWaiting();
        connection = ready;
        ready.listen(this);
        idle.ringBy(loop.now() + IDLE_LIFE);
        requests.forEach(request -> request.sendOn(ready, Deadlines.after(loop.now(), timeout)));
    }

    @Override
    public void onFailed(RedisException failure) {
        List<InternalRequest> requests = takeWaiting();
        Failure unsent = new Failure(failure.code(), "no connection could be made for it", failure);
        requests.forEach(request -> request.fail(unsent));
    }

    private List<InternalRequest> takeWaiting() {
        try {
            return List.copyOf(waiting);
        } finally {
            waiting.clear();
        }
    }

    private void closeIfIdle() {
        if (connection != null && connection.isIdle()) {
            connection.close(Failure.CANCELLED);
            connection = null;
        } else {
            idle.ringBy(loop.now() + IDLE_LIFE);
        }
    }
}
