package io.arknet.redis.data.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.arknet.redis.ConnectOptions;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails.MasterReplica;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Spring's three ways to list a primary and its replicas. */
final class SpringReplicas {
    /** Before 4.2 Boot selects no database for such a list, so the application's data is in database 0. */
    static final boolean BOOT_SELECTS_DATABASE = ClassUtils.hasMethod(MasterReplica.class, "getDatabase");

    private SpringReplicas() {}

    static ConnectOptions fromProperties(DataRedisProperties properties, DataRedisProperties.Masterreplica group) {
        UnsupportedSettings.refuseUrlBeside("masterreplica", properties);
        List<String> nodes = requireNonNullElse(group.getNodes(), List.of());
        return at(nodes.stream().filter(StringUtils::hasText), SpringDataOptions.PREFIX + ".masterreplica.nodes")
                .database(BOOT_SELECTS_DATABASE ? properties.getDatabase() : 0)
                .username(properties.getUsername())
                .password(properties.getPassword())
                .build();
    }

    static ConnectOptions fromDetails(DataRedisConnectionDetails details, MasterReplica group) {
        Stream<RedisNode> nodes = group.getNodes().stream().map(node -> new RedisNode(node.host(), node.port()));
        return at(nodes.map(SpringServer::address), "DataRedisConnectionDetails.getMasterReplica()")
                .database(BOOT_SELECTS_DATABASE ? databaseOf(group) : 0)
                .username(details.getUsername())
                .password(details.getPassword())
                .build();
    }

    /** The only method here that needs Boot 4.2. */
    private static int databaseOf(MasterReplica group) {
        return group.getDatabase();
    }

    static ConnectOptions fromBean(RedisStaticMasterReplicaConfiguration bean) {
        Stream<RedisNode> nodes =
                bean.getNodes().stream().map(node -> new RedisNode(node.getHostName(), node.getPort()));
        return at(nodes.map(SpringServer::address), "The RedisStaticMasterReplicaConfiguration bean")
                .database(bean.getDatabase())
                .username(bean.getUsername())
                .password(bean.getPassword().map(String::new).orElse(null))
                .build();
    }

    /** An empty list must not turn into localhost. */
    private static ConnectOptions.Builder at(Stream<String> nodes, String setting) {
        List<String> servers = nodes.toList();
        if (servers.isEmpty()) {
            throw StartupFailures.invalid(setting, "lists no server");
        }
        return ConnectOptions.builder().servers(servers);
    }
}
