package io.arknet.redis.testkit;

import static java.nio.channels.SelectionKey.OP_CONNECT;
import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;

/** A client's socket and the one to the server that goes with it. Used only under the relay's lock. */
final class RelayedConnection {
    private enum State {
        DIALING,
        FORWARDING,
        SILENT,
        /** Both peers have been sent the end of the stream, and have yet to close. */
        CUT,
        RELEASED
    }

    private final SocketChannel client;
    private final SocketChannel server;
    private final SelectionKey clientKey;
    private final SelectionKey serverKey;
    private final RelayFlow requests;
    private final RelayFlow replies;
    private State state = State.DIALING;

    RelayedConnection(SocketChannel client, Selector selector, RelayFlow.Faults toServer, RelayFlow.Faults toClient)
            throws IOException {
        this.client = client;
        server = SocketChannel.open();
        requests = new RelayFlow(client, server, toServer);
        replies = new RelayFlow(server, client, toClient);
        clientKey = register(client, selector);
        serverKey = register(server, selector);
        clientKey.attach(this);
        serverKey.attach(this);
    }

    private static SelectionKey register(SocketChannel socket, Selector selector) throws IOException {
        return socket.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .configureBlocking(false)
                .register(selector, 0);
    }

    void dial(int port) {
        try {
            if (server.connect(Loopback.address(port))) {
                state = State.FORWARDING;
            }
        } catch (IOException targetDown) {
            close();
        }
    }

    void ready(SelectionKey key, ByteBuffer scratch) {
        if (state == State.DIALING) {
            finishDialing();
        } else if (state != State.RELEASED && key.isReadable()) {
            (key.equals(clientKey) ? requests : replies).read(scratch);
        }
    }

    private void finishDialing() {
        try {
            if (server.finishConnect()) {
                state = State.FORWARDING;
            }
        } catch (IOException targetDown) {
            close();
        }
    }

    /** Writes what is due and says what to wait for. Returns the nanoseconds until more is due. */
    long forward() {
        if (state == State.FORWARDING && (requests.write() || replies.write())) {
            cutGently();
        }
        if (isOver()) {
            close();
            return RelayFlow.NEVER;
        }
        if (state == State.DIALING) {
            serverKey.interestOps(OP_CONNECT);
            return RelayFlow.NEVER;
        }
        long toClient = watch(clientKey, requests, replies);
        return server.isConnected() ? Math.min(toClient, watch(serverKey, replies, requests)) : toClient;
    }

    private boolean isOver() {
        return switch (state) {
            case DIALING -> false;
            case FORWARDING -> requests.finished() && replies.finished();
            case SILENT -> requests.sourceEnded();
            case CUT -> requests.sourceEnded() && replies.sourceEnded();
            case RELEASED -> true;
        };
    }

    private static long watch(SelectionKey socket, RelayFlow from, RelayFlow to) {
        long due = to.nanosUntilDue();
        socket.interestOps((from.wantsInput() ? OP_READ : 0) | (due == 0 ? OP_WRITE : 0));
        return due == 0 ? RelayFlow.NEVER : due;
    }

    void silence() {
        if (isOpen()) {
            serverKey.interestOps(0); // It may have been dialing.
            swallow(State.SILENT);
        }
    }

    /** Closing with input unread would reset the connection, and could discard the last bytes forwarded. */
    private void cutGently() {
        swallow(State.CUT);
        try {
            client.shutdownOutput();
            server.shutdownOutput();
        } catch (IOException peerGone) {
            close();
        }
    }

    private void swallow(State next) {
        state = next;
        requests.swallow();
        replies.swallow();
    }

    void close() {
        state = State.RELEASED;
        try (client) {
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    boolean isOpen() {
        return state != State.CUT && state != State.RELEASED;
    }

    boolean isReleased() {
        return state == State.RELEASED;
    }
}
