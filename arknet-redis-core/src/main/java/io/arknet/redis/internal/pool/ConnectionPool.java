package io.arknet.redis.internal.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.loop.Shutdown;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.PooledConnection.State;
import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.Topology;
import io.arknet.redis.internal.topology.TopologyListener;
import io.arknet.redis.internal.topology.TopologySnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lends connections to a topology's primaries, through a {@link LeasePool} for each. It keeps every acquisition's
 * deadline, and moves a waiter to another node's queue when its slot moves.
 *
 * <p>A lease cannot follow a redirect. So on a cluster, a connection is lent only once its node has said that it serves
 * the key; until then the acquisition goes on to another node, or waits out a migration or a failover.
 *
 * <p>While nobody waits, a borrower takes an idle connection itself. All other decisions are made on the IO thread, so
 * there is no lock.
 */
public final class ConnectionPool implements Shutdown.Target, TopologyListener, Recoverable {
    static final Failure CLOSED = new Failure(ErrorCode.CLOSED, "the pool is closed; make a new one");

    record ReturnFailures(long count, @Nullable Throwable latest) {
        ReturnFailures plus(Throwable thrown) {
            return new ReturnFailures(count == Long.MAX_VALUE ? count : count + 1, thrown);
        }
    }

    private final PoolSetup setup;
    private final Loop loop;
    private final Topology topology;
    private final DialerFactory dialers;
    private final Alarm alarm;
    private final Map<Node, LeasePool> pools = new ConcurrentHashMap<>();
    /** Those on their way to the IO thread. Each leaves only once it has been admitted, so that none is overtaken. */
    private final Queue<Acquisition<?>> arriving = new ConcurrentLinkedQueue<>();
    /** Each is in a node's queue, delayed or being checked. Those that have ended may linger for a moment. */
    private final Set<Acquisition<?>> admitted = ConcurrentHashMap.newKeySet();
    /** Those that wait for the first slot map or have been turned away, and when to queue them. */
    private final Map<Acquisition<?>, Long> delayed = new LinkedHashMap<>();
    /** The connections on which a node is being asked about a key. */
    private final Set<Loan> checking = new HashSet<>();

    private final AtomicReference<ReturnFailures> returnFailures = new AtomicReference<>(new ReturnFailures(0, null));
    private volatile boolean closed;
    private volatile @Nullable RedisException obstacle;

    /** @param topology perhaps a client's; the pool starts it if it has to, but never ends it */
    public ConnectionPool(PoolSetup setup, Topology topology, DialerFactory dialers) {
        this.setup = setup;
        this.loop = setup.loop();
        this.topology = topology;
        this.dialers = dialers;
        this.alarm = new Alarm(loop, this::review);
        loop.register(this);
        topology.addListener(this);
    }

    /**
     * Unless it may queue, the result is null when it would have to wait for another's lease. For any thread.
     *
     * @param key on a cluster, a key of the slot that the lease is for
     */
    public <L> CompletableFuture<@Nullable L> acquire(
            byte @Nullable [] key, long deadline, boolean mayQueue, Function<Loan, L> toLease) {
        var waiter = new Acquisition<L>(key, deadline, mayQueue, setup, toLease, this::reviewSoon);
        try {
            if (!closed && !lendAtOnce(waiter)) {
                arriving.add(waiter);
                loop.execute(this::admitNext);
            }
        } catch (RuntimeException thrown) {
            waiter.fail(notDispatched(thrown));
        } catch (Error thrown) {
            waiter.callerHasLeft = true;
            throw thrown;
        }
        // Looked at again, because a loop that is just stopping can take a task and never run it.
        if (closed) {
            waiter.fail(setup.exception(CLOSED));
        }
        return waiter;
    }

    /** Never on a cluster, whose node must first be asked about the key. */
    private boolean lendAtOnce(Acquisition<?> borrower) {
        TopologySnapshot snapshot = topology.snapshot(); // First, since an address can turn out to be a cluster's.
        if (isClustered() || hasWaiters() || !snapshot.isKnown()) {
            return false;
        }
        LeasePool pool = pools.get(snapshot.primaryFor(borrower.slot));
        return pool != null && pool.lendAtOnce(borrower);
    }

    /** For any thread. */
    boolean hasWaiters() {
        return !arriving.isEmpty() || !admitted.isEmpty();
    }

