package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.SpringDataOptions.PREFIX;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;

/** Logs each key under {@code spring.data.redis} that is set and not read. It names the keys, never their values. */
final class IgnoredSettings {
    private static final Logger log = LoggerFactory.getLogger(IgnoredSettings.class);
    private static final String OWN_PREFIX = "arknet.redis";

    /** Read whatever the server is. */
    private static final List<String> ALWAYS = List.of(
            "client-name",
            "timeout",
            "connect-timeout",
            "ssl.enabled",
            "ssl.bundle",
            "ssl.verify-hostname",
            "lettuce.pool.max-active",
            "lettuce.pool.max-wait",
            "jedis.pool.max-active",
            "jedis.pool.max-wait");

    /** Boot reads these itself. */
    private static final List<String> BOOTS_GROUPS = List.of("listener", "repositories");

    /** The options that override a key of another name. Those of the same name override theirs too. */
    private static final Map<String, String> OVERRIDES = Map.of(
            "timeout", "client-options.command-timeout",
            "connect-timeout", "client-options.connect-timeout",
            "lettuce.read-from", "read-from",
            "lettuce.cluster.refresh.period", "cluster.refresh-interval",
            "lettuce.pool.max-active", "pool-options.max-connections",
            "jedis.pool.max-active", "pool-options.max-connections",
            "lettuce.pool.max-wait", "pool-options.acquire-timeout",
            "jedis.pool.max-wait", "pool-options.acquire-timeout");

    private IgnoredSettings() {}

    /** Takes the keys that are read for this application's kind of server. */
    static void log(Environment environment, Collection<String> ofServer) {
        Set<String> read = Stream.concat(ALWAYS.stream(), ofServer.stream())
                .filter(key -> !hasOwn(environment, OVERRIDES.getOrDefault(key, key)))
                .map(IgnoredSettings::letters)
                .collect(Collectors.toSet());
        List<String> ignored = keys(environment, PREFIX)
                .filter(key -> !read.contains(letters(key)))
                .filter(key -> BOOTS_GROUPS.stream().noneMatch(group -> key.startsWith(group + ".")))
                .map(key -> PREFIX + "." + key)
                .distinct()
                .sorted()
                .toList();
        if (!ignored.isEmpty()) {
            log.warn(
                    "These settings have no effect, because they are unknown, overridden, or for another driver or"
                            + " topology: {}",
                    ignored);
        }
    }

    /** Whether this option is set under {@code arknet.redis}. */
    static boolean hasOwn(Environment environment, String option) {
        return keys(environment, OWN_PREFIX).anyMatch(key -> letters(key).equals(letters(option)));
    }

    private static Stream<String> keys(Environment environment, String prefix) {
        ConfigurationPropertyName root = ConfigurationPropertyName.of(prefix);
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .flatMap(source ->
                        source instanceof IterableConfigurationPropertySource keys ? keys.stream() : Stream.empty())
                .filter(root::isAncestorOf)
                .map(name -> name.subName(root.getNumberOfElements()).toString());
    }

    /** What all spellings of a key have in common, as do the entries of a list. */
    private static String letters(String key) {
        return key.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
    }
}
