package io.arknet.redis.testkit;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** The address that every test server listens on, and free ports on it. */
final class Loopback {
    static final String HOST = "127.0.0.1";

    // Below the ports that systems hand out by themselves, even with a cluster bus 10000 higher, so
    // that no outgoing connection takes the port of a server that is stopped for a moment.
    private static final int FIRST_PORT = 10_000;
    private static final int LAST_PORT = 22_000;
    private static final int ATTEMPTS = 100;

    private Loopback() {}

    @SuppressWarnings("AddressSelection") // HOST is a literal, so there is only one address to select
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    /** A port that was free a moment ago. */
    static int freePort() {
        IOException refusal = null;
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT);
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(address(port));
                return port;
            } catch (IOException e) {
                refusal = e;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST, refusal);
    }
}
