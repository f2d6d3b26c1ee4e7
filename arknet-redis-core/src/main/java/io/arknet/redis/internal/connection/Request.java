package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One execution of one or more commands that are admitted together and written back to back. It is its caller's future,
 * and also the node of the queues that it passes through, so that no step on its way allocates.
 *
 * <p>A subclass gives the commands and takes their replies. Its {@link Cost}, {@link Order} and deadline are plain
 * data, and all else that a send queue asks follows from its commands' traits.
 */
public abstract class Request<T extends @Nullable Object> extends RequestFuture<T> {
    /** How it stands to the other requests of its thread. */
    public enum Order {
        /** Later ones may be under way, and must not pass it. */
        ASYNC,
        /** None is behind it, since its thread is waiting. */
        SYNC,
        /** A part of a call that has been accepted, submitted on the IO thread. Only termination may refuse it. */
        PART,
        /** It may pass earlier ones, so that a refused one can still be tried again behind it. */
        ANY
    }

    /** Carries out a request that is never written itself, by sending others in its place. Called on any thread. */
    public interface Delegate {
        /** Why the request is late, or null if its send queue knows better. */
        @Nullable
        Failure timeout();

        /** The request has failed, so whatever is still under way for it should stop. */
        void cancel();
    }

    /** A read that itself brings its connection down must not go on doing that to other callers. */
    public static final int MOST_RESENDS = 3;

    private final int weight;
    private final long bytes;
    private final int heapBytes;
    private final boolean blocks;
    private final boolean alone;

    private volatile long deadline = Deadlines.NEVER;
    /** How long after any progress the deadline is, or 0 if it never moves. */
    private long renewal;

    private Thread origin = Thread.currentThread();
    private Order order = Order.ASYNC;
    private boolean awaited;
    private boolean inParts;
    private byte resends;
    private byte refusals;
    private @Nullable SendQueue sendQueue;
    private @Nullable Delegate delegate;

    /** The link of the {@link Inbox}, and then of a {@link RequestList}. */
    @Nullable
    Request<?> next;

    // The totals of this request and the older ones in the inbox.
    int inboxCommands;
    long inboxBytes;
    long inboxHeap;

    // For the IO thread.
    Budget.Charge charge = Budget.Charge.NONE;
    long sequence;
    long writtenAt;

    protected Request(Cost cost) {
        weight = cost.commands();
        bytes = cost.bytes();
        heapBytes = (int) Math.min(cost.heap(), Integer.MAX_VALUE);
        blocks = cost.blocks();
        alone = cost.alone();
    }

    // What a subclass supplies.

    /** How many commands there are, and so how many replies. */
    public abstract int size();

    public abstract CommandSpec<?> command(int index);

    /** Takes one reply, also when already settled. Whatever this throws closes the connection. */
    public abstract void accept(int index, ReplyReader reply);

    /** Called after the last reply, to {@link #succeed} or {@link #fail}. */
    public abstract void finish();

    /** Takes the right to write it, or to {@linkplain #runInParts submit its first part}. */
    protected boolean claim() {
        return markWritten();
    }

