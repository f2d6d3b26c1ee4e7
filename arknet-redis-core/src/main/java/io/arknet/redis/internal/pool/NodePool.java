package io.arknet.redis.internal.pool;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Backoff;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.pool.PooledConnection.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One primary's part of a {@link ConnectionPool}. It matches waiters to connections, first come first served, in {@link
 * #pass}, which runs on the IO thread after every event.
 */
final class NodePool implements Dialer.Outcome {
    /** A cluster node's first refusals may come just before word of its loss. */
    private static final long LOSS_NOTICED_WITHIN = TimeUnit.MILLISECONDS.toNanos(20);

    private final ConnectionPool owner;
    private final PoolSetup setup;
    private final Node node;
    private final Dialer dialer;
    private final Loop loop;
    private final List<PooledConnection> connections = new CopyOnWriteArrayList<>();
    /** Not an {@code ArrayDeque}, which forgets what it holds if it cannot grow. */
    private final List<Acquisition<?>> waiters = new ArrayList<>();

    private final Backoff backoff = new Backoff();
    private volatile int opening;
    private Role expectedRole = Role.UNKNOWN;
    private long nextProbe;
    private long dialledAt;
    private long pausedUntil;
    private long failingSince = Deadlines.NEVER;
    private long failFastAt = Deadlines.NEVER;
    private @Nullable RedisException lastDialFailure;
    private boolean passing;
    private boolean retired;
    private boolean resetFailureLogged;
    private @Nullable Runnable whenEmpty;

    NodePool(ConnectionPool owner, PoolSetup setup, Node node, Dialer dialer) {
        this.owner = owner;
        this.setup = setup;
        this.node = node;
        this.dialer = dialer;
        this.loop = setup.loop();
    }

    /** For any thread. */
    List<State> states() {
        return connections.stream().map(PooledConnection::state).toList();
    }

    /** For any thread. */
    int opening() {
        return opening;
    }

    /** For any thread. */
    boolean isClosed() {
        return owner.isClosed();
    }

    /** As {@link ConnectionPool#offer}. */
    boolean offer(Acquisition<?> waiter, Loan loan) {
        return owner.offer(waiter, loan, node);
    }

    /** Hands a step of a connection's return to the IO thread, from any thread. If that fails, it is doomed. */
    void handBack(PooledConnection connection, Runnable step) {
        try {
            loop.execute(step);
        } catch (RuntimeException | Error thrown) {
            if (!isClosed()) {
                connection.doom();
                recordReturnFailure(thrown);
            }
        }
    }

    void recordReturnFailure(Throwable thrown) {
        owner.recordReturnFailure(thrown);
    }

    void noteResetFailure(RedisException why) {
        if (!resetFailureLogged && why.code() == ErrorCode.HANDSHAKE_FAILED) {
            resetFailureLogged = true;
            LoggerFactory.getLogger("io.arknet.redis.RedisPool")
                    .warn(
                            "A returned connection could not be reset and was closed. If the server lacks RESET, "
                                    + "reset_policy: when_dirty saves reconnecting. Logged once. {}",
                            why.getMessage());
        }
    }

    /** Unless a replica is meant, the name may lead elsewhere by now, so no present connection is lent again. */
    void noteReplica() {
        if (expectedRole != Role.REPLICA && loop.now() >= nextProbe) {
            nextProbe = loop.now() + Role.PROBE_INTERVAL;
            connections.forEach(PooledConnection::retire);
        }
    }

    /** Its node has left the cluster. Each connection is closed as soon as it is not leased. */
    void retire() {
        retired = true;
        connections.forEach(PooledConnection::retire);
        pass();
    }

    /** A retired pool still counts until its last lease is back. */
    boolean hasEnded() {
        return retired && waiters.isEmpty() && connections.isEmpty() && opening == 0;
    }

    Dialer dialer() {
        return dialer;
    }

    void forget(PooledConnection connection) {
        connections.remove(connection);
        pass();
    }

    /** Queues a new waiter, unless the server has been unreachable for long. */
    void admit(Acquisition<?> waiter) {
        // On a single server, one waiter at a time finds out whether it is back.
        boolean failsFast = opening > 0 && connections.isEmpty() && loop.now() >= failFastAt;
        Failure outage =
                owner.isClustered() ? node.longOutage() : failsFast ? Failure.unreachable(lastDialFailure) : null;
        if (outage == null) {
            queue(waiter);
        } else {
            waiter.fail(setup.exception(outage));
        }
    }

    void queue(Acquisition<?> waiter) {
        if (waiters.isEmpty()) {
            failingSince = Deadlines.NEVER;
            pausedUntil = 0;
            backoff.reset();
        }
        waiters.add(waiter);
        pass();
        if (!waiter.mayQueue() && waiters.size() > opening && waiters.remove(waiter)) {
            waiter.decline();
        }
    }

    boolean isQueued(Acquisition<?> waiter) {
        return waiters.contains(waiter);
    }

