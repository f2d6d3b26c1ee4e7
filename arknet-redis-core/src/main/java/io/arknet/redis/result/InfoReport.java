package io.arknet.redis.result;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What {@code INFO} says, in the server's order.
 *
 * <pre>{@code
 * InfoReport info = redis.info();
 * Long bytes = info.getLong("used_memory");
 * String keys = info.getMap("db0").get("keys");
 * }</pre>
 *
 * @param sections the fields of each section, under its name in lower case. A field that the server repeats, such as
 *     {@code module}, has one line for each value.
 */
public record InfoReport(Map<String, Map<String, String>> sections) {
    private static final Pattern PART = Pattern.compile("(?:^|,)([^,=]+)=([^,]*)");

    /** The fields of a section, named in any case, or none if it is not in the report. */
    public Map<String, String> section(String name) {
        return sections.getOrDefault(name.toLowerCase(Locale.ROOT), Map.of());
    }

    /** A field of any section, or null if it is not in the report. */
    public @Nullable String get(String field) {
        for (Map<String, String> section : sections.values()) {
            String value = section.get(field);
            if (value != null) {
                return value;
            }
        }
        return null;
    }

    /**
     * A field that is a whole number, or null if it is not in the report.
     *
     * @throws NumberFormatException if it is something else
     */
    public @Nullable Long getLong(String field) {
        String value = get(field);
        return value == null ? null : Long.valueOf(value);
    }

    /** The parts of a field such as {@code db0:keys=2,expires=0}, or none if it is not in the report. */
    public Map<String, String> getMap(String field) {
        String value = get(field);
        Map<String, String> parts = new LinkedHashMap<>();
        if (value != null) {
            PART.matcher(value).results().forEach(part -> parts.put(part.group(1), part.group(2)));
        }
        return parts;
    }
}
