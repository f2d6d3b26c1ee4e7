package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.PushHandler;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's use of a connection, for any thread. Submitting and returning each change one atomic word, so a return
 * knows whether a call may still be under way, and no call starts after it.
 */
public final class Loan implements RequestSink {
    static final Failure RETURNED = new Failure(ErrorCode.CLOSED, "the lease has been returned; acquire another");

    private enum Calls {
        NONE,
        /** Only the IO thread can tell when they have ended. */
        UNKNOWN,
        RETURNED
    }

    private static final Failure WRONG_SLOT = new Failure(
            ErrorCode.UNSUPPORTED_COMMAND,
            "on a cluster a lease is for one slot (CROSSSLOT); take it with acquire(key), and give its keys the same hash tag");

    SendQueue sendQueue;
    private final ConnectionPool pool;
    private final LeaseConnection pooled;
    private final Acquisition<?> borrower;
    private final long since;
    private final PushHandler pushHandler = new PushHandler();
    /** The latest request, if each earlier one had been answered when the next was made; or else a {@link Calls}. */
    private final AtomicReference<Object> calls = new AtomicReference<>(Calls.NONE);

    private boolean reportedOverdue;
    private volatile @Nullable Integer slot;
    private volatile boolean dirty;
    private volatile boolean switchedSession;
    private volatile boolean reusable = true;

    Loan(ConnectionPool pool, LeaseConnection pooled, Acquisition<?> borrower, SendQueue sendQueue, long since) {
        this.borrower = borrower;
        this.since = since;
        this.pool = pool;
        this.pooled = pooled;
        this.sendQueue = sendQueue;
    }

    @Override
    public void submit(Request<?> request) {
        if (strays(request)) {
            request.fail(WRONG_SLOT);
            return;
        }
        for (int i = 0; i < request.size(); i++) {
            noteEffectOf(request.command(i));
        }
        // A later part of a pipeline belongs to a call that was accepted, and the return waits for that.
        if (request.order() != Request.Order.PART && (pool.isClosed() || !begin(request))) {
            request.fail(pool.isClosed() ? ConnectionPool.CLOSED : RETURNED);
        } else {
            sendQueue.submit(request);
        }
    }

    /** False if the loan has been returned. */
    private boolean begin(Request<?> request) {
        boolean endsWithItsReplies = !request.runsInParts() && !request.blocks();
        for (Object earlier = calls.get(); earlier != Calls.RETURNED; earlier = calls.get()) {
            if (calls.compareAndSet(earlier, endsWithItsReplies && areAnswered(earlier) ? request : Calls.UNKNOWN)) {
                return true;
            }
        }
        return false;
    }

    private static boolean areAnswered(@Nullable Object calls) {
        return calls == Calls.NONE || (calls instanceof Request<?> latest && latest.isDone() && !latest.hasFailed());
    }

    /** On a cluster: refuses keys of any other slot, also those that happen to be on the same node today. */
    void confineTo(int only) {
        slot = only;
    }

    private boolean strays(Request<?> request) {
        Integer only = slot;
        return only != null
                && IntStream.range(0, request.size())
                        .map(index -> HashSlots.of(request.command(index)))
                        .anyMatch(used -> used != HashSlots.NONE && used != only);
    }

    private void noteEffectOf(CommandSpec<?> command) {
        Scope scope = command.scope();
        if (command.is(Trait.SWITCHES_SESSION)) {
            switchedSession = true;
        }
        if (scope == Scope.LAST_LEASE) {
            reusable = false;
        }
        if (!dirty && !command.leavesNoState() && !controlsTransaction(command)) {
            dirty = true;
        }
    }

    /** Whether one of these has left anything behind shows in the replies, which the connection follows. */
    private static boolean controlsTransaction(CommandSpec<?> command) {
        return command.is(Trait.BEGINS_TRANSACTION)
                || command.is(Trait.SETS_WATCH)
                || (command.is(Trait.ENDS_TRANSACTION) && !command.is(Trait.SWITCHES_SESSION));
    }

    public void giveBack(boolean mayReuse) {
        if (!mayReuse && calls.get() != Calls.RETURNED) {
            reusable = false;
        }
        Object earlier = calls.getAndSet(Calls.RETURNED);
        if (earlier != Calls.RETURNED) {
            pushHandler.end();
            pooled.giveBack(this, areAnswered(earlier));
        }
    }

    /** For the IO thread. */
    void reportIfOverdue(PoolSetup setup) {
        Duration limit = setup.pool().leaseWarningAfter();
        if (limit != null && !reportedOverdue && setup.loop().now() >= Deadlines.after(since, limit)) {
            reportedOverdue = true;
            String held = "A lease on " + setup.endpoint() + " has been held for more than lease_warning_after";
            Log.warn(Log.POOL, held + "; is it never returned?", borrower.origin());
        }
    }

    /** Whether its borrower is done with it, though word of that may not have reached the IO thread. */
    boolean isLeft() {
        return calls.get() == Calls.RETURNED || borrower.callerHasLeft;
    }

    /** Closes its connection at once. For the IO thread, while it is out. */
    void abort() {
        pooled.close(ConnectionPool.CLOSED);
    }

    public PushHandler pushHandler() {
        return pushHandler;
    }

    boolean hasSwitchedSession() {
        return switchedSession;
    }

    boolean isDirty() {
        return dirty;
    }

    boolean isReusable() {
        return reusable;
    }
}
