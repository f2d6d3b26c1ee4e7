package io.arknet.redis.internal.topology;

import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.node.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The shards at one moment. Immutable, so any thread may read it; the nodes in it are live. */
public final class TopologySnapshot {
    private static final short NO_SHARD = -1;

    private final List<Shard> shards;
    private final List<Node> primaries;
    private final List<Node> listed;
    private final short[] shardOfSlot;
    /** Spreads clients over the shards where any would do. */
    private final int favourite;

    /** One that knows of no shard. */
    TopologySnapshot() {
        this(List.of(), index(List.of()), ThreadLocalRandom.current().nextInt(1 << 16));
    }

    private TopologySnapshot(List<Shard> shards, short[] shardOfSlot, int favourite) {
        this.shards = List.copyOf(shards);
        List<Node> owners = new ArrayList<>();
        Set<Node> all = new LinkedHashSet<>();
        for (Shard shard : shards) {
            owners.add(shard.primary());
            all.add(shard.primary());
            all.addAll(shard.replicas());
        }
        this.primaries = List.copyOf(owners);
        this.listed = List.copyOf(all);
        this.shardOfSlot = shardOfSlot;
        this.favourite = favourite;
    }

    private static short[] index(List<Shard> shards) {
        short[] shardOfSlot = new short[HashSlots.COUNT];
        Arrays.fill(shardOfSlot, NO_SHARD);
        for (short shard = 0; shard < shards.size(); shard++) {
            BitSet slots = shards.get(shard).slots();
            for (int first = slots.nextSetBit(0), end; first >= 0; first = slots.nextSetBit(end)) {
                end = slots.nextClearBit(first);
                Arrays.fill(shardOfSlot, first, end, shard);
            }
        }
        return shardOfSlot;
    }

    /** The next snapshot. */
    TopologySnapshot with(List<Shard> next) {
        return new TopologySnapshot(next, index(next), favourite);
    }

    /** Cheap, because a resharding calls for it once a slot. The new owner must be a primary already. */
    TopologySnapshot withOwner(int slot, Node owner) {
        List<Shard> next = new ArrayList<>(shards);
        short[] nextIndex = shardOfSlot.clone();
        int from = shardOfSlot[slot];
        int to = primaries.indexOf(owner);
        if (from != NO_SHARD) {
            next.set(from, next.get(from).withSlot(slot, false));
        }
        next.set(to, next.get(to).withSlot(slot, true));
        nextIndex[slot] = (short) to;
        return new TopologySnapshot(next, nextIndex, favourite);
    }

    /** False until a cluster has first answered. */
    public boolean isKnown() {
        return !shards.isEmpty();
    }

    /** In the order of their primaries' addresses. */
    public List<Shard> shards() {
        return shards;
    }

    public List<Node> primaries() {
        return primaries;
    }

    /** The primaries and their replicas. */
    public List<Node> listed() {
        return listed;
    }

    /** The slot's shard. Without a slot, or an owner, it is any whose primary answers. The snapshot must be known. */
    public Shard shardFor(int slot) {
        if (slot >= 0 && shardOfSlot[slot] != NO_SHARD) {
            return shards.get(shardOfSlot[slot]);
        }
        for (int i = 0; i < shards.size(); i++) {
            Shard shard = shards.get((favourite + i) % shards.size());
            if (shard.primary().isReachable()) {
                return shard;
            }
        }
        return shards.get(favourite % shards.size());
    }

    /** The primary of {@link #shardFor}. */
    public Node primaryFor(int slot) {
        return shardFor(slot).primary();
    }

    @Nullable
    Node ownerOf(int slot) {
        return shardOfSlot[slot] == NO_SHARD ? null : primaries.get(shardOfSlot[slot]);
    }

    /** Empty unless the node is a primary. */
    public BitSet slotsOf(Node node) {
        int shard = primaries.indexOf(node);
        return shard < 0 ? new BitSet() : shards.get(shard).slots();
    }

    public BitSet assignedSlots() {
        BitSet assigned = new BitSet();
        shards.forEach(shard -> assigned.or(shard.slots()));
        return assigned;
    }
}
