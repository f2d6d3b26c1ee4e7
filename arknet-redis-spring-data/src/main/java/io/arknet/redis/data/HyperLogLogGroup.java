package io.arknet.redis.data;

import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisHyperLogLogCommands;
import org.springframework.util.Assert;

/** Commands on HyperLogLogs. */
final class HyperLogLogGroup extends CommandGroup implements RedisHyperLogLogCommands {
    HyperLogLogGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Long pfAdd(byte[] key, byte[]... values) {
        Assert.notEmpty(values, "PFADD needs a value");
        return call(() -> COMMANDS.pfadd(key, values), changed -> changed ? 1L : 0L);
    }

    @Override
    public @Nullable Long pfCount(byte[]... keys) {
        Assert.notEmpty(keys, "PFCOUNT needs a key");
        return call(() -> COMMANDS.pfcount(keys));
    }

    @Override
    public void pfMerge(byte[] destination, byte[]... sources) {
        callForOk(() -> COMMANDS.pfmerge(destination, sources));
    }
}
