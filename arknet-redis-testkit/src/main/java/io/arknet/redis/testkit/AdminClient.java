package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Runs commands as a user of its own, so it works whatever a test does to the other users. */
final class AdminClient {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    private static final String USER = "testkit-admin";

    private final String password = UUID.randomUUID().toString();
    private List<String> login = List.of("AUTH", USER, password);
    private final SocketFactory sockets;

    AdminClient(@Nullable TestCertificates certificates) {
        sockets = certificates == null
                ? SocketFactory.getDefault()
                : certificates.clientContext().getSocketFactory();
    }

    String userLine(ServerVersion version) {
        return ServerConfig.userLine(USER, password, ServerConfig.allRights(version));
    }

    /** For a server without users. Call it before the first connection. */
    void logInAsDefault(@Nullable String defaultPassword) {
        login = defaultPassword == null ? List.of("PING") : List.of("AUTH", defaultPassword);
    }

    @Nullable
    Object call(int port, String... command) {
        try (Connection connection = connect(port, TIMEOUT, UTF_8)) {
            return connection.call(command);
        }
    }

    Connection connect(int port, Duration timeout, Charset charset) {
        try {
            Socket socket = sockets.createSocket();
            try {
                socket.connect(Loopback.address(port), (int) timeout.toMillis());
                socket.setSoTimeout((int) timeout.toMillis());
                socket.setTcpNoDelay(true);
                Connection connection = new Connection(socket, charset);
                connection.call(login.toArray(String[]::new));
                return connection;
            } catch (IOException | RuntimeException e) {
                socket.close();
                throw e;
            }
        } catch (IOException e) {
            throw failure("Connecting", port, e);
        }
    }

    private static UncheckedIOException failure(String what, int port, IOException cause) {
        return new UncheckedIOException(what + " failed on port " + port + ": " + cause.getMessage(), cause);
    }

    /** A connection that has logged in. Replies and failures are those of {@link RedisServer#command}. */
    static final class Connection implements AutoCloseable {
        private final Socket socket;
        private final InputStream in;
        private final Charset charset;
        private boolean broken;

        private Connection(Socket socket, Charset charset) throws IOException {
            this.socket = socket;
            this.in = new BufferedInputStream(socket.getInputStream());
            this.charset = charset;
        }

        @Nullable
        Object call(String... command) {
            try {
                socket.getOutputStream().write(Resp2.encode(charset, command));
                return Resp2.readReply(in, charset);
            } catch (IOException e) {
                broken = true;
                throw failure(command[0], socket.getPort(), e);
            }
        }

        /** Waits for the server to close its side, after which it no longer counts this connection. */
        @Override
        public void close() {
            try (socket) {
                if (!broken) {
                    socket.shutdownOutput();
                    in.transferTo(OutputStream.nullOutputStream());
                }
            } catch (IOException alreadyClosed) {
                // That is what was being waited for.
            }
        }
    }
}
