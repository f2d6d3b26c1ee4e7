package io.arknet.redis.spring;

import static io.arknet.redis.spring.OptionNames.flatten;
import static io.arknet.redis.spring.ResourceTlsFile.BARE_BASE64;
import static io.arknet.redis.spring.ResourceTlsFile.INLINE;

import io.arknet.redis.RedisUrl;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;

/**
 * Masks Redis secrets by their key, and also by their text: the variable that a placeholder names, the command line and
 * {@code SPRING_APPLICATION_JSON} hold the same secret under keys that say nothing.
 */
final class SecretMask implements SanitizingFunction {
    private static final String SPRING_DATA = "spring.data.redis";

    /** A shorter secret is looked for only as a whole value, or the masked values together would give it away. */
    private static final int SHORTEST_FOUND_INSIDE = 8;

    private static final Pattern REDIS_PASSWORD = Pattern.compile("(?:redis|valkey).{0,60}password");
    private static final Pattern REDIS_URL = Pattern.compile("(?i)(?:redis|valkey)[\\w-]{0,12}:/");
    private static final Pattern LOGIN = Pattern.compile("(?i)@|pass|\\s-a\\s");
    private static final List<String> BUNDLE_SECRETS = List.of(
            "key.password",
            "keystore.password",
            "keystore.private-key",
            "keystore.private-key-password",
            "truststore.password",
            "truststore.private-key",
            "truststore.private-key-password");

    private final ConfigurableEnvironment environment;
    private final Set<String> furtherPrefixes;
    private final List<String> secretOptions;
    private final Set<String> openOptions;

    SecretMask(ConfigurableEnvironment environment, Set<String> furtherPrefixes) {
        this.environment = environment;
        this.furtherPrefixes = furtherPrefixes;
        secretOptions =
                OptionNames.matching("url|.*password|.*private_key_file").toList();
        openOptions = OptionNames.ALL.stream()
                .filter(option -> !option.endsWith("password"))
                .map(OptionNames::flatten)
                .collect(Collectors.toSet());
    }

    @Override
    public SanitizableData apply(SanitizableData data) {
        String key = flatten(data.getKey());
        String text = String.valueOf(data.getValue());
        boolean secret = isSecretOption(key, text)
                || isKeyOfOurBundle(key)
                || REDIS_PASSWORD.matcher(key).find()
                || showsASecretOption(text)
                || secrets().stream().anyMatch(known -> holds(text, known));
        return secret ? data.withSanitizedValue() : data;
    }

    /** A key that is not an option may be a misspelt password. */
    private boolean isSecretOption(String key, String text) {
        return prefixes().map(OptionNames::flatten).filter(key::startsWith).anyMatch(prefix -> {
            String option = key.substring(prefix.length()).replaceFirst("(?<=nodes)\\d+$", "");
            return !openOptions.contains(option)
                    || text.contains(INLINE)
                    || text.contains("PRIVATE KEY")
                    || (option.matches("url|host|.*nodes")
                            && LOGIN.matcher(text).find());
        });
    }

    private boolean isKeyOfOurBundle(String key) {
        return key.startsWith("springsslbundle")
                && bundles()
                        .anyMatch(name ->
                                key.matches("springsslbundle(pem|jks)" + flatten(name) + ".*(password|privatekey)"));
    }

    /** The names of the SSL bundles that are used for Redis. */
    private Stream<String> bundles() {
        return Stream.concat(prefixes(), Stream.of(SPRING_DATA))
                .flatMap(prefix -> values(prefix, "ssl.bundle").stream());
    }

    private static boolean showsASecretOption(String text) {
        Matcher url = REDIS_URL.matcher(text);
        return (url.find() && LOGIN.matcher(text).find(url.end()))
                || REDIS_PASSWORD.matcher(flatten(text)).find();
    }

    private static boolean holds(String text, String secret) {
        return secret.length() < SHORTEST_FOUND_INSIDE ? text.strip().equals(secret) : text.contains(secret);
    }

    private Set<String> secrets() {
        Set<String> secrets = new HashSet<>();
        for (String prefix : Stream.concat(prefixes(), Stream.of(SPRING_DATA)).toList()) {
            for (String option : secretOptions) {
                values(prefix, option).forEach(value -> secrets.addAll(secretsIn(option, value.strip())));
            }
        }
        for (String bundle :
                bundles().map(String::strip).filter(name -> !name.isEmpty()).toList()) {
            for (String option : BUNDLE_SECRETS) {
                Stream.of("pem", "jks")
                        .flatMap(kind -> values("spring.ssl.bundle." + kind + "." + bundle, option).stream())
                        .forEach(value -> secrets.addAll(secretsIn(option, value.strip())));
            }
        }
        secrets.remove("");
        return secrets;
    }

    private static List<String> secretsIn(String option, String value) {
        if (option.endsWith("password")) {
            return List.of(value);
        }
        if (option.equals("url")) {
            return RedisUrl.secretsIn(value);
        }
        if (value.startsWith(INLINE)) {
            return List.of(value.substring(INLINE.length()));
        }
        return value.contains("PRIVATE KEY") || BARE_BASE64.matcher(value).matches() ? List.of(value) : List.of();
    }

    /** The option's value in every source, since the endpoint shows those that are overridden too. */
    private List<String> values(String prefix, String option) {
        OptionGroup group = new OptionGroup(
                environment,
                ConfigurationPropertyName.adapt(prefix.replace('_', '-'), '.').toString());
        return group.properties(option).map(group::text).toList();
    }

    private Stream<String> prefixes() {
        return Stream.concat(Stream.of(OptionGroup.PREFIX), furtherPrefixes.stream());
    }
}
