package io.arknet.redis.data.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.InvalidOptionException;
import io.arknet.redis.SentinelOptions;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.util.StringUtils;

/**
 * The server and login that Boot would give Lettuce. All of it comes from one source, as it does there.
 *
 * @param source what messages call that source
 * @param namesHost whether the source gives a host, sentinels or a cluster, and not just the default
 */
record SpringServer(String source, ConnectOptions options, boolean namesHost) {
    private static final String PREFIX = SpringDataOptions.PREFIX;
    private static final String URL = PREFIX + ".url";
    private static final String REPLICAS = "masterreplica.nodes";
    private static final String DETAILS = "the DataRedisConnectionDetails bean";

    /** As in Boot, sentinels or a cluster from any source come before a list of servers from any, and that before one server. */
    static SpringServer find(
            DataRedisProperties properties, @Nullable DataRedisConnectionDetails details, ListableBeanFactory beans) {
        SpringServer sentinels = sentinels(properties, details, beans);
        SpringServer cluster = cluster(properties, details, beans);
        if (sentinels != null && cluster != null) {
            throw StartupFailures.unsupported(
                    cluster.describe("cluster") + " together with " + sentinels.describe("sentinel"),
                    "Remove one of the two.");
        }
        SpringServer several =
                sentinels != null ? sentinels : cluster != null ? cluster : replicas(properties, details, beans);
        return several != null ? several : standalone(properties, details, beans);
    }

    /** The keys below the prefix that these options were read from. */
    List<String> keys() {
        boolean ofProperties = source.equals(PREFIX);
        if (options.cluster() != null) {
            String period = "lettuce.cluster.refresh.period";
            return ofProperties ? List.of("cluster.nodes", "username", "password", period) : List.of(period);
        }
        if (!ofProperties) {
            return source.equals(URL) ? List.of("url") : List.of();
        }
        if (!options.servers().isEmpty()) {
            return SpringReplicas.BOOT_SELECTS_DATABASE
                    ? List.of(REPLICAS, "username", "password", "database")
                    : List.of(REPLICAS, "username", "password");
        }
        return options.sentinel() != null
                ? List.of(
                        "sentinel.nodes",
                        "sentinel.master",
                        "sentinel.username",
                        "sentinel.password",
                        "username",
                        "password",
                        "database")
                : List.of("host", "port", "username", "password", "database");
    }

    private String describe(String group) {
        return source.equals(PREFIX) ? PREFIX + "." + group : source;
    }

    private static @Nullable SpringServer cluster(
            DataRedisProperties properties, @Nullable DataRedisConnectionDetails details, ListableBeanFactory beans) {
        RedisClusterConfiguration bean =
                beans.getBeanProvider(RedisClusterConfiguration.class).getIfAvailable();
        if (bean != null) {
            return of("the RedisClusterConfiguration bean", true, () -> SpringClusters.fromBean(bean, properties));
        }
        if (details != null) {
            DataRedisConnectionDetails.Cluster nodes = details.getCluster();
            return nodes == null
                    ? null
                    : of(DETAILS, true, () -> SpringClusters.fromDetails(details, nodes, properties));
        }
        DataRedisProperties.Cluster nodes = properties.getCluster();
        return nodes == null ? null : of(PREFIX, true, () -> SpringClusters.fromProperties(properties, nodes));
    }

    private static @Nullable SpringServer sentinels(
            DataRedisProperties properties, @Nullable DataRedisConnectionDetails details, ListableBeanFactory beans) {
        RedisSentinelConfiguration bean =
                beans.getBeanProvider(RedisSentinelConfiguration.class).getIfAvailable();
        if (bean != null) {
            return of("the RedisSentinelConfiguration bean", true, () -> SpringSentinels.fromBean(bean));
        }
        DataRedisConnectionDetails.Sentinel ofDetails = details == null ? null : details.getSentinel();
        if (details != null && ofDetails != null) {
            return of(DETAILS, true, () -> SpringSentinels.fromDetails(details, ofDetails));
        }
        DataRedisProperties.Sentinel ofProperties = properties.getSentinel();
        if (details == null && ofProperties != null) {
            return of(PREFIX, true, () -> SpringSentinels.fromProperties(properties, ofProperties));
        }
        return null;
    }

