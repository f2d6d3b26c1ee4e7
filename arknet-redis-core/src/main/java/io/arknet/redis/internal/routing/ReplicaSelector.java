package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.HelloQuery;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.Shard;
import io.arknet.redis.internal.topology.Topology;
import io.arknet.redis.internal.topology.TopologyListener;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the node for reads that may go to a replica, on every topology, and says what becomes of them when there is
 * none: under {@code replica} they wait, until the shard has been without one for {@code command_timeout}. New reads
 * then fail at once, as they do for any server that has been unreachable for that long. For the IO thread.
 */
public final class ReplicaSelector implements TopologyListener {
    private final Loop loop;
    private final Topology topology;
    private final ConnectOptions target;
    private final Duration commandTimeout;

    /** The nodes that have said that they are in the client's {@code availability_zone}. */
    private final Set<Node> local = new HashSet<>();

    /** By primary, since when its shard has had no replica in reach. */
    private final Map<Node, Long> lackingSince = new HashMap<>();

    /** Make it before the topology starts. */
    public ReplicaSelector(Loop loop, Topology topology, ClientOptions options) {
        this.loop = loop;
        this.topology = topology;
        this.target = topology.target();
        this.commandTimeout = options.commandTimeout();
        if (target.readFrom() != ReadFrom.PRIMARY) {
            topology.addListener(this);
        }
    }

    /**
     * A reachable replica that is not resting, in the client's zone if possible. Failing that, the primary under {@code
     * replica_preferred}; or else a resting replica, or null.
     *
     * @param turn the same turn gets the same replica for as long as the choice stays the same
     */
    public @Nullable Node readerFor(Shard shard, int turn) {
        Node reader = pick(shard, turn, node -> local.contains(node) && !node.isResting());
        reader = reader != null ? reader : pick(shard, turn, node -> !node.isResting());
        if (reader != null) {
            return reader;
        }
        return target.readFrom() == ReadFrom.REPLICA ? pick(shard, turn, any -> true) : shard.primary();
    }

    /** Counts first, so that the turns of a replica that is passed over are shared evenly. */
    private static @Nullable Node pick(Shard shard, int turn, Predicate<Node> suits) {
        int count = 0;
        for (Node replica : shard.replicas()) {
            count += replica.isReachable() && suits.test(replica) ? 1 : 0;
        }
        int toSkip = count == 0 ? -1 : Math.floorMod(turn, count);
        for (Node replica : shard.replicas()) {
            if (replica.isReachable() && suits.test(replica) && toSkip-- == 0) {
                return replica;
            }
        }
        return null;
    }

    /** Why reads are waiting for a shard that has no reader, and what to do. */
    public String lackIn(Shard shard) {
        String why = topology.whyNoReplica();
        if (!shard.replicas().isEmpty()) {
            Node replica = shard.replicas().get(0);
            RedisException failure = replica.failure();
            why = replica.endpoint()
                    + (failure == null ? " does not answer" : " cannot be read from. " + failure.getMessage());
        }
        return "read_from is replica, and no replica is available for "
                + shard.primary().endpoint() + " (" + why + "); restore one, or set read_from: replica_preferred";
    }

    /** For a shard that has no reader: the failure of new reads, once they should no longer wait. */
    public @Nullable Failure refusalFor(Shard shard) {
        Long since = lackingSince.get(shard.primary());
        return since != null && loop.now() >= Deadlines.after(since, commandTimeout)
                ? new Failure(ErrorCode.NOT_CONNECTED, lackIn(shard))
                : null;
    }

    @Override
    public void onTick() {
        lackingSince.keySet().removeIf(node -> !node.isPrimary());
        for (Shard shard : topology.snapshot().shards()) {
            if (shard.replicas().stream().anyMatch(Node::isReachable)) {
                lackingSince.remove(shard.primary());
            } else {
                lackingSince.putIfAbsent(shard.primary(), loop.now());
            }
        }
    }

    /** Primaries are asked too, because a cluster's may be demoted without losing its connection. */
    @Override
    public void onConnected(Node node) {
        onTick();
        String zone = target.availabilityZone();
        Connection connection = node.connection();
        local.remove(node);
        if (zone != null && connection != null) {
            HelloQuery.ask(loop, connection, target.protocol(), "availability_zone", Deadlines.NEVER, theirs -> {
                if (theirs == null) {
                    lookInInfo(node, connection, zone);
                } else if (zone.equals(theirs)) {
                    local.add(node);
                }
            });
        }
    }

    /** Before 8.1, Valkey tells its zone only there. */
    private void lookInInfo(Node node, Connection connection, String zone) {
        if (!connection.isOpen()) {
            return;
        }
        InternalRequest.send(connection, List.of("INFO", "server"), reply -> {
            if (reply.text().lines().anyMatch(("availability_zone:" + zone)::equals)) {
                local.add(node);
            }
        });
    }

    @Override
    public void onRetired(Node node) {
        local.remove(node);
    }
}
