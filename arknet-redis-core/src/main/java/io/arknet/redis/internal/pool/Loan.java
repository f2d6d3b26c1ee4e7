package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.call.TransactionRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.PushHandler;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.definitions.CommandNames;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's use of a connection, for any thread. Each loan has a send queue of its own, so a lease that has been
 * returned has no way to the connection, whoever holds that now.
 */
public final class Loan implements RequestSink {
    static final Failure RETURNED = new Failure(ErrorCode.CLOSED, "the lease has been returned; acquire another");

    private static final Failure WRONG_SLOT = new Failure(
            ErrorCode.UNSUPPORTED_COMMAND,
            "on a cluster a lease is for one slot (CROSSSLOT); take it with acquire(key), and give its keys the same hash tag");

    private final NodePool pool;
    private final PooledConnection pooled;
    private final SendQueue sendQueue;
    private final PushHandler pushHandler = new PushHandler();
    private final AtomicBoolean returned = new AtomicBoolean();
    private volatile @Nullable Integer slot;
    private @Nullable Acquisition<?> borrower;
    private volatile boolean dirty;
    private volatile boolean switchedSession;
    private volatile boolean reusable = true;

    Loan(NodePool pool, PooledConnection pooled, SendQueue sendQueue) {
        this.pool = pool;
        this.pooled = pooled;
        this.sendQueue = sendQueue;
    }

    @Override
    public void submit(Request<?> request) {
        if (pool.isClosed()) {
            sendQueue.refuse(ConnectionPool.CLOSED);
        }
        if (strays(request)) {
            request.fail(WRONG_SLOT);
            return;
        }
        // A transaction's own MULTI and EXEC leave nothing behind.
        int own = request instanceof TransactionRequest ? 1 : 0;
        for (int i = own; i < request.size() - own; i++) {
            noteEffectOf(request.command(i));
        }
        sendQueue.submit(request);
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
        if (!dirty && !(scope == Scope.SHARED && isKnown(command))) {
            dirty = true;
        }
    }

    private static boolean isKnown(CommandSpec<?> command) {
        return CommandNames.ALL.contains(command.name())
                || CommandNames.ALL.contains(command.name() + " " + command.subcommand());
    }

    public void giveBack(boolean mayReuse) {
        if (!mayReuse && !returned.get()) {
            reusable = false;
        }
        if (returned.compareAndSet(false, true)) {
            sendQueue.refuse(RETURNED);
            pushHandler.end();
            pooled.giveBack(this);
        }
    }

    void noteBorrower(Acquisition<?> acquisition) {

        borrower = acquisition;
    }

    /** Whether its borrower is done with it, though word of that may not have reached the IO thread. */
    boolean isLeft() {
        return returned.get() || (borrower != null && borrower.callerHasLeft);
    }

    /** Closes its connection at once. For the IO thread, while it is out. */
    void abort() {
        pooled.doom();
        pool.pass();
    }

    public PushHandler pushHandler() {
        return pushHandler;
    }

    SendQueue sendQueue() {
        return sendQueue;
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
