package io.arknet.redis.spring;

import java.lang.reflect.RecordComponent;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/** The options that exist, as {@link ArknetRedisProperties} lists them, and which of them a wrong key was meant to be. */
final class OptionNames {
    private static final Map<String, ResolvableType> TYPES = typesIn("", ArknetRedisProperties.class);

    /** Below the prefix, in snake case. */
    static final List<String> ALL = List.copyOf(TYPES.keySet());

    private static final int LONGEST_KEY = 200;

    /** What other clients call the same thing. */
    private static final Map<String, String> SYNONYMS = Map.of(
            "ssl", "client_options.tls",
            "sslenabled", "client_options.tls",
            "tlsenabled", "client_options.tls",
            "timeout", "client_options.command_timeout",
            "clientoptionstimeout", "client_options.command_timeout",
            "db", "database",
            "user", "username",
            "pass", "password",
            "hostname", "host",
            "sentinelmastername", "sentinel.master");

    private OptionNames() {}

    static Stream<String> matching(String regex) {
        return ALL.stream().filter(option -> option.matches(regex));
    }

    static ResolvableType typeOf(String option) {
        return Objects.requireNonNull(TYPES.get(option), option);
    }

    static boolean isList(String option) {
        return typeOf(option).toClass() == List.class;
    }

    static boolean isPassword(String option) {
        return option.endsWith("password");
    }

    private static Map<String, ResolvableType> typesIn(String path, Class<?> group) {
        Map<String, ResolvableType> types = new LinkedHashMap<>();
        for (RecordComponent part : group.getRecordComponents()) {
            String name =
                    path + DataObjectPropertyName.toDashedForm(part.getName()).replace('-', '_');
            types.putAll(
                    part.getType().isRecord()
                            ? typesIn(name + ".", part.getType())
                            : Map.of(name, ResolvableType.forType(part.getGenericType())));
        }
        return types;
    }

    /** The option nearest to a key below the prefix, judged by its whole path or by its last part alone. */
    static Optional<String> suggest(String key) {
        if (key.length() > LONGEST_KEY) {
            return Optional.empty();
        }
        int tolerance = 1 + flatten(lastPart(key)).length() / 5;
        ToIntFunction<String> byLastPart = option -> distance(lastPart(key), lastPart(option));
        ToIntFunction<String> byPath = option -> distance(key, option);
        Comparator<String> nearest = Comparator.comparingInt(byLastPart)
                .thenComparing(option -> !firstPart(option).equals(firstPart(key)))
                .thenComparing(option -> option.startsWith("sentinel") != key.startsWith("sentinel"))
                .thenComparingInt(byPath);
        return Optional.ofNullable(SYNONYMS.get(flatten(key)))
                .or(() -> ALL.stream()
                        .filter(option ->
                                Math.min(byPath.applyAsInt(option), byLastPart.applyAsInt(option)) <= tolerance)
                        .min(nearest));
    }

    /** The letters and digits alone, in lower case. */
    static String flatten(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    }

    private static String firstPart(String name) {
        return flatten(name.split("\\.", 2)[0]);
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }

    /** The edits between two names, where swapping neighbours is one edit. */
    private static int distance(String first, String second) {
        String a = flatten(first);
        String b = flatten(second);
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        edits[0] = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            edits[i][0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replace = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
