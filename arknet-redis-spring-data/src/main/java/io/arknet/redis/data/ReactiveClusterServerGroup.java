package io.arknet.redis.data;

import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ReactiveClusterServerCommands;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisServerCommands.FlushOption;
import org.springframework.data.redis.core.types.RedisClientInfo;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive administration of one node of a cluster, and the questions that every node answers. */
final class ReactiveClusterServerGroup extends ReactiveServerGroup implements ReactiveClusterServerCommands {
    ReactiveClusterServerGroup(ReactiveSession session) {
        super(session);
    }

    @Override
    public Mono<Properties> info() {
        return fromEveryNode(ClusterServerGroup::info);
    }

    @Override
    public Mono<Properties> info(String section) {
        return fromEveryNode(servers -> servers.info(section));
    }

    @Override
    public Mono<Properties> getConfig(String pattern) {
        return fromEveryNode(servers -> servers.getConfig(pattern));
    }

    @Override
    public Flux<RedisClientInfo> getClientList() {
        return this.<List<RedisClientInfo>>fromEveryNode(ClusterServerGroup::getClientList)
                .flatMapIterable(clients -> clients);
    }

    @Override
    public Mono<String> bgReWriteAof(RedisClusterNode node) {
        return on(node).bgReWriteAof();
    }

    @Override
    public Mono<String> bgSave(RedisClusterNode node) {
        return on(node).bgSave();
    }

    @Override
    public Mono<Long> lastSave(RedisClusterNode node) {
        return on(node).lastSave();
    }

    @Override
    public Mono<String> save(RedisClusterNode node) {
        return on(node).save();
    }

    @Override
    public Mono<Long> dbSize(RedisClusterNode node) {
        return on(node).dbSize();
    }

    @Override
    public Mono<String> flushDb(RedisClusterNode node) {
        return on(node).flushDb();
    }

    @Override
    public Mono<String> flushDb(RedisClusterNode node, FlushOption option) {
        return on(node).flushDb(option);
    }

    @Override
    public Mono<String> flushAll(RedisClusterNode node) {
        return on(node).flushAll();
    }

    @Override
    public Mono<String> flushAll(RedisClusterNode node, FlushOption option) {
        return on(node).flushAll(option);
    }

    @Override
    public Mono<Properties> info(RedisClusterNode node) {
        return on(node).info();
    }

    @Override
    public Mono<Properties> info(RedisClusterNode node, String section) {
        return on(node).info(section);
    }

    @Override
    public Mono<Properties> getConfig(RedisClusterNode node, String pattern) {
        return on(node).getConfig(pattern);
    }

    @Override
    public Mono<String> setConfig(RedisClusterNode node, String name, String value) {
        return on(node).setConfig(name, value);
    }

    @Override
    public Mono<String> resetConfigStats(RedisClusterNode node) {
        return on(node).resetConfigStats();
    }

    @Override
    public Mono<Long> time(RedisClusterNode node) {
        return on(node).time();
    }

    @Override
    public Flux<RedisClientInfo> getClientList(RedisClusterNode node) {
        return on(node).getClientList();
    }

    private ReactiveServerGroup on(RedisClusterNode node) {
        return new ReactiveServerGroup(session.on(node));
    }

    private <R> Mono<R> fromEveryNode(Function<ClusterServerGroup, @Nullable R> question) {
        return session.offThread(blocking -> question.apply(new ClusterServerGroup(blocking)));
    }
}