    private static @Nullable SpringServer replicas(
            DataRedisProperties properties, @Nullable DataRedisConnectionDetails details, ListableBeanFactory beans) {
        RedisStaticMasterReplicaConfiguration bean = beans.getBeanProvider(RedisStaticMasterReplicaConfiguration.class)
                .getIfAvailable();
        if (bean != null) {
            return of("the RedisStaticMasterReplicaConfiguration bean", true, () -> SpringReplicas.fromBean(bean));
        }
        if (details != null) {
            DataRedisConnectionDetails.MasterReplica nodes = details.getMasterReplica();
            return nodes == null ? null : of(DETAILS, true, () -> SpringReplicas.fromDetails(details, nodes));
        }
        DataRedisProperties.Masterreplica nodes = properties.getMasterreplica();
        return nodes == null ? null : of(PREFIX, true, () -> SpringReplicas.fromProperties(properties, nodes));
    }

    private static SpringServer standalone(
            DataRedisProperties properties, @Nullable DataRedisConnectionDetails details, ListableBeanFactory beans) {
        RedisStandaloneConfiguration bean =
                beans.getBeanProvider(RedisStandaloneConfiguration.class).getIfAvailable();
        if (bean != null) {
            return of("the RedisStandaloneConfiguration bean", true, () -> fromBean(bean));
        }
        if (details != null) {
            return of(DETAILS, true, () -> fromDetails(details));
        }
        String url = properties.getUrl();
        boolean namesHost = SpringDataOptions.isSet(beans, "host");
        if (StringUtils.hasText(url)) {
            return of(URL, true, () -> ConnectOptions.fromUrl(url));
        }
        if (url != null && !namesHost) {
            throw StartupFailures.invalid(PREFIX + ".url", "is empty. Give the server's address, or remove the key");
        }
        return of(PREFIX, namesHost, () -> fromProperties(properties));
    }

    /** Whether the login is meant for this address, of which either part may be left open, or for these nodes. */
    boolean isAt(
            @Nullable String host,
            @Nullable Integer port,
            @Nullable SentinelOptions sentinels,
            @Nullable ClusterOptions cluster) {
        if ((host == null && sentinels == null && cluster == null) || !namesHost) {
            return true;
        }
        ClusterOptions ownCluster = options.cluster();
        if (ownCluster != null) {
            // A node belongs to one cluster only.
            return cluster != null && !Collections.disjoint(ownCluster.nodes(), cluster.nodes());
        }
        if (!options.servers().isEmpty()) {
            ConnectOptions.Builder named = ConnectOptions.builder().host(requireNonNullElse(host, "localhost"));
            String endpoint = (port == null ? named : named.port(port)).build().endpoint();
            return host != null && options.servers().stream().anyMatch(endpoint::equalsIgnoreCase);
        }
        SentinelOptions own = options.sentinel();
        if (own == null) {
            return options.host().equalsIgnoreCase(host) && (port == null || port == options.port());
        }
        // The name alone proves nothing: most groups are called mymaster.
        return sentinels != null
                && own.master().equals(sentinels.master())
                && Set.copyOf(own.nodes()).equals(Set.copyOf(sentinels.nodes()));
    }

    /** Boot's properties have the same names as the core's options, but for one. */
    private static SpringServer of(String source, boolean namesHost, Supplier<ConnectOptions> options) {
        try {
            return new SpringServer(source, options.get(), namesHost);
        } catch (InvalidOptionException e) {
            String option = e.option().equals("servers") ? REPLICAS : e.option();
            String setting = source.equals(PREFIX) ? PREFIX + "." + option : "The " + option + " of " + source;
            throw StartupFailures.invalid(option.equals("url") ? source : setting, e.problem());
        }
    }

    private static ConnectOptions fromProperties(DataRedisProperties properties) {
        return ConnectOptions.builder()
                .host(properties.getHost())
                .port(properties.getPort())
                .database(properties.getDatabase())
                .username(properties.getUsername())
                .password(properties.getPassword())
                .build();
    }

    private static ConnectOptions fromDetails(DataRedisConnectionDetails details) {
        DataRedisConnectionDetails.Standalone server = details.getStandalone();
        if (server == null) {
            throw StartupFailures.invalid(DETAILS, "names no server");
        }
        return ConnectOptions.builder()
                .host(server.getHost())
                .port(server.getPort())
                .database(server.getDatabase())
                .username(details.getUsername())
                .password(details.getPassword())
                .build();
    }

    private static ConnectOptions fromBean(RedisStandaloneConfiguration bean) {
        return ConnectOptions.builder()
                .host(bean.getHostName())
                .port(bean.getPort())
                .database(bean.getDatabase())
                .username(bean.getUsername())
                .password(bean.getPassword().map(String::new).orElse(null))
                .build();
    }

    /** An IPv6 host may come with or without its brackets. */
    static String address(RedisNode node) {
        return ConnectOptions.builder()
                .host(requireNonNullElse(node.getHost(), ""))
                .port(requireNonNullElse(node.getPort(), 0))
                .build()
                .endpoint();
    }
}
