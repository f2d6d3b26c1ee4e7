package io.arknet.redis.internal.command;

import java.util.LinkedHashMap;
import java.util.Map;

/** The {@code name=value} lists in the server's reports. */
public final class NamedValues {
    private NamedValues() {}

    /** A value may be empty or contain {@code =}. Parts without a name are left out. */
    public static Map<String, String> parse(String text, String separator) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String part : text.split(separator, -1)) {
            int equals = part.indexOf('=');
            if (equals > 0) {
                values.put(part.substring(0, equals), part.substring(equals + 1));
            }
        }
        return values;
    }
}
