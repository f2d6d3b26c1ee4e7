package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.DirectSockets;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.Wire;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.routing.ReplicaSelector;
import io.arknet.redis.internal.routing.Router;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.Shard;
import io.arknet.redis.internal.topology.TopologySnapshot;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends calls to their nodes; {@link ClusterCall} describes their way.
 *
 * <p>Calls arrive in order through one send queue, the front, and give its budget back at once. From then on they count
 * against the nodes that they go to, so a sick node fills only its own. All of this runs on the IO thread, often inside
 * a node's send queue or connection, so anything that writes is left to a task.
 */
final class ClusterRouter implements Wire {
    final RedirectHandler redirects;
    final SlotBarrier barrier;
    private final Loop loop;
    private final ClientOptions options;
    private final ReadFrom readFrom;
    private final ClusterTopology topology;
    private final SendQueue front;
    private final Preflight preflight;
    private final ClusterScan scans;
    private final ReplicaSelector replicas;
    private final List<SendQueue> unflushed = new ArrayList<>();
    private final OpenCalls calls = new OpenCalls();
    private volatile boolean cancellationLost;
    private long sequence;
    private boolean awaitsRoom;
    private @Nullable Runnable whenIdle;
    private @Nullable Failure blockingRefusal;

    ClusterRouter(Loop loop, ClusterTopology topology, SendQueue front, ReadFrom readFrom, Telemetry telemetry) {
        this.loop = loop;
        this.topology = topology;
        this.options = front.options();
        this.readFrom = readFrom;
        this.front = front;
        this.replicas = new ReplicaSelector(loop, topology, options);
        this.barrier = new SlotBarrier(loop, this::resend);
        NodeViews views = new NodeViews(topology);
        this.preflight = new Preflight(loop, topology, views, this::start, this::flushAndAdmit);
        this.scans = new ClusterScan(topology, views);
        this.redirects = new RedirectHandler(this, barrier, topology, telemetry);
    }

    long now() {
        return loop.now();
    }

    long nextSequence() {
        return sequence++;
    }

    /** For any thread. */
    void submit(Request<?> request, @Nullable Address chosenNode, boolean mayUseReplica) {
        boolean toReplica = mayUseReplica && readFrom != ReadFrom.PRIMARY && request.suitsReplica();
        if (toReplica || chosenNode != null || !runOnDirectSocket(request)) {
            request.delegateTo(new ClusterCall(request, this, chosenNode, toReplica));
            front.submit(request);
        }
    }

    /**
     * Only for one command on one slot, whose redirect proves that it did not run, and with no call ahead of it. A
     * pipeline would keep the redirect as its command's result.
     */
    private boolean runOnDirectSocket(Request<?> request) {
        if (!CommandSplitter.isSingle(request)
                || !DirectSockets.suit(request)
                || !front.isIdle()
                || calls.anyHoldsLaterCalls()) {
            return false;
        }
        int slot = HashSlots.of(request.command(0));
        return slot >= 0
                && !request.command(0).is(Trait.SCRIPT)
                && topology.snapshot().primaryFor(slot).runDirectly(request);
    }

    /** Takes a call that was made before the server was known to be a cluster. */
    void adopt(Request<?> request) {
        request.delegateTo(new ClusterCall(request, this, null, false));
        front.adopt(request);
    }

    @Override
    public boolean defers(Request<?> request) {
        boolean lacksRoom = shouldWaitForRoom(request);
        awaitsRoom |= lacksRoom;
        return lacksRoom || preflight.isFullFor(request.origin());
    }

    /**
     * A call holds more heap once it is routed, so it waits in the front while a node that answers has no room for it.
     * When the front is nearly full too, such calls go on and fail, which leaves room for those to other nodes.
     */
    private boolean shouldWaitForRoom(Request<?> request) {
        TopologySnapshot map = topology.snapshot();
        // The nodes share one queue space, so any of them can be asked.
        if (request.hasNothingBehindIt()
                || !map.primaries().get(0).parked().isQueueShort()
                || front.budget().isQueueNearlyFull()) {
            return false;
        }
        int slot =
                request.size() == 1 && readFrom == ReadFrom.PRIMARY ? HashSlots.of(request.command(0)) : HashSlots.NONE;
        List<Node> destinations = slot < 0 ? map.listed() : List.of(map.primaryFor(slot));
        return destinations.stream()
                .anyMatch(
                        node -> node.isReachable() && !node.sendQueue().budget().fitsBehindQueue(request));
    }

