package io.arknet.redis.spring;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Finds keys under the prefix that would have no effect. They stop start-up, except among environment variables, which
 * other software sets too: one of those gets a warning if it looks meant for us.
 */
final class UnknownKeys {
    private static final Logger log = LoggerFactory.getLogger(UnknownKeys.class);
    private static final ConfigurationPropertyName PREFIX = Settings.propertyName("");
    private static final String VARIABLE_PREFIX = variable("") + "_";

    private final List<String> options = PropertyReader.options();
    private final Map<ConfigurationPropertyName, String> optionsByName = new LinkedHashMap<>();
    private final Set<String> problems = new LinkedHashSet<>();

    private UnknownKeys() {
        options.forEach(option -> optionsByName.put(Settings.propertyName(option), option));
    }

    static void check(ConfigurableEnvironment environment) {
        UnknownKeys keys = new UnknownKeys();
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof SystemEnvironmentPropertySource variables) {
                List.of(variables.getPropertyNames()).forEach(keys::checkVariable);
            } else if (source instanceof EnumerablePropertySource<?> properties) {
                keys.checkProperties(properties);
            }
        }
        if (!keys.problems.isEmpty()) {
            throw Setting.invalid(String.join(System.lineSeparator(), keys.problems));
        }
    }

    private void checkProperties(EnumerablePropertySource<?> source) {
        Map<ConfigurationPropertyName, String> spellings = new HashMap<>();
        for (String key : source.getPropertyNames()) {
            ConfigurationPropertyName name = ConfigurationPropertyName.adapt(key, '.');
            if (optionsByName.containsKey(name)) {
                String twin = spellings.putIfAbsent(name, key);
                if (twin != null) {
                    report(key, PropertySourceOrigin.get(source, key), "is also set as " + twin + ". Keep one.");
                }
            } else if ((PREFIX.equals(name) || PREFIX.isAncestorOf(name)) && !Settings.isListEntry(name)) {
                checkOtherKey(source, key, name);
            }
        }
    }

    private void checkOtherKey(PropertySource<?> source, String key, ConfigurationPropertyName name) {
        Origin origin = PropertySourceOrigin.get(source, key);
        if (optionsByName.keySet().stream().anyMatch(name::isAncestorOf)) {
            // A group whose options are all commented out is empty, and harmless.
            Object value = source.getProperty(key);
            if (value != null && !value.toString().isBlank() && !value.equals(Map.of())) {
                report(key, origin, "is a group of options, but has a value. In YAML, put a space after each ':'.");
            }
            return;
        }
        // YAML turns an unquoted {secret} into a key below its option, so that key is not shown.
        for (var option : optionsByName.entrySet()) {
            if (option.getKey().isAncestorOf(name)) {
                String takes = option.getValue().equals(Settings.LIST)
                        ? "takes a list of host:port, with no space after the ':' and no nested keys."
                        : "takes one value, not a list or nested keys.";
                report(
                        Settings.fullName(option.getValue()),
                        origin,
                        takes + " In YAML, quote a value that starts with [ or {.");
                return;
            }
        }
        // Nor is what follows a mistyped separator, as in "password=secret".
        String shown = key.replaceFirst("(?s)(?<=\\w)[:=].*", "");
        String advice = Spelling.suggest(
                        name.subName(PREFIX.getNumberOfElements()).toString(), options)
                .map(option -> " Did you mean " + Settings.fullName(option) + "?")
                .orElse("");
        report(shown, origin, "is not an option." + advice);
    }

    private void report(String key, Origin origin, String problem) {
        problems.add(Setting.describe(key, origin) + " " + problem);
    }

    private void checkVariable(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        if (!upper.startsWith(VARIABLE_PREFIX) || options.stream().anyMatch(option -> binds(upper, option))) {
            return;
        }
        String key = upper.substring(VARIABLE_PREFIX.length());
        Optional<String> meant = Spelling.suggest(key, options);
        if (meant.isPresent() || Spelling.flatten(key).matches("(client|pool)options.*")) {
            log.warn(
                    "The environment variable {} is not an option and has no effect.{}",
                    name,
                    meant.map(option -> " Did you mean " + variable(option) + "?")
                            .orElse(""));
        }
    }

    private static boolean binds(String name, String option) {
        String whole = option.equals(Settings.LIST) ? name.replaceFirst("_\\d+_?$", "") : name;
        return whole.equals(variable(option)) || whole.equals(variable(option.replace("_", "")));
    }

    private static String variable(String option) {
        return Settings.fullName(option).replace('.', '_').toUpperCase(Locale.ROOT);
    }
}
