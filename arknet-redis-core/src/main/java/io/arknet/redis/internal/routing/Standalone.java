package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClientStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.DirectSockets;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.RoleMonitor;
import io.arknet.redis.internal.topology.SingleShardTopology;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The router for a single primary, at a fixed address or wherever its dialer finds it. If that address is a cluster's node, it passes everything on to a router for the cluster. */
public final class Standalone extends Router {
    private final ClientOptions options;
    private final SingleShardTopology topology;
    private final Node node;
    private final RoleMonitor roles;
    private final Function<ClusterTopology, Router> clusterRouter;
    private volatile @Nullable Router successor;

    /** The successor from before it may take calls, so that a handover which is repeated after an error makes only one. */
    private @Nullable Router incoming;

    private volatile boolean closed;
    private Failure ending = CLOSED;

    public Standalone(
            IoThread io,
            SingleShardTopology topology,
            ConnectOptions target,
            ClientOptions options,
            Service services,
            Function<ClusterTopology, Router> clusterRouter) {
        super(io, target, services);
        this.clusterRouter = clusterRouter;
        this.options = options;
        this.topology = topology;
        this.node = topology.primary();
        this.roles = topology.roles();
    }

    @Override
    public void start() {
        long since = io.now();
        topology.addListener(this);
        io.execute(() -> topology.start(since));
    }

    @Override
    public void submit(Request<?> request) {
        Router cluster = successor;
        if (cluster != null) {
            cluster.submit(request);
            return;
        }
        roles.note(request);
        if (!DirectSockets.suit(request) || !node.runDirectly(request)) {
            node.sendQueue().submit(request);
        }
    }

    @Override
    public @Nullable Connection sharedConnectionFor(byte[] key) {
        return successor == null ? node.connection() : successor.sharedConnectionFor(key);
    }

    @Override
    public Router current() {
        return Objects.requireNonNullElse(successor, this);
    }

    @Override
    public void onClusterFound(ClusterTopology found) {
        Router cluster = incoming == null ? clusterRouter.apply(found) : incoming;
        incoming = cluster;
        cluster.inherit(this);
        cluster.start();
        node.sendQueue().forwardTo(cluster, cluster::adopt);
        successor = cluster;
        if (closed) {
            cluster.shutAdmission();
        }
        topology.removeListener(this);
    }

    @Override
    public ClientStatus status() {
        return successor != null ? successor.status() : status(node.isConnected(), node.server(), node.budgets(), null);
    }

    @Override
    public void onConnected(Node which) {
        if (which == node) {
            reporter().connected(target.endpoint());
            reporter().ready();
        }
    }

    @Override
    public void onLost(Node which, RedisException why) {
        if (which == node) {
            reporter().lost(target.endpoint(), why);
            endUnlessReconnecting(why);
        }
    }

    @Override
    public void onDialFailed(Node which, RedisException why) {
        if (which == node) {
            reporter().dialFailed(why);
            endUnlessReconnecting(why);
        }
    }

    private void endUnlessReconnecting(RedisException why) {
        if (!options.reconnect()) {
            ending = Failure.notReconnecting(why);
            shutdown().terminate();
        }
    }

    @Override
    public void shutAdmission() {
        closed = true;
        node.refuse(CLOSED);
        services.refuse(CLOSED);
        if (successor != null) {
            successor.shutAdmission();
        }
    }

    @Override
    public void drain(Runnable whenIdle) {
        if (successor != null) {
            successor.drain(whenIdle);
            return;
        }
        node.endBlocking(CLOSED);
        // The node is also idle once a cluster has taken its calls over.
        Runnable whenNodeIdle = () -> {
            if (successor == null) {
                whenIdle.run();
            } else {
                successor.drain(whenIdle);
            }
        };
        services.drain(CLOSED, () -> node.drain(CLOSED, whenNodeIdle));
    }

    @Override
    public void terminate() {
        if (successor != null) {
            successor.terminate();
            return;
        }
        topology.terminate(ending);
        end(ending);
    }
}
