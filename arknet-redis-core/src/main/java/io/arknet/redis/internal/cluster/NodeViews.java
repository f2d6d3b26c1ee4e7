package io.arknet.redis.internal.cluster;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopology;
import org.jspecify.annotations.Nullable;

/** Gets a {@link NodeView} by {@code CLUSTER NODES} or, once the cluster has refused that, by {@code CLUSTER SLOTS}. */
final class NodeViews {
    private static final CommandSpec<Reply> NODES = CommandSpec.raw("CLUSTER", "NODES");
    private static final CommandSpec<Reply> SLOTS = CommandSpec.raw("CLUSTER", "SLOTS");

    private final ClusterTopology topology;
    private boolean nodesRefused;

    NodeViews(ClusterTopology topology) {
        this.topology = topology;
    }

    CommandSpec<Reply> question() {
        return nodesRefused ? SLOTS : NODES;
    }

    /** Null if the reply is of no use. There may then be another {@link #question} to ask. */
    @Nullable
    NodeView read(Reply reply, Node from) {
        if (reply instanceof Reply.ErrorReply error) {
            if (!ServerErrors.isTemporary(error.message())) {
                giveUpOnNodes(from, ServerErrors.withoutArguments(error.message()));
            }
            return null;
        }
        try {
            return NodeView.of(reply, from.address(), topology.addressesById());
        } catch (RuntimeException malformed) {
            giveUpOnNodes(from, "something other than a list of nodes");
            return null;
        }
    }

    private void giveUpOnNodes(Node from, String answer) {
        if (!nodesRefused) {
            nodesRefused = true;
            String message =
                    from.address() + " answered CLUSTER NODES with \"" + answer + "\", so SCAN, KEYS, DBSIZE and"
                            + " FLUSHALL can miss the keys of a slot that is half moved; give the user +cluster|nodes";
            Log.warn(Log.CLIENT, message, null);
        }
    }
}
