package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One execution of one or more commands that are admitted together and written back to back. It is also the future
 * that its caller holds, and the node of the queue that takes it to the IO thread.
 *
 * <p>The IO thread races with callers who cancel or time out, and one atomic word decides every race:
 *
 * <ul>
 *   <li>{@code SETTLED} is set once, by whoever gets to complete the future.
 *   <li>{@code WRITTEN} can be set only before that. So a request settled without it is never written, and the winner
 *       knows for certain whether it may have run. It is cleared only on the server's word that nothing ran.
 *   <li>{@code RESENT} takes its place when a read goes again after a lost connection, since that may have run.
 * </ul>
 */
public abstract class Request<T extends @Nullable Object> extends GuardedFuture<T> implements Recoverable {
    /** Carries out a request that is never written itself, by sending others in its place. Called on any thread. */
    public interface Delegate {
        /** Why the request is late, or null if its send queue knows better. */
        @Nullable
        Failure timeout();

        /** The request has failed, so whatever is still under way for it should stop. */
        void cancel();
    }

    private static final int RESENT = 1;
    private static final int WRITTEN = 2;
    private static final int SETTLED = 4;
    private static final int FAILED = 8;
    /** It failed without its replies, so nobody will see any that still come. */
    private static final int ABANDONED = 16;

    /** What a request and its future take on the heap, beside their commands. */
    private static final int HEAP_OVERHEAD = 200;
    /** What a command takes beside its arguments, and an argument beside its bytes. */
    private static final int HEAP_PER_COMMAND = 80;

    private static final int HEAP_PER_ARGUMENT = 20;
    /** A read that itself brings its connection down must not go on doing that to other callers. */
    public static final int MOST_RESENDS = 3;

    @SuppressWarnings("unchecked") // A class literal cannot name a type argument.
    private static final AtomicIntegerFieldUpdater<Request<?>> STATE =
            AtomicIntegerFieldUpdater.newUpdater((Class<Request<?>>) (Class<?>) Request.class, "state");

    private volatile int state;
    private final long bytes;
    private volatile long deadline = Deadlines.NEVER;
    private @Nullable Duration renewal;
    private Thread origin = Thread.currentThread();
    private boolean awaited;
    private byte resends;
    private byte refusals;
    private @Nullable SendQueue sendQueue;
    private @Nullable BiConsumer<@Nullable Object, @Nullable Throwable> beforeCompletion;

    private @Nullable Delegate delegate;

    /** The link of the {@link Inbox}, and then of a {@link RequestList}. */
    @Nullable
    Request<?> next;

    /** Since when the {@link ReplyQueue} has waited for replies that nobody else waits for. */
    long drainingSince = Deadlines.NEVER;

    // The totals of this request and the older ones in the inbox.
    int inboxCommands;
    long inboxBytes;
    long inboxHeap;

    // For the IO thread.
    Budget.Charge charge = Budget.Charge.NONE;
    long sequence;

    protected Request(long bytes) {
        this.bytes = bytes;
    }

    /** How many commands there are, and so how many replies. */
    public abstract int size();

    public abstract CommandSpec<?> command(int index);

    /** How many commands it counts as in the budget. */
    public int weight() {
        return size();
    }

    /** An estimate of the heap that it holds. */
    public long heapBytes() {
        long total = HEAP_OVERHEAD + bytes;
        for (int i = 0; i < size(); i++) {
            total += HEAP_PER_COMMAND + (long) HEAP_PER_ARGUMENT * command(i).argumentCount();
        }
        return total;
    }

    /** Whether it is never written itself, but submits parts of itself once it is {@linkplain #start started}. */
    public boolean runsInParts() {
        return false;
    }

    protected void start() {}

    /** Whether it may pass its thread's earlier calls, so that a refused one can still be tried again behind it. */
    public boolean isUnordered() {
        return false;
    }

    /** Whether nothing else may be pending on its connection: the server does not answer a failed login otherwise. */
    protected boolean goesAlone() {
        return false;
    }

    /** Whether it blocks until there is data, which may never come, and not just for replicas or the disk. */
    public final boolean waitsForData() {
        for (int i = 0; blocks() && i < size(); i++) {
            if (command(i).blockTime() != BlockTime.NONE && !command(i).awaitsDurability()) {
                return true;
            }
        }
        return false;
    }

