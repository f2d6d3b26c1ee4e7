package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.ResetPolicy;
import io.arknet.redis.internal.call.TransactionRequest;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One connection's way round the pool: idle, leased, returning, idle again. Runs on the IO thread. */
final class PooledConnection implements Connection.Listener {
    enum State {
        IDLE,
        LEASED,
        /** Waiting for the borrower's replies, then being reset. */
        RETURNING,
        /** To be closed by the pool's next pass. */
        DOOMED
    }

    private static final Failure DISPOSED = new Failure(ErrorCode.DISCONNECTED, "the pool disposed of the connection");
    private static final Failure RESET_TIMED_OUT = new Failure(
            ErrorCode.DISCONNECTED, "the lease was returned and the reply did not come within reset_timeout");

    private final NodePool pool;
    private final PoolSetup setup;
    private final Connection connection;
    private final Alarm resetAlarm;
    private final Alarm overdueAlarm;
    private @Nullable Throwable origin;
    private boolean retired;
    private boolean recycleWhenIdle;
    private volatile State state = State.IDLE;
    private @Nullable Loan loan;

    PooledConnection(NodePool pool, PoolSetup setup, Connection connection) {
        this.pool = pool;
        this.setup = setup;
        this.connection = connection;
        this.resetAlarm = new Alarm(setup.loop(), () -> dispose(RESET_TIMED_OUT));
        this.overdueAlarm = new Alarm(setup.loop(), this::reportOverdue);
    }

    State state() {
        return state;
    }

    /** Idle, and not in the middle of a heartbeat, which may be about to show that it is dead, or of a failover. */
    boolean isReady() {
        return state == State.IDLE && connection.isIdle() && !connection.holdsWrites();
    }

    void retire() {
        retired = true;
        if (state == State.IDLE) {
            doom();
        }
    }

    /** Leaves it for the next pass to close. The one change that another thread may make, when a return fails. */
    void doom() {
        state = State.DOOMED;
    }

    void lendTo(Acquisition<?> waiter) {
        Loan offered = new Loan(pool, this, new SendQueue(setup.loop(), setup.client()));
        offered.sendQueue().attach(connection);
        loan = offered;
        state = State.LEASED;
        if (!pool.offer(waiter, offered)) {
            offered.sendQueue().terminate(Loan.RETURNED);
            loan = null;
            state = State.IDLE;
        } else if (setup.pool().leaseWarningAfter() != null) {
            origin = waiter.origin();
            overdueAlarm.ringBy(Deadlines.after(setup.loop().now(), setup.pool().leaseWarningAfter()));
        }
    }

    private void reportOverdue() {
        if (state == State.LEASED) {
            LoggerFactory.getLogger("io.arknet.redis.RedisPool")
                    .warn(
                            "A lease on {} has been held for more than lease_warning_after; is it never returned?",
                            setup.endpoint(),
                            origin);
        }
    }

    /** For any thread. */
    void giveBack(Loan returned) {
        long now = setup.loop().now();
        pool.handBack(this, () -> takeBack(returned, now));
    }

    private void takeBack(Loan returned, long since) {
        if (loan == returned && state == State.LEASED) {
            resetAlarm.ringBy(Deadlines.after(since, setup.pool().resetTimeout()));
            awaitReplies(returned);
        }
    }

    /** For a borrower who ran out of stack or heap while it took or returned the lease. */
    void takeBackIfLeft() {
        if (loan != null && loan.isLeft()) {
            takeBack(loan, setup.loop().now());
        }
    }

    /** Has it closed once the borrower's accepted requests are done. The pool's grace period is the only limit. */
    void drain() {
        resetAlarm.cancel();
        Loan current = loan;
        if (current == null || state == State.DOOMED) {
            doom();
        } else {
            awaitReplies(current);
            current.sendQueue().failBlocked(ConnectionPool.CLOSED);
        }
    }

    private void awaitReplies(Loan current) {
        state = State.RETURNING;
        // In a task of its own, because the send queue reports from inside the connection's read.
        current.sendQueue().drain(ConnectionPool.CLOSED, () -> pool.handBack(this, () -> recycle(current)));
    }

    private void recycle(Loan finished) {
        if (loan != finished) {
            return; // The connection has closed meanwhile.
        }
        if (!connection.isIdle()) {
            recycleWhenIdle = true; // An element is being put back, or a command is being unblocked.
            return;
        }
        endLoan(Loan.RETURNED);
        if (!finished.isReusable() || retired || pool.isClosed()) {
            doom();
            pool.pass();
        } else if (finished.isDirty() || setup.pool().resetPolicy() == ResetPolicy.ALWAYS) {
            pool.dialer().reset(connection, this::rest);
        } else {
            rest();
        }
    }

    private void rest() {
        resetAlarm.cancel();
        if (state == State.RETURNING && connection.isOpen()) {
            state = retired ? State.DOOMED : State.IDLE;
            pool.pass();
        }
    }

    void dispose() {
        dispose(pool.isClosed() ? ConnectionPool.CLOSED : DISPOSED);
    }

    /** One attempt to close it. If that fails it stays with the pool, and counts against its size. */
    private void dispose(Failure why) {
        state = State.DOOMED;
        try {
            connection.close(why);
        } catch (RuntimeException | Error thrown) {
            pool.recordReturnFailure(thrown);
        }
    }

    private void endLoan(Failure why) {
        Loan current = loan;
        loan = null;
        origin = null;
        overdueAlarm.cancel();
        if (current != null) {
            current.pushHandler().end();
            current.sendQueue().terminate(why);
        }
    }

    @Override
    public void onProgress() {
        if (loan != null) {
            loan.sendQueue().pump();
        }
        if (recycleWhenIdle && loan != null && connection.isIdle()) {
            recycleWhenIdle = false;
            awaitReplies(loan);
        }
        if (state == State.IDLE || retired) {
            pool.pass();
        }
    }

    @Override
    public boolean wantsHeartbeat() {
        return state == State.IDLE;
    }

    @Override
    public void onSilent() {
        retire();
        pool.pass();
    }

    @Override
    public void onReplica() {
        pool.noteReplica();
    }

    @Override
    public boolean mayHaveSwitchedSession() {
        return loan != null && loan.hasSwitchedSession();
    }

    /** Never a transaction: its discarding has cleared the borrower's watch. */
    @Override
    public boolean mayRetry(Request<?> request, ServerError refusal) {
        return refusal != ServerError.READONLY && !retired && !(request instanceof TransactionRequest);
    }

    @Override
    public void onPush(ReplyReader push) {
        if (loan != null) {
            loan.pushHandler().deliver(push);
        }
    }

    @Override
    public void onClosed(Failure failure) {
        resetAlarm.cancel();
        if (failure.code() == ErrorCode.HANDSHAKE_FAILED && failure.cause() instanceof RedisException cause) {
            pool.noteResetFailure(cause);
        }
        String reason = "the lease's connection is gone (" + failure.reason() + "); acquire another and start again";
        endLoan(
                pool.isClosed()
                        ? ConnectionPool.CLOSED
                        : new Failure(ErrorCode.NOT_CONNECTED, reason, failure.cause()));
        pool.forget(this);
    }
}