    /** The sum over the primaries that have been used. For any thread. */
    public PoolDiagnostics diagnostics() {
        int max = setup.pool().maxConnections();
        List<State> states = new ArrayList<>();
        int opening = 0;
        for (LeasePool pool : pools.values()) {
            List<State> own = pool.states();
            states.addAll(own);
            opening += Math.min(pool.opening(), max - own.size()); // Not both a connection and its replacement.
        }
        ReturnFailures failures = requireNonNull(returnFailures.get());
        return new DefaultPoolDiagnostics(
                max * Math.max(1, pools.size()),
                Collections.frequency(states, State.IDLE),
                Collections.frequency(states, State.IN_USE),
                opening,
                Collections.frequency(states, State.RETURNING),
                Collections.frequency(states, State.DOOMED),
                (int) admitted.stream().filter(waiter -> !waiter.isDone()).count(),
                closed,
                failures.count(),
                Optional.ofNullable(failures.latest()));
    }

    /** For any thread. */
    public RedisException timedOut() {
        PoolDiagnostics now = diagnostics();
        String server = isClustered()
                ? "the key's primary answers, that its slot is not stuck in a migration"
                : "the server answers";
        String reason =
                "none came in time (" + now.leased() + " of max_connections " + now.maxConnections() + " leased, "
                        + now.opening() + " opening, " + now.resetting() + " resetting); check that " + server
                        + " and that leases are returned, or raise max_connections or acquire_timeout";
        return setup.exception(new Failure(ErrorCode.TIMEOUT, reason, obstacle));
    }

    RedisException notDispatched(Throwable thrown) {
        return setup.exception(
                closed ? CLOSED : new Failure(ErrorCode.NOT_CONNECTED, "the IO thread did not take it", thrown));
    }

    boolean isClosed() {
        return closed;
    }

    boolean isClustered() {
        return topology.asCluster() != null;
    }

    void recordReturnFailure(Throwable thrown) {
        returnFailures.updateAndGet(old -> old.plus(thrown));
    }