    /**
     * Whether its thread's later calls must wait for it. A pipeline with {@code WAIT} runs on its own connection, where
     * they could pass its writes. A pop holds nothing back, since it may be waiting for one of those calls.
     */
    final boolean holdsLaterCalls() {
        return blocks() && !hasNothingBehindIt() && !waitsForData();
    }

    /** Changes an argument of its one command for later attempts. False if it cannot. For the IO thread. */
    public boolean replaceArgument(int position, String argument) {
        return false;
    }

    /** Whether it can be sent again after a lost connection, given how many replies it has had. */
    protected boolean isRepeatable(int answered) {
        return false;
    }

    public final boolean mayWrite() {
        for (int i = 0; i < size(); i++) {
            if (!command(i).changesNothing()) {
                return true;
            }
        }
        return false;
    }

    /** Whether it only reads, and would mean the same to another server or at a later time. */
    protected final boolean readsOnly() {
        for (int i = 0; i < size(); i++) {
            if (!command(i).changesNothing() || command(i).is(Trait.CURSOR)) {
                return false;
            }
        }
        return !blocks();
    }

    /** Asked after {@link #accept}, and after {@link #finish} for the last: whether its caller will never see a reply. */
    public boolean hasDropped(int index) {
        return isAbandoned();
    }

    /** Bytes of it, or of its replies, have just crossed a connection, whose shortest round trip so far is given. */
    public void onProgress(long now, long roundTrip) {}

    /** Called after its callbacks, unless a reply or the holder of its future gave the exception. Recovery may repeat it. */
    protected void onFailed(Failure failure) {}

    /** Takes one reply, also when already settled. Whatever this throws closes the connection. */
    public abstract void accept(int index, ReplyReader reply);

    /** Called after the last reply, to {@link #succeed} or {@link #fail}. */
    public abstract void finish();

    /** The exception for the caller. Called at most once, by the thread that settles the request. */
    protected abstract RedisException exception(Failure failure, boolean written);

