package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.ResetPolicy;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outage;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.NodePool;
import io.arknet.redis.internal.node.PooledConnection.State;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One primary's part of a {@link ConnectionPool}. It serves its waiters first come first served. */
final class LeasePool extends NodePool<LeaseConnection> {
    /** A cluster node's first refusals may come just before word of its loss. */
    private static final long LOSS_NOTICED_WITHIN = TimeUnit.MILLISECONDS.toNanos(20);

    final ConnectionPool owner;
    final Node node;
    private final PoolSetup setup;
    private final Outage outage;
    /** Not an {@code ArrayDeque}, which forgets what it holds if it cannot grow. */
    private final List<Acquisition<?>> waiters = new ArrayList<>();

    private long dialledAt;
    private long failingSince = Deadlines.NEVER;

    private boolean retired;
    private volatile boolean lacksReset;

    LeasePool(ConnectionPool owner, PoolSetup setup, Node node, Dialer dialer) {
        super(setup.loop(), dialer, setup.pool().maxConnections());
        this.owner = owner;
        this.setup = setup;
        this.node = node;
        this.outage = new Outage(loop, setup.client().commandTimeout());
    }

    /** For any thread. */
    List<State> states() {
        return connections.stream().map(LeaseConnection::state).toList();
    }

    /** Lends an idle connection, if there is one, on the calling thread. */
    boolean lendAtOnce(Acquisition<?> borrower) {
        for (LeaseConnection connection : connections) {
            Loan loan = connection.lendTo(borrower);
            if (loan != null) {
                return borrower.grant(loan);
            }
        }
        return false;
    }

    /** Whether even a clean connection is reset. For any thread. */
    boolean resetsAlways() {
        return setup.pool().resetPolicy() == ResetPolicy.ALWAYS && !lacksReset;
    }

    void noteResetRefused(RedisException why) {
        if (!lacksReset) {
            lacksReset = true;
            Log.warn(Log.POOL, "A returned connection could not be reset. Logged once. " + why.getMessage(), null);
        }
    }

    /** Its node has left the cluster. Each connection is closed as soon as it is not leased. */
    void retire() {
        retired = true;
        connections.forEach(LeaseConnection::retire);
        pass();
    }

    /** A retired pool still counts until its last lease is back. */
    boolean hasEnded() {
        return retired && waiters.isEmpty() && connections.isEmpty() && opening() == 0;
    }

    /** Queues a new waiter, unless the server has been unreachable for long. */
    void admit(Acquisition<?> waiter) {
        // On a single server, one waiter at a time finds out whether it is back.
        boolean anotherIsDialling = opening() > 0 && connections.isEmpty();
        Failure refusal = owner.isClustered() ? node.longOutage() : anotherIsDialling ? outage.refusal() : null;
        if (refusal == null) {
            queue(waiter);
        } else {
            waiter.fail(setup.exception(refusal));
        }
    }

    void queue(Acquisition<?> waiter) {
        if (waiters.isEmpty()) {
            failingSince = Deadlines.NEVER;
            resumeDialling();
        }
        waiters.add(waiter);
        pass();
        if (!waiter.mayQueue() && waiters.size() > opening() && waiters.remove(waiter)) {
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

    @Override
    protected LeaseConnection adopt(Connection connection, ServerInfo server) {
        failingSince = Deadlines.NEVER;
        outage.end();
        return new LeaseConnection(this, setup, dialer, connection);
    }

    /** A waiter leaves the queue last, so that it keeps its place if a step throws. */
    @Override
    protected void serve() {
        for (LeaseConnection connection : connections) {
            for (Loan loan; !waiters.isEmpty() && (loan = connection.lendTo(waiters.get(0))) != null; ) {
                if (!owner.offer(waiters.get(0), loan, node)) {
                    connection.takeBackUnseen(loan);
                }
                waiters.remove(0);
            }
        }
    }

    @Override
    protected boolean needsMoreThan(int dials) {
        return hasWaiters(dials + 1);
    }

    @Override
    protected void dial() {
        dialledAt = loop.now();
        try {
            super.dial();
        } catch (RuntimeException | Error thrown) {
            onFailed(owner.notDispatched(thrown));
        }
    }

    @Override
    protected void onDialFailed(RedisException failure) {
        if (failure.code() == ErrorCode.TIMEOUT) {
            outage.begin(failure, dialledAt);
            outage.noteDialFailure(failure);
        } else {
            outage.end(); // Other failures come at once anyway.
        }
        failingSince = Math.min(failingSince, loop.now());
        if (!needsMoreThan(opening())) {
            return;
        }
        if (mayBeReplaced(failure)) {
            List.copyOf(waiters).stream().filter(waiter -> !waiter.mayQueue()).forEach(waiter -> waiter.fail(failure));
            owner.noteObstacle(failure);
            pauseDialling();
        } else {
            // Too few attempts are still under way, so the one who has waited longest hears of it.
            waiters.get(0).fail(failure);
        }
    }

    /** Whether waiters should hold on for a failover. A node that answers will not be replaced. */
    private boolean mayBeReplaced(RedisException failure) {
        return owner.isClustered()
                && !(failure instanceof HandshakeException)
                && (!node.isReachable() || loop.now() - failingSince < LOSS_NOTICED_WITHIN);
    }

    @Override
    protected @Nullable Failure closedBy() {
        return owner.isClosed() ? ConnectionPool.CLOSED : null;
    }

    /** Looks for what a borrower has done without word of it reaching the IO thread. */
    void poll() {
        connections.forEach(LeaseConnection::poll);
        if (!waiters.isEmpty() && connections.stream().anyMatch(LeaseConnection::isReady)) {
            pass();
        }
    }

    void drain(Runnable whenIdle) {
        connections.forEach(LeaseConnection::drain);
        whenUnused(whenIdle);
    }
}
