package io.arknet.redis.data.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.util.StringUtils;

/** Spring's three ways to name a cluster. As in Boot, none of them selects a database. */
final class SpringClusters {
    private SpringClusters() {}

    static ConnectOptions fromProperties(DataRedisProperties properties, DataRedisProperties.Cluster cluster) {
        UnsupportedSettings.refuseUrlBeside("cluster", properties);
        List<String> nodes = requireNonNullElse(cluster.getNodes(), List.of());
        return at(nodes.stream().filter(StringUtils::hasText), properties)
                .username(properties.getUsername())
                .password(properties.getPassword())
                .build();
    }

    static ConnectOptions fromDetails(
            DataRedisConnectionDetails details,
            DataRedisConnectionDetails.Cluster cluster,
            DataRedisProperties properties) {
        Stream<RedisNode> nodes = cluster.getNodes().stream().map(node -> new RedisNode(node.host(), node.port()));
        return at(nodes.map(SpringServer::address), properties)
                .username(details.getUsername())
                .password(details.getPassword())
                .build();
    }

    static ConnectOptions fromBean(RedisClusterConfiguration bean, DataRedisProperties properties) {
        return at(bean.getClusterNodes().stream().map(SpringServer::address), properties)
                .username(bean.getUsername())
                .password(bean.getPassword().map(String::new).orElse(null))
                .build();
    }

    private static ConnectOptions.Builder at(Stream<String> nodes, DataRedisProperties properties) {
        ClusterOptions.Builder cluster = ClusterOptions.builder().nodes(nodes.toList());
        Duration period = properties.getLettuce().getCluster().getRefresh().getPeriod();
        if (period != null) {
            if (period.isZero() || period.isNegative()) {
                throw StartupFailures.invalid(
                        SpringDataOptions.PREFIX + ".lettuce.cluster.refresh.period", "must be positive");
            }
            cluster.refreshInterval(period);
        }
        return ConnectOptions.builder().cluster(cluster.build());
    }
}
