package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.InvalidOptionException;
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

    /** The same for an owner that follows redirects. Other dialers refuse a cluster's node. */
    default DialerFactory forCluster() {
        return this;
    }

    /** Reads the TLS files now, so that a bad one leaves no thread behind. */
    static Function<IoThread, DialerFactory> load(
            ConnectOptions login, ClientOptions options, SocketDialer.Resolver resolver) {
        boolean secure = login.tls() || options.tls();
        if (secure && login.socket() != null) {
            throw new InvalidOptionException(
                    "socket", "cannot have TLS, which servers offer only over TCP; turn one of the two off", null);
        }
        TlsSource tls = secure ? new TlsSource(options) : null;
        return io -> new SocketDialer.Factory(
                io, login, options, tls, resolver, login.cluster() != null || !login.discoverCluster());
    }
}
