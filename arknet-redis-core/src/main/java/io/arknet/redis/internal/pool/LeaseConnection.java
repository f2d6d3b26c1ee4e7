package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.call.TransactionRequest;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.node.PooledConnection;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/**
 * A connection that is lent. A borrower takes it on its own thread, and returns it there if it is clean and every call
 * has been answered. Any other return goes through the IO thread, which waits for the replies, replaces the send queue
 * so that no late call of the old loan can be written, and resets the connection.
 */
final class LeaseConnection extends PooledConnection {
    private static final Failure RESET_TIMED_OUT = new Failure(
            ErrorCode.DISCONNECTED, "the lease was returned and the reply did not come within reset_timeout");

    private final LeasePool pool;
    private final PoolSetup setup;
    private final Dialer dialer;
    private final Alarm resetAlarm;
    private volatile SendQueue sendQueue;
    /** The present loan, or else the last. */
    private volatile @Nullable Loan latest;
    /** The loan whose replies are awaited. */
    private @Nullable Loan returning;

    private boolean recycleWhenIdle;

    LeaseConnection(LeasePool pool, PoolSetup setup, Dialer dialer, Connection connection) {
        super(pool, connection);
        this.pool = pool;
        this.setup = setup;
        this.dialer = dialer;
        this.resetAlarm = new Alarm(setup.loop(), () -> close(RESET_TIMED_OUT));
        this.sendQueue = newSendQueue(setup, connection);
    }

    private static SendQueue newSendQueue(PoolSetup setup, Connection connection) {
        SendQueue fresh = new SendQueue(setup.loop(), setup.client());
        fresh.attach(connection);
        return fresh;
    }

    /**
     * Idle, and not in the middle of a heartbeat, which may be about to show that it is dead, or of a failover. Another
     * thread may learn of those two late, which is no worse than their beginning just after the loan.
     */
    boolean isReady() {
        return state() == State.IDLE && !isRetired() && connection.isIdle() && !connection.holdsWrites();
    }

    /** Null unless it is ready. For any thread. */
    @Nullable
    Loan lendTo(Acquisition<?> borrower) {
        Loan loan = isReady()
                ? new Loan(pool.owner, this, borrower, sendQueue, setup.loop().now())
                : null;
        if (loan == null || !holder.compareAndSet(State.IDLE, loan)) {
            return null;
        }
        loan.sendQueue = sendQueue; // A whole other loan may have come and gone since it was read.
        latest = loan;
        return loan;
    }

    void takeBackUnseen(Loan loan) {
        holder.compareAndSet(loan, State.IDLE);
    }

    /**
     * For any thread.
     *
     * @param answered whether every call of the loan has had its replies
     */
    void giveBack(Loan loan, boolean answered) {
        if (answered && mayReuseAfter(loan) && !needsResetAfter(loan) && holder.compareAndSet(loan, State.IDLE)) {
            if (isRetired() || pool.owner.hasWaiters()) {
                pool.owner.wake(pool::pass);
            }
        } else {
            long now = setup.loop().now();
            handBack(loan, () -> takeBack(loan, now));
        }
    }

    private boolean mayReuseAfter(Loan loan) {
        return loan.isReusable() && !isRetired() && !pool.owner.isClosed();
    }

    private boolean needsResetAfter(Loan loan) {
        return pool.resetsAlways() || loan.isDirty() || connection.hasOpenTransaction();
    }

    /** Hands a step of the return to the IO thread. If that fails, it is doomed, unless it has a new holder. */
    private void handBack(Object from, Runnable step) {
        try {
            setup.loop().execute(step);
        } catch (RuntimeException | Error thrown) {
            if (!pool.owner.isClosed()) {
                holder.compareAndSet(from, State.DOOMED);
                pool.owner.recordReturnFailure(thrown);
            }
        }
    }

    private void takeBack(Loan loan, long since) {
        if (holder.compareAndSet(loan, State.RETURNING)) {
            resetAlarm.ringBy(Deadlines.after(since, setup.pool().resetTimeout()));
            awaitReplies(loan);
        }
    }

