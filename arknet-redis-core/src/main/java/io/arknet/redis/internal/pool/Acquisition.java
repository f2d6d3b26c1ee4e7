package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.Recoverable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A place in the pool's queue, and the future of its lease. */
public final class Acquisition<L> extends GuardedFuture<@Nullable L> implements Recoverable {
    /** Set, without a call, by a blocking caller whose stack or heap has run out, and who will never see its lease. */
    public volatile boolean callerHasLeft;

    final byte @Nullable [] key;
    final int slot;
    /** How often a node has said that it does not serve the key. For the IO thread. */
    int refusals;

    private final long deadline;
    private final boolean mayQueue;
    private final Function<Loan, L> toLease;
    private final Runnable onWithdrawn;
    private final @Nullable Throwable origin;

    Acquisition(
            byte @Nullable [] key,
            long deadline,
            boolean mayQueue,
            PoolSetup setup,
            Function<Loan, L> toLease,
            Runnable onWithdrawn) {
        this.deadline = deadline;
        this.mayQueue = mayQueue;
        this.key = key;
        this.slot = key == null ? HashSlots.NONE : HashSlots.of(key);
        this.origin = origin(setup);
        this.toLease = toLease;
        this.onWithdrawn = onWithdrawn;
    }

    long deadline() {
        return deadline;
    }

    /** If not, it completes with null instead of waiting for another's lease to come back. */
    boolean mayQueue() {
        return mayQueue;
    }

    /** Where the calling thread is, if the pool is to say so when a lease is overdue. */
    private static @Nullable Throwable origin(PoolSetup setup) {
        return setup.pool().leaseWarningAfter() == null
                ? null
                : new Throwable("The lease was taken here, on thread "
                        + Thread.currentThread().getName());
    }

    @Nullable
    Throwable origin() {
        return origin;
    }

    /** False if it was withdrawn first, in which case nobody has seen the loan. */
    boolean grant(Loan loan) {

        return super.complete(toLease.apply(loan));
    }

    @Override
    public void recover() {
        fail(new RedisException(
                Failure.EXHAUSTED.code(), false, "Acquiring failed: " + Failure.EXHAUSTED.reason(), null));
    }

    void decline() {
        super.complete(null);
    }

    /** The queue is full. */
    void turnAway(PoolSetup setup) {
        if (mayQueue) {
            String reason = "max_waiters (" + setup.pool().maxWaiters() + ") are already waiting; "
                    + "return leases sooner, or raise max_connections or max_waiters";
            fail(setup.exception(new Failure(ErrorCode.QUEUE_FULL, reason)));
        } else {
            decline();
        }
    }

    void fail(RuntimeException failure) {
        super.completeExceptionally(failure);
    }

    @Override
    public boolean mayHaveRun() {
        return false;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return withdrawn(Callbacks.completing(() -> super.cancel(mayInterruptIfRunning)));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return withdrawn(Callbacks.completing(() -> super.completeExceptionally(failure)));
    }

    @Override
    public boolean complete(@Nullable L value) {
        return withdrawn(Callbacks.completing(() -> super.complete(value)));
    }

    private boolean withdrawn(boolean completed) {
        if (completed) {
            onWithdrawn.run();
        }
        return completed;
    }
}
