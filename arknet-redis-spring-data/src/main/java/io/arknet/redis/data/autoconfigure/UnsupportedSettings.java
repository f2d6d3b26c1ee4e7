package io.arknet.redis.data.autoconfigure;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.boot.data.redis.autoconfigure.JedisClientConfigurationBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.util.StringUtils;

/** Stops start-up where ignoring a setting would mean another server, or less security, than was asked for. */
final class UnsupportedSettings {
    private static final String ONE_SERVER = "Give the primary's host and port, or its sentinels, instead.";
    private static final List<Class<?>> TOPOLOGIES = List.of(RedisStaticMasterReplicaConfiguration.class);

    /** There is no telling what one of these does, and it may be what turns TLS on or supplies the login. */
    private static final List<Class<?>> DRIVER_CUSTOMIZERS = List.of(
            LettuceClientConfigurationBuilderCustomizer.class,
            LettuceClientOptionsBuilderCustomizer.class,
            JedisClientConfigurationBuilderCustomizer.class);

    private UnsupportedSettings() {}

    static void refuse(
            DataRedisProperties properties, @Nullable DataRedisConnectionDetails details, ListableBeanFactory beans) {
        if (details == null) {
            refuseTopology(properties.getMasterreplica(), SpringDataOptions.PREFIX + ".masterreplica");
        } else {
            refuseTopology(details.getMasterReplica(), "DataRedisConnectionDetails.getMasterReplica()");
        }
        refuseBeans(beans, TOPOLOGIES, ONE_SERVER);
        refuseBeans(beans, DRIVER_CUSTOMIZERS, "Move what it sets to arknet.redis, and remove it.");
    }

    /** Boot would send the URL's login to that group's servers, though the URL names a server of its own. */
    static void refuseUrlBeside(String group, DataRedisProperties properties) {
        if (StringUtils.hasText(properties.getUrl())) {
            throw StartupFailures.unsupported(
                    SpringDataOptions.PREFIX + ".url together with " + SpringDataOptions.PREFIX + "." + group,
                    "Remove the URL, and give the username, password, database and ssl.enabled separately.");
        }
    }

    private static void refuseTopology(@Nullable Object topology, String setting) {
        if (topology != null) {
            throw StartupFailures.unsupported(setting, ONE_SERVER);
        }
    }

    private static void refuseBeans(ListableBeanFactory beans, List<Class<?>> types, String advice) {
        for (Class<?> type : types) {
            String[] names = beans.getBeanNamesForType(type, true, false);
            if (names.length > 0) {
                throw StartupFailures.unsupported("the " + type.getSimpleName() + " bean '" + names[0] + "'", advice);
            }
        }
    }
}
