package io.arknet.redis.internal.topology;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.discovery.PrimaryDialer;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.NodeSetup;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The servers of a client or a pool, as a {@link TopologySnapshot} that is replaced whenever they change. One server is a
 * topology of one shard. For the IO thread, except where a method says otherwise.
 */
public abstract sealed class Topology implements Recoverable permits SingleShardTopology, ClusterTopology {
    /** How long a node outside the snapshot is kept: it may be taking its first slot, or finishing calls. */
    private static final long UNLISTED_LIFE = TimeUnit.SECONDS.toNanos(5);

    final List<TopologyListener> listeners;
    final Loop loop;
    final ClientOptions options;
    private final ConnectOptions target;
    private final DialerFactory dialers;
    private final QueueSpace queueSpace;
    private final Map<Address, Node> nodes = new LinkedHashMap<>();

    /** When a snapshot or a redirect last named each node. */
    private final Map<Node, Long> namedAt = new HashMap<>();

    private volatile TopologySnapshot snapshot = new TopologySnapshot();
    private @Nullable Node retiring;

    @Nullable
    Failure termination;

    Topology(
            Loop loop,
            ConnectOptions target,
            ClientOptions options,
            DialerFactory dialers,
            List<TopologyListener> listeners) {
        this.listeners = listeners;
        this.loop = loop;
        this.target = target;
        this.options = options;
        this.dialers = dialers;
        this.queueSpace = new QueueSpace(options);
    }

    /** Reads the TLS files now, so that a bad one leaves no thread behind, and returns the maker of the topology. */
    public static Function<IoThread, Topology> load(
            ConnectOptions target, ClientOptions options, SocketDialer.Resolver resolver) {
        Function<IoThread, DialerFactory> dialers = DialerFactory.load(target, options, resolver);
        if (target.cluster() != null) {
            return io -> new ClusterTopology(io, target, options, dialers.apply(io));
        }
        if (!target.findsReplicas()) {
            return io -> new SingleShardTopology(io, target, options, dialers.apply(io), null);
        }
        Function<IoThread, DialerFactory> asked =
                target.sentinel() == null ? dialers : PrimaryDialer.loadSentinelDialers(target, options, resolver);
        return io -> new SingleShardTopology(
                io, target, options, dialers.apply(io), new PrimaryDialer(io, target, options, asked.apply(io)));
    }

    /** The options that name it. For any thread. */
    public final ConnectOptions target() {
        return target;
    }

    /** Those with which it reaches its nodes. For any thread. */
    public final DialerFactory dialers() {
        return dialers;
    }

    final NodeSetup nodeSetup(DialerFactory reachedBy, boolean watchedClosely) {
        return new NodeSetup(loop, options, reachedBy, queueSpace, listeners, watchedClosely);
    }

    abstract Node newNode(Address address);

    /** The nodes that it has been told of, also those that are not in the snapshot. A single shard's primary is not one. */
    public final List<Node> nodes() {
        return List.copyOf(nodes.values());
    }

    public final @Nullable Node find(Address address) {
        return nodes.get(address);
    }

    /** The node at an address that another has named, dialled if it is new. Null if that is no address. */
    public final @Nullable Node nodeAt(Address address) {
        try {
            return termination != null ? null : node(address);
        } catch (IllegalArgumentException notAnAddress) {
            return null;
        }
    }

    final Node node(Address address) {
        Node node = nodes.computeIfAbsent(address, this::newNode);
        namedAt.put(node, loop.now());
        node.start(loop.now());
        return node;
    }

    final void retireIfForgotten(Node node) {
        boolean finished = !node.isReachable() || node.isIdle();
        boolean forgotten = loop.now() - namedAt.getOrDefault(node, loop.now()) > UNLISTED_LIFE;
        if (finished && forgotten && !snapshot.listed().contains(node)) {
            retire(node);
        }
    }

    private void retire(Node node) {
        retiring = node;
        nodes.remove(node.address());
        namedAt.remove(node);
        listeners.forEach(listener -> listener.onRetired(node));
        node.recall();
        node.terminate(new Failure(ErrorCode.DISCONNECTED, "it has left the cluster"));
        retiring = null;
    }

    /** Why a shard of the snapshot lists no replica, as part of a sentence. */
    public abstract String whyNoReplica();

    /** For any thread. */
    public TopologySnapshot snapshot() {
        return snapshot;
    }

    /** The cluster that this is, or that its one address has turned out to be part of. For any thread. */
    public abstract @Nullable ClusterTopology asCluster();

    final void setSnapshot(TopologySnapshot next) {
        TopologySnapshot last = snapshot;
        snapshot = next;
        for (Node node : next.primaries()) {
            node.setPrimary(true);
        }
        for (Node node : last.listed()) {
            namedAt.replace(node, loop.now());
            node.setPrimary(next.primaries().contains(node));
        }
    }

    /** It hears only of what happens from now on. Does nothing the second time. For any thread. */
    public final void addListener(TopologyListener listener) {
        if (!listeners.contains(listener)) {
            listeners.add(listener);
        }
    }

    /** For any thread. */
    public final void removeListener(TopologyListener listener) {
        listeners.remove(listener);
    }

    /**
     * Begins to find the nodes and to open their shared connections. Does nothing the second time.
     *
     * @param since from when the first {@code connect_timeout} runs
     */
    public abstract void start(long since);

    /** There is reason to think that the snapshot is out of date. */
    public void refreshSoon() {}

    /** A snapshot is whole or not there at all, so only what follows from it has to be worked out again. */
    @Override
    public void recover() {
        if (retiring != null) {
            retire(retiring);
        }
        if (termination != null) {
            terminate(termination);
            return;
        }
        for (Node node : nodes()) {
            namedAt.putIfAbsent(node, loop.now());
            node.setPrimary(snapshot.primaries().contains(node));
            node.recover();
        }
    }

    /** Closes the nodes' own connections, and fails what waits for them. */
    public void terminate(Failure failure) {
        termination = failure;
        nodes().forEach(node -> node.terminate(failure));
    }
}
