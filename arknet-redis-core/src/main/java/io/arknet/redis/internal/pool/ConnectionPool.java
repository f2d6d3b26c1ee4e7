package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Shutdown;
import io.arknet.redis.internal.pool.PooledConnection.State;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Matches waiters to connections, first come first served.
 *
 * <p>All decisions are made on the IO thread, in {@link #pass}, which runs after every event. Other threads only hand
 * it tasks and read the counts, so there is no lock.
 */
public final class ConnectionPool implements Dialer.Outcome, Shutdown.Target {
    static final Failure CLOSED = new Failure(ErrorCode.CLOSED, "the pool is closed; make a new one");

    private record ReturnFailures(long count, @Nullable Throwable latest) {}

    private final PoolSetup setup;
    private final Loop loop;
    private final List<PooledConnection> connections = new CopyOnWriteArrayList<>();
    private final Deque<Acquisition<?>> waiters = new ArrayDeque<>();
    private final Alarm alarm;
    private final AtomicReference<ReturnFailures> returnFailures = new AtomicReference<>(new ReturnFailures(0, null));
    private volatile boolean closed;
    private volatile int waiting;
    private volatile int opening;
    private boolean passing;
    private boolean resetFailureLogged;
    private @Nullable Runnable whenEmpty;

    public ConnectionPool(PoolSetup setup) {
        this.setup = setup;
        this.loop = setup.loop();
        this.alarm = new Alarm(loop, this::expireWaiters);
    }

    /** For any thread. Unless it may queue, the result is null when it would have to wait for another's lease. */
    public <L> CompletableFuture<@Nullable L> acquire(long deadline, boolean mayQueue, Function<Loan, L> toLease) {
        Acquisition<L> waiter = new Acquisition<>(deadline, mayQueue, toLease, this::noteWithdrawal);
        if (closed) {
            waiter.fail(exception(CLOSED));
            return waiter;
        }
        try {
            loop.execute(() -> enqueue(waiter));
        } catch (RuntimeException thrown) {
            waiter.fail(exception(
                    closed ? CLOSED : new Failure(ErrorCode.NOT_CONNECTED, "the IO thread did not take it", thrown)));
        }
        return waiter;
    }

    public PoolDiagnostics diagnostics() {
        int[] counts = new int[State.values().length];
        connections.forEach(connection -> counts[indexOf(connection.state())]++);
        ReturnFailures failures = Objects.requireNonNull(returnFailures.get());
        return new PoolDiagnostics(
                setup.pool().maxConnections(),
                counts[indexOf(State.IDLE)],
                counts[indexOf(State.LEASED)],
                opening,
                counts[indexOf(State.RETURNING)],
                counts[indexOf(State.DOOMED)],
                waiting,
                closed,
                failures.count(),
                Optional.ofNullable(failures.latest()));
    }

    @SuppressWarnings("EnumOrdinal") // Only an index into a local array.
    private static int indexOf(State state) {
        return state.ordinal();
    }

    public RedisException exception(Failure failure) {
        String message = "Acquiring a connection to " + setup.endpoint() + " failed: " + failure.reason() + ".";
        return new RedisException(failure.code(), false, message, failure.cause());
    }

    public RedisException timedOut() {
        PoolDiagnostics now = diagnostics();
        return exception(new Failure(
                ErrorCode.TIMEOUT,
                "none came in time (" + now.leased() + " of max_connections " + now.maxConnections() + " leased, "
                        + now.opening() + " opening, " + now.resetting() + " resetting); check that the server answers"
                        + " and that leases are returned, or raise max_connections or acquire_timeout"));
    }

    boolean isClosed() {
        return closed;
    }

    /** For any thread. */
    void handBack(PooledConnection connection, Loan loan) {
        long now = loop.now();
        try {
            if (!closed) {
                loop.execute(() -> connection.takeBack(loan, now));
            }
        } catch (RuntimeException | Error thrown) {
            if (!closed) {
                connection.doom();
                recordReturnFailure(thrown);
            }
        }
    }

    void recordReturnFailure(Throwable thrown) {
        returnFailures.updateAndGet(old -> new ReturnFailures(Deadlines.after(old.count(), 1), thrown));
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

    void forget(PooledConnection connection) {
        connections.remove(connection);
        pass();
    }

    private void noteWithdrawal() {
        try {
            loop.execute(this::expireWaiters);
        } catch (RuntimeException rejected) {
            // The pool has stopped, or else its next pass skips the waiter.
        }
    }

    private void enqueue(Acquisition<?> waiter) {
        if (closed) {
            waiter.fail(exception(CLOSED));
            return;
        }
        waiters.add(waiter);
        pass();
        if (waiters.peekLast() != waiter) {
            return;
        }
        if (!waiter.mayQueue()
                && waiters.size() > Math.min(opening, setup.pool().maxWaiters())) {
            removeLastWaiter().decline();
        } else if (waiters.size() > setup.pool().maxWaiters()) {
            String reason = "max_waiters (" + setup.pool().maxWaiters() + ") are already waiting; "
                    + "return leases sooner, or raise max_connections or max_waiters";
            removeLastWaiter().fail(exception(new Failure(ErrorCode.QUEUE_FULL, reason)));
        } else {
            alarm.ringBy(waiter.deadline());
        }
    }

    private void expireWaiters() {
        long now = loop.now();
        List<Acquisition<?>> late =
                waiters.stream().filter(waiter -> waiter.deadline() <= now).toList();
        waiters.removeIf(waiter -> waiter.isDone() || waiter.deadline() <= now);
        waiting = waiters.size();
        late.forEach(waiter -> waiter.fail(timedOut()));
        waiters.forEach(waiter -> alarm.ringBy(waiter.deadline()));
        pass();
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
            if (!closed) {
                lendIdle();
                openLacking();
            }
        } finally {
            passing = false;
        }
        waiting = waiters.size();
        Runnable done = whenEmpty;
        if (done != null && connections.stream().allMatch(connection -> connection.state() == State.DOOMED)) {
            whenEmpty = null;
            done.run();
        }
    }

    private void lendIdle() {
        for (PooledConnection connection : connections) {
            while (connection.state() == State.IDLE && !waiters.isEmpty()) {
                connection.lendTo(removeFirstWaiter());
            }
        }
    }

    private void openLacking() {
        int wanted = Math.min(waiters.size(), setup.pool().maxWaiters());
        while (opening < wanted && connections.size() + opening < setup.pool().maxConnections()) {
            setup.dialer().dial(loop.now(), this);
            addOpening(1);
        }
    }

    @Override
    public void onReady(Connection connection, ServerInfo server) {
        addOpening(-1);
        PooledConnection pooled = new PooledConnection(this, setup, connection);
        connections.add(pooled);
        connection.listen(pooled);
        if (closed) {
            pooled.doom();
        }
        pass();
    }

    @Override
    public void onFailed(RedisException failure) {
        addOpening(-1);
        waiters.removeIf(Acquisition::isDone);
        // Unless enough attempts are still under way, the one who has waited longest hears of it.
        if (waiters.size() > opening) {
            removeFirstWaiter().fail(failure);
        }
        pass();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the IO thread writes it.
    private void addOpening(int change) {
        opening += change;
    }

    private Acquisition<?> removeFirstWaiter() {
        waiting = waiters.size() - 1;
        return waiters.removeFirst();
    }

    private Acquisition<?> removeLastWaiter() {
        waiting = waiters.size() - 1;
        return waiters.removeLast();
    }

    @Override
    public void shutAdmission() {
        closed = true;
    }

    @Override
    public void drain(Runnable whenIdle) {
        failWaiters();
        whenEmpty = whenIdle;
        connections.forEach(PooledConnection::drain);
        pass();
    }

    @Override
    public void terminate() {
        whenEmpty = null;
        failWaiters();
        connections.forEach(PooledConnection::doom);
        pass();
        opening = 0; // Stopping the loop closes their sockets.
    }

    private void failWaiters() {
        alarm.cancel();
        while (!waiters.isEmpty()) {
            removeFirstWaiter().fail(exception(CLOSED));
        }
    }
}
