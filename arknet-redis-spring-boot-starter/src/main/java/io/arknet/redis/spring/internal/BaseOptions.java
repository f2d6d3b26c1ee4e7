package io.arknet.redis.spring.internal;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.SentinelOptions;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;

/**
 * Options from another source, which the starter uses where {@code arknet.redis} says nothing. There is at most one such
 * bean; {@code arknet-redis-spring-data} has one for {@code spring.data.redis}.
 */
public interface BaseOptions {
    /** What messages call the source. */
    String name();

    /**
     * The server, its sentinels or its cluster, the logins and whether TLS is on. Nodes and logins that belong to another server
     * than the one that {@code arknet.redis} names must be left out. Of the sentinels' options only the nodes, the
     * master and the login are used.
     *
     * @param host the host that {@code arknet.redis} gives, if any
     * @param port the port that it gives, if any
     * @param sentinels the sentinels that it names in place of those, if any
     * @param cluster the cluster that it names in place of those, if any
     */
    ConnectOptions connectOptions(
            @Nullable String host,
            @Nullable Integer port,
            @Nullable SentinelOptions sentinels,
            @Nullable ClusterOptions cluster);

    /** Whether the source gives a host, sentinels or a cluster, and not just the default. */
    boolean namesServer();

    /** Whether the source asks for TLS. Unlike {@link #connectOptions}, this checks nothing. */
    boolean asksForTls();

    /** Where reads go. It is asked only if there are sentinels or a cluster. */
    ReadFrom readFrom();

    /** Sets the client's options that the source has. */
    void applyTo(ClientOptions.Builder client);

    /** The source's SSL bundle, if it has one. */
    @Nullable
    Bundle sslBundle();

    /** Sets the pool's options that the source has. */
    void applyTo(PoolOptions.Builder pool);

    /**
     * An SSL bundle that may be reloaded.
     *
     * @param name what messages call it
     * @param current asked for each new connection
     */
    record Bundle(String name, Supplier<SslBundle> current) {
        /** The bundle that is registered under this name. */
        public static Bundle named(String name, SslBundles bundles) {
            return new Bundle("the SSL bundle '" + name + "'", () -> bundles.getBundle(name));
        }
    }
}
