package io.arknet.redis.internal.cluster;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Courier;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outbox;
import io.arknet.redis.internal.connection.PopUndo;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.connection.Wire;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.routing.Router;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.Shard;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends calls to their nodes.
 *
 * <p>Calls arrive in order through one outbox, the front, and give its budget back at once. From then on they count
 * against the nodes that they go to, so a sick node fills only its own. All of this runs on the IO thread, often inside
 * a node's outbox or connection, so anything that writes is left to a task.
 */
final class Traffic implements Wire {
    final Answers answers;
    private final Loop loop;
    private final ClientOptions options;
    private final ReadFrom readFrom;
    private final ClusterTopology topology;
    private final Outbox front;
    private final Gates gates;
    private final Preflight preflight;
    private final ClusterScan scans;
    private final List<Outbox> touched = new ArrayList<>();
    private final OpenCalls calls = new OpenCalls();
    private volatile boolean recallLost;
    private long sequence;
    private boolean awaitsRoom;
    private @Nullable Runnable whenIdle;
    private @Nullable Failure blockingRefusal;

    Traffic(Loop loop, ClusterTopology topology, Outbox front, ReadFrom readFrom, Telemetry telemetry) {
        this.loop = loop;
        this.topology = topology;
        this.options = front.options();
        this.readFrom = readFrom;
        this.front = front;
        this.gates = new Gates(loop, this::resend);
        NodeViews views = new NodeViews(topology);
        this.preflight = new Preflight(loop, topology, views, this::start, this::flushAndAdmit);
        this.scans = new ClusterScan(topology, views);
        this.answers = new Answers(this, gates, topology, telemetry);
    }

    long now() {
        return loop.now();
    }

    /** Runs something on the IO thread, from any thread, and then looks at the gates. */
    void later(Runnable task) {
        loop.executeUnlessStopped(() -> {
            task.run();
            gates.requestReview();
            preflight.requestReview();
        });
    }

    /** Stops what is under way for a call that has failed. For any thread. */
    void recall(Dispatch call) {
        try {
            later(call::abandonLegs);
        } catch (VirtualMachineError noStackOrHeap) {
            recallLost = true;
        }
    }

    /** Makes up for a recall that could not be handed over, which would leave a cancelled pop blocked. */
    void poll() {
        if (recallLost) {
            recallLost = false;
            for (Dispatch call = calls.newest(); call != null; call = call.older) {
                if (call.request().hasFailed()) {
                    recall(call);
                }
            }
        }
    }

    /** Fails every open call, since any of them may have lost a piece, and starts again with nothing in flight. */
    void recover() {
        for (Dispatch call = calls.newest(); call != null; call = calls.newest()) {
            call.abort();
            calls.remove(call);
        }
        preflight.clear();
        gates.clear();
        touched.clear();
        topology.nodes().forEach(member -> member.parked().releaseAll());
        awaitsRoom = false;
    }

    @Override
    public void offer(Request<?> request) {
        if (request.isSettled()) {
            return;
        }
        Dispatch call = (Dispatch) Courier.of(request);
        calls.add(call);
        if (preflight.holds(call)) {
            front.countAsQueued(request);
        } else {
            start(call);
        }
    }

    @Override
    public boolean defers(Request<?> request) {
        if (preflight.isFullFor(request.origin())) {
            return true;
        }
        boolean lacksRoom = shouldWaitForRoom(request);
        awaitsRoom |= lacksRoom;
        return lacksRoom;
    }

    /**
     * A call holds more heap once it is routed, so it waits in the front while a node that answers has no room for it.
     * When the front is nearly full too, such calls go on and fail, which leaves room for those to other nodes.
     */
    private boolean shouldWaitForRoom(Request<?> request) {
        // The nodes share one queue space.
        if (request.hasNothingBehindIt()
                || !topology.snapshot().primaries().get(0).parked().isQueueShort()
                || front.budget().isQueueNearlyFull()) {
            return false;
        }
        int slot =
                request.size() == 1 && readFrom == ReadFrom.PRIMARY ? HashSlots.of(request.command(0)) : HashSlots.NONE;
        List<Node> destinations = slot < 0
                ? topology.snapshot().listed()
                : List.of(topology.snapshot().primaryFor(slot));
        return destinations.stream()
                .anyMatch(node -> node.isReachable() && !node.outbox().budget().fitsBehindQueue(request));
    }

