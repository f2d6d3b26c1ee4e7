package io.arknet.redis.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.PlaceholderResolutionException;

/** Finds an option's value with Boot's relaxed names and order of sources, and remembers where it came from. */
final class Settings {
    static final String PREFIX = "arknet.redis";

    /** The one option that takes a list. */
    static final String LIST = "sentinel.nodes";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");

    /** A generated secret can hold these characters by chance, so there only a whole value or URL part counts. */
    private static final Pattern PLACEHOLDER_IN_SECRET =
            Pattern.compile("(?<![^\\s:/@=])" + PLACEHOLDER.pattern() + "(?![^\\s:/@?&])");

    private final Iterable<ConfigurationPropertySource> sources;
    private final PlaceholdersResolver placeholders;

    Settings(Environment environment) {
        sources = ConfigurationPropertySources.get(environment);
        placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    static String fullName(String option) {
        return option.isEmpty() ? PREFIX : PREFIX + "." + option;
    }

    static ConfigurationPropertyName propertyName(String option) {
        return ConfigurationPropertyName.of(fullName(option).replace('_', '-'));
    }

    /** Whether this is an entry of the list, as in {@code sentinel.nodes[0]}. */
    static boolean isListEntry(ConfigurationPropertyName name) {
        return propertyName(LIST).isParentOf(name) && name.isNumericIndex(name.getNumberOfElements() - 1);
    }

    /**
     * The winning value of an option such as {@code client_options.tls}, or null if nothing sets it. A list comes whole
     * from one source, as in Boot, with commas between its entries.
     */
    @Nullable
    Setting find(String option) {
        int rank = 0;
        for (ConfigurationPropertySource source : sources) {
            List<Setting> parts = new ArrayList<>();
            for (ConfigurationPropertyName name : names(option, source)) {
                ConfigurationProperty property = source.getConfigurationProperty(name);
                if (property != null && !isServiceLink(option, source, property)) {
                    parts.add(resolve(option, property, rank));
                }
            }
            if (!parts.isEmpty()) {
                Setting first = parts.get(0);
                String text = parts.stream().map(Setting::text).collect(Collectors.joining(","));
                return new Setting(option, text, first.retyped(), rank, first.origin());
            }
            rank++;
        }
        return null;
    }

    private static List<ConfigurationPropertyName> names(String option, ConfigurationPropertySource source) {
        List<ConfigurationPropertyName> names = new ArrayList<>(List.of(propertyName(option)));
        if (option.equals(LIST) && source instanceof IterableConfigurationPropertySource all) {
            all.stream().filter(Settings::isListEntry).sorted().forEach(names::add);
        }
        return names;
    }

    /** The option's full name, with where it was set if it was. */
    String describe(String option) {
        Setting setting = find(option);
        return setting == null ? fullName(option) : setting.toString();
    }

    /** For a credential that was refused: a new line on how it may differ from what was typed, or else nothing. */
    String hint(String option) {
        Setting setting = find(option);
        String slip = setting == null ? null : setting.likelySlip();
        return slip == null ? "" : System.lineSeparator() + setting + " " + slip;
    }

    /** Kubernetes gives every pod {@code ARKNET_REDIS_PORT=tcp://…} when a service is named arknet-redis. */
    private static boolean isServiceLink(
            String option, ConfigurationPropertySource source, ConfigurationProperty property) {
        return option.equals("port")
                && source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource
                && property.getValue().toString().startsWith("tcp://");
    }

    private Setting resolve(String option, ConfigurationProperty property, int rank) {
        Object raw = property.getValue();
        boolean retyped = raw instanceof Number || raw instanceof Boolean;
        String text;
        try {
            text = String.valueOf(placeholders.resolvePlaceholders(raw));
        } catch (PlaceholderResolutionException quotesTheValue) {
            throw Setting.invalid(Setting.describe(fullName(option), property.getOrigin())
                    + " has a placeholder that refers to itself.");
        }
        Setting setting = new Setting(option, text, retyped, rank, property.getOrigin());
        boolean secret = setting.isPassword() || option.equals("url");
        Matcher unresolved = (secret ? PLACEHOLDER_IN_SECRET : PLACEHOLDER).matcher(text);
        if (unresolved.find() && !raw.toString().contains("\\" + unresolved.group())) {
            throw setting.refusal("has the unresolved placeholder " + unresolved.group()
                    + ": no environment variable or property has that name");
        }
        return setting;
    }
}
