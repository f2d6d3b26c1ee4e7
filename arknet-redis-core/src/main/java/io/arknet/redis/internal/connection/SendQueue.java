package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Budget.Charge;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds requests from submission until they are written: admission, order and deadlines.
 *
 * <p>Callers add to the {@link Inbox}, and at most the first since the last drain {@linkplain WakeUps wakes} the IO
 * thread, which then writes all that has gathered with one flush. That batching is where most of the client's speed
 * comes from. What does not fit in the {@link Budget} waits in the {@link Backlog}. Nothing here can have changed data
 * on the server, so it can outlive a connection and go out on the next.
 *
 * <p>{@link #submit}, {@link #refuse}, {@link #isIdle} and {@link #budget} are for any thread; the other public methods are for the IO
 * thread. Callbacks run inline but reach this class only through the inbox or a task, so they never re-enter it.
 */
public final class SendQueue implements RequestSink, Recoverable {
    /** The least pause between sweeps for each unwritten request, so that sweeping takes a small share of the time. */
    private static final long SWEEP_PAUSE_PER_REQUEST = 500;

    private static final int LONG_BACKLOG = 2000;
    /** The one key of all refused async calls, since each keeps its place among all the calls on its connection. */
    private static final List<String> CONNECTION_ORDER = List.of("connection");

    private final Loop loop;
    private final ClientOptions options;
    private final @Nullable SendQueue blocking;
    private final Inbox inbox = new Inbox();
    private final Budget budget;
    private final Outage outage;
    private final WakeUps wakeUps;
    private final Queue<Abandonment> abandonments = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean sweepRequested = new AtomicBoolean();
    private volatile @Nullable Failure refusal;
    private volatile @Nullable RequestSink successor;
    private volatile @Nullable Runnable whenIdle;
    /** Cleared before a request leaves the inbox, so that {@link #isIdle} sees it in one place or the other. */
    private volatile boolean idle;

    private final Backlog backlog = new Backlog();
    private final RetryQueue<Request<?>> retries = new RetryQueue<>();
    private final Alarm alarm;
    private long earliestDeadline = Deadlines.NEVER;
    private long nextSweep;
    private @Nullable Wire wire;
    private boolean ordered = true;
    private boolean held;
    private @Nullable Failure blocksEnd;
    private @Nullable Failure termination;

    public SendQueue(Loop loop, ClientOptions options) {
        this(loop, options, new QueueSpace(options), null);
    }

    /** @param blocking takes the requests that the server may hold, when their turn comes */
    public SendQueue(Loop loop, ClientOptions options, QueueSpace space, @Nullable SendQueue blocking) {
        this.loop = loop;
        this.options = options;
        this.blocking = blocking;
        this.budget = new Budget(options, space, inbox);
        this.outage = new Outage(loop, options.commandTimeout());
        this.wakeUps = new WakeUps(loop, inbox, this::pump);
        this.alarm = new Alarm(loop, this::sweep);
        loop.register(this);
    }

    @Override
    public void submit(Request<?> request) {
        if (request.order() == Request.Order.PART) {
            adopt(request);
            wakeUps.wake();
            return;
        }
        Failure refused = refusal;
        if (refused == null && request.size() == 0) {
            request.finish(); // An empty pipeline: no reply will come.
            return;
        }
        refused = refused == null ? outage.refusalOf(request) : refused;
        if (refused != null) {
            turnAway(request, refused);
            return;
        }
        request.assignTo(this);
        switch (inbox.add(request, budget)) {
            case FIRST -> wakeUps.onSubmitted();
            case BEHIND_OTHERS -> {}
            case NO_ROOM -> request.fail(full());
            case SEALED -> turnAway(request, requireNonNull(refusal));
        }
    }

    private void turnAway(Request<?> request, Failure refused) {
        RequestSink next = successor;
        if (next == null) {
            request.fail(refused);
        } else {
            next.submit(request);
        }
    }

    private Failure full() {
        String reason = "the budget and the queue are full (" + budget + "); make fewer calls at once or raise a limit";
        return new Failure(ErrorCode.QUEUE_FULL, reason, outage.cause());
    }

    /** Why a new request should not be given to {@link #adopt}, if it should not. */
    public @Nullable Failure lackOfRoomFor(Request<?> request) {
        return budget.accepts(request, null) ? outage.refusalOf(request) : full();
    }

    /** Counts a request that the wire has taken but cannot send yet as queued, so that it keeps no other from being admitted. */
    public void countAsQueued(Request<?> request) {
        budget.charge(request, Charge.QUEUED);
    }

    /** The failure for new calls, once the server has been unreachable for too long. */
    public @Nullable Failure longOutage() {
        return outage.refusal();
    }

    /** Takes a request on the IO thread, to be written by a later {@link #pump}. */
    public void adopt(Request<?> request) {
        request.assignTo(this);
        if (termination == null) {
            enqueue(request);
        } else {
            request.fail(termination);
        }
    }

    /** Stops or resumes writing. */
    public void hold(boolean stopped) {
        held = stopped;
        noteIdle(false);
        wakeUps.wake();
    }

    /** Writes nothing more for the threads whose async requests these are, until those requests have settled. */
    public void holdThreadsBehind(List<Request<?>> elsewhere) {
        elsewhere.stream()
                .filter(request -> request.hasCaller() && !request.hasNothingBehindIt() && !request.isSettled())
                .collect(Collectors.groupingBy(Request::origin))
                .forEach((origin, own) -> holdThread(origin, own.get(own.size() - 1).sequence, own));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback only wakes.
    private void holdThread(Thread origin, long after, List<Request<?>> awaited) {
        backlog.hold(origin, after, awaited);
        awaited.forEach(request -> request.whenComplete((value, failure) -> wakeUps.wake()));
    }

    public void failUnwritten(Failure failure) {
        takeInbox();
        unwritten().forEach(request -> drop(request, failure));
        sweepNow();
    }

    /** Gives up the unwritten requests, in order, to be {@linkplain #adopt adopted} elsewhere. Those that are held stay. */
    public void moveUnwritten(Consumer<Request<?>> adopter) {
        take(inbox.takeAll());
        releaseRetries();
        backlog.review(loop);
        for (Request<?> request = backlog.peek(); request != null; request = backlog.peek()) {
            try {
                backlog.remove();
                request.releaseBudget();
                adopter.accept(request);
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, request);
                throw thrown;
            }
        }
    }

    /** As {@link #moveUnwritten}, and passes later submissions on too, so that a thread which is just submitting keeps its order. */
    public void forwardTo(RequestSink next, Consumer<Request<?>> adopter) {
        successor = next;
        seal(Failure.CANCELLED);
        moveUnwritten(adopter);
    }

    /** Fails every later submission with this. */
    public void refuse(Failure failure) {
        refusal = failure;
    }

    /** Whether it is open and could write at once, and all that was submitted before now has left it for good. */
    public boolean isIdle() {
        return inbox.newest() == null && idle && refusal == null;
    }

    public Budget budget() {
        return budget;
    }

    public ClientOptions options() {
        return options;
    }

    public void attach(Wire ready) {
        wire = ready;
        outage.end();
        releaseRetries();
        pump();
    }

    /** Keeps requests here until the next {@link #attach}. */
    public void detach(@Nullable Throwable why, long unreachableSince) {
        wire = null;
        noteIdle(false);
        outage.begin(why, unreachableSince);
    }

    /** Notes why a dial has failed, or with null that one has succeeded. */
    public void noteOutage(@Nullable Throwable why) {
        if (why == null) {
            outage.end();
        } else {
            outage.noteDialFailure(why);
        }
    }

    /** Whether an outage has failed a call at once since this was last asked. */
    public boolean takeCallRefused() {
        return outage.takeCallRefused();
    }

    /** A request has run, or may have, so async ones that were refused before it cannot be tried again. */
    public void noteOvertaken() {
        if (ordered && retries.hasKeys()) {
            for (Request<?> refused : retries.overtakenOn(CONNECTION_ORDER)) {
                refused.releaseBudget();
                refused.finish();
                retries.remove(refused);
            }
        }
    }

    /** For reads from a replica, which keep no order: a refused one can go again behind later ones. */
    public void allowReordering() {
        ordered = false;
    }

    /** How many requests lack only a connection. */
    public int backlog() {
        return Math.min(backlog.size(), budget.freeCommands());
    }

    /** Admits and writes all that can be. */
    public void pump() {
        takeInbox();
        retryIfDue();
        backlog.review(loop);
        writeBacklog();
        wakeUps.onPumped(wire);
        if (backlog.size() == 0 && retries.isEmpty()) {
            earliestDeadline = Deadlines.NEVER;
            noteIdle(wire != null && !held && budget.isUnused() && backlog.isIdle());
            reportIfIdle();
        } else {
            alarm.ringBy(Math.max(earliestDeadline, nextSweep));
        }
    }

    /**
     * Seals admission, and reports once every accepted request has had its replies and run its callbacks.
     *
     * @param refused the reason for later submissions, unless {@link #refuse} has given one
     */
    public void drain(Failure refused, Runnable report) {
        seal(refused);
        whenIdle = report;
        pump();
    }

    /** Fails the commands that would wait for data, now and later, and has the server end those that it holds. */
    public void failBlocked(Failure failure) {
        blocksEnd = failure;
        takeInbox();
        unwritten().stream().filter(Request::waitsForData).forEach(request -> drop(request, failure));
        if (wire != null) {
            wire.failBlocked(failure);
        }
        sweepNow();
    }

    /** Seals admission and fails all that is unwritten. Closing the connection fails the rest. */
    public void terminate(Failure failure) {
        seal(failure);
        termination = refusal;
        wire = null;
        wakeUps.reset();
        failUnwritten(failure);
        loop.unregister(this);
    }

    @Override
    public void recover() {
        if (termination == null) {
            wakeUps.reset();
            noteOvertaken(); // The error may have cut a reply short of reporting that its request ran.
            sweepNow();
        } else {
            terminate(termination);
        }
    }

    @Override
    public void poll() {
        if (sweepRequested.get() || !abandonments.isEmpty()) {
            sweep();
        } else if (inbox.newest() != null || !backlog.isIdle()) {
            pump();
        }
    }

    /** Takes a request that the server did not run, to be written again by a {@link #pump} after the pause. */
    void takeBack(Request<?> request, long pause) {

        retries.add(request, request.hasNothingBehindIt() ? List.of() : CONNECTION_ORDER);
        retries.pause(loop.now(), pause);
        noteQueued(request);
    }

    /** Takes a read whose connection was lost, to be written ahead of all that is here. */
    void takeBackFirst(Request<?> request) {
        backlog.addFirst(request);
        noteQueued(request);
    }

    boolean isTerminated() {
        return termination != null;
    }

    Failure timeoutOf(Request<?> request) {
        long stall = TimeUnit.NANOSECONDS.toMillis(loop.recentStall());
        Throwable unreachable = request.isWritten() ? null : outage.cause();
        ServerError said = request.refusal();
        String reason;
        if (stall > 0) {
            reason = "the IO thread was held up for " + stall + " ms, by a callback that blocks or a pause of the JVM; "
                    + "move such callbacks to another thread, or set a completionExecutor";
        } else if (request.isWritten()) {
            return Failure.UNANSWERED;
        } else if (said != null && !said.means(ServerError.Meaning.NEEDS_SOURCE)) {
            reason = "the server kept refusing it with " + said + "; check that this is a ready primary";
        } else if (unreachable != null) {
            reason = "no connection could be made in time; check that the server is up and reachable";
        } else if (budget.canAdmit(request)) {
            reason = "it could not be written in time; check that the server is reachable and answers earlier calls";
        } else {
            reason = "no room came free in time (" + budget + "); send less at once or raise the limit";
        }
        return new Failure(ErrorCode.TIMEOUT, reason, unreachable);
    }

    void note(Abandonment abandonment) {
        abandonments.add(abandonment);
    }

    void requestSweep() {
        if (sweepRequested.compareAndSet(false, true)) {
            wakeUps.handOver(this::sweep);
        }
    }

    void requestSweepIfDraining() {
        if (whenIdle != null) {
            requestSweep();
        }
    }

    private void seal(Failure failure) {
        if (refusal == null) {
            refusal = failure;
        }
        take(inbox.seal());
    }

    private void noteIdle(boolean now) {
        if (idle != now) {
            idle = now;
        }
    }

    private void takeInbox() {
        if (inbox.newest() != null) {
            noteIdle(false);
            take(inbox.takeAll());
        }
    }

    private void take(@Nullable Request<?> oldest) {
        Request<?> request = oldest;
        while (request != null) {
            Request<?> newer = request.next;
            enqueue(request);
            request = newer;
        }
    }

    private void enqueue(Request<?> request) {
        backlog.add(request);
        noteQueued(request);
    }

    private void noteQueued(Request<?> request) {
        noteIdle(false);
        budget.charge(request, Charge.QUEUED);
        earliestDeadline = Math.min(earliestDeadline, request.deadline());
    }

    /** The budget first, so that its callbacks find room for their next call. */
    private static void drop(Request<?> request, Failure failure) {
        request.releaseBudget();
        request.fail(failure);
    }

    private void retryIfDue() {
        if (wire != null
                && !retries.isEmpty()
                && retries.isDue(loop.now(), alarm)
                && (!retries.hasKeys() || wire.isIdle())) {
            releaseRetries();
        }
    }

    private void releaseRetries() {
        List<Request<?>> refused = retries.toList();
        for (int i = refused.size() - 1; i >= 0; i--) {
            backlog.addFirst(refused.get(i));
        }
        retries.clear();
    }

    private void writeBacklog() {
        Wire target = wire;
        if (target == null || held || backlog.size() == 0 || retries.hasKeys()) {
            return;
        }
        long now = loop.now();
        boolean diverted = false;
        Request<?> request = null;
        try {
            while (target.isWritable() && (request = backlog.peek()) != null) {
                if (request.isSettled() || request.deadline() <= now) {
                    backlog.remove();
                    request.releaseBudget();
                    request.timeOut();
                    now = loop.now();
                } else if (blocksEnd != null && request.waitsForData()) {
                    backlog.remove();
                    drop(request, blocksEnd);
                } else if (target.defers(request)) {
                    backlog.defer();
                } else if (request.runsInParts()) {
                    startInParts(request);
                } else if (blocking != null && request.blocks()) {
                    divert(request, target, blocking);
                    diverted = true;
                } else if (budget.canAdmit(request) && (!request.goesAlone() || target.isIdle())) {
                    request.writtenAt = now;
                    write(request, target);
                } else {
                    break;
                }
            }
        } catch (Throwable thrown) {
            IoThread.noteError(thrown, request);
            throw thrown;
        }
        target.flush();
        if (diverted && blocking != null) {
            blocking.pump();
        }
    }

    private void write(Request<?> request, Wire target) {
        if (request.holdsLaterCalls() && ordered && target.isSeveral()) {
            holdThread(request.origin(), request.sequence, List.of(request));
        }
        backlog.remove();
        budget.charge(request, Charge.ADMITTED);
        target.offer(request);
        if (request.isSettled() && !request.isWritten()) {
            request.releaseBudget();
        }
    }

    private void startInParts(Request<?> request) {
        holdThread(request.origin(), request.sequence, List.of(request));
        backlog.remove();
        request.releaseBudget();
        request.claim(); // It then submits its first part.
    }

    /** A blocking request gets another connection, on which it must not overtake its thread's earlier calls. */
    private void divert(Request<?> request, Wire shared, SendQueue dedicated) {
        List<Request<?>> earlier = shared.pending();
        earlier.removeIf(other -> !other.origin().equals(request.origin()) || !other.hasCaller() || other.isSettled());
        if (!earlier.isEmpty()) {
            holdThread(request.origin(), request.sequence - 1, earlier);
            return;
        }
        if (request.holdsLaterCalls()) {
            holdThread(request.origin(), request.sequence, List.of(request));
        }
        backlog.remove();
        request.releaseBudget();
        Failure refused = dedicated.lackOfRoomFor(request);
        if (refused == null) {
            dedicated.adopt(request);
        } else {
            request.fail(refused);
        }
    }

    private void sweep() {
        if (loop.now() < nextSweep) {
            alarm.ringBy(nextSweep);
        } else {
            sweepNow();
        }
    }

    /** Times out what is late, and drops what has been abandoned. */
    private void sweepNow() {
        sweepRequested.set(false);
        abandonments.removeIf(this::hasEnded);
        takeInbox();
        long now = loop.now();
        earliestDeadline = Deadlines.NEVER;
        for (Request<?> request : unwritten()) {
            if (request.deadline() <= now) {
                request.releaseBudget();
                request.timeOut();
            } else if (!request.isSettled()) {
                earliestDeadline = Math.min(earliestDeadline, request.deadline());
            }
        }
        backlog.dropSettled();
        for (Request<?> refused : retries.toList()) {
            if (refused.isSettled()) {
                refused.releaseBudget();
                retries.remove(refused);
            }
        }
        nextSweep = backlog.size() < LONG_BACKLOG ? 0 : loop.now() + backlog.size() * SWEEP_PAUSE_PER_REQUEST;
        alarm.cancel();
        if (wire != null) {
            wire.sweep();
        }
        pump();
    }

    private boolean hasEnded(Abandonment abandonment) {
        boolean ended = abandonment.ended;
        Request<?> request = abandonment.request;
        if (ended && abandonment.unfinished) {
            request.completeIfUnfinished();
        }
        if (blocking != null && request.blocks()) {
            blocking.requestSweep(); // It may have been diverted while it was being abandoned.
        }
        return ended;
    }

    private List<Request<?>> unwritten() {
        List<Request<?>> all = backlog.toList(loop.now());
        all.addAll(0, retries.toList());
        return all;
    }

    private void reportIfIdle() {
        Runnable report = whenIdle;
        if (report != null && budget.isUnused() && backlog.isIdle() && abandonments.isEmpty()) {
            whenIdle = null;
            alarm.cancel();
            report.run();
        }
    }
}