    /** Whether a pop that waited for a connection has had its slot's gate close meanwhile, on an earlier call perhaps. */
    boolean wouldOvertake(Piece piece) {
        return piece.isLoneBlocking() && !piece.hasWaited && gates.holdsUp(piece);
    }

    /** Returns an element that a pop took for a caller who had gone. */
    void putBack(CommandSpec<?> undo) {
        Request<?> request = new PopUndo(undo);
        request.prepare(Deadlines.after(loop.now(), options.commandTimeout()), null);
        request.entrustTo(new Dispatch(request, this, null, false));
        front.submit(request);
    }

    private void start(Dispatch call) {
        Request<?> request = call.request();
        call.begin();
        List<Piece> pieces = call.isOver() ? List.of() : Plan.of(call, topology, scans, options);
        boolean toReplica = readFrom != ReadFrom.PRIMARY && call.mayUseReplica && request.suitsReplica();
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            piece.sequence = sequence++;
            piece.wantsReplica = toReplica && piece.slot >= 0 && piece.node == null;
        }
        if (!call.isOver() && !sendDirectly(call, pieces)) {
            send(call, pieces, true);
        }
        call.endOne();
    }

    /** The usual call, without the collections that {@link #send} needs: one piece, and nothing in its way. */
    private boolean sendDirectly(Dispatch call, List<Piece> pieces) {
        Piece piece = pieces.get(0);
        Node member = pieces.size() > 1 || call.blocks() || gates.holdsUp(piece) ? null : destinationOf(piece);
        if (member == null) {
            return false;
        }
        Outbox outbox = member.outbox();
        if (outbox.lackOfRoomFor(call.request()) != null || member.parked().isExhausted()) {
            return false;
        }
        call.expect(1);
        Leg leg = call.newLeg(member, pieces);
        gates.onSent(piece);
        outbox.adopt(leg);
        touch(outbox);
        return true;
    }

    /** The gate has let go of the pieces, and they hold their call open until this has taken them over. */
    private void resend(List<Piece> pieces) {
        sendSoon(pieces);
        pieces.forEach(piece -> piece.dispatch.endOne());
    }

    /** For pieces of one call that has been accepted. */
    void sendSoon(List<Piece> pieces) {
        if (touched.isEmpty()) {
            loop.execute(this::flush);
        }
        send(pieces.get(0).dispatch, pieces, false);
    }

    /** Sends all of the pieces, or else none and notes the failure. */
    private void send(Dispatch call, List<Piece> pieces, boolean fresh) {
        List<Piece> held = new ArrayList<>();
        Map<Node, List<Piece>> shares = new LinkedHashMap<>();
        for (Piece piece : pieces) {
            Node member = fresh && gates.holdsUp(piece) ? null : destinationOf(piece);
            if (call.isOver()) {
                return;
            } else if (member == null) {
                held.add(piece);
            } else {
                shares.computeIfAbsent(member, same -> new ArrayList<>()).add(piece);
            }
        }
        List<Leg> legs = new ArrayList<>(shares.size());
        shares.forEach((member, share) -> legs.add(call.newLeg(member, share)));
        Failure refused = fresh ? lackOfRoom(call, legs, held) : null;
        refused = blockingRefusal != null && legs.stream().anyMatch(Leg::waitsForData) ? blockingRefusal : refused;
        if (refused == null) {
            call.expect(pieces.size());
            held.forEach(piece -> gates.park(
                    piece,
                    topology.snapshot().primaryFor(piece.slot),
                    piece.wantsReplica ? RetryPolicy.LONGEST_PAUSE : 0));
        } else {
            call.expect(pieces.size() - held.size());
            call.noteFailure(refused);
        }
        for (Leg leg : legs) {
            leg.pieces().forEach(gates::onSent);
            if (refused == null) {
                Outbox outbox = leg.member.outbox();
                outbox.adopt(leg);
                touch(outbox);
            } else {
                leg.fail(refused);
            }
        }
    }

    /** Null if it has to wait for one, or its call has failed for want of one. */
    private @Nullable Node destinationOf(Piece piece) {
        Node asked = piece.askAt == null ? null : topology.find(piece.askAt);
        if (asked != null) {
            return asked;
        }
        if (piece.node != null) {
            Node chosen = topology.find(piece.node);
            boolean suits = chosen != null && (chosen.isPrimary() || (piece.takesUnlistedNode && !chosen.isFailing()));
            if (piece.slot >= 0 && !suits) {
                return topology.snapshot().primaryFor(piece.slot);
            }
            if (chosen == null) {
                piece.dispatch.noteFailure(
                        new Failure(ErrorCode.NOT_CONNECTED, "the cluster has no node " + piece.node));
            }
            return chosen;
        }
        Shard shard = topology.snapshot().shardFor(piece.slot);
        return piece.wantsReplica ? replicaFor(piece, shard) : shard.primary();
    }

    /** Takes turns among calls, but not within one, whose reads should not go back in time. */
    private @Nullable Node replicaFor(Piece piece, Shard shard) {
        int turn = System.identityHashCode(piece.dispatch) >>> 1;
        Node reader = shard.readerFor(readFrom, turn, Node::isReachable);
        if (reader != null) {
            return reader;
        }
        List<Node> replicas = shard.replicas();
        if (replicas.isEmpty()) {
            topology.refreshSoon();
            piece.dispatch.noteObstacle(
                    shard.primary().address() + " has no replica; add one, or set read_from: replica_preferred");
            return null;
        }
        return replicas.get(turn % replicas.size());
    }

    private @Nullable Failure lackOfRoom(Dispatch call, List<Leg> legs, List<Piece> held) {
        Set<Node> owners = new HashSet<>();
        for (Leg leg : legs) {
            Failure full = leg.member.outbox().lackOfRoomFor(leg);
            if (full != null) {
                return leg.at(full);
            }
            owners.add(leg.member);
        }
        for (Piece piece : held) {
            owners.add(topology.snapshot().primaryFor(piece.slot));
        }
        for (Node owner : owners) {
            if (owner.parked().isExhausted() && !call.request().hasNothingBehindIt()) {
                String reason = "the queue is full of calls that wait for " + owner.address()
                        + " to take them; make fewer calls at once or raise max_queued_bytes";
                return new Failure(ErrorCode.QUEUE_FULL, reason);
            }
        }
        return null;
    }

    void onSlotMoved(int slot) {
        gates.onSlotMoved(slot);
    }

    void onEnded(Dispatch call) {
        calls.remove(call);
        if (awaitsRoom) {
            awaitsRoom = false;
            later(front::pump);
        }
        if (calls.newest() == null && whenIdle != null) {
            later(this::reportIfIdle);
        }
    }

    /** Fails the blocking commands, present and future. */
    void endBlocking(Failure failure) {
        blockingRefusal = failure;
        front.failBlocked(failure);
    }

    /** Reports when every accepted call has ended, and what abandoned pops have taken has been put back. */
    void drain(Runnable idle) {
        whenNoCallIsOpen(() -> drain(topology.nodes().iterator(), idle));
    }

    private void drain(Iterator<Node> nodes, Runnable idle) {
        if (nodes.hasNext()) {
            nodes.next().drain(Router.CLOSED, () -> later(() -> drain(nodes, idle)));
        } else {
            whenNoCallIsOpen(idle);
        }
    }

    private void whenNoCallIsOpen(Runnable idle) {
        whenIdle = idle;
        reportIfIdle();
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
        gates.terminate(failure);
    }

    private void touch(Outbox outbox) {
        if (!touched.contains(outbox)) {
            touched.add(outbox);
        }
    }

    @Override
    public void flush() {
        while (!touched.isEmpty()) {
            touched.remove(touched.size() - 1).pump();
        }
    }

    /** For calls that have given the front's budget back while the front was not writing. */
    private void flushAndAdmit() {
        flush();
        front.pump();
    }

    @Override
    public void failBlocked(Failure failure) {
        topology.nodes().forEach(member -> member.endBlocking(failure));
    }

    @Override
    public boolean isWritable() {
        return true;
    }

    @Override
    public boolean isIdle() {
        return false;
    }

    /** An abandoned call recalls its own legs. */
    @Override
    public void sweep() {}
}
