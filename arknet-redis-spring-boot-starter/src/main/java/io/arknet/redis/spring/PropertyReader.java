package io.arknet.redis.spring;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;

/** Walks the components of {@link ArknetRedisProperties}, which are the one list of the options that exist. */
final class PropertyReader {
    private PropertyReader() {}

    static ArknetRedisProperties read(Settings settings) {
        return group(settings, "", ArknetRedisProperties.class);
    }

    /** One option's value, or null if it is unset or empty. */
    static <T> @Nullable T value(Settings settings, String option, Class<T> type) {
        Setting setting = settings.find(option);
        return setting == null ? null : ValueFormats.parse(setting, type);
    }

    /** Every option's name below the prefix, in snake case. */
    static List<String> options() {
        return options("", ArknetRedisProperties.class);
    }

    private static List<String> options(String path, Class<?> group) {
        List<String> options = new ArrayList<>();
        for (RecordComponent component : group.getRecordComponents()) {
            String name = path + snakeCase(component);
            options.addAll(component.getType().isRecord() ? options(name + ".", component.getType()) : List.of(name));
        }
        return options;
    }

    private static <T> T group(Settings settings, String path, Class<T> group) {
        List<@Nullable Object> values = new ArrayList<>();
        for (RecordComponent component : group.getRecordComponents()) {
            String name = path + snakeCase(component);
            Class<?> type = component.getType();
            values.add(type.isRecord() ? group(settings, name + ".", type) : value(settings, name, type));
        }
        return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(group), values.toArray());
    }

    private static String snakeCase(RecordComponent component) {
        return component.getName().replaceAll("\\p{Upper}", "_$0").toLowerCase(Locale.ROOT);
    }
}
