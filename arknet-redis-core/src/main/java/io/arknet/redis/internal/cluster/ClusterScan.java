package io.arknet.redis.internal.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyBuilder;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code SCAN} over a whole cluster, as a series of {@link ScanPass}es.
 *
 * <p>The cursor is still a number: the node's own cursor, and an id for the pass. The client remembers recent passes by
 * their ids. While no slot moves they also follow from the slot map, so another client can go on with the cursor. An id
 * that means nothing starts the scan over, which repeats keys as a scan may, instead of skipping some.
 */
final class ClusterScan {
    private static final int ID_BITS = 28;
    private static final int LARGEST_ID = (1 << ID_BITS) - 1;
    private static final int MOST_REMEMBERED = 512;

    /** Beyond two passes for each primary. Only a slot that never rests, or is claimed by nobody, uses them up. */
    private static final int MOST_EXTRA_PASSES = 100;

    /** A further pass returns only a few slots' keys, and must be over before they move again. */
    private static final String COUNT_OF_FURTHER_PASS = "1000";

    private final ClusterTopology topology;
    private final NodeViews views;
    private final Map<Integer, ScanPass> remembered = new LinkedHashMap<>(16, 0.75f, true);

    ClusterScan(ClusterTopology topology, NodeViews views) {
        this.topology = topology;
        this.views = views;
    }

    /** The sub-command that fetches the command's page. Null unless its cursor is a number. */
    @Nullable
    SubCommand pageFor(ClusterCall call, CommandSpec<?> scan, Consumer<ReplyReader> receiver) {
        String text = new String(scan.argument(1), ISO_8859_1);
        if (!text.matches("\\d{1,30}")) {
            return null;
        }
        BigInteger cursor = new BigInteger(text);
        ScanPass pass = cursor.signum() == 0 ? null : find(cursor.intValue() & LARGEST_ID);
        return pass == null
                ? new Page(call, scan, passByMap(0, allSlots()), BigInteger.ZERO, receiver)
                : new Page(call, scan, pass, cursor.shiftRight(ID_BITS), receiver);
    }

    private @Nullable ScanPass find(int id) {
        ScanPass known = remembered.get(id);
        if (known != null) {
            return known;
        }
        BitSet assigned = topology.snapshot().assignedSlots();
        BitSet pending = allSlots();
        for (int number = 0;
                !pending.isEmpty() && number <= topology.snapshot().primaries().size();
                number++) {
            ScanPass pass = passByMap(number, pending);
            if (idOf(pass) == id) {
                return pass;
            }
            pending = pass.pendingAfter(assigned);
        }
        return null;
    }

    private ScanPass passByMap(int number, BitSet pending) {
        int slot = pending.nextSetBit(topology.snapshot().assignedSlots().nextSetBit(0));
        Node owner = topology.snapshot().primaryFor(slot);
        return ScanPass.over(number, owner.address(), topology.snapshot().slotsOf(owner), pending, Map.of());
    }

    private static BitSet allSlots() {
        BitSet all = new BitSet();
        all.set(0, HashSlots.COUNT);
        return all;
    }

    /** Never zero, so that no cursor but the last is. */
    private static int idOf(ScanPass pass) {
        return 1 + Math.floorMod(pass.fingerprint(), LARGEST_ID);
    }

    private BigInteger cursorFor(ScanPass pass, BigInteger nodeCursor) {
        int id = idOf(pass);
        while (!remembered.computeIfAbsent(id, free -> pass).equals(pass)) {
            id = 1 + id % LARGEST_ID;
        }
        if (remembered.size() > MOST_REMEMBERED) {
            remembered.remove(remembered.keySet().iterator().next());
        }
        return nodeCursor.shiftLeft(ID_BITS).add(BigInteger.valueOf(id));
    }

    /** The pass that follows one that is over, or null if the scan is. */
    private @Nullable ScanPass next(ScanPass over, NodeView view) {
        BitSet assigned = view.assignedSlots();
        assigned.or(topology.snapshot().assignedSlots()); // A node that has left the cluster knows of no slots.
        BitSet pending = over.pendingAfter(assigned);
        if (pending.isEmpty()) {
            return null;
        }
        Map<Integer, NodeView.Migration> left = over.leftAfter(view.self().id(), pending);
        int slot = pending.nextSetBit(0);
        NodeView.Migration migration = left.get(slot);
        NodeView.Node target = migration == null ? null : view.nodes().get(migration.targetId());
        NodeView.Node node = target != null && !target.failed() ? target : view.ownerOf(slot);
        Node mapped = topology.snapshot().primaryFor(slot);
        if (node == null || !node.address().equals(mapped.address())) {
            topology.refreshSoon();
        }
        return node == null
                ? ScanPass.over(
                        over.number() + 1, mapped.address(), topology.snapshot().slotsOf(mapped), pending, left)
                : ScanPass.over(over.number() + 1, node.address(), node.slots(), pending, left);
    }

