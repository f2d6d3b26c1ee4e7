package io.arknet.redis.internal.topology;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.NodeListener;

/** Hears of a topology and its nodes, on the IO thread. */
public interface TopologyListener extends NodeListener {
    /** Called for each slot that has another owner than it had, once the snapshot says so. */
    default void onSlotMoved(int slot) {}

    /** There is a new snapshot. A single slot that moves between two primaries is reported at the refresh that follows. */
    default void onChanged() {}

    /** Called about twice a second on a cluster, and after each answer about a single shard while replicas are watched. */
    default void onTick() {}

    /** No node of the cluster has given a slot map. */
    default void onNoMap(RedisException why) {}

    /** The fixed address is a node of this cluster, which is about to start. The single node is retired next. */
    default void onClusterFound(ClusterTopology cluster) {}

    /** It has left the topology, and its connections are about to close. */
    default void onRetired(Node node) {}

    /** The server at a fixed address was demoted, and the node's name now leads to a primary. Older connections do not. */
    default void onPrimaryMoved(Node node) {}

    /** Whether it has subscriptions, which a demoted primary would keep without any error. */
    default boolean hasSubscriptions() {
        return false;
    }
}
