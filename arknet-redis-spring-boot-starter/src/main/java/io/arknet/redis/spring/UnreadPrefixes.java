package io.arknet.redis.spring;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.StartupException;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.ClassUtils;

/** Stops start-up if the client would go to localhost while a prefix or a bean that is not read names another server. */
final class UnreadPrefixes {
    private static final String BOOT_2 = "spring.redis";
    static final String SPRING_DATA = "spring.data.redis";
    private static final String BOOTS_DETAILS =
            "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails";
    private static final String STATIC_REPLICAS = "masterreplica.nodes";
    private static final List<String> SERVER_KEYS = List.of(
            "url", "host", "sentinel.nodes", "sentinel.master", "cluster.nodes", STATIC_REPLICAS, "port", "database");

    private UnreadPrefixes() {}

    /** Whether the application or a service connection has made Boot's details bean. Its module is optional. */
    static boolean hasBootsDetails(BeanFactory beans) {
        if (!ClassUtils.isPresent(BOOTS_DETAILS, null)) {
            return false;
        }
        // Boot's own implementation only repeats the properties.
        String ofProperties = BOOTS_DETAILS.replace(".DataRedis", ".PropertiesDataRedis");
        return beans.getBeanProvider(ClassUtils.resolveClassName(BOOTS_DETAILS, null)).stream()
                .anyMatch(details -> !details.getClass().getName().equals(ofProperties));
    }

    /** Only the Spring Data driver has base options, and with them reads {@code spring.data.redis} and Boot's details. */
    static void check(OptionGroup own, OptionBeans beans, ConnectOptions used) {
        BaseOptions base = beans.base();
        if (OptionGroup.ADDRESSES.stream().anyMatch(own::has) || (base != null && base.namesServer())) {
            return;
        }
        if (base == null && beans.hasBootsDetails()) {
            throw notRead(
                    "The DataRedisConnectionDetails bean",
                    used,
                    "Set " + own.fullName("host")
                            + ", or define an ArknetRedisConnectionDetails bean. Or add arknet-redis-spring-data, which reads Boot's.");
        }
        Map<String, String> inUse =
                Map.of("host", used.host(), "port", "" + used.port(), "database", "" + used.database());
        for (String prefix : base == null ? List.of(SPRING_DATA, BOOT_2) : List.of(BOOT_2)) {
            OptionGroup unread = new OptionGroup(own.environment(), prefix);
            for (String key : SERVER_KEYS) {
                String text = unread.text(key).strip();
                if (!text.isEmpty()
                        && !text.equalsIgnoreCase(inUse.get(key))
                        && !(OptionNames.ALL.contains(key) && own.has(key))) {
                    throw notRead(unread.describe(key), used, advice(own, prefix, key, base != null));
                }
            }
        }
    }

    private static StartupException notRead(String source, ConnectOptions used, String advice) {
        return new StartupException(
                source + " is not read, so the client would connect to " + used.endpoint()
                        + " in place of the server that it describes.",
                advice);
    }

    private static String advice(OptionGroup own, String prefix, String unread, boolean hasSpringData) {
        String key = unread.equals(STATIC_REPLICAS) ? "servers" : unread;
        String advice =
                "Set " + own.fullName(key) + ", and move the login and TLS settings to " + own.prefix() + " too.";
        if (hasSpringData) {
            return advice + " " + SPRING_DATA + "." + unread + " is read as well.";
        }
        return prefix.equals(SPRING_DATA)
                ? advice + " Or add arknet-redis-spring-data, which reads " + SPRING_DATA + "."
                : advice;
    }
}
