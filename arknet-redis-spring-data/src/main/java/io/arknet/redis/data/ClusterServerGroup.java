package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisClusterServerCommands;
import org.springframework.data.redis.core.types.RedisClientInfo;

/** Administration of one node of a cluster, and the questions that Spring's callers expect every node to answer. */
final class ClusterServerGroup extends ServerGroup implements RedisClusterServerCommands {
    private final ClusterNodes nodes;

    ClusterServerGroup(BlockingSession session) {
        super(session);
        nodes = new ClusterNodes(session);
    }

    @Override
    public @Nullable Properties info() {
        return session.defers() ? super.info() : fromEveryNode(ServerGroup::info);
    }

    @Override
    public @Nullable Properties info(String section) {
        return session.defers() ? super.info(section) : fromEveryNode(node -> node.info(section));
    }

    @Override
    public @Nullable Properties getConfig(String pattern) {
        return session.defers() ? super.getConfig(pattern) : fromEveryNode(node -> node.getConfig(pattern));
    }

    @Override
    public @Nullable List<RedisClientInfo> getClientList() {
        if (session.defers()) {
            return super.getClientList();
        }
        List<RedisClientInfo> clients = new ArrayList<>();
        nodes.answering()
                .values()
                .forEach(node -> clients.addAll(requireNonNull(new ServerGroup(node).getClientList())));
        return clients;
    }

    @Override
    public void bgReWriteAof(RedisClusterNode node) {
        on(node).bgReWriteAof();
    }

    @Override
    public void bgSave(RedisClusterNode node) {
        on(node).bgSave();
    }

    @Override
    public @Nullable Long lastSave(RedisClusterNode node) {
        return on(node).lastSave();
    }

    @Override
    public void save(RedisClusterNode node) {
        on(node).save();
    }

    @Override
    public @Nullable Long dbSize(RedisClusterNode node) {
        return on(node).dbSize();
    }

    @Override
    public void flushDb(RedisClusterNode node) {
        on(node).flushDb();
    }

    @Override
    public void flushDb(RedisClusterNode node, @Nullable FlushOption option) {
        on(node).flushDb(option);
    }

    @Override
    public void flushAll(RedisClusterNode node) {
        on(node).flushAll();
    }

    @Override
    public void flushAll(RedisClusterNode node, @Nullable FlushOption option) {
        on(node).flushAll(option);
    }

    @Override
    public @Nullable Properties info(RedisClusterNode node) {
        return on(node).info();
    }

    @Override
    public @Nullable Properties info(RedisClusterNode node, String section) {
        return on(node).info(section);
    }

    @Override
    public void shutdown(RedisClusterNode node) {
        on(node).shutdown();
    }

    @Override
    public @Nullable Properties getConfig(RedisClusterNode node, String pattern) {
        return on(node).getConfig(pattern);
    }

    @Override
    public void setConfig(RedisClusterNode node, String name, String value) {
        on(node).setConfig(name, value);
    }

    @Override
    public void resetConfigStats(RedisClusterNode node) {
        on(node).resetConfigStats();
    }

    @Override
    public void rewriteConfig(RedisClusterNode node) {
        on(node).rewriteConfig();
    }

    @Override
    public @Nullable Long time(RedisClusterNode node, TimeUnit unit) {
        return on(node).time(unit);
    }

    @Override
    public @Nullable List<RedisClientInfo> getClientList(RedisClusterNode node) {
        return on(node).getClientList();
    }

    private ServerGroup on(RedisClusterNode node) {
        return new ServerGroup(nodes.on(node));
    }

    /**
     * Each node's values as {@code host:port.name}, which is how Lettuce gives them. One that all agree on is also under
     * its plain name: Spring's expiry listener looks there, and overwrites the setting if it finds nothing.
     */
    private Properties fromEveryNode(Function<ServerGroup, @Nullable Properties> question) {
        Properties all = new Properties();
        Properties agreed = null;
        for (Map.Entry<String, BlockingSession> node : nodes.answering().entrySet()) {
            Properties answer = requireNonNull(question.apply(new ServerGroup(node.getValue())));
            answer.forEach((name, value) -> all.put(node.getKey() + "." + name, value));
            agreed = agreed == null ? answer : agreed;
            agreed.entrySet().removeIf(entry -> !entry.getValue().equals(answer.get(entry.getKey())));
        }
        all.putAll(requireNonNull(agreed));
        return all;
    }
}
