package io.arknet.redis.internal.node;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.PooledConnection.State;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Connections to one server that are opened on demand, and that one user has at a time: a blocking command, or a
 * lease. A subclass says who is waiting and serves them. All else happens in {@link #pass}, which runs on the IO thread
 * after every event.
 */
public abstract class NodePool<C extends PooledConnection> implements Dialer.Outcome {
    protected final Loop loop;
    protected final Dialer dialer;
    /** Oldest first. Any thread may read it. */
    protected final List<C> connections = new CopyOnWriteArrayList<>();

    private final int maxConnections;
    private final Backoff backoff = new Backoff();
    private final Alarm redial;
    private volatile int opening;
    private Role expectedRole = Role.UNKNOWN;
    private long nextProbe;
    private long pausedUntil;
    private boolean passing;
    private @Nullable Runnable whenUnused;

    protected NodePool(Loop loop, Dialer dialer, int maxConnections) {
        this.loop = loop;
        this.dialer = dialer;
        this.maxConnections = maxConnections;
        this.redial = new Alarm(loop, this::pass);
    }

    protected abstract C adopt(Connection connection, ServerInfo server);

    /** Gives idle connections to those who wait. */
    protected abstract void serve();

    /** Whether those who wait need more than so many dials. */
    protected abstract boolean needsMoreThan(int dials);

    protected abstract void onDialFailed(RedisException failure);

    /** Why it has ended, or null if it has not. */
    protected abstract @Nullable Failure closedBy();

    protected Role expectedRole() {
        return expectedRole;
    }

    /** For any thread. */
    public final int opening() {
        return opening;
    }

    /** Closes what is doomed, serves with what is idle, and opens what is lacking, in that order. */
    public final void pass() {
        if (passing) {
            return; // Closing a doomed connection leads back here.
        }
        passing = true;
        try {
            connections.forEach(PooledConnection::closeIfDoomed);
            if (closedBy() == null) {
                serve();
                openLacking();
            }
        } finally {
            passing = false;
        }
        Runnable action = whenUnused;
        if (action != null && count(State.IN_USE) + count(State.RETURNING) == 0) {
            whenUnused = null;
            action.run();
        }
    }

    protected final int count(State state) {
        return (int) connections.stream().filter(each -> each.state() == state).count();
    }

    protected final void openLacking() {
        if (loop.now() < pausedUntil) {
            redial.ringBy(pausedUntil);
            return;
        }
        while (connections.size() + opening < maxConnections && needsMoreThan(opening)) {
            addOpening(1);
            dial();
        }
    }

    protected void dial() {
        dialer.dial(loop.now(), this);
    }

    protected final void pauseDialling() {
        pausedUntil = pausedUntil > loop.now() ? pausedUntil : loop.now() + backoff.next();
    }

    protected final void resumeDialling() {
        pausedUntil = 0;
        backoff.reset();
    }

    @Override
    public final void onReady(Connection connection, ServerInfo server) {
        addOpening(-1);
        resumeDialling();
        // There are too many only if recovery has lost count of this dial.
        if (closedBy() != null || connections.size() >= maxConnections) {
            connection.close(Failure.CANCELLED);
            return;
        }
        expectedRole = expectedRole.expectedAfter(server.role());
        C pooled = adopt(connection, server);
        connection.listen(pooled);
        connections.add(pooled);
        pass();
    }

    @Override
    public final void onFailed(RedisException failure) {
        addOpening(-1);
        onDialFailed(failure);
        pass();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the IO thread writes it.
    private void addOpening(int change) {
        opening = Math.max(0, opening + change);
    }

    /** Unless a replica is meant, the name may lead elsewhere by now, so no present connection is used again. */
    final void noteReplica() {
        if (expectedRole() != Role.REPLICA && loop.now() >= nextProbe) {
            nextProbe = loop.now() + Role.PROBE_INTERVAL;
            connections.forEach(PooledConnection::retire);
        }
    }

    final void forget(PooledConnection connection) {
        connections.remove(connection);
        pass();
    }

    /** Reports when no connection has anything left to do. */
    public final void whenUnused(Runnable action) {
        whenUnused = action;
        pass();
    }

    public final void recover() {
        opening = 0;
        connections.forEach(connection -> connection.onClosed(Failure.EXHAUSTED));
    }

    /** Closes every connection. Call it once {@link #closedBy} gives a reason. */
    public final void closeAll() {
        whenUnused = null;
        redial.cancel();
        connections.forEach(PooledConnection::doom);
        pass();
        opening = 0; // Each is closed when it arrives, or when the loop stops.
    }
}
