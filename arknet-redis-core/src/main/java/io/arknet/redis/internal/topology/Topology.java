package io.arknet.redis.internal.topology;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.NodeSetup;
import io.arknet.redis.internal.sentinel.SentinelDialer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/**
 * The servers of a client or a pool, as a {@link TopologySnapshot} that is replaced whenever they change. One server is a
 * topology of one shard. For the IO thread, except where a method says otherwise.
 */
public abstract sealed class Topology permits SingleShardTopology, ClusterTopology {
    final List<TopologyListener> listeners = new CopyOnWriteArrayList<>();
    final NodeSetup nodeSetup;
    final Loop loop;
    private volatile TopologySnapshot snapshot = new TopologySnapshot();

    Topology(Loop loop, ClientOptions options, DialerFactory dialers, boolean watchedClosely) {
        this.loop = loop;
        this.nodeSetup = new NodeSetup(loop, options, dialers, new QueueSpace(options), listeners, watchedClosely);
    }

    /** Reads the TLS files now, so that a bad one leaves no thread behind, and returns the maker of the topology. */
    public static Function<IoThread, Topology> load(
            ConnectOptions target, ClientOptions options, SocketDialer.Resolver resolver) {
        Function<IoThread, DialerFactory> dialers = DialerFactory.load(target, options, resolver);
        if (target.cluster() != null) {
            return io -> new ClusterTopology(io, target, options, dialers.apply(io));
        }
        if (target.sentinel() == null) {
            return io -> new SingleShardTopology(io, target, options, dialers.apply(io), null);
        }
        Function<IoThread, SentinelDialer> sentinels = SentinelDialer.load(target, options, resolver);
        return io -> new SingleShardTopology(io, target, options, dialers.apply(io), sentinels.apply(io));
    }

    /** Those with which it reaches its nodes. For any thread. */
    public final DialerFactory dialers() {
        return nodeSetup.dialers();
    }

    /** For any thread. */
    public final TopologySnapshot snapshot() {
        return snapshot;
    }

    final void setSnapshot(TopologySnapshot next) {
        TopologySnapshot last = snapshot;
        snapshot = next;
        next.primaries().forEach(node -> node.setPrimary(true));
        last.primaries().forEach(node -> node.setPrimary(next.primaries().contains(node)));
    }

    /** It hears only of what happens from now on. For any thread. */
    public final void addListener(TopologyListener listener) {
        listeners.add(listener);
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

    /** Closes the nodes' own connections, and fails what waits for them. */
    public abstract void terminate(Failure failure);
}
