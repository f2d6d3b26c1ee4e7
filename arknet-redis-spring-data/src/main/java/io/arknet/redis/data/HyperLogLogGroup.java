package io.arknet.redis.data;

import io.arknet.redis.internal.definitions.HyperLogLogCommands;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisHyperLogLogCommands;
import org.springframework.util.Assert;

/** Commands on HyperLogLogs. */
final class HyperLogLogGroup extends CommandGroup implements RedisHyperLogLogCommands {
    private static final HyperLogLogCommands<byte[], byte[]> COUNTERS = new HyperLogLogCommands<>(BYTES);

    HyperLogLogGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Long pfAdd(byte[] key, byte[]... values) {
        Assert.notEmpty(values, "PFADD needs a value");
        return call(() -> COUNTERS.pfadd(key, values), changed -> changed ? 1L : 0L);
    }

    @Override
    public @Nullable Long pfCount(byte[]... keys) {
        Assert.notEmpty(keys, "PFCOUNT needs a key");
        return call(() -> COUNTERS.pfcount(keys));
    }

    @Override
    public void pfMerge(byte[] destination, byte[]... sources) {
        callForOk(() -> COUNTERS.pfmerge(destination, sources));
    }
}
