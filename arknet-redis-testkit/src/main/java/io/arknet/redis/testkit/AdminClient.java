package io.arknet.redis.testkit;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.UUID;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Runs single commands as a user of its own, so it works whatever a test does to the other users. */
final class AdminClient {
    private static final String USER = "testkit-admin";
    private static final int TIMEOUT_MILLIS = 30_000;

    private final String password = UUID.randomUUID().toString();
    private final SocketFactory sockets;

    AdminClient(@Nullable TestCertificates certificates) {
        sockets = certificates == null
                ? SocketFactory.getDefault()
                : certificates.clientContext().getSocketFactory();
    }

    String userLine() {
        return ServerConfig.userLine(USER, password, "~*", "&*", "+@all");
    }

    @Nullable
    Object call(int port, String... command) {
        try (Socket socket = sockets.createSocket()) {
            socket.connect(Loopback.address(port), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.setTcpNoDelay(true);
            InputStream in = new BufferedInputStream(socket.getInputStream());
            OutputStream out = socket.getOutputStream();
            try {
                out.write(Resp2.encode("AUTH", USER, password));
                Resp2.readReply(in);
                out.write(Resp2.encode(command));
                Object reply = Resp2.readReply(in);
                hangUp(socket, in);
                return reply;
            } catch (IllegalStateException errorReply) {
                hangUp(socket, in);
                throw errorReply;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(command[0] + " failed on port " + port + ": " + e.getMessage(), e);
        }
    }

    /** Waits for the server to close its side, after which it no longer counts this connection. */
    private static void hangUp(Socket socket, InputStream in) {
        try {
            socket.shutdownOutput();
            in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException alreadyClosed) {
            // That is what was being waited for.
        }
    }
}
