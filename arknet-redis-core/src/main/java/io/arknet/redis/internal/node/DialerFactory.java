package io.arknet.redis.internal.node;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.tls.TlsSource;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes dialers that share one login, one set of options and one set of TLS files. */
public interface DialerFactory {
    /**
     * A dialer for one server.
     *
     * @throws IllegalArgumentException if the host is not a name or an IP address
     */
    Dialer to(Address server);

    /** The same for an owner that follows redirects. Other dialers refuse a cluster's node. */
    default DialerFactory forCluster() {
        return this;
    }

    /** Reads the TLS files now, so that a bad one leaves no thread behind. */
    static Function<IoThread, DialerFactory> load(
            ConnectOptions login, ClientOptions options, SocketDialer.Resolver resolver) {
        TlsSource tls = SocketDialer.loadTls(login, options);
        record Sockets(
                IoThread io,
                ConnectOptions login,
                ClientOptions options,
                @Nullable TlsSource tls,
                SocketDialer.Resolver resolver,
                boolean cluster)
                implements DialerFactory {
            @Override
            public Dialer to(Address server) {
                return new SocketDialer(io, server, login, options, tls, resolver, cluster);
            }

            @Override
            public DialerFactory forCluster() {
                return new Sockets(io, login, options, tls, resolver, true);
            }
        }
        return io ->
                new Sockets(io, login, options, tls, resolver, login.cluster() != null || !login.discoverCluster());
    }
}
