package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts a send queue's requests against the limits: those admitted, which are written and unanswered, and those queued
 * behind them. Only the IO thread changes the counts, so no caller can leave them half changed. Any thread may read.
 */
public final class Budget {
    /** Which count a request is in. */
    enum Charge {
        NONE,
        QUEUED,
        ADMITTED
    }

    private final int maxCommands;
    private final long maxBytes;
    private final QueueSpace space;
    private final Inbox inbox;
    private final Count admitted = new Count();
    /** The admitted and the queued together, so that no other thread can see a request in both as it is admitted. */
    private final Count total = new Count();

    private long overdrawnHeap;

    /** For commands that wait outside any send queue, which are counted with {@link #overdraw}. */
    public Budget(ClientOptions options, QueueSpace space) {
        this(options, space, new Inbox());
    }

    Budget(ClientOptions options, QueueSpace space, Inbox inbox) {
        this.maxCommands = options.maxPendingCommands();
        this.maxBytes = options.maxPendingBytes();
        this.space = space;
        this.inbox = inbox;
    }

    /** A request larger than the budget counts as all of it, and so goes alone. A blocking one is one connection. */
    private int commandsOf(Request<?> request) {
        return request.blocks() ? 1 : Math.min(request.weight(), maxCommands);
    }

    /** A blocking request must not wait for the others to end, which they may never do. */
    private long bytesOf(Request<?> request) {
        return Math.min(request.bytes(), request.blocks() ? maxBytes / 2 : maxBytes);
    }

    /**
     * Whether a new request fits in the budget or else in the queue. It also notes in the request the totals of an inbox
     * in which it is the newest.
     */
    boolean accepts(Request<?> request, @Nullable Request<?> newestInInbox) {
        request.inboxCommands = commandsOf(request);
        request.inboxBytes = bytesOf(request);
        request.inboxHeap = space.chargeFor(request);
        if (newestInInbox != null) {
            request.inboxCommands += newestInInbox.inboxCommands;
            request.inboxBytes += newestInInbox.inboxBytes;
            request.inboxHeap += newestInInbox.inboxHeap;
        }
        return request.hasNothingBehindIt()
                || space.hasRoomFor(request.inboxHeap)
                || hasRoomFor(total, request.inboxCommands, request.inboxBytes);
    }

    /** Whether the queue may lack room for the next request, depending on how large that is. */
    public boolean isQueueShort() {
        return !space.hasRoomFor(space.largestCharge());
    }

    /** Whether a request could be admitted along with all that are queued, and so needs no queue space. */
    public boolean fitsBehindQueue(Request<?> request) {
        return hasRoomFor(total, commandsOf(request), bytesOf(request));
    }

    /** Whether less than an eighth of the queue is free. */
    public boolean isQueueNearlyFull() {
        return !space.hasRoomFor(space.largestCharge() / 2 + 1);
    }

    /** The most queue space that a call is charged, however it is divided. */
    public long mostHeapFor(Request<?> call) {
        return call.hasNothingBehindIt() ? 0 : space.largestCharge();
    }

    boolean canAdmit(Request<?> request) {
        return hasRoomFor(admitted, commandsOf(request), bytesOf(request));
    }

    private boolean hasRoomFor(Count used, long commands, long bytes) {
        return used.commands() + commands <= maxCommands && used.bytes() + bytes <= maxBytes;
    }

    /** How many more commands could be admitted. */
    int freeCommands() {
        return (int) (maxCommands - admitted.commands());
    }

    boolean isUnused() {
        return total.commands() == 0;
    }

    /** Moves a request from the count that it is in, if any, to another. */
    void charge(Request<?> request, Charge charge) {
        Charge old = request.charge;
        if (old != charge) {
            long commands = commandsOf(request);
            long bytes = bytesOf(request);
            request.charge = charge;
            if (old == Charge.NONE || charge == Charge.NONE) {
                int sign = old == Charge.NONE ? 1 : -1;
                total.add(sign * commands, sign * bytes);
            }
            if (old == Charge.ADMITTED || charge == Charge.ADMITTED) {
                int sign = charge == Charge.ADMITTED ? 1 : -1;
                admitted.add(sign * commands, sign * bytes);
            }
            if (old == Charge.QUEUED || charge == Charge.QUEUED) {
                space.add(charge == Charge.QUEUED ? space.chargeFor(request) : -space.chargeFor(request));
            }
        }
    }

    /** Counts commands that wait outside any send queue, even beyond the limits. */
    public void overdraw(int commands, long bytes, long heap) {
        admitted.add(commands, bytes);
        total.add(commands, bytes);
        space.add(heap);
        overdrawnHeap += heap;
    }

    public void release(int commands, long bytes, long heap) {
        overdraw(-commands, -bytes, -heap);
    }

    /** Gives back all that was {@linkplain #overdraw overdrawn}. */
    public void releaseAll() {
        release((int) admitted.commands(), admitted.bytes(), overdrawnHeap);
    }

    public boolean isExhausted() {
        return !hasRoomFor(admitted, 1, 1) && !space.hasRoomFor(1);
    }

    /** How much of the nearer limit is in use. */
    public double share() {
        return Math.max((double) commands() / maxCommands, (double) bytes() / maxBytes);
    }

    /** The commands that are admitted, or that would be if they could be written. */
    public int commands() {
        Request<?> newest = inbox.newest();
        long all = total.commands() + (newest == null ? 0 : newest.inboxCommands);
        return (int) withinLimit(admitted.commands(), all, maxCommands);
    }

    public long bytes() {
        Request<?> newest = inbox.newest();
        return withinLimit(admitted.bytes(), total.bytes() + (newest == null ? 0 : newest.inboxBytes), maxBytes);
    }

    private static long withinLimit(long admitted, long all, long limit) {
        return Math.max(admitted, Math.min(all, limit));
    }

    @Override
    public String toString() {
        return commands() + " of max_pending_commands " + maxCommands + ", " + bytes() + " of max_pending_bytes "
                + maxBytes + ", " + space;
    }

    /** Commands and their bytes, with one writer. */
    private static final class Count {
        private final AtomicLong commands = new AtomicLong();
        private final AtomicLong bytes = new AtomicLong();

        long commands() {
            return commands.getOpaque();
        }

        long bytes() {
            return bytes.getOpaque();
        }

        void add(long moreCommands, long moreBytes) {
            commands.setOpaque(commands.getPlain() + moreCommands);
            bytes.setOpaque(bytes.getPlain() + moreBytes);
        }
    }
}
