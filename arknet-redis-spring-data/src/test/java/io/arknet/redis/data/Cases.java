package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.RedisClient;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.data.redis.connection.RedisCommands;

/** The base of a table of {@link Case}s. Each call on what {@link #call()} returns is recorded as one. */
abstract class Cases {
    private final List<Case> recorded = new ArrayList<>();

    final List<Case> list() {
        return List.copyOf(recorded);
    }

    final RedisCommands call() {
        return record(new Case.Options());
    }

    /** A call that is not repeated on other keys, because it would block or be random there. */
    final RedisCommands once() {
        return record(onThisKeyOnly());
    }

    final RedisCommands viewing(UnaryOperator<Object> view) {
        Case.Options options = new Case.Options();
        options.view = result -> result == null ? null : view.apply(result);
        return record(options);
    }

    /** Compares times by their first two digits and their length. */
    final RedisCommands roughly() {
        return viewing(result -> Shown.of(result).replaceAll("(?<=\\d\\d)\\d", "#"));
    }

    final RedisCommands affecting(Function<RedisClient, Object> effect) {
        Case.Options options = onThisKeyOnly();
        options.effect = effect;
        return record(options);
    }

    final RedisCommands leavingState() {
        Case.Options options = onThisKeyOnly();
        options.leavesState = true;
        return record(options);
    }

    /** A deliberate difference, in some modes or all: our outcome must contain {@code ours}, and Lettuce's must not be the same. */
    final RedisCommands differs(String why, String ours, Mode... modes) {
        return record(difference(why, ours, modes));
    }

    static Case.Options difference(String why, String ours, Mode... modes) {
        Case.Options options = onThisKeyOnly();
        options.leavesState = true;
        options.difference = why;
        options.ours = ours;
        options.differsIn = Set.of(modes.length == 0 ? Mode.values() : modes);
        return options;
    }

    static Case.Options onThisKeyOnly() {
        Case.Options options = new Case.Options();
        options.onOtherKeys = false;
        return options;
    }

    final RedisCommands record(Case.Options options) {
        return (RedisCommands) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {RedisCommands.class}, (proxy, method, arguments) -> {
                    recorded.add(new Case(method, arguments, options));
                    return method.getReturnType() == boolean.class ? false : null;
                });
    }

    /** One byte for each character, so that tests can spell binary data. */
    static byte[] b(String text) {
        return text.getBytes(ISO_8859_1);
    }

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // Spring's type.
    static Map<byte[], byte[]> map(String... fieldsAndValues) {
        Map<byte[], byte[]> map = new LinkedHashMap<>();
        for (int i = 0; i < fieldsAndValues.length; i += 2) {
            map.put(b(fieldsAndValues[i]), b(fieldsAndValues[i + 1]));
        }
        return map;
    }
}