    /** Whether at least so many wait. */
    boolean hasWaiters(int count) {
        if (waiters.size() >= count) {
            dropWithdrawn();
        }
        return waiters.size() >= count;
    }

    /** Takes out the waiters that belong elsewhere. */
    List<Acquisition<?>> release(Predicate<Acquisition<?>> misplaced) {
        dropWithdrawn();
        List<Acquisition<?>> leaving = waiters.stream().filter(misplaced).toList();
        waiters.removeAll(leaving);
        return leaving;
    }

    /** Word of a withdrawal comes only after its callbacks, which may acquire again, and not at all if that fails. */
    private void dropWithdrawn() {
        waiters.removeIf(Acquisition::isDone);
    }

    /** Closes what is doomed, lends what is idle, and opens what is lacking, in that order. */
    void pass() {
        if (passing) {
            return; // Closing a doomed connection leads back here.
        }
        passing = true;
        try {
            for (PooledConnection connection : connections) {
                if (connection.state() == State.DOOMED) {
                    connection.dispose();
                }
            }
            if (!isClosed()) {
                lendIdle();
                openLacking();
            }
        } finally {
            passing = false;
        }
        Runnable done = whenEmpty;
        if (done != null && connections.stream().allMatch(connection -> connection.state() == State.DOOMED)) {
            whenEmpty = null;
            done.run();
        }
    }

    private void lendIdle() {
        for (PooledConnection connection : connections) {
            while (connection.isReady() && !waiters.isEmpty()) {
                endFirstWaiter(connection::lendTo);
            }
        }
    }

    private void openLacking() {
        if (loop.now() < pausedUntil) {
            owner.notePause(requireNonNull(lastDialFailure), pausedUntil);
            return;
        }
        while (opening < waiters.size()
                && connections.size() + opening < setup.pool().maxConnections()) {
            dropWithdrawn();
            if (opening < waiters.size()) {
                dial();
            }
        }
    }

    private void dial() {
        addOpening(1);
        dialledAt = loop.now();
        try {
            dialer.dial(loop.now(), this);
        } catch (RuntimeException | Error thrown) {
            onFailed(owner.notDispatched(thrown));
        }
    }

    @Override
    public void onReady(Connection connection, ServerInfo server) {
        addOpening(-1);
        failFastAt = failingSince = Deadlines.NEVER;
        pausedUntil = 0;
        if (connections.size() >= setup.pool().maxConnections()) {
            connection.close(Failure.CANCELLED); // Recovery has lost count of this dial.
            return;
        }
        expectedRole = expectedRole.expectedAfter(server.role());
        PooledConnection pooled = new PooledConnection(this, setup, connection);
        connections.add(pooled);
        connection.listen(pooled);
        if (isClosed()) {
            pooled.doom();
        }
        pass();
    }

    @Override
    public void onFailed(RedisException failure) {
        addOpening(-1);
        lastDialFailure = failure;
        // Other failures come at once anyway.
        failFastAt = failure.code() == ErrorCode.TIMEOUT
                ? Math.min(failFastAt, Deadlines.after(dialledAt, setup.client().commandTimeout()))
                : Deadlines.NEVER;
        dropWithdrawn();
        failingSince = Math.min(failingSince, loop.now());
        if (waiters.size() > opening && mayBeReplaced(failure)) {
            List.copyOf(waiters).stream().filter(waiter -> !waiter.mayQueue()).forEach(waiter -> waiter.fail(failure));
            pausedUntil = pausedUntil > loop.now() ? pausedUntil : loop.now() + backoff.next();
        } else if (waiters.size() > opening) {
            // Too few attempts are still under way, so the one who has waited longest hears of it.
            endFirstWaiter(waiter -> waiter.fail(failure));
        }
        pass();
    }

    /** Whether waiters should hold on for a failover. A node that answers will not be replaced. */
    private boolean mayBeReplaced(RedisException failure) {
        return owner.isClustered()
                && !(failure instanceof HandshakeException)
                && (!node.isReachable() || loop.now() - failingSince < LOSS_NOTICED_WITHIN);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the IO thread writes it.
    private void addOpening(int change) {
        opening = Math.max(0, opening + change);
    }

    /** It leaves the queue last, so that it keeps its place if the step throws. */
    private void endFirstWaiter(Consumer<Acquisition<?>> step) {
        Acquisition<?> first = waiters.get(0);

        step.accept(first);
        waiters.remove(first);
    }

    void recover() {
        opening = 0;
        connections.forEach(connection -> connection.onClosed(Failure.EXHAUSTED));
    }

    void takeBackIfLeft() {
        connections.forEach(PooledConnection::takeBackIfLeft);
    }

    void drain(Runnable whenIdle) {
        whenEmpty = whenIdle;
        connections.forEach(PooledConnection::drain);
        pass();
    }

    void terminate() {
        whenEmpty = null;
        connections.forEach(PooledConnection::doom);
        pass();
        opening = 0; // Each is closed when it arrives, or when the loop stops.
    }
}