    /** Takes it back from a borrower who ran out of stack or heap while it took or returned the lease. */
    void poll() {
        if (holder.get() instanceof Loan loan) {
            loan.reportIfOverdue(setup);
            if (loan.isLeft()) {
                takeBack(loan, setup.loop().now());
            }
        }
    }

    /** Has it closed once the borrower's accepted requests are done. The pool's grace period is the only limit. */
    void drain() {
        resetAlarm.cancel();
        Object previous = holder.getAndSet(State.RETURNING);
        Loan loan = previous instanceof Loan out ? out : returning;
        if (loan == null || previous == State.DOOMED) {
            doom();
        } else {
            awaitReplies(loan);
            sendQueue.failBlocked(ConnectionPool.CLOSED);
        }
    }

    private void awaitReplies(Loan loan) {
        returning = loan;
        // In a task of its own, because the send queue reports from inside the connection's read.
        sendQueue.drain(Loan.RETURNED, () -> handBack(State.RETURNING, () -> recycle(loan)));
    }

    private void recycle(Loan loan) {
        if (returning != loan) {
            return; // The connection has closed meanwhile.
        }
        if (!connection.isIdle()) {
            recycleWhenIdle = true; // An element is being put back, or a command is being unblocked.
            return;
        }
        endLoan(Loan.RETURNED);
        if (!mayReuseAfter(loan)) {
            doom();
            pool.pass();
        } else if (needsResetAfter(loan)) {
            dialer.reset(connection, this::rest);
        } else {
            rest();
        }
    }

    private void rest() {
        resetAlarm.cancel();
        if (state() == State.RETURNING && connection.isOpen()) {
            sendQueue = newSendQueue(setup, connection);
            holder.compareAndSet(State.RETURNING, State.IDLE);
            pool.pass();
        }
    }

    /** One attempt. If that fails it stays with the pool, and counts against its size. */
    @Override
    protected void close(Failure why) {
        try {
            super.close(why);
        } catch (RuntimeException | Error thrown) {
            pool.owner.recordReturnFailure(thrown);
        }
    }

    private void endLoan(Failure why) {
        Loan ended = latest;
        latest = returning = null;
        if (ended != null) {
            ended.pushHandler().end();
        }
        sendQueue.terminate(why);
    }

    @Override
    public void onProgress() {
        sendQueue.pump();
        if (recycleWhenIdle && returning != null && connection.isIdle()) {
            recycleWhenIdle = false;
            awaitReplies(returning);
        }
        if (state() == State.IDLE || isRetired()) {
            pool.pass();
        }
    }

    @Override
    public boolean mayHaveSwitchedSession() {
        Loan loan = latest;
        return loan != null && loan.hasSwitchedSession();
    }

    /** Never a transaction: its discarding has cleared the borrower's watch. */
    @Override
    public boolean mayRetry(Request<?> request, ServerError refusal) {
        return refusal != ServerError.READONLY && !isRetired() && !(request instanceof TransactionRequest);
    }

    @Override
    public void onPush(ReplyReader push) {
        Loan loan = latest;
        if (loan != null) {
            loan.pushHandler().deliver(push);
        }
    }

    @Override
    public void onClosed(Failure failure) {
        doom();
        resetAlarm.cancel();
        if (failure.cause() instanceof HandshakeException refusal
                && refusal.reason() == HandshakeException.Reason.PROTOCOL
                && refusal.getCause() instanceof ServerException) {
            pool.noteResetRefused(refusal);
        } else if (failure.code() == ErrorCode.HANDSHAKE_FAILED) {
            Log.debug(Log.POOL, "A returned connection could not be reset: " + failure.cause());
        }
        String reason = "the lease's connection is gone (" + failure.reason() + "); acquire another and start again";
        endLoan(
                pool.owner.isClosed()
                        ? ConnectionPool.CLOSED
                        : new Failure(ErrorCode.NOT_CONNECTED, reason, failure.cause()));
        super.onClosed(failure);
    }
}
