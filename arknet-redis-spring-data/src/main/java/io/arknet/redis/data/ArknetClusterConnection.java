package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;
import static io.arknet.redis.data.CommandGroup.each;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.KeySlot;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.ClusterStateFailureException;
import org.springframework.data.redis.connection.ClusterInfo;
import org.springframework.data.redis.connection.ClusterTopology;
import org.springframework.data.redis.connection.RedisClusterCommands;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisClusterNode.SlotRange;
import org.springframework.data.redis.connection.RedisClusterServerCommands;
import org.springframework.data.redis.connection.convert.Converters;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.util.Assert;

/** Adds the commands about a cluster and its nodes. The client routes all others by itself. */
final class ArknetClusterConnection extends ArknetConnection implements RedisClusterConnection {
    private final ClusterNodes nodes = new ClusterNodes(session);

    ArknetClusterConnection(RedisClient client, RedisPool pool) {
        super(client, pool);
    }

    @Override
    public RedisClusterCommands clusterCommands() {
        return this;
    }

    @Override
    public RedisClusterServerCommands serverCommands() {
        return new ClusterServerGroup(session);
    }

    @Override
    public void select(int database) {
        if (database != 0) {
            throw new InvalidDataAccessApiUsageException("A cluster has only database 0");
        }
    }

    @Override
    public String ping(RedisClusterNode node) {
        return nodes.on(node).runNow(COMMANDS.ping());
    }

    @Override
    public @Nullable Set<byte[]> keys(RedisClusterNode node, byte[] pattern) {
        return new KeyGroup(nodes.on(node)).keys(pattern);
    }

    @Override
    public @Nullable Cursor<byte[]> scan(RedisClusterNode node, @Nullable ScanOptions options) {
        return new KeyGroup(nodes.on(node)).scan(options);
    }

    @Override
    public byte @Nullable [] randomKey(RedisClusterNode node) {
        return new KeyGroup(nodes.on(node)).randomKey();
    }

    @Override
    public ClusterInfo clusterGetClusterInfo() {
        return new ClusterInfo(Converters.toProperties(nodes.ask("INFO")));
    }

    @Override
    public List<RedisClusterNode> clusterGetNodes() {
        return new ArrayList<>(nodes.topology().getNodes());
    }

    @Override
    public Collection<RedisClusterNode> clusterGetReplicas(RedisClusterNode primary) {
        ClusterTopology topology = nodes.topology();
        return replicasOf(topology.lookup(primary), topology);
    }

    @Override
    public Map<RedisClusterNode, Collection<RedisClusterNode>> clusterGetMasterReplicaMap() {
        ClusterTopology topology = nodes.topology();
        Map<RedisClusterNode, Collection<RedisClusterNode>> replicas = new LinkedHashMap<>();
        topology.getActiveMasterNodes().forEach(primary -> replicas.put(primary, replicasOf(primary, topology)));
        return replicas;
    }

    @Override
    public Integer clusterGetSlotForKey(byte[] key) {
        Assert.notNull(key, "The key is null");
        return KeySlot.of(key);
    }

    @Override
    public @Nullable RedisClusterNode clusterGetNodeForSlot(int slot) {
        return nodes.topology().getSlotServingNodes(slot).stream().findFirst().orElse(null);
    }

    @Override
    public @Nullable RedisClusterNode clusterGetNodeForKey(byte[] key) {
        return clusterGetNodeForSlot(clusterGetSlotForKey(key));
    }

    @Override
    public Long clusterCountKeysInSlot(int slot) {
        return ownerOf(slot).runNow(cluster("COUNTKEYSINSLOT").arg(slot).build(Reply::asLong));
    }

    @Override
    public List<byte[]> clusterGetKeysInSlot(int slot, Integer count) {
        Assert.notNull(count, "The count is null");
        Command.Builder command = cluster("GETKEYSINSLOT").arg(slot).arg((long) count);
        return ownerOf(slot).runNow(command.build(keys -> each(keys.asList(), Reply::asBytes)));
    }

    @Override
    public void clusterAddSlots(RedisClusterNode node, int... slots) {
        order(nodes.on(node), withSlots("ADDSLOTS", slots));
    }

    @Override
    public void clusterAddSlots(RedisClusterNode node, SlotRange range) {
        clusterAddSlots(node, range.getSlotsArray());
    }

    @Override
    public void clusterDeleteSlots(RedisClusterNode node, int... slots) {
        order(nodes.on(node), withSlots("DELSLOTS", slots));
    }

    @Override
    public void clusterDeleteSlotsInRange(RedisClusterNode node, SlotRange range) {
        clusterDeleteSlots(node, range.getSlotsArray());
    }

    /** Spring's signature has one node, and a move needs two. Its {@code reshard} would leave the keys behind. */
    @Override
    public void clusterSetSlot(RedisClusterNode node, int slot, AddSlots mode) {
        Command.Builder command = cluster("SETSLOT").arg(slot);
        order(
                nodes.on(node),
                switch (mode) {
                    case NODE -> command.arg("NODE").arg(idOf(node));
                    case STABLE -> command.arg("STABLE");
                    case IMPORTING, MIGRATING ->
                        throw new InvalidDataAccessApiUsageException(
                                "A slot cannot be moved through this interface; use redis-cli --cluster reshard");
                });
    }

    /** Tells every node, because one that still knew it would bring it back to the others. */
    @Override
    public void clusterForget(RedisClusterNode node) {
        String id = idOf(node);
        for (BlockingSession other : nodes.answering().values()) {
            if (!other.runNow(cluster("MYID").build(Reply::asString)).equals(id)) {
                order(other, cluster("FORGET").arg(id));
            }
        }
    }

    @Override
    public void clusterMeet(RedisClusterNode node) {
        order(session.aside(), cluster("MEET").arg(node.getRequiredHost()).arg(node.getRequiredPort()));
    }

    @Override
    public void clusterReplicate(RedisClusterNode primary, RedisClusterNode replica) {
        order(nodes.on(replica), cluster("REPLICATE").arg(idOf(primary)));
    }

    private BlockingSession ownerOf(int slot) {
        RedisClusterNode owner = clusterGetNodeForSlot(slot);
        if (owner == null) {
            throw new ClusterStateFailureException("No node serves slot " + slot);
        }
        return nodes.on(owner);
    }

    private String idOf(RedisClusterNode node) {
        return requireNonNull(nodes.topology().lookup(node).getId());
    }

    private static List<RedisClusterNode> replicasOf(RedisClusterNode primary, ClusterTopology topology) {
        return topology.getNodes().stream()
                .filter(node -> Objects.equals(node.getMasterId(), primary.getId()))
                .toList();
    }

    private static Command.Builder cluster(String subcommand) {
        return Command.builder("CLUSTER").arg(subcommand);
    }

    private static Command.Builder withSlots(String subcommand, int[] slots) {
        Command.Builder command = cluster(subcommand);
        Arrays.stream(slots).forEach(command::arg);
        return command;
    }

    private static void order(BlockingSession node, Command.Builder command) {
        node.runNow(command.build(Reply::asString));
    }
}
