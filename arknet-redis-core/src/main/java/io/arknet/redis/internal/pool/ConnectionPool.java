package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.pool.PooledConnection.State;
import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Matches waiters to connections, first come first served.
 *
 * <p>All decisions are made on the IO thread, in {@link #pass}, which runs after every event. Other threads only hand
 * it tasks and read the counts, so there is no lock.
 */
public final class ConnectionPool implements Lender, Dialer.Outcome, Recoverable {
    static final Failure CLOSED = new Failure(ErrorCode.CLOSED, "the pool is closed; make a new one");

    record ReturnFailures(long count, @Nullable Throwable latest) {
        ReturnFailures plus(Throwable thrown) {
            return new ReturnFailures(count == Long.MAX_VALUE ? count : count + 1, thrown);
        }
    }

    private final PoolSetup setup;
    private final Dialer dialer;
    private final Loop loop;
    private final List<PooledConnection> connections = new CopyOnWriteArrayList<>();
    /** Not an {@code ArrayDeque}, which forgets what it holds if it cannot grow. */
    private final List<Acquisition<?>> waiters = new ArrayList<>();

    private final Alarm alarm;
    private final AtomicReference<ReturnFailures> returnFailures = new AtomicReference<>(new ReturnFailures(0, null));
    private volatile boolean closed;
    private volatile int waiting;
    private volatile int opening;
    private Role expectedRole = Role.UNKNOWN;
    private long nextProbe;
    private long dialledAt;
    private long failFastAt = Deadlines.NEVER;
    private @Nullable RedisException lastDialFailure;
    private boolean passing;
    private boolean resetFailureLogged;
    private @Nullable Runnable whenEmpty;

    public ConnectionPool(PoolSetup setup, Dialer dialer) {
        this.dialer = dialer;
        this.setup = setup;
        this.loop = setup.loop();
        this.alarm = new Alarm(loop, this::expireWaiters);
        loop.register(this);
    }

    @Override
    public <L> CompletableFuture<@Nullable L> acquire(
            byte @Nullable [] key, long deadline, boolean mayQueue, Function<Loan, L> toLease) {
        return submit(new Acquisition<>(deadline, mayQueue, Acquisition.origin(setup), toLease, this::noteWithdrawal));
    }

    /** Queues on behalf of an acquisition that waits in a {@link ClusterPool}. */
    CompletableFuture<@Nullable Loan> lend(Acquisition<?> outer) {
        return submit(new Acquisition<>(
                outer.deadline(), outer.mayQueue(), outer.origin(), loan -> loan, this::noteWithdrawal));
    }

    private <L> CompletableFuture<@Nullable L> submit(Acquisition<L> waiter) {
        try {
            if (!closed) {
                loop.execute(() -> enqueue(waiter));
            }
        } catch (RuntimeException thrown) {
            waiter.fail(notDispatched(thrown));
        } catch (Error thrown) {
            waiter.callerHasLeft = true;
            throw thrown;
        }
        // Looked at again, because a loop that is just stopping can take a task and never run it.
        if (closed) {
            waiter.fail(setup.exception(CLOSED));
        }
        return waiter;
    }

    @Override
    public PoolDiagnostics diagnostics() {
        List<State> states = connections.stream().map(PooledConnection::state).toList();
        ReturnFailures failures = Objects.requireNonNull(returnFailures.get());
        int max = setup.pool().maxConnections();
        return new DefaultPoolDiagnostics(
                max,
                Collections.frequency(states, State.IDLE),
                Collections.frequency(states, State.LEASED),
                Math.min(opening, max - states.size()), // Not both a connection and its replacement.
                Collections.frequency(states, State.RETURNING),
                Collections.frequency(states, State.DOOMED),
                waiting,
                closed,
                failures.count(),
                Optional.ofNullable(failures.latest()));
    }

    @Override
    public RedisException timedOut() {
        PoolDiagnostics now = diagnostics();
        return setup.exception(new Failure(
                ErrorCode.TIMEOUT,
                "none came in time (" + now.leased() + " of max_connections " + now.maxConnections() + " leased, "
                        + now.opening() + " opening, " + now.resetting() + " resetting); check that the server answers"
                        + " and that leases are returned, or raise max_connections or acquire_timeout"));
    }

    private RedisException notDispatched(Throwable thrown) {
        return setup.exception(
                closed ? CLOSED : new Failure(ErrorCode.NOT_CONNECTED, "the IO thread did not take it", thrown));
    }

    boolean isClosed() {
        return closed;
    }

    /** Hands a step of a connection's return to the IO thread, from any thread. If that fails, it is doomed. */
    void handBack(PooledConnection connection, Runnable step) {
        try {
            loop.execute(step);
        } catch (RuntimeException | Error thrown) {
            if (!closed) {
                connection.doom();
                recordReturnFailure(thrown);
            }
        }
    }

    void recordReturnFailure(Throwable thrown) {
        returnFailures.updateAndGet(old -> old.plus(thrown));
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

    /** Closes each connection as soon as it is not leased. */
    void retire() {
        connections.forEach(PooledConnection::retire);
        pass();
    }

    boolean isEmpty() {
        return connections.isEmpty() && opening == 0;
    }

    Dialer dialer() {
        return dialer;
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
        try {
            admit(waiter);
        } catch (Throwable thrown) {
            IoThread.noteError(thrown, waiter);
            throw thrown;
        }
    }

    private void admit(Acquisition<?> waiter) {
        if (closed) {
            waiter.fail(setup.exception(CLOSED));
            return;
        }
        if (isQueueFull()) {
            pass();
            waiter.turnAway(setup);
            return;
        }
        if (opening > 0 && connections.isEmpty() && loop.now() >= failFastAt) {
            // One waiter at a time finds out whether the server is back.
            waiter.fail(setup.exception(Failure.unreachable(lastDialFailure)));
            return;
        }
        waiters.add(waiter);
        pass();
        if (waiters.isEmpty() || waiters.get(waiters.size() - 1) != waiter) {
            return;
        }
        if (waiter.mayQueue() || waiters.size() <= opening) {
            alarm.ringBy(waiter.deadline());
        } else {
            waiters.remove(waiters.size() - 1);
            waiting = waiters.size();
            waiter.decline();
        }
    }

    private boolean isQueueFull() {
        if (waiters.size() == setup.pool().maxWaiters()) {
            dropWithdrawn();
        }
        return waiters.size() == setup.pool().maxWaiters();
    }

    /** Word of a withdrawal comes only after its callbacks, which may acquire again, and not at all if that fails. */
    private void dropWithdrawn() {
        waiters.removeIf(Acquisition::isDone);
        waiting = waiters.size();
    }

    private void expireWaiters() {
        long now = loop.now();
        List<Acquisition<?>> late =
                waiters.stream().filter(waiter -> waiter.deadline() <= now).toList();
        waiting = (int) waiters.stream()
                .filter(waiter -> !waiter.isDone() && waiter.deadline() > now)
                .count();
        late.forEach(waiter -> waiter.fail(timedOut()));
        dropWithdrawn();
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
            while (connection.isReady() && !waiters.isEmpty()) {
                endFirstWaiter(connection::lendTo);
            }
        }
    }

    private void openLacking() {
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
            onFailed(notDispatched(thrown));
        }
    }

    @Override
    public void onReady(Connection connection, ServerInfo server) {
        addOpening(-1);
        failFastAt = Deadlines.NEVER;
        if (connections.size() >= setup.pool().maxConnections()) {
            connection.close(Failure.CANCELLED); // Recovery has lost count of this dial.
            return;
        }
        expectedRole = expectedRole.expectedAfter(server.role());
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
        lastDialFailure = failure;
        // Other failures come at once anyway.
        failFastAt = failure.code() == ErrorCode.TIMEOUT
                ? Math.min(failFastAt, Deadlines.after(dialledAt, setup.client().commandTimeout()))
                : Deadlines.NEVER;
        dropWithdrawn();
        // Unless enough attempts are still under way, the one who has waited longest hears of it.
        if (waiters.size() > opening) {
            endFirstWaiter(waiter -> waiter.fail(failure));
        }
        pass();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the IO thread writes it.
    private void addOpening(int change) {
        opening = Math.max(0, opening + change);
    }

    /** It leaves the queue last, so that it keeps its deadline if the step throws. */
    private void endFirstWaiter(Consumer<Acquisition<?>> step) {
        Acquisition<?> first = waiters.get(0);
        waiting = waiters.size() - 1;
        step.accept(first);
        waiters.remove(first);
    }

    @Override
    public void recover() {
        opening = 0;
        connections.forEach(connection -> connection.onClosed(Failure.EXHAUSTED));
        alarm.cancel();
        expireWaiters();
    }

    @Override
    public void poll() {
        connections.forEach(PooledConnection::takeBackIfLeft);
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
        opening = 0; // Each is closed when it arrives, or when the loop stops.
        loop.unregister(this);
    }

    private void failWaiters() {
        alarm.cancel();
        while (!waiters.isEmpty()) {
            endFirstWaiter(waiter -> waiter.fail(setup.exception(CLOSED)));
        }
    }
}
