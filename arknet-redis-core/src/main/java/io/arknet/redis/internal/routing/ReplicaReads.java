package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.Shard;
import io.arknet.redis.internal.topology.SingleShardTopology;
import io.arknet.redis.internal.topology.TopologyListener;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a single shard's reads to the send queue of the node that {@link ReplicaSelector} chooses. When the choice
 * changes, the reads that are unwritten, refused or lost with their connection follow it.
 *
 * <p>Each client keeps one random turn, so that it stays with one replica while many clients spread over them.
 */
public final class ReplicaReads implements RequestSink, Service, TopologyListener, Recoverable, Request.Delegate {
    private final Loop loop;
    private final SingleShardTopology topology;
    private final ReplicaSelector selector;
    private final int turn = ThreadLocalRandom.current().nextInt();

    /** It never has a connection. Reads wait here while no node can take them. */
    private final SendQueue waiting;

    /** The replicas whose failure has been logged since they last worked. */
    private final Set<Node> logged = new HashSet<>();

    private volatile SendQueue chosen;

    /** All that it may choose but the primary's, which is the router's to count and to drain. */
    private volatile List<SendQueue> queues;

    private volatile @Nullable Failure timeout;
    private volatile @Nullable Failure lack;
    private volatile @Nullable Failure refusal;
    private @Nullable Runnable whenIdle;

    /** Make it before the topology starts. */
    public ReplicaReads(Loop loop, SingleShardTopology topology, ClientOptions options) {
        this.loop = loop;
        this.topology = topology;
        selector = new ReplicaSelector(loop, topology, options);
        waiting = new SendQueue(loop, options);
        chosen = waiting;
        queues = List.of(waiting);
        topology.watchReplicas();
        topology.addListener(this);
        loop.register(this);
    }

    @Override
    public void submit(Request<?> request) {
        Failure none = lack;
        if (none == null || refusal != null || request.size() == 0) {
            request.delegateTo(this);
            chosen.submit(request);
        } else {
            request.fail(none);
        }
    }

    /** Also catches a read that was submitted just as the choice changed, and the end of a replica's rest. */
    @Override
    public void poll() {
        Shard shard = topology.shard();
        Node reader = selector.readerFor(shard, turn);
        // A replica may turn up before the primary does, and reads cannot be picked out of the primary's queue.
        SendQueue next =
                reader == null || (!reader.isConnected() && reader.longOutage() == null) ? waiting : reader.sendQueue();
        timeout = reader == null ? new Failure(ErrorCode.TIMEOUT, selector.lackIn(shard)) : null;
        lack = reader == null ? selector.refusalFor(shard) : null;
        waiting.detach(reader == null ? null : reader.failure(), loop.now());
        queues = Stream.concat(Stream.of(waiting), topology.nodes().stream().map(Node::sendQueue))
                .toList();
        Failure refused = refusal;
        if (refused != null) {
            refuse(refused);
        }
        chosen = next;
        queues.stream().filter(queue -> queue != next).forEach(queue -> queue.moveUnwritten(next::adopt));
        next.pump();
        Runnable idle = whenIdle;
        if (idle != null && budgets().allMatch(budget -> budget.commands() == 0)) {
            whenIdle = null;
            idle.run();
        }
    }

    /** In a task of its own, because a send queue or a connection is in the middle of its work. */
    private void chooseSoon() {
        loop.executeUnlessStopped(this::poll);
    }

    @Override
    public void onTick() {
        poll();
    }

    @Override
    public void onConnected(Node node) {
        logged.remove(node);
        chooseSoon();
    }

    @Override
    public void onLost(Node node, RedisException why) {
        chooseSoon();
    }

    @Override
    public void onRefused(Node node) {
        if (!node.isPrimary() && !node.isResting()) {
            node.rest();
            chooseSoon();
        }
    }

    @Override
    public void onDialFailed(Node node, RedisException why) {
        if (topology.shard().replicas().contains(node) && logged.add(node)) {
            Log.warn(Log.CLIENT, "The replica " + node.endpoint() + " cannot be read from. " + why.getMessage(), null);
        }
    }

    @Override
    public void onRetired(Node node) {
        logged.remove(node);
    }

    @Override
    public @Nullable Failure timeout() {
        return timeout;
    }

    /** The read's own send queue hears of it. */
    @Override
    public void cancel() {}

    /** The next poll works everything out afresh. */
    @Override
    public void recover() {}

    @Override
    public Stream<Budget> budgets() {
        return queues.stream().map(SendQueue::budget);
    }

    @Override
    public void refuse(Failure failure) {
        refusal = failure;
        queues.forEach(queue -> queue.refuse(failure));
    }

    /** The queues are not drained one by one, because a read may move to one that has been. */
    @Override
    public void drain(Failure failure, Runnable idle) {
        whenIdle = idle;
        poll();
    }

    @Override
    public void terminate(Failure failure) {
        whenIdle = null;
        loop.unregister(this);
        waiting.terminate(failure);
    }
}
