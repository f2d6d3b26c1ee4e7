package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import javax.net.SocketFactory;

/** An ordinary client's connection, without the rights that {@link RedisServer#command} has. */
record Wire(Socket socket) implements AutoCloseable {
    static Wire to(int port) throws IOException {
        return to(port, SocketFactory.getDefault());
    }

    static Wire to(int port, SocketFactory sockets) throws IOException {
        Socket socket = sockets.createSocket();
        socket.connect(Loopback.address(port));
        socket.setSoTimeout(30_000);
        return new Wire(socket);
    }

    void send(String... command) throws IOException {
        socket.getOutputStream().write(Resp2.encode(command));
    }

    Object read() throws IOException {
        return Resp2.readReply(socket.getInputStream());
    }

    Object call(String... command) throws IOException {
        send(command);
        return read();
    }

    String readToEnd() throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
