package io.arknet.redis.internal.topology;

import io.arknet.redis.internal.node.Node;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** A primary, its replicas, and the slots that they serve. Immutable. */
public record Shard(Node primary, List<Node> replicas, BitSet slots) {
    public Shard {
        replicas = List.copyOf(replicas);
        slots = (BitSet) slots.clone();
    }

    /** A copy. */
    @Override
    public BitSet slots() {
        return (BitSet) slots.clone();
    }

    Stream<Node> nodes() {
        return Stream.concat(Stream.of(primary), replicas.stream());
    }

    Shard withSlot(int slot, boolean served) {
        BitSet next = slots();
        next.set(slot, served);
        return new Shard(primary, replicas, next);
    }
}
