package io.arknet.redis.benchmarks;

import static java.util.stream.Collectors.toCollection;

import io.arknet.redis.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** String keys that each hold a different value, so that a reply handed to the wrong call cannot pass. */
record Dataset(int valueBytes) {
    private static final int KEYS = 2048;

    void storeIn(RedisServer server) {
        List<String> command = new ArrayList<>(List.of("MSET"));
        for (int i = 0; i < KEYS; i++) {
            command.add(key(i));
            command.add(value(i));
        }
        server.command(command.toArray(String[]::new));
    }

    List<Call<String>> gets() {
        return range(0, KEYS, i -> new Call<>(key(i), value(i), 1));
    }

    /** Pipelines of consecutive keys. There are at least two, so the previous pipeline's replies cannot pass. */
    List<Call<List<String>>> pipelines(int length) {
        return range(
                0,
                Math.max(2, KEYS / length),
                n -> new Call<>(range(n * length, length, this::key), range(n * length, length, this::value), length));
    }

    private String key(int index) {
        return "k" + valueBytes + ":" + number(index);
    }

    private String value(int index) {
        String number = number(index);
        return "v".repeat(valueBytes - number.length()) + number;
    }

    /** Always five digits, so that all requests are the same size. */
    private static String number(int index) {
        return Integer.toString(10_000 + index % KEYS);
    }

    /** An ArrayList, because two of them are compared without allocating. */
    private static <T> List<T> range(int from, int count, IntFunction<T> element) {
        return IntStream.range(from, from + count).mapToObj(element).collect(toCollection(ArrayList::new));
    }
}
