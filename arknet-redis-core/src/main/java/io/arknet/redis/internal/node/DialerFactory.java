package io.arknet.redis.internal.node;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.tls.TlsSource;
import java.util.function.Function;

/** Makes dialers that share one login, one set of options and one set of TLS files. */
public interface DialerFactory {
    /**
     * A dialer for one server.
     *
     * @throws IllegalArgumentException if the host is not a name or an IP address
     */
    Dialer to(Address server);

    /** Reads the TLS files now, so that a bad one leaves no thread behind. */
    static Function<IoThread, DialerFactory> load(
            ConnectOptions login, ClientOptions options, SocketDialer.Resolver resolver) {
        TlsSource tls = SocketDialer.loadTls(login, options);
        boolean cluster = login.cluster() != null;
        return io -> server -> new SocketDialer(io, server.with(login), options, tls, resolver, cluster);
    }
}
