package io.arknet.redis.commands;

import io.arknet.redis.RedisCommands;
import io.arknet.redis.args.XAddOptions;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Streams whose entries are numbered 1-0, 2-0 and so on. */
final class StreamFixture {
    private StreamFixture() {}

    static void fill(RedisCommands<String, String> redis, String key, int length) {
        for (int n = 1; n <= length; n++) {
            redis.xadd(key, XAddOptions.id(id(n)), numbered(key, n).fields());
        }
    }

    static StreamId id(long n) {
        return new StreamId(n, 0);
    }

    static StreamEntry<String, String> numbered(String key, int n) {
        return new StreamEntry<>(key, id(n), Map.of("n", Integer.toString(n)));
    }

    static List<StreamEntry<String, String>> entries(String key, int... numbers) {
        return Arrays.stream(numbers).mapToObj(n -> numbered(key, n)).toList();
    }
}
