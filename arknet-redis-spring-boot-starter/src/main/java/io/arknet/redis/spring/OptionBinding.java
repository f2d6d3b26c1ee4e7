package io.arknet.redis.spring;

import io.arknet.redis.spring.ValueFormats.BadValue;
import io.arknet.redis.spring.ValueFormats.Text;
import io.arknet.redis.spring.internal.StartupException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.PlaceholdersResolver;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.convert.ConverterNotFoundException;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.util.PlaceholderResolutionException;

/** One run of Boot's binder with {@link ValueFormats}. Boot's own failures quote the value, so none of them gets out. */
final class OptionBinding implements BindHandler, PlaceholdersResolver {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{[\\w.-]+}");

    /** A generated secret can hold these characters by chance, so there only a whole value or URL part counts. */
    private static final Pattern PLACEHOLDER_IN_SECRET =
            Pattern.compile("(?<![^\\s:/@=])" + PLACEHOLDER.pattern() + "(?![^\\s:/@?&])");

    private final OptionGroup group;
    private final List<StartupException> reports = new ArrayList<>();

    /** The option being bound, which the binder does not tell its resolver. */
    private String current = "";

    private OptionBinding(OptionGroup group) {
        this.group = group;
    }

    /** Binds one option, or with "" all of them. Null if nothing is set. */
    static @Nullable Object bind(OptionGroup group, String option) {
        OptionBinding binding = new OptionBinding(group);
        Object value = binding.binder(ConfigurationPropertySources.get(group.environment()))
                .bind(
                        group.propertyName(option),
                        option.isEmpty()
                                ? Bindable.of(ArknetRedisProperties.class)
                                : Bindable.of(OptionNames.typeOf(option)))
                .orElse(null);
        if (!binding.reports.isEmpty()) {
            throw binding.reports.get(0);
        }
        return value;
    }

    /** Kubernetes gives every pod {@code ARKNET_REDIS_PORT=tcp://…} when a service is named arknet-redis. */
    static boolean isServiceLink(String option, ConfigurationProperty property) {
        return option.equals("port")
                && sourceOf(property).getUnderlyingSource() instanceof SystemEnvironmentPropertySource
                && property.getValue().toString().startsWith("tcp://");
    }

    @Override
    public <T> @Nullable Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        current = optionOf(name);
        return OptionNames.ALL.contains(current) && group.replaced().test(current) ? null : target;
    }

    @Override
    public Object resolvePlaceholders(@Nullable Object raw) {
        if (raw instanceof List<?> converted) {
            return converted; // The binder asks again once it has made a list.
        }
        if (!OptionNames.ALL.contains(current)) {
            return new Text(""); // A group's own value has no converter, so the binder goes on to its options.
        }
        String text =
                String.valueOf(new PropertySourcesPlaceholdersResolver(group.environment()).resolvePlaceholders(raw));
        boolean password = OptionNames.isPassword(current);
        Matcher unresolved = (password || current.equals("url") ? PLACEHOLDER_IN_SECRET : PLACEHOLDER).matcher(text);
        if (unresolved.find() && !String.valueOf(raw).contains("\\" + unresolved.group())) {
            throw new BadValue("has the unresolved placeholder " + unresolved.group()
                    + ": no environment variable or property has that name");
        }
        // Spaces or quotes around a password may be part of it.
        return new Text(password ? text : ValueFormats.unwrap(text));
    }

    /** An empty value is unset. An empty entry is dropped only from the finished list, or it would end the list. */
    @Override
    public @Nullable Object onSuccess(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Object result) {
        if (result instanceof List<?> entries) {
            return ValueFormats.addresses(entries);
        }
        return result.equals("") && !name.isLastElementIndexed() ? null : result;
    }

    @Override
    public @Nullable Object onFailure(
            ConfigurationPropertyName name, Bindable<?> target, BindContext context, Exception error) {
        String option = optionOf(name);
        ConfigurationProperty property = context.getConfigurationProperty();
        if (property != null && isServiceLink(option, property)) {
            return binder(group.properties(option).map(OptionBinding::sourceOf).toList())
                    .bind(name, target)
                    .orElse(null);
        }
        if (error instanceof UnboundConfigurationPropertiesException gap) {
            // Boot refuses a list whose numbers have a gap, as NODES_0 and NODES_2 do.
            Binder ofThatSource = binder(
                    List.of(sourceOf(gap.getUnboundProperties().iterator().next())));
            Map<Integer, String> entries = ofThatSource
                    .bind(name, Bindable.mapOf(Integer.class, String.class))
                    .orElse(Map.of());
            return ValueFormats.addresses(new TreeMap<>(entries).values());
        }
        if (error instanceof ConverterNotFoundException) {
            return null; // A group has a value and no options, as with another program's variable ARKNET_REDIS_CACHE.
        }
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(error);
        String problem = cause instanceof PlaceholderResolutionException
                ? "has a placeholder that refers to itself"
                : "cannot be read";
        reports.add(group.invalid(option, cause instanceof BadValue bad ? String.valueOf(bad.getMessage()) : problem));
        return null;
    }

    private Binder binder(Iterable<ConfigurationPropertySource> sources) {
        return new Binder(sources, this, ValueFormats.CONVERTERS, null, this);
    }

    private String optionOf(ConfigurationPropertyName name) {
        ConfigurationPropertyName whole = name.isLastElementIndexed() ? name.getParent() : name;
        return whole.subName(group.propertyName("").getNumberOfElements())
                .toString()
                .replace('-', '_');
    }

    static ConfigurationPropertySource sourceOf(ConfigurationProperty property) {
        return Objects.requireNonNull(property.getSource());
    }
}
