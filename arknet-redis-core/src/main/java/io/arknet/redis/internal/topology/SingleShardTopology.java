package io.arknet.redis.internal.topology;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.RoleCheck;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.discovery.Health;
import io.arknet.redis.internal.discovery.PrimaryDialer;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One primary with all the slots, at a fixed address or wherever a {@link PrimaryDialer} finds it. Its node never changes.
 * Replicas are listed only on request.
 *
 * <p>If a fixed address turns out to be a cluster's node, a {@link ClusterTopology} takes over the listeners, and this
 * stands for it from then on.
 */
public final class SingleShardTopology extends Topology {
    private final Node primary;
    private final RoleMonitor roles;
    private final @Nullable PrimaryDialer finder;
    private final Recoverable unfinishedHandover = this::handOver;
    private volatile @Nullable ClusterTopology successor;

    /** @param finder null for a fixed address */
    public SingleShardTopology(
            Loop loop,
            ConnectOptions target,
            ClientOptions options,
            DialerFactory dialers,
            @Nullable PrimaryDialer finder) {
        super(loop, target, options, dialers, new CopyOnWriteArrayList<>());
        this.finder = finder;
        primary = new Node(
                nodeSetup(dialers, false), target.endpoint(), finder == null ? this::toFixedAddress : finder::using);
        roles = new RoleMonitor(loop, target.protocol(), options, primary, listeners);
        if (finder == null && options.reconnect()) {
            addListener(roles);
            loop.register(roles);
        }
        setReplicas(List.of());
    }

    /** Any dial may be the one that finds a cluster: a pool without a client has no shared connection. */
    private Dialer toFixedAddress(DialerFactory dialers) {
        Dialer direct = dialers.to(new Address(target().host(), target().port()));
        return direct.dialling((outcome, since) -> direct.dial(since, new Dialer.Outcome() {
            @Override
            public void onReady(Connection connection, ServerInfo server) {
                outcome.onReady(connection, server);
            }

            @Override
            public void onFailed(RedisException failure) {
                if (failure instanceof HandshakeException refusal
                        && refusal.reason() == HandshakeException.Reason.CLUSTER) {
                    becomeCluster();
                }
                outcome.onFailed(failure);
            }
        }));
    }

    private void becomeCluster() {
        if (successor != null || termination != null || !options.reconnect() || target().socket() != null) {
            return;
        }
        try {
            Log.info(Log.CLIENT, target().endpoint() + " is a node of a cluster, so the whole cluster is used");
            handOver();
        } catch (Throwable thrown) {
            IoThread.noteError(thrown, unfinishedHandover);
            throw thrown;
        }
    }

    /** Each step can be repeated after an error. */
    private void handOver() {
        ClusterTopology cluster = successor == null ? newCluster() : successor;
        successor = cluster;
        removeListener(roles);
        loop.unregister(roles);
        listeners.forEach(listener -> listener.onClusterFound(cluster));
        listeners.forEach(listener -> listener.onRetired(primary));
        listeners.forEach(TopologyListener::onTick);
        primary.terminate(new Failure(ErrorCode.DISCONNECTED, "its address leads to a cluster now"));
        cluster.start(loop.now());
    }

    private ClusterTopology newCluster() {
        ConnectOptions seed = target().toBuilder()
                .host(ConnectOptions.defaults().host())
                .port(ConnectOptions.defaults().port())
                .cluster(ClusterOptions.of(target().endpoint()))
                .build();
        return new ClusterTopology(loop, seed, options, dialers().forCluster(), listeners);
    }

    @Override
    public @Nullable ClusterTopology asCluster() {
        return successor;
    }

    @Override
    public TopologySnapshot snapshot() {
        ClusterTopology cluster = successor;
        return cluster == null ? super.snapshot() : cluster.snapshot();
    }

    @Override
    public void refreshSoon() {
        if (successor != null) {
            successor.refreshSoon();
        }
    }

    private void setReplicas(List<Node> replicas) {
        BitSet all = new BitSet();
        all.set(0, HashSlots.COUNT);
        setSnapshot(snapshot().with(List.of(new Shard(primary, replicas, all))));
    }

    /** Has the snapshot list the replicas, which a fixed address has none of. Call it before it starts. */
    public void watchReplicas() {
        requireNonNull(finder).watchReplicas(this::reviewReplicas);
        loop.register(this);
    }

    @Override
    public String whyNoReplica() {
        return requireNonNull(finder).whyNoReplica();
    }

    @Override
    Node newNode(Address address) {
        DialerFactory checked = same ->
                RoleCheck.around(loop, dialers().to(same), Role.REPLICA, target().protocol(), options.connectTimeout());
        Node replica = new Node(nodeSetup(checked, true), address);
        replica.sendQueue().allowReordering();
        return replica;
    }

    private void reviewReplicas() {
        Map<Address, Health> health = requireNonNull(finder).replicas();
        List<Node> last = shard().replicas();
        List<Node> next = health.keySet().stream()
                .filter(address -> health.get(address) == Health.IN_SYNC)
                .flatMap(address -> Stream.ofNullable(nodeAt(address)))
                .sorted(Comparator.comparing(Node::endpoint))
                .toList();
        if (next.isEmpty() && (target().readFrom() == ReadFrom.REPLICA || !primary.isConnected())) {
            // With nowhere else to read, those that have lost their primary stay. One that reconnects may be empty.
            next = last.stream()
                    .filter(node -> node.isConnected() && health.get(node.address()) == Health.ADRIFT)
                    .toList();
        }
        if (!next.equals(last)) {
            setReplicas(next);
            listeners.forEach(TopologyListener::onChanged);
        }
        for (Node node : nodes()) {
            if (health.get(node.address()) == Health.DOWN && node.isConnected()) {
                node.sever("the replica " + node.endpoint() + " is down");
            }
            retireIfForgotten(node);
        }
        listeners.forEach(TopologyListener::onTick);
    }

    /** For any thread. */
    public Shard shard() {
        return snapshot().shards().get(0);
    }

    /** For any thread. */
    public Node primary() {
        return primary;
    }

    /** For any thread. */
    public RoleMonitor roles() {
        return roles;
    }

    @Override
    public void start(long since) {
        if (successor == null) {
            primary.start(since);
        }
    }

    @Override
    public void terminate(Failure failure) {
        primary.terminate(failure);
        super.terminate(failure);
        if (finder != null) {
            finder.stop();
        }
        if (successor != null) {
            successor.terminate(failure);
        }
    }
}
