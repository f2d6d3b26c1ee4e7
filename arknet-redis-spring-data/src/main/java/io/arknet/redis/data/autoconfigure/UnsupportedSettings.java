package io.arknet.redis.data.autoconfigure;

import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.boot.data.redis.autoconfigure.JedisClientConfigurationBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientConfigurationBuilderCustomizer;
import org.springframework.boot.data.redis.autoconfigure.LettuceClientOptionsBuilderCustomizer;
import org.springframework.util.StringUtils;

/** Stops start-up where ignoring a setting would mean another server, or less security, than was asked for. */
final class UnsupportedSettings {
    /** There is no telling what one of these does, and it may be what turns TLS on or supplies the login. */
    private static final List<Class<?>> DRIVER_CUSTOMIZERS = List.of(
            LettuceClientConfigurationBuilderCustomizer.class,
            LettuceClientOptionsBuilderCustomizer.class,
            JedisClientConfigurationBuilderCustomizer.class);

    private UnsupportedSettings() {}

    static void refuseCustomizers(ListableBeanFactory beans) {
        for (Class<?> type : DRIVER_CUSTOMIZERS) {
            String[] names = beans.getBeanNamesForType(type, true, false);
            if (names.length > 0) {
                throw StartupFailures.unsupported(
                        "the " + type.getSimpleName() + " bean '" + names[0] + "'",
                        "Move what it sets to arknet.redis, and remove it.");
            }
        }
    }

    /** Boot would send the URL's login to that group's servers, though the URL names a server of its own. */
    static void refuseUrlBeside(String group, DataRedisProperties properties) {
        if (StringUtils.hasText(properties.getUrl())) {
            throw StartupFailures.unsupported(
                    SpringDataOptions.PREFIX + ".url together with " + SpringDataOptions.PREFIX + "." + group,
                    "Remove the URL, and give the username, password, database and ssl.enabled separately.");
        }
    }
}
