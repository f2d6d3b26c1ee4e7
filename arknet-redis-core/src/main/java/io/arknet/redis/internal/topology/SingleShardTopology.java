package io.arknet.redis.internal.topology;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.RoleCheck;
import io.arknet.redis.internal.discovery.Health;
import io.arknet.redis.internal.discovery.PrimaryDialer;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.NodeSetup;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One primary with all the slots, at a fixed address or wherever a {@link PrimaryDialer} finds it. Its node never changes.
 * Replicas are listed only on request.
 */
public final class SingleShardTopology extends Topology {
    private final Node primary;
    private final RoleMonitor roles;
    private final @Nullable PrimaryDialer finder;

    /** @param finder null for a fixed address */
    public SingleShardTopology(
            Loop loop,
            ConnectOptions target,
            ClientOptions options,
            DialerFactory dialers,
            @Nullable PrimaryDialer finder) {
        super(loop, target, options, dialers);
        this.finder = finder;
        NodeSetup setup = nodeSetup(dialers, false);
        primary = finder == null
                ? new Node(setup, new Address(target.host(), target.port()))
                : new Node(setup, target.endpoint(), finder::using);
        roles = new RoleMonitor(loop, target.protocol(), options, primary, listeners);
        if (finder == null && options.reconnect()) {
            addListener(roles);
            loop.register(roles);
        }
        setReplicas(List.of());
    }

    private void setReplicas(List<Node> replicas) {
        BitSet all = new BitSet();
        all.set(0, HashSlots.COUNT);
        setSnapshot(snapshot().with(Stream.of(new Shard(primary, replicas, all))));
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
                new RoleCheck(loop, dialers().to(same), Role.REPLICA, target().protocol(), options.connectTimeout());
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
        primary.start(since);
    }

    @Override
    public void terminate(Failure failure) {
        primary.terminate(failure);
        super.terminate(failure);
        if (finder != null) {
            finder.stop();
        }
    }
}
