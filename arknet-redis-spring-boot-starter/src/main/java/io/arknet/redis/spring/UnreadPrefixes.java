package io.arknet.redis.spring;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.spring.internal.BaseOptions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** Stops start-up if the client would go to localhost while a prefix that is not read names another server. */
final class UnreadPrefixes {
    private static final String BOOT_2 = "spring.redis";
    private static final String SPRING_DATA = "spring.data.redis";
    private static final List<String> ADDRESSES = List.of("url", "host", "sentinel.nodes", "cluster.nodes");
    private static final String STATIC_REPLICAS = "masterreplica.nodes";
    private static final List<String> SERVER_KEYS = List.of(
            "url", "host", "sentinel.nodes", "sentinel.master", "cluster.nodes", STATIC_REPLICAS, "port", "database");

    private UnreadPrefixes() {}

    /** @param base present only with the Spring Data driver, which reads {@code spring.data.redis} */
    static void check(Settings own, @Nullable BaseOptions base, ConnectOptions used) {
        if (ADDRESSES.stream().anyMatch(own::has) || (base != null && base.namesServer())) {
            return;
        }
        Map<String, String> inUse =
                Map.of("host", used.host(), "port", "" + used.port(), "database", "" + used.database());
        for (String prefix : base == null ? List.of(SPRING_DATA, BOOT_2) : List.of(BOOT_2)) {
            Settings unread = new Settings(own.environment(), prefix);
            for (String key : SERVER_KEYS) {
                Setting setting = unread.findUnchecked(key);
                if (setting != null
                        && !setting.text().isBlank()
                        && !setting.text().strip().equalsIgnoreCase(inUse.get(key))
                        && !own.has(key)) {
                    throw new FailureAnalyzedException(
                            setting + " is not read, so the client would connect to " + used.endpoint()
                                    + " in place of the server that it describes.",
                            advice(own, setting, base != null));
                }
            }
        }
    }

    private static String advice(Settings own, Setting unread, boolean hasSpringData) {
        String key = unread.option().equals(STATIC_REPLICAS) ? "host" : unread.option();
        String advice =
                "Set " + own.fullName(key) + ", and move the login and TLS settings to " + own.prefix() + " too.";
        if (hasSpringData) {
            return advice + " " + SPRING_DATA + "." + key + " is read as well.";
        }
        return unread.prefix().equals(SPRING_DATA)
                ? advice + " Or add arknet-redis-spring-data, which reads " + SPRING_DATA + "."
                : advice;
    }
}