    /** Encodes it, for a connection that has been sent the sources of these scripts. */
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        for (int i = 0; i < size(); i++) {
            command(i).writeTo(writer);
        }
    }

    /** Bytes of it, or of its replies, have just crossed a connection, whose shortest round trip so far is given. */
    public void onProgress(long now, long roundTrip) {}

    /** Asked after the last reply: the refusal that proves that none of it ran, if it could be tried again. */
    public @Nullable ServerError refusal() {
        return null;
    }

    /** Whether it can be sent again after a lost connection, given how many replies it has had. */
    protected boolean isRepeatable(int answered) {
        return false;
    }

    /** Changes an argument of its one command for later attempts. False if it cannot. For the IO thread. */
    public boolean replaceArgument(int position, String argument) {
        return false;
    }

    /** Asked after {@link #accept}, and after {@link #finish} for the last: whether its caller will never see a reply. */
    public boolean hasDropped(int index) {
        return isAbandoned();
    }

    // Before submission.

    /** Called once. A waiter is the thread that will {@link #await} it. */
    public final void prepare(long deadline, @Nullable Thread waiter) {
        this.deadline = deadline;
        if (waiter != null) {
            awaited = true;
            origin = waiter;
            order = Order.SYNC;
        }
    }

    /** As {@link #prepare}, for a request that is sent in place of a caller's, or as a part of it. */
    public final void prepareFor(Request<?> call) {
        deadline = call.deadline;
        renewal = call.renewal;
        origin = call.origin;
        sequence = call.sequence;
        order = call.hasNothingBehindIt() ? Order.SYNC : Order.ASYNC;
    }

    public final void setOrder(Order other) {
        order = other;
    }

    /** Lets {@link #renewDeadline} move the deadline, which a caller's own timeout does not. */
    public final void allowRenewal(long nanos) {
        renewal = nanos;
    }

    /** It is never written. When its turn comes it is {@linkplain #claim claimed}, and then submits parts of itself. */
    protected final void runInParts() {
        inParts = true;
    }

    public final void delegateTo(Delegate other) {
        delegate = other;
    }

    /** Writes one of the client's own requests at once, past any send queue and budget. */
    public final void sendOn(Connection connection, long replyDeadline) {
        prepare(replyDeadline, null);
        if (claim()) {
            connection.write(this);
            connection.flush();
        }
    }

    // What follows from its commands.

    /** How many commands it counts as in the budget. */
    public final int weight() {
        return weight;
    }

    public final long bytes() {
        return bytes;
    }

    public final long heapBytes() {
        return heapBytes;
    }

    public final boolean blocks() {
        return blocks;
    }

    /** How long the server may hold it; see {@link BlockTime}. */
    public final long blockTime() {
        long total = BlockTime.NONE;
        for (int i = 0; blocks && i < size(); i++) {
            total = Deadlines.after(total, command(i).blockTime());
        }
        return total;
    }

    /** Whether it blocks until there is data, which may never come, and not just for replicas or the disk. */
    public final boolean waitsForData() {
        for (int i = 0; blocks && i < size(); i++) {
            if (command(i).mayBlock() && !command(i).awaitsDurability()) {
                return true;
            }
        }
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
        return !blocks;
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

    final boolean goesAlone() {
        return alone;
    }

    // Its order and its deadline.

    /** The thread that made the call. Each thread's calls keep their order. */
    public final Thread origin() {
        return origin;
    }

    public final Order order() {
        return order;
    }

    /** Whether its thread is waiting for it in {@link #await}. */
    public final boolean isAwaited() {
        return awaited;
    }

    /**
     * Whether no later request of its thread is under way. Such a request can be sent again without overtaking any, and
     * takes no queue space, since the number of threads bounds them.
     */
    public final boolean hasNothingBehindIt() {
        return order == Order.SYNC || order == Order.PART;
    }

    /**
     * Whether its thread's later calls must wait for it. A pipeline with {@code WAIT} runs on its own connection, where
     * they could pass its writes. A pop holds nothing back, since it may be waiting for one of those calls.
     */
    final boolean holdsLaterCalls() {
        return blocks && !hasNothingBehindIt() && !waitsForData();
    }

    public final boolean runsInParts() {
        return inParts;
    }

    public final long deadline() {
        return deadline;
    }

    public final void renewDeadline(long now) {
        if (renewal != 0) {
            deadline = Math.max(deadline, Deadlines.after(now, renewal));
        }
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

    @Override
    final @Nullable Thread waiter() {
        return awaited && !origin.equals(Thread.currentThread()) ? origin : null;
    }

    public final Failure timeout() {
        Failure underWay = delegate == null ? null : delegate.timeout();
        if (underWay != null) {
            return underWay;
        }
        return sendQueue == null ? new Failure(ErrorCode.TIMEOUT, "no reply came in time") : sendQueue.timeoutOf(this);
    }

    final void timeOut() {
        if (!isSettled()) {
            fail(timeout());
        }
    }

    public final @Nullable Delegate delegate() {
        return delegate;
    }

    @Override
    final void cancelDelegate() {
        if (delegate != null) {
            delegate.cancel();
        }
    }

    // Its send queue.

    final void assignTo(SendQueue owner) {
        sendQueue = owner;
    }

    /** Null for the client's own requests. */
    final @Nullable SendQueue sendQueue() {
        return sendQueue;
    }

    /** False for the client's own requests, which nobody waits for. */
    final boolean hasCaller() {
        return sendQueue != null;
    }

    /** Counts a refusal, and returns the {@linkplain RetryPolicy pause} before the next attempt. */
    final long pauseAfter(ServerError refusal, long now) {
        return RetryPolicy.pauseAfter(refusal, refusals < Byte.MAX_VALUE ? refusals++ : refusals, deadline - now);
    }

    /** Makes a read whose connection was lost unwritten again, unless it has settled or been lost too often. */
    final boolean markLost() {
        return resends++ < MOST_RESENDS && markResent();
    }

    /** For the IO thread. Does nothing the second time. */
    public final void releaseBudget() {
        if (sendQueue != null) {
            sendQueue.budget().charge(this, Budget.Charge.NONE);
        }
    }

    /** An error escaped on the IO thread while that was working on this request, which may be in no queue now. */
    @Override
    public final void recover() {
        releaseBudget();
        fail(Failure.EXHAUSTED);
        completeIfUnfinished();
    }

    /** The IO thread must learn of it, and at shutdown wait for its callbacks. */
    @Override
    final boolean abandon(BooleanSupplier completion) {
        if (isSettled()) {
            return false;
        }
        SendQueue owner = sendQueue;
        if (owner == null) {
            return markAbandoned() && completion.getAsBoolean();
        }
        Abandonment abandonment = new Abandonment(this);
        try {
            owner.note(abandonment);
            abandonment.unfinished = markAbandoned();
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
}
