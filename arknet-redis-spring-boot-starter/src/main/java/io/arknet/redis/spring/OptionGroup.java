package io.arknet.redis.spring;

import io.arknet.redis.spring.internal.StartupException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.origin.Origin;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.PlaceholderResolutionException;

/**
 * The options under one prefix: their values, from Boot's binder, and for reports where each was set. An option is named
 * below the prefix and in snake case, as in {@code client_options.tls}.
 *
 * @param replaced options that count as unset, and whose placeholders need not resolve
 */
record OptionGroup(ConfigurableEnvironment environment, String prefix, Predicate<String> replaced) {
    static final String PREFIX = "arknet.redis";
    static final List<String> ADDRESSES =
            List.of("url", "host", "socket", "servers", "sentinel.nodes", "cluster.nodes");

    OptionGroup(ConfigurableEnvironment environment, String prefix) {
        this(environment, prefix, option -> false);
    }

    OptionGroup without(Predicate<String> options) {
        return new OptionGroup(environment, prefix, replaced.or(options));
    }

    String fullName(String option) {
        return option.isEmpty() ? prefix : prefix + "." + option;
    }

    ConfigurationPropertyName propertyName(String option) {
        return ConfigurationPropertyName.of(fullName(option).replace('_', '-'));
    }

    ArknetRedisProperties bind() {
        return value("") instanceof ArknetRedisProperties given
                ? given
                : new Binder(List.of()).bindOrCreate(PREFIX, ArknetRedisProperties.class);
    }

    /** One option's value, or null if it is unset or empty. */
    @Nullable
    Object value(String option) {
        return OptionBinding.bind(this, option);
    }

    boolean has(String option) {
        return value(option) != null;
    }

    /** Whether the key is there, perhaps with an empty value. */
    boolean mentions(String option) {
        return !replaced.test(option) && properties(option).findAny().isPresent();
    }

    /** The option's property in each source, the strongest first. For a list that may be its first entry. */
    Stream<ConfigurationProperty> properties(String option) {
        ConfigurationPropertyName name = propertyName(option);
        List<ConfigurationPropertyName> names =
                option.endsWith(".nodes") || (OptionNames.ALL.contains(option) && OptionNames.isList(option))
                        ? List.of(name, name.append("[0]"))
                        : List.of(name);
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .flatMap(source -> names.stream().map(source::getConfigurationProperty))
                .filter(property -> property != null && !OptionBinding.isServiceLink(option, property));
    }

    /** Unchecked: a placeholder that does not resolve stays as it is. */
    String text(ConfigurationProperty property) {
        try {
            return String.valueOf(
                    new PropertySourcesPlaceholdersResolver(environment).resolvePlaceholders(property.getValue()));
        } catch (PlaceholderResolutionException circular) {
            return property.getValue().toString();
        }
    }

    /** The strongest source's text, unchecked, or "". */
    String text(String option) {
        return properties(option).findFirst().map(this::text).orElse("");
    }

    /** How many sources are stronger than the one that sets the option. */
    long rank(String option) {
        Object own = OptionBinding.sourceOf(winner(option).orElseThrow()).getUnderlyingSource();
        return StreamSupport.stream(
                        ConfigurationPropertySources.get(environment).spliterator(), false)
                .takeWhile(source -> !Objects.equals(source.getUnderlyingSource(), own))
                .count();
    }

    /** The option's full name, with where it was set if it was. */
    String describe(String option) {
        return describe(
                fullName(option),
                winner(option).map(ConfigurationProperty::getOrigin).orElse(null));
    }

    static String describe(String key, @Nullable Origin origin) {
        return origin == null ? key : key + " (" + origin + ")";
    }

    /** A report that stops start-up. */
    StartupException invalid(String description) {
        return new StartupException(description, "Correct the configuration under " + prefix + ".");
    }

    /** The problem must not quote the value: a slip can put a secret in any option. */
    StartupException invalid(String option, String problem) {
        return invalid(describe(option) + " " + problem + ".");
    }

    /** For a credential that was refused: a new line on how it may differ from what was typed, or else nothing. */
    String hint(String option) {
        return winner(option)
                .map(property -> ValueFormats.likelySlip(option, property.getValue(), text(property)))
                .map(slip -> System.lineSeparator() + describe(option) + " " + slip)
                .orElse("");
    }

    private Optional<ConfigurationProperty> winner(String option) {
        return replaced.test(option) ? Optional.empty() : properties(option).findFirst();
    }
}
