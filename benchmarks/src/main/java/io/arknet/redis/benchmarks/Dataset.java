package io.arknet.redis.benchmarks;

import static java.util.stream.Collectors.toCollection;

import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Keys that each hold something different, so that a reply handed to the wrong call cannot pass. */
record Dataset(int valueBytes) {
    static final int SMALL = 32;
    static final int LIST_LENGTH = 600;
    static final int HASH_FIELDS = 100;
    private static final int COLLECTIONS = 8;

    List<Call<String>> gets() {
        return range(0, strings(), i -> new Call<>(key("k", i), value(i), 1));
    }

    /** The expected text is a copy, so that comparing costs what it does for a GET. */
    List<Call<String>> echoes() {
        return range(0, strings(), i -> new Call<>(value(i), value(i), 1));
    }

    List<Call<String>> lists() {
        return range(0, COLLECTIONS, i -> new Call<>(key("l", i), list(i), 1));
    }

    List<Call<String>> hashes() {
        return range(0, COLLECTIONS, i -> new Call<>(key("h", i), hash(i), 1));
    }

    /** At least two pipelines of consecutive calls. Long ones go round the calls again. */
    static List<Call<List<String>>> pipelines(List<Call<String>> calls, int length) {
        return range(
                0,
                Math.max(2, calls.size() / length),
                n -> new Call<>(
                        range(
                                n * length,
                                length,
                                i -> calls.get(i % calls.size()).request()),
                        range(
                                n * length,
                                length,
                                i -> calls.get(i % calls.size()).expected()),
                        length));
    }

    void storeStrings(RedisServer server) {
        store(
                server,
                Stream.of("MSET"),
                gets().stream().flatMap(get -> Stream.of(get.request(), (String) get.expected())));
    }

    void storeStrings(RedisCluster cluster) {
        gets().forEach(get -> cluster.primaryOf(get.request()).command("SET", get.request(), (String) get.expected()));
    }

    void storeLists(RedisServer server) {
        for (int i = 0; i < COLLECTIONS; i++) {
            server.command("DEL", key("l", i));
            store(server, Stream.of("RPUSH", key("l", i)), list(i).stream());
        }
    }

    void storeHashes(RedisServer server) {
        for (int i = 0; i < COLLECTIONS; i++) {
            store(
                    server,
                    Stream.of("HSET", key("h", i)),
                    hash(i).entrySet().stream().flatMap(field -> Stream.of(field.getKey(), field.getValue())));
        }
    }

    private static void store(RedisServer server, Stream<String> command, Stream<String> contents) {
        server.command(Stream.concat(command, contents).toArray(String[]::new));
    }

    /** Enough for two calls per lane. Large values are fewer, so that the harness's copies do not fill the heap. */
    private int strings() {
        return valueBytes == SMALL ? 2048 : 128;
    }

    private List<String> list(int index) {
        return range(index, LIST_LENGTH, this::value);
    }

    private Map<String, String> hash(int index) {
        Map<String, String> hash = new HashMap<>();
        for (int i = 0; i < HASH_FIELDS; i++) {
            hash.put("f" + number(i), value(index + i));
        }
        return hash;
    }

    private String key(String kind, int index) {
        return kind + valueBytes + ":" + number(index);
    }

    private String value(int index) {
        String number = number(index);
        return "v".repeat(valueBytes - number.length()) + number;
    }

    /** Always five digits, so that all requests are the same size. */
    private static String number(int index) {
        return Integer.toString(10_000 + index);
    }

    /** An ArrayList, because two of them are compared without allocating. */
    private static <T> List<T> range(int from, int count, IntFunction<T> element) {
        return IntStream.range(from, from + count).mapToObj(element).collect(toCollection(ArrayList::new));
    }
}
