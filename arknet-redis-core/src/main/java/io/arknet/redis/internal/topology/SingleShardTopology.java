package io.arknet.redis.internal.topology;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.sentinel.Health;
import io.arknet.redis.internal.sentinel.SentinelDialer;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One primary with all the slots, at a fixed address or wherever sentinels name it. Its node never changes.
 *
 * <p>Replicas are listed only on request, and only those that the sentinels see in sync. Their nodes are not started.
 */
public final class SingleShardTopology extends Topology {
    private final Node primary;
    private final RoleMonitor roles;
    private final @Nullable SentinelDialer sentinels;
    private final Map<Address, Node> replicas = new HashMap<>();

    /** @param sentinels null for a fixed address */
    public SingleShardTopology(
            Loop loop,
            ConnectOptions target,
            ClientOptions options,
            DialerFactory dialers,
            @Nullable SentinelDialer sentinels) {
        super(loop, options, dialers, false);
        this.sentinels = sentinels;
        primary = sentinels == null
                ? new Node(nodeSetup, new Address(target.host(), target.port()))
                : new Node(nodeSetup, target.endpoint(), sentinels::using);
        roles = new RoleMonitor(loop, target.protocol(), options, primary, listeners);
        if (sentinels == null && options.reconnect()) {
            addListener(roles);
            loop.register(roles);
        }
        setReplicas(List.of());
    }

    private void setReplicas(List<Node> inSync) {
        BitSet all = new BitSet();
        all.set(0, HashSlots.COUNT);
        setSnapshot(snapshot().with(Stream.of(new Shard(primary, inSync, all))));
    }

    /** Has the snapshot list the replicas, which only sentinels can tell of. Call it before it starts. */
    public void watchReplicas() {
        requireNonNull(sentinels).watchReplicas(this::reviewReplicas);
    }

    /** Whether a node that was listed as a replica is the primary now. */
    public boolean isPromoted(Node replica) {
        return sentinels != null && replica.address().equals(sentinels.primary());
    }

    /** Why the snapshot has no replica, as part of a sentence; null until a sentinel has answered. */
    public @Nullable String whyNoReplica() {
        return sentinels == null || sentinels.primary() == null ? null : sentinels.whyNoReplica();
    }

    private void reviewReplicas() {
        Map<Address, Health> listed = requireNonNull(sentinels).replicas();
        for (Node replica : List.copyOf(replicas.values())) {
            Health health = listed.get(replica.address());
            if (health == Health.DOWN) {
                replica.sever("the sentinels say that the replica " + replica.endpoint() + " is down");
            } else if (health == null && !isPromoted(replica)) {
                listeners.forEach(listener -> listener.onRetired(replica));
                replica.terminate(Failure.CANCELLED);
                replicas.remove(replica.address());
            }
        }
        List<Node> inSync = listed.keySet().stream()
                .filter(address -> listed.get(address) == Health.IN_SYNC)
                .flatMap(this::replicaAt)
                .sorted(Comparator.comparing(Node::endpoint))
                .toList();
        if (!inSync.equals(shard().replicas())) {
            setReplicas(inSync);
            listeners.forEach(TopologyListener::onChanged);
        }
        listeners.forEach(TopologyListener::onTick);
    }

    private Stream<Node> replicaAt(Address address) {
        try {
            return Stream.of(replicas.computeIfAbsent(address, same -> new Node(nodeSetup, address)));
        } catch (IllegalArgumentException notAnAddress) {
            return Stream.empty();
        }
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
        if (sentinels != null) {
            sentinels.stop();
        }
    }
}
