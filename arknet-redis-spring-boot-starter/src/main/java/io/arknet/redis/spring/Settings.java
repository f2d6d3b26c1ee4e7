package io.arknet.redis.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.diagnostics.FailureAnalyzedException;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.PlaceholderResolutionException;

/** Finds an option's value with Boot's relaxed names and order of sources, and remembers where it came from. */
final class Settings {
    static final String PREFIX = "arknet.redis";

    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");

    /** A generated secret can hold these characters by chance, so there only a whole value or URL part counts. */
    private static final Pattern PLACEHOLDER_IN_SECRET =
            Pattern.compile("(?<![^\\s:/@=])" + PLACEHOLDER.pattern() + "(?![^\\s:/@?&])");

    private final ConfigurableEnvironment environment;
    private final String prefix;
    private final Predicate<String> replaced;
    private final Iterable<ConfigurationPropertySource> sources;
    private final PlaceholdersResolver placeholders;

    Settings(ConfigurableEnvironment environment, String prefix) {
        this(environment, prefix, option -> false);
    }

    private Settings(ConfigurableEnvironment environment, String prefix, Predicate<String> replaced) {
        this.environment = environment;
        this.prefix = prefix;
        this.replaced = replaced;
        sources = ConfigurationPropertySources.get(environment);
        placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    /** The same settings with these options unset. Their values are never read, so they need not resolve. */
    Settings without(Predicate<String> options) {
        return new Settings(environment, prefix, replaced.or(options));
    }

    ConfigurableEnvironment environment() {
        return environment;
    }

    String prefix() {
        return prefix;
    }

    String fullName(String option) {
        return option.isEmpty() ? prefix : prefix + "." + option;
    }

    ConfigurationPropertyName propertyName(String option) {
        return ConfigurationPropertyName.of(fullName(option).replace('_', '-'));
    }

    static boolean isList(String option) {
        return option.endsWith(".nodes");
    }

    /** Whether the name is that of an entry of this option, as in {@code sentinel.nodes[0]}. */
    boolean isListEntry(String option, ConfigurationPropertyName name) {
        return isList(option)
                && propertyName(option).isParentOf(name)
                && name.isNumericIndex(name.getNumberOfElements() - 1);
    }

    /** A report that stops start-up. */
    FailureAnalyzedException invalid(String description) {
        return Setting.invalid(prefix, description);
    }

    /** Whether the option has a value that is not empty. */
    boolean has(String option) {
        return PropertyReader.value(this, option, String.class) != null;
    }

    /** Whether any source has the key, which is not read. */
    boolean mentions(String option) {
        return StreamSupport.stream(sources.spliterator(), false)
                .anyMatch(source ->
                        names(option, source).stream().anyMatch(name -> source.getConfigurationProperty(name) != null));
    }

    /**
     * The winning value of an option such as {@code client_options.tls}, or null if nothing sets it. A list comes whole
     * from one source, as in Boot, with commas between its entries.
     */
    @Nullable
    Setting find(String option) {
        return replaced.test(option) ? null : find(option, true);
    }

    /** As {@link #find}, for an option that is not in use: it may be replaced, and its placeholders need not resolve. */
    @Nullable
    Setting findUnchecked(String option) {
        return find(option, false);
    }

    private @Nullable Setting find(String option, boolean mustResolve) {
        int rank = 0;
        for (ConfigurationPropertySource source : sources) {
            List<Setting> parts = new ArrayList<>();
            for (ConfigurationPropertyName name : names(option, source)) {
                ConfigurationProperty property = source.getConfigurationProperty(name);
                if (property != null && !isServiceLink(option, source, property)) {
                    parts.add(resolve(option, property, rank, mustResolve));
                }
            }
            if (!parts.isEmpty()) {
                Setting first = parts.get(0);
                String text = parts.stream().map(Setting::text).collect(Collectors.joining(","));
                return new Setting(prefix, option, text, first.retyped(), rank, first.origin());
            }
            rank++;
        }
        return null;
    }

    private List<ConfigurationPropertyName> names(String option, ConfigurationPropertySource source) {
        List<ConfigurationPropertyName> names = new ArrayList<>(List.of(propertyName(option)));
        if (isList(option) && source instanceof IterableConfigurationPropertySource all) {
            all.stream().filter(name -> isListEntry(option, name)).sorted().forEach(names::add);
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

    private Setting resolve(String option, ConfigurationProperty property, int rank, boolean mustResolve) {
        Object raw = property.getValue();
        boolean retyped = raw instanceof Number || raw instanceof Boolean;
        String text;
        try {
            text = String.valueOf(placeholders.resolvePlaceholders(raw));
        } catch (PlaceholderResolutionException quotesTheValue) {
            if (mustResolve) {
                throw invalid(Setting.describe(fullName(option), property.getOrigin())
                        + " has a placeholder that refers to itself.");
            }
            text = raw.toString();
        }
        Setting setting = new Setting(prefix, option, text, retyped, rank, property.getOrigin());
        boolean secret = setting.isPassword() || option.equals("url");
        Matcher unresolved = (secret ? PLACEHOLDER_IN_SECRET : PLACEHOLDER).matcher(text);
        if (mustResolve && unresolved.find() && !raw.toString().contains("\\" + unresolved.group())) {
            throw setting.refusal("has the unresolved placeholder " + unresolved.group()
                    + ": no environment variable or property has that name");
        }
        return setting;
    }
}
