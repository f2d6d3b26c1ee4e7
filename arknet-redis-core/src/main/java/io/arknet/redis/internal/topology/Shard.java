package io.arknet.redis.internal.topology;

import io.arknet.redis.ReadFrom;
import io.arknet.redis.internal.node.Node;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    /**
     * The node for reads that may go to a replica: a usable replica that is not resting, or else the primary under
     * {@code replica_preferred}, or else null.
     *
     * @param turn the same turn gets the same replica for as long as that is usable
     */
    public @Nullable Node readerFor(ReadFrom readFrom, int turn, Predicate<Node> usable) {
        for (int i = 0; i < replicas.size(); i++) {
            Node replica = replicas.get(Math.floorMod(turn + i, replicas.size()));
            if (usable.test(replica) && !replica.isResting()) {
                return replica;
            }
        }
        return readFrom == ReadFrom.REPLICA ? null : primary;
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
