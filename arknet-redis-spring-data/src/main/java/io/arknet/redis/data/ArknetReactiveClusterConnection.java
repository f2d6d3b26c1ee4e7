package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.bytes;

import io.arknet.redis.KeySlot;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ClusterInfo;
import org.springframework.data.redis.connection.ClusterTopology;
import org.springframework.data.redis.connection.ReactiveClusterServerCommands;
import org.springframework.data.redis.connection.ReactiveRedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterCommands;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisClusterNode.SlotRange;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Adds the commands about a cluster and its nodes. Most take several round trips, so the blocking driver runs them off the thread. */
final class ArknetReactiveClusterConnection extends ArknetReactiveConnection implements ReactiveRedisClusterConnection {
    ArknetReactiveClusterConnection(RedisClient client, RedisPool pool, PolledGroups polled) {
        super(client, pool, polled);
    }

    @Override
    public ReactiveClusterServerCommands serverCommands() {
        return new ReactiveClusterServerGroup(session);
    }

    @Override
    public Mono<String> ping(RedisClusterNode node) {
        return ping(session.on(node));
    }

    @Override
    public Mono<ClusterInfo> clusterGetClusterInfo() {
        return ask(ArknetClusterConnection::clusterGetClusterInfo);
    }

    @Override
    public Flux<RedisClusterNode> clusterGetNodes() {
        return session.<ClusterTopology>offThread(blocking -> new ClusterNodes(blocking).topology())
                .flatMapIterable(ClusterTopology::getActiveNodes);
    }

    @Override
    public Flux<RedisClusterNode> clusterGetReplicas(RedisClusterNode primary) {
        return ask(cluster -> cluster.clusterGetReplicas(primary)).flatMapIterable(replicas -> replicas);
    }

    @Override
    public Mono<Map<RedisClusterNode, Collection<RedisClusterNode>>> clusterGetMasterReplicaMap() {
        return ask(ArknetClusterConnection::clusterGetMasterReplicaMap);
    }

    @Override
    public Mono<Integer> clusterGetSlotForKey(ByteBuffer key) {
        return Mono.fromSupplier(() -> KeySlot.of(bytes(key)));
    }

    @Override
    public Mono<RedisClusterNode> clusterGetNodeForSlot(int slot) {
        return ask(cluster -> cluster.clusterGetNodeForSlot(slot));
    }

    @Override
    public Mono<RedisClusterNode> clusterGetNodeForKey(ByteBuffer key) {
        return clusterGetSlotForKey(key).flatMap(this::clusterGetNodeForSlot);
    }

    @Override
    public Mono<Long> clusterCountKeysInSlot(int slot) {
        return ask(cluster -> cluster.clusterCountKeysInSlot(slot));
    }

    @Override
    public Flux<ByteBuffer> clusterGetKeysInSlot(int slot, int count) {
        return ask(cluster -> cluster.clusterGetKeysInSlot(slot, count))
                .flatMapIterable(keys -> keys)
                .map(ByteBuffer::wrap);
    }

    @Override
    public Mono<Void> clusterAddSlots(RedisClusterNode node, int... slots) {
        return order(cluster -> cluster.clusterAddSlots(node, slots));
    }

    @Override
    public Mono<Void> clusterAddSlots(RedisClusterNode node, SlotRange range) {
        return order(cluster -> cluster.clusterAddSlots(node, range));
    }

    @Override
    public Mono<Void> clusterDeleteSlots(RedisClusterNode node, int... slots) {
        return order(cluster -> cluster.clusterDeleteSlots(node, slots));
    }

    @Override
    public Mono<Void> clusterDeleteSlotsInRange(RedisClusterNode node, SlotRange range) {
        return order(cluster -> cluster.clusterDeleteSlotsInRange(node, range));
    }

    @Override
    public Mono<Void> clusterSetSlot(RedisClusterNode node, int slot, AddSlots mode) {
        return order(cluster -> cluster.clusterSetSlot(node, slot, RedisClusterCommands.AddSlots.valueOf(mode.name())));
    }

    @Override
    public Mono<Void> clusterForget(RedisClusterNode node) {
        return order(cluster -> cluster.clusterForget(node));
    }

    @Override
    public Mono<Void> clusterMeet(RedisClusterNode node) {
        return order(cluster -> cluster.clusterMeet(node));
    }

    @Override
    public Mono<Void> clusterReplicate(RedisClusterNode primary, RedisClusterNode replica) {
        return order(cluster -> cluster.clusterReplicate(primary, replica));
    }

    private <R> Mono<R> ask(Function<ArknetClusterConnection, @Nullable R> question) {
        return session.offThread(
                blocking -> question.apply(new ArknetClusterConnection(blocking.client(), blocking.pool())));
    }

    private Mono<Void> order(Consumer<ArknetClusterConnection> change) {
        return ask(cluster -> {
            change.accept(cluster);
            return null;
        });
    }
}
