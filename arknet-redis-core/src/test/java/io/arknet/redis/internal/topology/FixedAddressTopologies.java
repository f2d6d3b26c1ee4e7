package io.arknet.redis.internal.topology;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.loop.Loop;

/** Lets tests in other packages give one server's topology their own loop and dialer. */
public final class FixedAddressTopologies {
    private FixedAddressTopologies() {}

    public static SingleShardTopology on(Loop loop, ClientOptions options, Dialer dialer) {
        return new SingleShardTopology(
                loop, ConnectOptions.fromUrl("redis://node:1"), options, address -> dialer, null);
    }
}
