package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.loop.DeadlineKeeper;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * The few {@link DirectSocket}s beside one shared connection. They save a blocking caller two hand-overs between threads,
 * which take a third of a round trip on a fast network.
 *
 * <p>A caller uses one only while nothing is pending on the shared connection. That keeps its order with its own async
 * calls, and lets load fall back to batching by itself. Whatever is unusual, such as a redirect or a lost read, goes on
 * the shared connection too, so retries and failovers have no second implementation here. The sockets lead to that
 * connection's address, and end when it does.
 *
 * <p>A write that its caller has abandoned may still be in the server's input, where later calls on other sockets could
 * pass it. So they wait for some {@code PING}s on the shared connection, one after another: before each reply, the
 * server reads from every socket that has input.
 *
 * <p>{@link #run} and {@link #budget} are for any thread, and the rest for the IO thread.
 */
public final class DirectSockets implements Recoverable {
    /** Traffic is steady if so many calls found no socket, in each of so many polls. */
    private static final int MISSES_PER_POLL = 10;

    private static final int STEADY_POLLS = 3;

    /** About what the kernels' buffers hold, so that the write ends although the caller is not reading yet. */
    private static final int LARGEST_REQUEST = 128 * 1024;

    /** A server reads 16 KiB of a socket in one turn of its event loop, and answers one {@code PING}. */
    private static final int PINGS_TO_READ_A_REQUEST = LARGEST_REQUEST / (16 * 1024);

    private static final long LONGEST_IDLE = TimeUnit.SECONDS.toNanos(5);
    /** A call that has heard nothing for so long puts the server in doubt, which the shared connection resolves. */
    private static final long LATE_AFTER = TimeUnit.MILLISECONDS.toNanos(100);
    /** An IO thread that is held up for longer could be missing the news of a failover. */
    private static final long LONGEST_UNPOLLED = TimeUnit.MILLISECONDS.toNanos(200);
    /** The shared connection is used this often while they are, or a server's {@code timeout} would close it and them. */
    private static final long KEEP_ALIVE = TimeUnit.MILLISECONDS.toNanos(500);

    private final Loop loop;
    private final ClientOptions options;
    private final SocketConnection shared;
    private final BooleanSupplier sharedIsIdle;
    private final DirectDialer dialer;
    private volatile DirectSocket[] sockets = {};
    private volatile boolean usable = true;
    private volatile long polledAt;
    /** A write has been abandoned since the last series of {@code PING}s began. */
    private volatile boolean pingDue;

    /** Callers race for it, since a lost count only delays a socket. */
    private int misses;

    private int steadyPolls;
    private boolean retired;
    private boolean held;
    private boolean late;
    private boolean pinging;
    private int pingsLeft;
    private boolean awaited;

    DirectSockets(Loop loop, SocketConnection shared, BooleanSupplier sharedIsIdle, DirectDialer dialer) {
        this.loop = loop;
        this.options = dialer.options();
        this.shared = shared;
        this.sharedIsIdle = sharedIsIdle;
        this.dialer = dialer;
        loop.register(this);
    }

    /** Whether a request could use one, if one is free. It must be the caller's own, which the caller waits for. */
    public static boolean suit(Request<?> request) {
        if (!request.isAwaited() || request.runsInParts() || request.bytes() > LARGEST_REQUEST) {
            return false;
        }
        for (int i = 0; i < request.size(); i++) {
            if (!request.command(i).suitsAnyConnection()) {
                return false;
            }
        }
        Thread caller = Thread.currentThread();
        return request.size() > 0 && request.origin().equals(caller) && !caller.isInterrupted();
    }

    /** Completes a request that they {@linkplain #suit suit}, or else returns false and leaves it to be submitted. */
    public boolean run(Request<?> request) {
        if (pingDue || !usable || !sharedIsIdle.getAsBoolean()) {
            return false;
        }
        long now = loop.now();
        if (request.deadline() - now < DeadlineKeeper.LEAST_NOTICE || now - polledAt > LONGEST_UNPOLLED) {
            return false;
        }

        for (DirectSocket socket : sockets) {
            if (request.deadline() < socket.usableUntil && socket.take(request)) {
                try {
                    // Asked again, so that a hold or a shutdown either stops this call or finds it under way.
                    if (usable && sharedIsIdle.getAsBoolean() && !socket.hasSeenReplica()) {
                        boolean completed = socket.run(request, now);
                        if (request.isAbandoned() && request.isWritten() && request.mayWrite()) {

                            pingDue = true;
                        }
                        return completed;
                    }
                    socket.release();
                    return false;
                } catch (Throwable exhausted) {
                    socket.abandonedBy = request;

                    pingDue = true;
                    throw exhausted;
                }
            }
        }
        misses++;
        return false;
    }

    /** A snapshot of the calls under way. */
    public Budget budget() {
        Budget budget = new Budget(options, new QueueSpace(options));
        for (DirectSocket socket : sockets) {
            Request<?> call = socket.call();
            if (call != null) {
                budget.overdraw(call.size(), call.bytes(), 0);
            }
        }
        return budget;
    }

    /** If any call is under way, the shared connection is swept and its listener hears of progress once none is. */
    boolean hasCalls() {
        boolean any = Arrays.stream(sockets).anyMatch(socket -> socket.call() != null);
        awaited |= any;
        return any;
    }

    /** Whether the shared connection must write nothing yet, because an abandoned write could still run after it. */
    boolean holdsRequests() {
        if (!pinging && (pingDue || pingsLeft > 0)) {
            pinging = true;
            updateUsable();
            if (pingDue) {
                pingDue = false;
                pingsLeft = PINGS_TO_READ_A_REQUEST;
            }
            pingsLeft--;
            InternalRequest ping = new InternalRequest("PING");
            ping.beforeCompletion((pong, lost) -> {
                pinging = false;
                updateUsable();
                shared.reportProgressLater();
            });
            ping.sendOn(shared, Deadlines.after(loop.now(), options.commandTimeout()));
        }
        return pinging;
    }

    /** Takes no more calls, and lets those under way finish. */
    public void retire() {
        retired = true;
        usable = false;
    }

    /** Takes no calls while the shared connection holds writes. */
    void hold(boolean holding) {
        held = holding;
        updateUsable();
    }

    private void updateUsable() {
        usable = !retired && !held && !late && !pinging && pingsLeft == 0;
    }

    /** Ends the writes under way as unknown, because the server's word for them could be false by now. */
    void withholdAcknowledgements() {
        Failure failure = new Failure(ErrorCode.DISCONNECTED, "a failover began while it was unanswered");
        for (DirectSocket socket : sockets) {
            Request<?> call = socket.call();
            if (call != null && call.mayWrite()) {
                socket.close(failure);
            }
        }
    }

    /** It can be repeated. */
    void close(Failure failure) {
        retire();
        dialer.cancel();
        for (DirectSocket socket : sockets) {
            socket.closeIfIdle();
            socket.close(failure.code() == ErrorCode.CLOSED ? failure : lostWith(failure));
        }
        loop.unregister(this);
    }

    private static Failure lostWith(Failure ofShared) {
        return new Failure(ErrorCode.DISCONNECTED, ofShared.reason(), ofShared.cause());
    }

    /** An error on the IO thread closes the shared connection, and so these. */
    @Override
    public void recover() {}

    @Override
    public void poll() {
        long now = loop.now();
        for (DirectSocket socket : sockets) {
            review(socket, now);
        }
        if (Arrays.stream(sockets).anyMatch(DirectSocket::isClosed)) {
            sockets =
                    Arrays.stream(sockets).filter(socket -> !socket.isClosed()).toArray(DirectSocket[]::new);
        }
        noteLateness(now);
        polledAt = now;
        steadyPolls = misses >= MISSES_PER_POLL ? Math.min(steadyPolls + 1, STEADY_POLLS) : 0;
        misses = 0;
        dialer.poll(now);
        if (usable && steadyPolls == STEADY_POLLS && sockets.length < options.maxDirectSockets()) {
            dialer.dial(shared, this::add);
        }
        if (awaited && !hasCalls()) {
            awaited = false;
            shared.sweep(); // Its drain timeout has waited for them.
            shared.listener().onProgress();
        }
    }

    private void review(DirectSocket socket, long now) {
        Request<?> call = socket.call();
        if (call != null && call.equals(socket.abandonedBy)) {
            socket.close(Failure.EXHAUSTED);
            call.recover();
        }
        if (socket.hasSeenReplica()) {
            shared.listener().onReplica();
        }
        if (usable && socket.activeAt() - shared.heardAt() > KEEP_ALIVE) {
            shared.probe(now);
        }
        if (retired || socket.hasSeenReplica() || now - socket.activeAt() > LONGEST_IDLE) {
            socket.closeIfIdle();
        }
    }

    /** While a reply is late, calls go on the shared connection, whose watchdog then decides whether the server is gone. */
    private void noteLateness(long now) {
        long quietSince = now;
        for (DirectSocket socket : sockets) {
            quietSince = socket.call() == null ? quietSince : Math.min(quietSince, socket.activeAt());
        }
        boolean wasLate = late;
        late = now - quietSince > LATE_AFTER;
        updateUsable();
        if (late && !wasLate) {
            shared.probe(quietSince);
        }
    }

    private void add(DirectSocket socket) {
        if (loop.keeper().watch(socket, socket.hashCode()) == DeadlineKeeper.NO_SLOT) {
            socket.closeIfIdle();
        } else {
            misses = 0; // This one would have served them.
            sockets = Stream.concat(Arrays.stream(sockets), Stream.of(socket)).toArray(DirectSocket[]::new);
        }
    }
}
