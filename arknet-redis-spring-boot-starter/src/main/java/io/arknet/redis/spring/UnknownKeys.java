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
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Finds keys under the prefix that would have no effect. They stop start-up, except among environment variables, which
 * other software sets too: one of those gets a warning if it looks meant for us.
 */
final class UnknownKeys {
    private static final Logger log = LoggerFactory.getLogger(UnknownKeys.class);

    private final OptionGroup settings;
    private final ConfigurationPropertyName prefix;
    private final String variablePrefix;

    private final Map<ConfigurationPropertyName, String> optionsByName = new LinkedHashMap<>();
    private final Set<String> problems = new LinkedHashSet<>();

    private UnknownKeys(OptionGroup settings) {
        this.settings = settings;
        prefix = settings.propertyName("");
        variablePrefix = variable("") + "_";
        OptionNames.ALL.forEach(option -> optionsByName.put(settings.propertyName(option), option));
    }

    static void check(OptionGroup settings) {
        UnknownKeys keys = new UnknownKeys(settings);
        for (PropertySource<?> source : settings.environment().getPropertySources()) {
            if (source instanceof SystemEnvironmentPropertySource variables) {
                List.of(variables.getPropertyNames()).forEach(keys::checkVariable);
            } else if (source instanceof EnumerablePropertySource<?> properties) {
                keys.checkProperties(properties);
            }
        }
        if (!keys.problems.isEmpty()) {
            throw settings.invalid(String.join(System.lineSeparator(), keys.problems));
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
            } else if ((prefix.equals(name) || prefix.isAncestorOf(name)) && !isListEntry(name)) {
                checkOtherKey(source, key, name);
            }
        }
    }

    private boolean isListEntry(ConfigurationPropertyName name) {
        String parent = optionsByName.get(name.getParent());
        return parent != null && OptionNames.isList(parent) && name.isNumericIndex(name.getNumberOfElements() - 1);
    }

    private void checkOtherKey(PropertySource<?> source, String key, ConfigurationPropertyName name) {
        Origin origin = PropertySourceOrigin.get(source, key);
        if (optionsByName.keySet().stream().anyMatch(name::isAncestorOf)) {
            // A group whose options are all commented out is empty, and harmless.
            Object value = source.getProperty(key);
            if (value != null && !value.toString().isBlank() && !value.equals(Map.of())) {
                String advice = name.equals(settings.propertyName("ssl"))
                        ? "Did you mean " + settings.fullName("client_options.tls") + "?"
                        : "In YAML, put a space after each ':'.";
                report(key, origin, "is a group of options, but has a value. " + advice);
            }
            return;
        }
        // YAML turns an unquoted {secret} into a key below its option, so that key is not shown.
        for (var option : optionsByName.entrySet()) {
            if (option.getKey().isAncestorOf(name)) {
                String takes = OptionNames.isList(option.getValue())
                        ? "takes a list of "
                                + (option.getValue().equals("address_map") ? "announced=reachable" : "host:port")
                                + ", with no space after the ':' and no nested keys."
                        : "takes one value, not a list or nested keys.";
                report(
                        settings.fullName(option.getValue()),
                        origin,
                        takes + " In YAML, quote a value that starts with [ or {.");
                return;
            }
        }
        // Nor is what follows a mistyped separator, as in "password=secret".
        String shown = key.replaceFirst("(?s)(?<=\\w)[:=].*", "");
        String advice = OptionNames.suggest(
                        name.subName(prefix.getNumberOfElements()).toString())
                .map(option -> " Did you mean " + settings.fullName(option) + "?")
                .orElse("");
        report(shown, origin, "is not an option." + advice);
    }

    private void report(String key, Origin origin, String problem) {
        problems.add(OptionGroup.describe(key, origin) + " " + problem);
    }

    private void checkVariable(String name) {
        String upper = name.toUpperCase(Locale.ROOT);
        if (!upper.startsWith(variablePrefix) || OptionNames.ALL.stream().anyMatch(option -> binds(upper, option))) {
            return;
        }
        String key = upper.substring(variablePrefix.length());
        // ARKNET_REDIS_SERVER tells the testkit which program to run.
        Optional<String> meant = key.equals("SERVER") ? Optional.empty() : OptionNames.suggest(key);
        if (meant.isPresent() || OptionNames.flatten(key).matches("(client|pool)options.*")) {
            log.warn(
                    "The environment variable {} is not an option and has no effect.{}",
                    name,
                    meant.map(option -> " Did you mean " + variable(option) + "?")
                            .orElse(""));
        }
    }

    private boolean binds(String name, String option) {
        String whole = OptionNames.isList(option) ? name.replaceFirst("_\\d+_?$", "") : name;
        return whole.equals(variable(option)) || whole.equals(variable(option.replace("_", "")));
    }

    private String variable(String option) {
        return settings.fullName(option).replaceAll("[.-]", "_").toUpperCase(Locale.ROOT);
    }
}
