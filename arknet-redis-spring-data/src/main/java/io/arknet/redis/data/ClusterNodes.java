package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClusterStatus;
import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.ClusterTopology;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.convert.Converters;
import org.springframework.util.Assert;

/** Finds the nodes that Spring's callers name, by address or by ID. */
final class ClusterNodes {
    private final BlockingSession session;

    ClusterNodes(BlockingSession session) {
        this.session = session;
    }

    /** Asked of a node each time, because the client's own map has no IDs or flags. */
    ClusterTopology topology() {
        return new ClusterTopology(Converters.toSetOfRedisClusterNodes(ask("NODES")));
    }

    /** A {@code CLUSTER} subcommand that any node answers with text. */
    String ask(String subcommand) {
        return session.aside().runNow(Command.builder("CLUSTER").arg(subcommand).build(Reply::asString));
    }

    BlockingSession on(RedisClusterNode node) {
        Assert.notNull(node, "The node is null");
        List<String> known = known().stream().map(ClusterStatus.Node::endpoint).toList();
        if (node.hasValidHost() && known.contains(node.asString())) {
            return session.on(node.asString());
        }
        RedisClusterNode found = topology().lookup(node);
        // A cluster may announce host names, while it lists its nodes by IP address.
        String byName = found.getName() + ":" + found.getPort();
        String endpoint = known.contains(byName) ? byName : found.asString();
        return known.contains(endpoint)
                ? session.on(endpoint)
                : session.onSlotless(endpoint, found.getRequiredHost(), found.getRequiredPort());
    }

    /** The nodes that are reachable, by endpoint; at least one. */
    Map<String, BlockingSession> answering() {
        Map<String, BlockingSession> answering = new LinkedHashMap<>();
        known().stream()
                .filter(ClusterStatus.Node::reachable)
                .forEach(node -> answering.put(node.endpoint(), session.on(node.endpoint())));
        if (answering.isEmpty()) {
            throw new RedisConnectionFailureException("No node of the cluster is reachable");
        }
        return answering;
    }

    private List<ClusterStatus.Node> known() {
        // A client that is still starting knows no nodes, and only a call waits for it.
        if (!session.client().status().connected()) {
            session.aside().runNow(COMMANDS.ping());
        }
        return requireNonNull(session.client().status().cluster()).nodes();
    }
}