    @Override
    public void offer(Request<?> request) {
        if (request.isSettled()) {
            return;
        }
        ClusterCall call = (ClusterCall) requireNonNull(request.delegate());
        calls.add(call);
        if (preflight.holds(call)) {
            front.countAsQueued(request);
        } else {
            start(call);
        }
    }

    private void start(ClusterCall call) {
        call.request.releaseBudget();
        call.noteDelay("it waited for earlier calls on its slot, which is moving");
        List<SubCommand> commands =
                call.hasFailed() ? List.of() : CommandSplitter.split(call, topology, scans, options);
        if (commands.size() != 1 || !sendDirectly(call, commands)) {
            route(call, commands, true);
        }
        call.endPart();
    }

    /** The usual call, without the collections that {@link #route} needs: one sub-command, and nothing in its way. */
    private boolean sendDirectly(ClusterCall call, List<SubCommand> commands) {
        SubCommand command = commands.get(0);
        Node node = call.hasFailed() || call.blocks() || barrier.holdsUp(command) ? null : destinationOf(command);
        if (node == null
                || node.sendQueue().lackOfRoomFor(call.request) != null
                || node.parked().isExhausted()) {
            return false;
        }
        send(call, new NodeRequest(call, node, commands));
        return true;
    }

    /** Sends sub-commands of one call that has been started, or ends them if it has failed. */
    void resend(List<SubCommand> commands) {
        if (unflushed.isEmpty()) {
            loop.execute(this::flush);
        }
        route(commands.get(0).call, commands, false);
    }

    /** Sends or holds back every sub-command, or else fails the call and sends none. Only a new call can lack room. */
    private void route(ClusterCall call, List<SubCommand> commands, boolean isNew) {
        List<SubCommand> heldBack = new ArrayList<>();
        Map<Node, List<SubCommand>> byNode = new LinkedHashMap<>();
        for (SubCommand command : commands) {
            Node node = call.hasFailed() || (isNew && barrier.holdsUp(command)) ? null : destinationOf(command);
            (node == null ? heldBack : byNode.computeIfAbsent(node, same -> new ArrayList<>())).add(command);
        }
        List<NodeRequest> requests = new ArrayList<>(byNode.size());
        byNode.forEach((node, share) -> requests.add(new NodeRequest(call, node, share)));
        if (blockingRefusal != null && requests.stream().anyMatch(NodeRequest::waitsForData)) {
            call.noteFailure(blockingRefusal);
        } else if (isNew && !call.hasFailed()) {
            failUnlessThereIsRoom(call, requests, heldBack);
        }
        if (call.hasFailed()) {
            commands.forEach(command -> redirects.onFailed(command, false));
        } else {
            heldBack.forEach(redirects::onHeldBack);
            requests.forEach(request -> send(call, request));
        }
    }

    private void send(ClusterCall call, NodeRequest request) {
        call.add(request);
        redirects.onSent(request.commands, request.node);
        SendQueue sendQueue = request.node.sendQueue();
        sendQueue.adopt(request);
        if (!unflushed.contains(sendQueue)) {
            unflushed.add(sendQueue);
        }
    }

    /** Null if the sub-command has to wait for a replica, or if its call has failed for want of a node. */
    private @Nullable Node destinationOf(SubCommand command) {
        Address askedNode = command.askedNode();
        Node asked = askedNode == null ? null : topology.find(askedNode);
        if (asked != null) {
            return asked;
        }
        if (command.pin != null) {
            return pinnedNode(command, command.pin.node());
        }
        Shard shard = topology.snapshot().shardFor(command.slot());
        return command.wantsReplica() ? replicaFor(command, shard) : shard.primary();
    }

    private @Nullable Node pinnedNode(SubCommand command, Address address) {
        Node node = topology.find(address);
        boolean suits = node != null
                && (node.isPrimary() || (command.isPinned(SubCommand.Pin.Kind.WHILE_ANSWERING) && !node.isFailing()));
        if (command.slot() >= 0 && !suits) {
            return topology.snapshot().primaryFor(command.slot());
        }
        if (node == null) {
            command.call.noteFailure(new Failure(ErrorCode.NOT_CONNECTED, "the cluster has no node " + address));
        }
        return node;
    }

    /** Takes turns among calls, but not within one, whose reads should not go back in time. */
    private @Nullable Node replicaFor(SubCommand command, Shard shard) {
        Node reader = replicas.readerFor(shard, System.identityHashCode(command.call));
        if (reader == null) {
            topology.refreshSoon();
            command.call.noteDelay(replicas.lackIn(shard));
            Failure refusal = replicas.refusalFor(shard);
            if (refusal != null && command.state() == SubCommand.State.NEW) {
                command.call.noteFailure(refusal);
            }
        }
        return reader;
    }

