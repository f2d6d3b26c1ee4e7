package io.arknet.redis.internal.pool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.status.DefaultPoolDiagnostics;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.Redirect;
import io.arknet.redis.internal.topology.TopologyListener;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A pool for each primary of a cluster. A lease cannot follow a redirect, so an acquisition first asks the node whether
 * it serves the key, and goes on to another node, or waits out a migration or a failover, if it does not.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks here act on every outcome.
final class ClusterPool implements Lender, TopologyListener, Recoverable {
    private static final long RETRY_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);

    private final PoolSetup setup;
    private final Loop loop;
    private final ClusterTopology topology;
    private final DialerFactory dialers;
    private final Map<Node, ConnectionPool> pools = new ConcurrentHashMap<>();
    private final Set<Node> retired = new HashSet<>();
    private final Set<Search> searches = new LinkedHashSet<>();
    private volatile int waiting;
    private volatile boolean closed;
    private volatile @Nullable RedisException obstacle;

    ClusterPool(PoolSetup setup, ClusterTopology topology, DialerFactory dialers) {
        this.dialers = dialers;
        this.setup = setup;
        this.loop = setup.loop();
        this.topology = topology;
        loop.register(this);
        topology.addListener(this);
    }

    @Override
    public <L> CompletableFuture<@Nullable L> acquire(
            byte @Nullable [] key, long deadline, boolean mayQueue, Function<Loan, L> toLease) {
        Acquisition<L> waiter = new Acquisition<>(deadline, mayQueue, Acquisition.origin(setup), toLease, () -> {});
        Search search = new Search(key, waiter);
        waiter.whenComplete(Callbacks.internal((lease, failure) -> loop.executeUnlessStopped(search::end)));
        try {
            loop.executeUnlessStopped(search::begin);
        } catch (Error thrown) {
            waiter.callerHasLeft = true;
            throw thrown;
        }
        // Looked at afterwards, because a loop that is just stopping can take a task and never run it.
        if (closed) {
            waiter.fail(setup.exception(ConnectionPool.CLOSED));
        }
        return waiter;
    }

    /** The sum over the primaries that have been used. */
    @Override
    public PoolDiagnostics diagnostics() {
        List<PoolDiagnostics> all =
                pools.values().stream().map(ConnectionPool::diagnostics).toList();
        return new DefaultPoolDiagnostics(
                setup.pool().maxConnections() * Math.max(1, all.size()),
                all.stream().mapToInt(PoolDiagnostics::idle).sum(),
                all.stream().mapToInt(PoolDiagnostics::leased).sum(),
                all.stream().mapToInt(PoolDiagnostics::opening).sum(),
                all.stream().mapToInt(PoolDiagnostics::resetting).sum(),
                all.stream().mapToInt(PoolDiagnostics::awaitingDisposal).sum(),
                waiting,
                closed,
                all.stream()
                        .mapToLong(PoolDiagnostics::returnSubmissionFailures)
                        .sum(),
                all.stream()
                        .flatMap(one -> one.lastReturnSubmissionFailure().stream())
                        .findFirst());
    }

    @Override
    public RedisException timedOut() {
        String reason = "none came in time; check that the key's primary answers, that its slot is not stuck in a "
                + "migration and that leases are returned, or raise max_connections or acquire_timeout";
        return setup.exception(new Failure(ErrorCode.TIMEOUT, reason, obstacle));
    }

    @Override
    public void onChanged() {
        loop.executeUnlessStopped(() -> List.copyOf(searches).forEach(Search::redirectIfStale));
    }

    @Override
    public void onNoMap(RedisException why) {
        obstacle = why;
        if (!topology.snapshot().isKnown()) {
            List.copyOf(searches).forEach(search -> search.waiter.fail(why));
        }
    }

    @Override
    public void onRetired(Node node) {
        ConnectionPool gone = pools.get(node);
        if (gone != null) {
            retired.add(node);
            gone.retire();
        }
    }

    /** A pool whose node has left still counts until its last lease is back. */
    @Override
    public void onTick() {
        for (Node node : List.copyOf(retired)) {
            if (requireNonNull(pools.get(node)).isEmpty()) {
                retired.remove(node);
                requireNonNull(pools.remove(node)).terminate();
            }
        }
    }

    @Override
    public void shutAdmission() {
        closed = true;
        pools.values().forEach(ConnectionPool::shutAdmission);
    }

    @Override
    public void drain(Runnable whenIdle) {
        failSearches();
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
        failSearches();
        pools.values().forEach(ConnectionPool::terminate);
        topology.removeListener(this);
        loop.unregister(this);

        waiting = 0;
    }

    @Override
    public void recover() {
        for (Search search : List.copyOf(searches)) {
            search.waiter.recover();
            search.end();
        }
    }

    /** The word that a search has ended comes from a callback, which a borrower's stack may have had no room for. */
    @Override
    public void poll() {
        endFinishedSearches();
    }

    private void endFinishedSearches() {
        searches.stream().filter(search -> search.waiter.isDone()).toList().forEach(Search::end);
    }

    private void failSearches() {
        shutAdmission(); // Again, for a node's pool that was made just as the first was under way.
        List.copyOf(searches).forEach(search -> search.waiter.fail(setup.exception(ConnectionPool.CLOSED)));
    }

    /** One acquisition's way from node to node. */
    private final class Search {
        private final byte @Nullable [] key;
        private final int slot;
        private final Acquisition<?> waiter;
        private final Alarm expiry;
        private final Alarm pause = new Alarm(loop, this::proceed);
        private @Nullable Node node;
        private @Nullable CompletableFuture<?> queued;

        /** The connection on which the node is being asked. */
        private @Nullable Loan checking;

        private boolean failedBefore;
        private boolean isNew = true;

        Search(byte @Nullable [] key, Acquisition<?> waiter) {
            this.key = key;
            this.slot = key == null ? HashSlots.NONE : HashSlots.of(key);
            this.waiter = waiter;
            this.expiry = new Alarm(loop, () -> waiter.fail(timedOut()));
        }

        void begin() {
            try {
                admit();
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, waiter);
                throw thrown;
            }
        }

        private void admit() {
            if (closed) {
                waiter.fail(setup.exception(ConnectionPool.CLOSED));
            } else if (isQueueFull()) {
                waiter.turnAway(setup);
            } else if (!waiter.isDone()) {
                topology.start(loop.now());
                searches.add(this);
                waiting = searches.size();
                expiry.ringBy(waiter.deadline());
                proceed();
            }
        }

        /**
         * Each primary has its own limit, so that the waiters for a sick one leave room for the others. One that has a
         * connection, or is about to be given an idle one, is not waiting for one.
         */
        private boolean isQueueFull() {
            int most = setup.pool().maxWaiters();
            if (searches.size() < most) {
                return false;
            }
            // Word of an end comes only after its callbacks, which may acquire again.
            endFinishedSearches();
            Node mine = topology.snapshot().isKnown() ? topology.snapshot().primaryFor(slot) : null;
            ConnectionPool pool = mine == null ? null : pools.get(mine);
            int idle = pool == null ? 0 : pool.diagnostics().idle();
            return searches.stream()
                                    .filter(other -> other.node == mine && other.checking == null)
                                    .count()
                            - idle
                    >= most;
        }

        void end() {
            searches.remove(this);
            waiting = searches.size();
            expiry.cancel();
            pause.cancel();
            if (closed && checking != null) {
                checking.abort(); // Shutdown would wait for a reply that nobody wants.
            }
            leaveQueue();
        }

        void redirectIfStale() {
            if (node == null || (queued != null && node != topology.snapshot().primaryFor(slot))) {
                leaveQueue();
                proceed();
            }
        }

        private void leaveQueue() {
            CompletableFuture<?> place = queued;
            queued = null;
            if (place != null) {
                place.cancel(false);
            }
        }

        private void proceed() {
            if (waiter.isDone() || closed || !topology.snapshot().isKnown()) {
                return;
            }
            Node owner = topology.snapshot().primaryFor(slot);
            node = owner;
            Failure unreachable = isNew ? owner.longOutage() : null;
            isNew = false;
            if (unreachable != null) {
                waiter.fail(setup.at(owner.endpoint()).exception(unreachable));
                return;
            }
            if (waiter.mayQueue() && owner.failure() != null) {
                // Its own connection is being tried with a backoff, which saves each waiter dialling it.
                retryAfter(owner.failure(), owner);
                return;
            }
            ConnectionPool pool = pools.computeIfAbsent(
                    owner, same -> new ConnectionPool(setup.at(owner.endpoint()), owner.dialer(dialers)));
            CompletableFuture<@Nullable Loan> place = pool.lend(waiter);
            queued = place;
            place.whenComplete(Callbacks.internal((loan, failure) -> {
                if (queued != place) {
                    return;
                }
                queued = null;
                if (loan != null) {
                    check(loan, owner);
                } else if (failure == null) {
                    waiter.decline();
                } else {
                    retryAfter((RedisException) failure, owner);
                }
            }));
        }

        private void retryAfter(RedisException failure, Node owner) {
            // A node that answers will not be replaced. The first failure may come just before word of its loss.
            boolean lasting = failure instanceof HandshakeException || (failedBefore && owner.isReachable());
            failedBefore = true;
            if (!waiter.mayQueue() || lasting || failure.code() == ErrorCode.QUEUE_FULL) {
                waiter.fail(failure);
            } else {
                obstacle = failure;
                pause.ringBy(loop.now() + RETRY_PAUSE);
            }
        }

        private void check(Loan loan, Node owner) {
            loan.confineTo(slot);
            if (key == null) {
                grant(loan);
                return;
            }
            var question = CommandSpec.raw(List.of("EXISTS".getBytes(UTF_8), key), Codec.bytes());
            var probe = new SingleRequest<>(question, owner.endpoint());
            probe.prepare(waiter.deadline(), null);
            probe.whenComplete(Callbacks.internal((reply, failure) -> loop.executeUnlessStopped(() -> {
                checking = null;
                String error = reply instanceof Reply.ErrorReply refusal ? refusal.message() : "";
                Redirect redirect = Redirect.in(error);
                if (failure == null && redirect == null) {
                    grant(loan);
                    return;
                }
                loan.giveBack(failure == null);
                if (redirect != null && !closed) {
                    obstacle = ServerErrors.exception(question.name(), owner.endpoint(), error);
                    topology.note(redirect, owner);
                }
                pause.ringBy(loop.now() + (topology.snapshot().primaryFor(slot) == owner ? RETRY_PAUSE : 0));
            })));
            checking = loan;
            loan.submit(probe);
        }

        private void grant(Loan loan) {
            obstacle = null;
            if (!waiter.grant(loan)) {
                loan.giveBack(true);
            }
        }
    }
}
