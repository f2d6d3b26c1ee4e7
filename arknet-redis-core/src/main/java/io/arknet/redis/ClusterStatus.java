package io.arknet.redis;

import java.util.List;

/**
 * A cluster as its client sees it at one moment.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public interface ClusterStatus {
    /** How many slots every cluster has. */
    int SLOTS = 16_384;

    /**
     * The nodes in the order of their addresses; none before the first answer. One that the cluster has dropped while it
     * was unreachable stays listed for ten minutes.
     */
    List<Node> nodes();

    /** One server. */
    interface Node {
        /** Its {@code host:port}, which {@link RedisClient#node} takes. */
        String endpoint();

        /** The slots that it owns, none if it is a replica. */
        List<SlotRange> slots();

        /** Its primary's endpoint, or empty if it is not a replica. */
        String replicaOf();

        /** Whether it is connected and answering. */
        boolean reachable();

        /** Its share of {@link ClientStatus#pendingCommands()}; the limits hold for each node. */
        int pendingCommands();

        long pendingBytes();

        /** Whether it owns any slot. */
        default boolean isPrimary() {
            return !slots().isEmpty();
        }
    }

    /** Consecutive slots, both ends included. */
    record SlotRange(int first, int last) {}

    /** How many slots have a primary that is reachable. */
    default int coveredSlots() {
        return nodes().stream()
                .filter(Node::reachable)
                .flatMap(node -> node.slots().stream())
                .mapToInt(range -> range.last() - range.first() + 1)
                .sum();
    }

    /** The endpoints of the nodes that are not reachable. */
    default List<String> unreachableNodes() {
        return nodes().stream()
                .filter(node -> !node.reachable())
                .map(Node::endpoint)
                .toList();
    }
}