    private void failUnlessThereIsRoom(ClusterCall call, List<NodeRequest> requests, List<SubCommand> heldBack) {
        Set<Node> owners = new HashSet<>();
        for (NodeRequest request : requests) {
            Failure full = request.node.sendQueue().lackOfRoomFor(request);
            if (full != null) {
                call.noteFailure(request.atNode(full));
            }
            owners.add(request.node);
        }
        heldBack.forEach(command -> owners.add(topology.snapshot().primaryFor(command.slot())));
        for (Node owner : owners) {
            if (owner.parked().isExhausted() && !call.request.hasNothingBehindIt()) {
                String reason = "the queue is full of calls that wait for " + owner.address()
                        + " to take them; make fewer calls at once or raise max_queued_bytes";
                call.noteFailure(new Failure(ErrorCode.QUEUE_FULL, reason));
            }
        }
    }

    @Override
    public void flush() {
        while (!unflushed.isEmpty()) {
            unflushed.remove(unflushed.size() - 1).pump();
        }
    }

    /** After calls have left the preflight, which their threads' later calls may be waiting for. */
    private void flushAndAdmit() {
        flush();
        front.pump();
    }

    void onEnded(ClusterCall call) {
        calls.remove(call);
        if (awaitsRoom) {
            awaitsRoom = false;
            later(front::pump);
        }
        if (calls.newest() == null && whenIdle != null) {
            later(this::reportIfIdle);
        }
    }

    /** Stops what is under way for a call that has failed. For any thread. */
    void cancel(ClusterCall call) {
        try {
            later(call::abandonNodeRequests);
        } catch (VirtualMachineError noStackOrHeap) {
            cancellationLost = true;
        }
    }

    /** Makes up for a cancellation that could not be handed over, which would leave a cancelled pop blocked. */
    void poll() {
        if (cancellationLost) {
            cancellationLost = false;
            for (ClusterCall call = calls.newest(); call != null; call = call.older) {
                if (call.request.hasFailed()) {
                    cancel(call);
                }
            }
        }
    }

    /** Runs something on the IO thread, from any thread, and then looks at the calls that wait. */
    private void later(Runnable task) {
        loop.executeUnlessStopped(() -> {
            task.run();
            barrier.requestReview();
            preflight.requestReview();
        });
    }

    /** Fails every open call, since any of them may have lost a sub-command, and starts again with nothing in flight. */
    void recover() {
        for (ClusterCall call = calls.newest(); call != null; call = calls.newest()) {
            call.abort();
            calls.remove(call);
        }
        preflight.clear();
        barrier.clear();
        unflushed.clear();
        topology.nodes().forEach(node -> node.parked().releaseAll());
    }

    /** Fails the commands that wait for data, present and future. */
    void endBlocking(Failure failure) {
        blockingRefusal = failure;
        front.failBlocked(failure);
    }

    @Override
    public void failBlocked(Failure failure) {
        topology.nodes().forEach(node -> node.endBlocking(failure));
    }

    /** Reports when every accepted call has ended, and what abandoned pops have taken has been put back. */
    void drain(Runnable idle) {
        whenIdle = () -> drain(topology.nodes().iterator(), idle);
        reportIfIdle();
    }

    private void drain(Iterator<Node> nodes, Runnable idle) {
        if (nodes.hasNext()) {
            nodes.next().drain(Router.CLOSED, () -> later(() -> drain(nodes, idle)));
        } else {
            idle.run();
        }
    }

    /** The front is asked each time, because the end of one part of a large pipeline puts the next there. */
    private void reportIfIdle() {
        front.drain(Router.CLOSED, () -> {
            Runnable idle = whenIdle;
            if (calls.newest() == null && idle != null) {
                whenIdle = null;
                idle.run();
            }
        });
    }

    void terminate(Failure failure) {
        whenIdle = null;
        front.terminate(failure);
        preflight.terminate(failure);
        for (SubCommand waiting : barrier.removeAll()) {
            waiting.call.noteFailure(failure);
            redirects.onFailed(waiting, false);
        }
    }

    @Override
    public boolean isWritable() {
        return true;
    }

    @Override
    public boolean isIdle() {
        return false;
    }

    /** An abandoned call abandons its own node requests. */
    @Override
    public void sweep() {}
}
