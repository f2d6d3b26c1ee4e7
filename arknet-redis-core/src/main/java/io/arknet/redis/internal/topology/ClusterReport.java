package io.arknet.redis.internal.topology;

import io.arknet.redis.ClusterStatus;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.status.DefaultClusterStatus;
import io.arknet.redis.internal.status.DefaultNodeStatus;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The nodes that a client's status shows: those in the snapshot, and those that were. Any thread may read it. */
public final class ClusterReport {
    /** {@code CLUSTER SLOTS} leaves out a node that has failed, which is just the one that somebody should hear of. */
    private static final long REMEMBERED = TimeUnit.MINUTES.toNanos(10);

    private record Entry(Node node, long until) {}

    private final Loop loop;
    private final Map<String, Entry> entries = new ConcurrentSkipListMap<>();

    ClusterReport(Loop loop) {
        this.loop = loop;
    }

    void include(List<Node> listed) {
        entries.values().removeIf(entry -> entry.until < loop.now());
        listed.forEach(node -> entries.put(node.endpoint(), new Entry(node, Deadlines.NEVER)));
    }

    void retire(Node node) {
        entries.computeIfPresent(
                node.endpoint(), (same, entry) -> node.isReachable() ? null : new Entry(node, loop.now() + REMEMBERED));
    }

    /** In the order of their addresses. */
    public Stream<Node> nodes() {
        return entries.values().stream()
                .filter(entry -> entry.until >= loop.now())
                .map(Entry::node);
    }

    public ClusterStatus status(TopologySnapshot snapshot) {
        Map<Node, String> primaryOf = new HashMap<>();
        for (Shard shard : snapshot.shards()) {
            shard.replicas()
                    .forEach(replica -> primaryOf.put(replica, shard.primary().endpoint()));
        }
        snapshot.primaries().forEach(primaryOf::remove);
        return new DefaultClusterStatus(nodes().<ClusterStatus.Node>map(node -> new DefaultNodeStatus(
                        node.endpoint(),
                        rangesOf(snapshot.slotsOf(node)),
                        primaryOf.getOrDefault(node, ""),
                        node.isReportedReachable(),
                        node.budgets().mapToInt(Budget::commands).sum(),
                        node.budgets().mapToLong(Budget::bytes).sum()))
                .toList());
    }

    private static List<ClusterStatus.SlotRange> rangesOf(BitSet slots) {
        List<ClusterStatus.SlotRange> ranges = new ArrayList<>();
        for (int first = slots.nextSetBit(0); first >= 0; first = slots.nextSetBit(slots.nextClearBit(first))) {
            ranges.add(new ClusterStatus.SlotRange(first, slots.nextClearBit(first) - 1));
        }
        return List.copyOf(ranges);
    }
}
