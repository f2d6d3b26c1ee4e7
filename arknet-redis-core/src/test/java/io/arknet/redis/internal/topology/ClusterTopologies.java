package io.arknet.redis.internal.topology;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.loop.Loop;

/** Lets tests in other packages give a cluster's topology their own loop and dialers. */
public final class ClusterTopologies {
    private ClusterTopologies() {}

    public static ClusterTopology on(Loop loop, ConnectOptions target, ClientOptions options, DialerFactory dialers) {
        return new ClusterTopology(loop, target, options, dialers);
    }
}
