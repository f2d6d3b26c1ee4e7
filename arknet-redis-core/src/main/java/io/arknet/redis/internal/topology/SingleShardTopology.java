package io.arknet.redis.internal.topology;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.sentinel.SentinelDialer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One primary with all the slots, at a fixed address or wherever sentinels name it. Its node never changes. */
public final class SingleShardTopology extends Topology {
    private final Node primary;
    private final RoleMonitor roles;
    private final @Nullable SentinelDialer sentinels;

    SingleShardTopology(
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

    private void setReplicas(List<Node> replicas) {
        BitSet all = new BitSet();
        all.set(0, HashSlots.COUNT);
        setSnapshot(snapshot().with(Stream.of(new Shard(primary, replicas, all))));
    }

    /** For any thread. */
    public Node primary() {
        return primary;
    }

    /** For any thread. */
    public RoleMonitor roles() {
        return roles;
    }

    public @Nullable SentinelDialer sentinels() {
        return sentinels;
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