    private void admitNext() {
        for (boolean found = false; !found && !arriving.isEmpty(); arriving.remove()) {
            Acquisition<?> waiter = arriving.element();
            found = !waiter.isDone();
            try {
                if (found) {
                    admit(waiter);
                }
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, waiter);
                throw thrown;
            }
        }
    }

    private void admit(Acquisition<?> waiter) {
        if (closed) {
            waiter.fail(setup.exception(CLOSED));
            return;
        }
        LeasePool pool = poolFor(waiter);
        if (isQueueFull(pool)) {
            pools.values().forEach(LeasePool::pass);
            waiter.turnAway(setup);
            return;
        }
        admitted.add(waiter);
        if (pool == null) {
            delayed.put(waiter, loop.now());
            topology.start(loop.now());
        } else {
            pool.admit(waiter);
        }
        if (waiter.isDone()) {
            admitted.remove(waiter);
        } else {
            alarm.ringBy(waiter.deadline());
        }
    }

    /** Null until a cluster has first answered. */
    private @Nullable LeasePool poolFor(Acquisition<?> waiter) {
        TopologySnapshot snapshot = topology.snapshot();
        return snapshot.isKnown()
                ? pools.computeIfAbsent(
                        snapshot.primaryFor(waiter.slot),
                        node -> new LeasePool(
                                this,
                                setup.at(node.endpoint()),
                                node,
                                node.dialer(isClustered() ? dialers.forCluster() : dialers)))
                : null;
    }

    /** Each primary has its own limit, so that the waiters for a sick one leave room for the others. */
    private boolean isQueueFull(@Nullable LeasePool pool) {
        int room = setup.pool().maxWaiters();
        for (Acquisition<?> waiter : delayed.keySet()) {
            room -= !waiter.isDone() && poolFor(waiter) == pool ? 1 : 0;
        }
        return pool == null ? room <= 0 : pool.hasWaiters(room);
    }

    /** Hands a connection to a waiter, or first asks its node. False if the waiter has gone, and has not seen it. */
    boolean offer(Acquisition<?> waiter, Loan loan, Node node) {
        ClusterTopology cluster = topology.asCluster();
        if (cluster != null && !waiter.isDone()) {
            loan.confineTo(waiter.slot);
            if (waiter.key != null) {
                check(cluster, waiter, waiter.key, loan, node);
                return true;
            }
        }
        return grant(waiter, loan);
    }

    private boolean grant(Acquisition<?> waiter, Loan loan) {
        obstacle = null;
        boolean granted = waiter.grant(loan);
        admitted.remove(waiter);
        return granted;
    }

    private void check(ClusterTopology cluster, Acquisition<?> waiter, byte[] key, Loan loan, Node node) {
        var question = CommandSpec.raw(List.of("EXISTS".getBytes(UTF_8), key), Codec.bytes());
        var probe = new SingleRequest<>(question, node.endpoint());
        probe.prepare(waiter.deadline(), null);
        Callbacks.afterDone(probe, loop, (reply, failure) -> {
            checking.remove(loan);
            String error = reply instanceof Reply.ErrorReply refusal ? refusal.message() : "";
            Redirect redirect = Redirect.in(error);
            if (failure == null && redirect == null && grant(waiter, loan)) {
                return;
            }
            loan.giveBack(failure == null);
            if (closed) {
                return;
            }
            if (redirect != null) {
                obstacle = ServerErrors.exception(question, node.endpoint(), error);
                cluster.note(redirect, node);
            }
            long due = loop.now()
                    + (topology.snapshot().primaryFor(waiter.slot) == node
                            ? RetryPolicy.pauseAfter(waiter.refusals++)
                            : 0);
            delayed.put(waiter, due);
            alarm.ringBy(due);
        });
        checking.add(loan);
        loan.submit(probe);
    }

    /** Why a node's pool keeps its waiters waiting. */
    void noteObstacle(RedisException why) {
        obstacle = why;
    }

    /** For any thread. */
    void wake(Runnable task) {
        try {
            loop.execute(task);
        } catch (RuntimeException rejected) {
            // The loop has stopped, or else a later poll or pass does the work.
        }
    }

    /** Fails the waiters that are late, queues each of the others at its slot's primary, and sets the alarm. */
    private void review() {
        long now = loop.now();
        admitted.stream()
                .filter(waiter -> waiter.deadline() <= now)
                .sorted(Comparator.comparingLong(Acquisition::deadline))
                .forEach(waiter -> waiter.fail(timedOut()));
        poll();
        admitted.forEach(waiter -> alarm.ringBy(waiter.deadline()));
        for (LeasePool pool : pools.values()) {
            pool.release(waiter -> poolFor(waiter) != pool).forEach(waiter -> delayed.put(waiter, now));
        }
        for (Acquisition<?> waiter : List.copyOf(delayed.keySet())) {
            long due = requireNonNull(delayed.get(waiter));
            LeasePool pool = poolFor(waiter);
            if (due > now) {
                alarm.ringBy(due);
            } else if (pool != null) {
                delayed.remove(waiter);
                pool.queue(waiter);
            }
        }
        pools.values().forEach(LeasePool::pass);
        pools.values().removeIf(LeasePool::hasEnded);
    }

    @Override
    public void onChanged() {
        reviewSoon();
    }

    private void reviewSoon() {
        wake(this::review);
    }

    /** A waiter without a key can go to any primary, so it leaves one that has become unreachable. */
    @Override
    public void onTick() {
        review();
    }

    @Override
    public void onNoMap(RedisException why) {
        obstacle = why;
        if (!topology.snapshot().isKnown()) {
            admitted.forEach(waiter -> waiter.fail(why));
        }
    }

    @Override
    public void onRetired(Node node) {
        LeasePool gone = pools.get(node);
        if (gone != null) {
            gone.retire();
        }
    }

    /** Only a waiter in a node's queue is sure to be served later. */
    @Override
    public void recover() {
        alarm.cancel();
        checking.clear();
        for (Acquisition<?> waiter : admitted) {
            if (pools.values().stream().noneMatch(pool -> pool.isQueued(waiter))) {
                waiter.recover();
            }
        }
        pools.values().forEach(LeasePool::recover);
        review();
    }

    /** Word of a borrower's leaving comes from its own thread, whose stack may have had no room for it. */
    @Override
    public void poll() {
        admitted.removeIf(Acquisition::isDone);
        delayed.keySet().removeIf(Acquisition::isDone);
        pools.values().forEach(LeasePool::poll);
        for (int left = arriving.size(); left > 0; left--) {
            admitNext();
        }
    }

    @Override
    public void shutAdmission() {
        closed = true;
    }

    @Override
    public void drain(Runnable whenIdle) {
        failWaiters();
        AtomicInteger busy = new AtomicInteger(pools.size() + 1);
        Runnable oneIdle = () -> {
            if (busy.decrementAndGet() == 0) {
                whenIdle.run();
            }
        };
        pools.values().forEach(pool -> pool.drain(oneIdle));
        oneIdle.run();
    }

    @Override
    public void terminate() {
        closed = true;
        failWaiters();
        pools.values().forEach(LeasePool::closeAll);
        topology.removeListener(this);
        loop.unregister(this);
    }

    private void failWaiters() {
        alarm.cancel();
        admitted.forEach(waiter -> waiter.fail(setup.exception(CLOSED)));
        List.copyOf(checking).forEach(Loan::abort); // Shutdown would wait for replies that nobody wants.
    }
}
