package io.arknet.redis.internal.cluster;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClientStatus;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.routing.Router;
import io.arknet.redis.internal.routing.Service;
import io.arknet.redis.internal.topology.ClusterReport;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The router for a cluster. It joins the topology to the {@link ClusterRouter}, and both to the rest of the client. */
public final class Cluster extends Router implements Recoverable {
    /** How long the first connection waits for all nodes, once it has some. */
    private static final long STRAGGLERS = TimeUnit.SECONDS.toNanos(1);

    private final ClusterTopology topology;
    private final SendQueue front;
    private final ClusterRouter calls;

    private List<Node> primaries = List.of();
    private long mappedAt = Deadlines.NEVER;
    private boolean introduced;

    public Cluster(
            IoThread io,
            ClusterTopology topology,
            ConnectOptions target,
            ClientOptions options,
            Service services,
            Telemetry telemetry) {
        super(io, target, services);
        this.topology = topology;

        front = new SendQueue(io, options);
        calls = new ClusterRouter(io, topology, front, target.readFrom(), telemetry);
    }

    @Override
    public void start() {
        io.register(this);
        topology.addListener(this);
        io.execute(() -> topology.start(io.now()));
    }

    /** The topology has recovered already, if it had started. */
    @Override
    public void recover() {
        calls.recover();
        topology.start(io.now());
        if (mappedAt != Deadlines.NEVER) {
            io.executeUnlessStopped(() -> front.attach(calls));
        }
    }

    @Override
    public void poll() {
        calls.poll();
    }

    @Override
    public void submit(Request<?> request) {
        calls.submit(request, null, true);
    }

    @Override
    public void submitToPrimary(Request<?> request) {
        calls.submit(request, null, false);
    }

    @Override
    protected void adopt(Request<?> request) {
        calls.adopt(request);
    }

    /** That node then has the last word. */
    public void submitTo(Address node, Request<?> request) {
        calls.submit(request, node, false);
    }

    @Override
    public @Nullable Connection sharedConnectionFor(byte[] key) {
        return topology.snapshot().primaryFor(HashSlots.of(key)).connection();
    }

    @Override
    public ClientStatus status() {
        ClusterReport report = topology.report();
        ClusterStatus cluster = report.status(topology.snapshot());
        Stream<Budget> budgets =
                Stream.concat(Stream.of(front.budget()), report.nodes().flatMap(Node::budgets));
        ServerInfo server = report.nodes()
                .map(Node::server)
                .filter(info -> info.name() != null)
                .findFirst()
                .orElse(ServerInfo.UNKNOWN);
        return status(cluster.coveredSlots() == HashSlots.COUNT, server, budgets, cluster);
    }

    @Override
    public void onSlotMoved(int slot) {
        calls.barrier.onSlotMoved(slot);
    }

    @Override
    public void onChanged() {
        if (!topology.snapshot().primaries().containsAll(primaries)) {
            services.onSharedConnectionSuspect();
        }
        primaries = topology.snapshot().primaries();
        topology.nodes().stream().filter(node -> !node.isReachable()).forEach(Node::recall);
        if (mappedAt == Deadlines.NEVER) {
            mappedAt = io.now();
            io.execute(() -> front.attach(calls));
        }
    }

    @Override
    public void onTick() {
        // Reads that wait for a replica may have a better place.
        topology.snapshot().listed().stream()
                .filter(node -> !node.isPrimary() && !node.isReachable())
                .forEach(Node::recall);
        // So may a scan that waits for a node outside the map.
        topology.nodes().stream()
                .filter(node -> !node.isPrimary() && node.isFailing())
                .forEach(Node::recall);
        introduceIfDue();
    }

    @Override
    public void onNoMap(RedisException why) {
        if (!topology.snapshot().isKnown()) {
            front.noteOutage(why);
        }
        reporter().dialFailed(why);
    }

    @Override
    public void onConnected(Node node) {
        reporter().connected(node.endpoint());
        introduceIfDue();
    }

    @Override
    public void onLost(Node node, RedisException why) {

        io.execute(node::recall);
        reporter().lost(node.endpoint(), why);
    }

    @Override
    public void onDialFailed(Node node, RedisException why) {
        if (introduced) {
            reporter().dialFailed(why);
        }
        introduceIfDue();
    }

    /** The first attempt fails if a primary refuses for good, or if none can be reached at the address it announces. */
    private void introduceIfDue() {
        boolean anyConnected = primaries.stream().anyMatch(Node::isConnected);
        boolean allTried =
                topology.snapshot().listed().stream().allMatch(node -> node.isConnected() || node.failure() != null);
        if (introduced || primaries.isEmpty() || !(allTried || (anyConnected && io.now() - mappedAt > STRAGGLERS))) {
            return;
        }
        primaries.stream()
                .map(Node::failure)
                .filter(failure -> failure instanceof HandshakeException || (failure != null && !anyConnected))
                .max(Comparator.comparing(HandshakeException.class::isInstance))
                .ifPresentOrElse(
                        failure -> reporter()
                                .dialFailed(Failure.introduced(
                                        "The cluster announces this address for a primary.", failure)),
                        reporter()::ready);
        introduced = true;
    }

    @Override
    public void shutAdmission() {
        front.refuse(CLOSED);
        services.refuse(CLOSED);
    }

    @Override
    public void drain(Runnable whenIdle) {
        calls.endBlocking(CLOSED);
        services.drain(CLOSED, () -> calls.drain(whenIdle));
    }

    @Override
    public void terminate() {
        calls.terminate(CLOSED);
        topology.terminate(CLOSED);
        end(CLOSED);
    }
}