    /** Encodes it, for a connection that has been sent the sources of these scripts. */
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        for (int i = 0; i < size(); i++) {
            command(i).writeTo(writer);
        }
    }

    /** Whether it is a later part of a call, submitted on the IO thread, which only termination may refuse. */
    public boolean continuesAcceptedCall() {
        return false;
    }

    /** Asked after the last reply: whether that proved that nothing ran, and it should go out again. */
    public boolean needsResending() {
        return false;
    }

    /** Asked after the last reply: the refusal that proves that none of it ran, if it could be tried again. */
    protected @Nullable ServerError refusal() {
        return null;
    }

    /** How long the server may hold it; see {@link BlockTime}. */
    public long blockTime() {
        return BlockTime.NONE;
    }

    public final boolean blocks() {
        return blockTime() != BlockTime.NONE;
    }

    /** Whether a replica can answer all of it. */
    public boolean suitsReplica() {
        for (int i = 0; i < size(); i++) {
            if (!command(i).suitsReplica()) {
                return false;
            }
        }
        return true;
    }

    /** Called once, before submission. A waiter is the thread that will {@link #await} it. */
    public final void prepare(long deadline, @Nullable Thread waiter) {
        this.deadline = deadline;
        this.awaited = waiter != null;
        this.origin = waiter == null ? origin : waiter;
    }

    /** As {@link #prepare}, for a request that is sent in place of a caller's, or as a part of it. */
    public final void prepareFor(Request<?> call) {
        deadline = call.deadline;
        renewal = call.renewal;
        origin = call.origin;
        sequence = call.sequence;
    }

    /** Lets {@link #renewDeadline} move the deadline, which a caller's own timeout does not. Call before submission. */
    public final void allowRenewal(Duration timeout) {
        renewal = timeout;
    }

    public final void renewDeadline(long now) {
        if (renewal != null) {
            deadline = Math.max(deadline, Deadlines.after(Deadlines.after(now, renewal), blockTime()));
        }
    }

    /** Adds something that gets its value or exception ahead of its caller, and must not throw. Call before submission. */
    public final void beforeCompletion(BiConsumer<@Nullable Object, @Nullable Throwable> action) {
        beforeCompletion = beforeCompletion == null ? action : beforeCompletion.andThen(action);
    }

    /** Writes one of the client's own requests at once, past any send queue and budget. */
    public final void sendOn(Connection connection, long replyDeadline) {
        prepare(replyDeadline, null);
        if (claim()) {
            connection.write(this);
            connection.flush();
        }
    }

    public final long bytes() {
        return bytes;
    }

    public final long deadline() {
        return deadline;
    }

    /** Whether its thread is waiting for it in {@link #await}. */
    public final boolean isAwaited() {
        return awaited;
    }

    /**
     * Whether no later request of its thread is under way. Such a request can be sent again without overtaking any, and
     * takes no queue space, since the number of threads bounds them.
     */
    public boolean hasNothingBehindIt() {
        return awaited || continuesAcceptedCall();
    }

    /** The thread to wake. */
    private @Nullable Thread waiter() {
        return awaited && !origin.equals(Thread.currentThread()) ? origin : null;
    }

    /** The thread that made the call. Each thread's calls keep their order. */
    public final Thread origin() {
        return origin;
    }

    /** Call before submission. */
    public final void delegateTo(Delegate other) {
        delegate = other;
    }

    public final @Nullable Delegate delegate() {
        return delegate;
    }

    /** False for the client's own requests, which nobody waits for. */
    final boolean hasCaller() {
        return sendQueue != null;
    }

    final void assignTo(SendQueue owner) {
        sendQueue = owner;
    }

    final boolean isWritten() {
        return (state & WRITTEN) != 0;
    }

    public final boolean isSettled() {
        return (state & SETTLED) != 0;
    }

    public final boolean isAbandoned() {
        return (state & ABANDONED) != 0;
    }

    public final boolean hasFailed() {
        return (state & FAILED) != 0;
    }

    /** Takes the right to write it. */
    protected boolean claim() {
        return markWritten();
    }

    /** False if it has settled. */
    public final boolean markWritten() {
        return setUnlessSettled(WRITTEN);
    }

    /** The server has said that it ran nothing. False if the request has settled meanwhile. */
    public final boolean markUnwritten() {
        return STATE.compareAndSet(this, WRITTEN, 0) || STATE.compareAndSet(this, WRITTEN | RESENT, RESENT);
    }

    /** Counts a refusal, and returns the {@linkplain RetryPolicy#pauseAfter pause} before the next attempt. */
    final long pauseAfter(ServerError refusal, long now) {
        return RetryPolicy.pauseAfter(refusal, refusals < Byte.MAX_VALUE ? refusals++ : refusals, deadline - now);
    }

    /** Makes it unwritten again and gives it back to its send queue, unless it has settled. */
    final boolean resend(long pause) {
        if (sendQueue == null || sendQueue.isTerminated() || !markUnwritten()) {
            return false;
        }
        sendQueue.takeBack(this, pause);
        return true;
    }

    /** Makes a read whose connection was lost unwritten again, unless it has settled or been lost too often. */
    final void markToResend() {
        if (sendQueue != null && !sendQueue.isTerminated()) {
            markLost();
        }
    }

    /** As {@link #markToResend}, outside a send queue. Returns whether it is unwritten now. */
    final boolean markLost() {
        return resends++ < MOST_RESENDS && setUnlessSettled(RESENT) && markUnwritten();
    }

    final void returnToFrontOfSendQueue() {
        Objects.requireNonNull(sendQueue).takeBackFirst(this);
    }

    /** The request has left its connection for good and may have run, so earlier refused ones cannot go again behind it. */
    final void leaveWire() {
        releaseBudget();
        if (sendQueue != null && !isUnordered()) {
            sendQueue.noteOvertaken();
        }
    }

    /** For the IO thread. Does nothing the second time. */
    public final void releaseBudget() {
        if (sendQueue != null) {
            sendQueue.budget().charge(this, Budget.Charge.NONE);
        }
    }

    protected final void succeed(@Nullable T value) {
        if (setUnlessSettled(SETTLED)) {
            publish(value, null);
        }
    }

    /** Fails it from the IO thread, or before it is submitted. */
    public final void fail(Failure failure) {
        if (setUnlessSettled(SETTLED | FAILED | ABANDONED)) {
            try {
                completeWith(failure, false);
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, this);
                throw thrown;
            }
        }
    }

    /** Fails it with what its replies have said. */
    protected final void fail(RedisException exception) {
        if (setUnlessSettled(SETTLED | FAILED)) {
            publish(null, exception);
        }
    }

    final void timeOut() {
        if (!isSettled()) {
            fail(timeout());
        }
    }

    /** An error escaped on the IO thread while that was working on this request, which may be in no queue now. */
    @Override
    public final void recover() {
        releaseBudget();
        fail(Failure.EXHAUSTED);
        completeIfUnfinished();
    }

    /** For a request whose settling thread has thrown. Completing the future again runs the callbacks that were left. */
    final void completeIfUnfinished() {
        if (isDone()) {
            super.complete(null);
        } else {
            super.completeExceptionally(exception(Failure.EXHAUSTED, mayHaveBeenWritten()));
        }
        LockSupport.unpark(waiter());
        if (isAbandoned()) {
            onFailed(Failure.EXHAUSTED);
        }
    }

    /** Fails it from any thread. */
    public final void abandon(Failure failure) {
        abandon(() -> completeWith(failure, false));
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        return abandon(() -> completeWith(Failure.CANCELLED, true)) || isCancelled();
    }

    @Override
    public final boolean complete(@Nullable T value) {
        return abandon(() -> publish(value, null));
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        Objects.requireNonNull(failure);
        return abandon(() -> publish(null, failure));
    }

    @Override
    public final boolean mayHaveRun() {
        boolean refused = isCompletedExceptionally()
                && handle((value, thrown) -> thrown instanceof RedisException failure && !failure.mayHaveRun())
                        .join();
        return mayHaveBeenWritten() && !refused;
    }

    private boolean mayHaveBeenWritten() {
        return (state & (WRITTEN | RESENT)) != 0;
    }

    /** Parks the {@link Waiter} until the request is done. */
    public final T await(Loop loop, boolean interruptedBefore) {
        if (!isDone()) {
            new Waiter(this).await(loop, interruptedBefore);
        }
        if (isCompletedExceptionally()) {
            // Made on the IO thread, whose stack says nothing about the caller.
            throw (RedisException)
                    handle((value, thrown) -> thrown.fillInStackTrace()).join();
        }
        return join();
    }

    public final Failure timeout() {
        Failure underWay = delegate == null ? null : delegate.timeout();
        if (underWay != null) {
            return underWay;
        }
        return sendQueue == null ? new Failure(ErrorCode.TIMEOUT, "no reply came in time") : sendQueue.timeoutOf(this);
    }

    /** Settles it on a thread that need not be the IO thread, which must then learn of it and wait for it. */
    private boolean abandon(BooleanSupplier completion) {
        if (isSettled()) {
            return false;
        }
        SendQueue owner = sendQueue;
        if (owner == null) {
            return setUnlessSettled(SETTLED | FAILED | ABANDONED) && completion.getAsBoolean();
        }
        Abandonment abandonment = new Abandonment(this);
        try {
            owner.note(abandonment);
            abandonment.unfinished = setUnlessSettled(SETTLED | FAILED | ABANDONED);
            if (!abandonment.unfinished) {
                return false;
            }
            owner.requestSweep();
            boolean completed = Callbacks.completing(completion);
            abandonment.unfinished = false;
            return completed;
        } finally {
            abandonment.ended = true;
            owner.requestSweepIfDraining();
        }
    }

    private boolean completeWith(Failure failure, boolean asCancellation) {
        RedisException cause = exception(failure, mayHaveBeenWritten());
        boolean completed =
                publish(null, asCancellation ? new CancellationException(cause.getMessage()).initCause(cause) : cause);
        onFailed(failure);
        return completed;
    }

    /** Completes the future, whatever its hooks throw. For the one thread that has settled it. */
    private boolean publish(@Nullable T value, @Nullable Throwable thrown) {
        boolean completed;
        try {
            if (delegate != null && hasFailed()) {
                delegate.cancel();
            }
            if (beforeCompletion != null) {
                beforeCompletion.accept(value, thrown);
            }
        } catch (Error inHook) {
            IoThread.noteError(inHook, null);
        }
        try {
            completed = thrown == null ? super.complete(value) : super.completeExceptionally(thrown);
        } catch (Throwable unfinished) {
            IoThread.noteError(unfinished, this);
            throw unfinished;
        }
        LockSupport.unpark(waiter());
        return completed;
    }

    private boolean setUnlessSettled(int bits) {
        int current;
        do {
            current = state;
            if ((current & SETTLED) != 0) {
                return false;
            }
        } while (!STATE.compareAndSet(this, current, current | bits));
        return true;
    }
}