    /** One node's {@code SCAN} and, right behind it, the question of which slots the node has. */
    private final class Page extends SubCommand {
        private final CommandSpec<?> scan;
        private final CommandSpec<?> question = views.question();
        private final ScanPass pass;
        private final BigInteger nodeCursor;
        private final boolean isFurtherPass;
        private final Consumer<ReplyReader> receiver;
        private @Nullable ReplyReader page;
        private @Nullable ReplyReader answer;

        Page(
                ClusterCall call,
                CommandSpec<?> asked,
                ScanPass pass,
                BigInteger nodeCursor,
                Consumer<ReplyReader> receiver) {
            super(
                    call,
                    pass.covered().isEmpty()
                            ? pass.pending().nextSetBit(0)
                            : pass.covered().nextSetBit(0),
                    new Pin(pass.node(), Pin.Kind.WHILE_ANSWERING));
            this.pass = pass;
            this.nodeCursor = nodeCursor;
            this.receiver = receiver;
            this.isFurtherPass =
                    pass.number() >= topology.snapshot().primaries().size();
            CommandSpec<?> ofNode = asked.with(1, nodeCursor.toString());
            this.scan = isFurtherPass ? ofNode.followedBy("COUNT", COUNT_OF_FURTHER_PASS) : ofNode;

            topology.nodeAt(pass.node());
        }

        @Override
        int size() {
            return 2;
        }

        @Override
        CommandSpec<?> command(int index) {
            return index == 0 ? scan : question;
        }

        @Override
        long bytes() {
            return scan.encodedSize() + question.encodedSize();
        }

        @Override
        void writeCommands(RespWriter writer, Set<String> scriptsSent) {
            scan.writeTo(writer);
            question.writeTo(writer);
        }

        @Override
        @Nullable
        Redirect accept(int index, ReplyReader reply) {
            if (index == 0) {
                page = reply.copy();
                return Redirect.in(reply);
            }
            answer = reply.copy();
            return refusal();
        }

        @Override
        void deliver() {
            ReplyReader reply = Objects.requireNonNull(page);
            if (reply.isError()) {
                receiver.accept(reply);
                return;
            }
            Node from = sentTo();
            Reply said = Objects.requireNonNull(answer).reply();
            NodeView view = views.read(said, from);
            if (view != null) {
                translate(reply, view);
            } else if (question != views.question()) {
                // The caller fetches the same page again, and that asks the other question.
                receiver.accept(new ReplyBuilder()
                        .array(2)
                        .digits(cursorFor(pass, nodeCursor))
                        .array(0)
                        .build());
            } else if (said.isError()) {
                receiver.accept(answer.rewind());
            } else {
                fail(ErrorCode.PROTOCOL_ERROR, from.address() + " did not say which slots it has");
            }
        }

        private void translate(ReplyReader reply, NodeView view) {
            reply.count();
            BigInteger nextOnNode = new BigInteger(reply.text());
            ScanPass after = pass.afterPage(view, nodeCursor.signum() == 0);
            boolean goesOn = nextOnNode.signum() != 0 && !after.covered().isEmpty();
            ScanPass next = goesOn ? after : next(after, view);
            if (next != null
                    && next.number() > 2 * topology.snapshot().primaries().size() + MOST_EXTRA_PASSES) {
                fail(
                        ErrorCode.TIMEOUT,
                        "slot " + next.pending().nextSetBit(0) + " never stayed on one node for long enough to be"
                                + " scanned; see redis-cli --cluster check, and scan again when it has settled");
                return;
            }
            BigInteger cursor = next == null ? BigInteger.ZERO : cursorFor(next, goesOn ? nextOnNode : BigInteger.ZERO);
            ReplyBuilder translated = new ReplyBuilder().array(2).digits(cursor);
            receiver.accept((isFurtherPass ? addPendingKeys(reply, translated) : translated.next(reply)).build());
        }

        private ReplyBuilder addPendingKeys(ReplyReader keys, ReplyBuilder translated) {
            List<ReplyReader> wanted = new ArrayList<>();
            for (int left = keys.count(); left > 0; left--) {
                ReplyReader key = keys.slice();
                if (pass.pending().get(HashSlots.of(key.bulk(Codec.bytes())))) {
                    wanted.add(key.rewind());
                }
            }
            translated.array(wanted.size());
            wanted.forEach(translated::next);
            return translated;
        }

        private void fail(ErrorCode code, String reason) {
            call.noteFailure(new Failure(code, reason));
        }
    }
}
