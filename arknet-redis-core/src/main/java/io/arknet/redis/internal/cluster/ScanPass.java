package io.arknet.redis.internal.cluster;

import io.arknet.redis.internal.cluster.NodeView.Migration;
import io.arknet.redis.internal.connection.Address;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * How far a scan of a cluster has come: an immutable value.
 *
 * <p>A scan is a series of passes, each over one node from cursor 0 to its end, and it keeps account of slots, not of
 * nodes. With every page the node also says which slots it has. A key's place in a node's scan depends only on its name,
 * so a pass has seen all of a slot that the node owned, and was not migrating, at every page. A slot that moved in the
 * meantime stays pending, and gets another pass wherever it is then. A slot that stays half moved is done after a pass
 * over its source and then one over its target, since its keys move only that way.
 *
 * @param number how many passes came before
 * @param pending the slots of which some keys may not have been returned
 * @param covered the pending slots that the node has had at every page of this pass
 * @param leaving the covered slots that the node is migrating
 * @param left the half-moved slots whose source has had its pass
 */
record ScanPass(
        int number,
        Address node,
        BitSet pending,
        BitSet covered,
        Map<Integer, Migration> leaving,
        Map<Integer, Migration> left) {

    /** A pass over a node that is expected to own these slots. Its first page has the last word. */
    static ScanPass over(int number, Address node, BitSet owned, BitSet pending, Map<Integer, Migration> left) {
        return new ScanPass(number, node, pending, both(pending, owned), Map.of(), left);
    }

    /** The state after a page that came with this view. It covers nothing if the pass is pointless. */
    ScanPass afterPage(NodeView view, boolean isFirst) {
        if (!isFirst && !view.self().address().equals(node)) {
            return new ScanPass(number, node, pending, new BitSet(), Map.of(), left); // The cursor was another node's.
        }
        BitSet held = view.self().slots();
        Map<Integer, Migration> nowLeaving = new HashMap<>();
        view.migrations().forEach((slot, migration) -> {
            if (migration.sourceId().equals(view.self().id())) {
                nowLeaving.put(slot, migration);
            } else if (migration.equals(left.get(slot))) {
                held.set(slot);
            }
        });
        leaving.forEach((slot, migration) -> {
            if (!migration.equals(nowLeaving.get(slot))) {
                held.clear(slot);
            }
        });
        held.and(isFirst ? pending : covered);
        nowLeaving.keySet().removeIf(slot -> !held.get(slot));
        return new ScanPass(number, view.self().address(), pending, held, nowLeaving, left);
    }

    /** What is pending once this pass has reached its end. A slot that has no owner has no keys to be found. */
    BitSet pendingAfter(BitSet assigned) {
        BitSet after = both(pending, assigned);
        after.andNot(covered);
        leaving.keySet().forEach(after::set);
        return after;
    }

    /** The half-moved slots that wait for a pass over their target, once this pass over the node with this id is over. */
    Map<Integer, Migration> leftAfter(String nodeId, BitSet stillPending) {
        Map<Integer, Migration> after = new HashMap<>(left);
        after.values().removeIf(migration -> migration.targetId().equals(nodeId));
        after.putAll(leaving);
        after.keySet().removeIf(slot -> !stillPending.get(slot));
        return after;
    }

    /** The same in every JVM, which a record's own hash code need not be. */
    int fingerprint() {
        return Objects.hash(
                number,
                node.toString(),
                Arrays.hashCode(pending.toByteArray()),
                Arrays.hashCode(covered.toByteArray()),
                leaving.size(),
                left.size());
    }

    private static BitSet both(BitSet one, BitSet other) {
        BitSet both = (BitSet) one.clone();
        both.and(other);
        return both;
    }
}
