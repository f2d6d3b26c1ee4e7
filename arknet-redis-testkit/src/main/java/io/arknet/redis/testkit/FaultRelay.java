package io.arknet.redis.testkit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A TCP relay on loopback, in front of a server on loopback, that misbehaves on demand.
 *
 * <pre>{@code
 * try (FaultRelay relay = FaultRelay.to(server);
 *         RedisClient client = RedisClient.connect(relay.url())) {
 *     relay.cutRepliesAfter(0); // the next command runs, and its reply is lost
 *     ...
 * }
 * }</pre>
 *
 * <p>Any thread may call any method. A fault is in force when its method returns.
 */
public final class FaultRelay implements AutoCloseable {
    private static final int BACKLOG = 4096;
    private static final int READ_BYTES = 64 * 1024;

    private final String scheme;
    private final Selector selector;
    private final ServerSocketChannel listener;
    private final int port;
    private final Thread thread;

    // Guards all that follows. It is fair, or a busy relay would keep its callers out.
    private final Lock lock = new ReentrantLock(true);
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(READ_BYTES);
    private final RelayFlow.Faults requests = new RelayFlow.Faults();
    private final RelayFlow.Faults replies = new RelayFlow.Faults();
    private final List<RelayedConnection> present = new ArrayList<>();
    private int target;
    private int accepted;
    private boolean blackhole;
    private boolean closed;
    private @Nullable Throwable failure;

    private FaultRelay(String scheme, int target) throws IOException {
        this.scheme = scheme;
        this.target = target;
        selector = Selector.open();
        listener = ServerSocketChannel.open().bind(Loopback.address(0), BACKLOG);
        listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        port = listener.socket().getLocalPort();
        thread = new Thread(this::relay, "fault-relay-" + port);
        thread.setDaemon(true);
    }

    /** Starts a relay to the server, on a free port. TLS passes through it untouched. */
    public static FaultRelay to(RedisServer server) {
        return start(server.url().startsWith("rediss:") ? "rediss" : "redis", server.port());
    }

    /** Starts a relay to this port of {@code 127.0.0.1}, on a free port. */
    public static FaultRelay to(int port) {
        return start("redis", port);
    }

    private static FaultRelay start(String scheme, int target) {
        requirePort(target);
        try {
            FaultRelay relay = new FaultRelay(scheme, target);
            relay.thread.start();
            return relay;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Always {@code 127.0.0.1}. */
    public String host() {
        return Loopback.HOST;
    }

    /** The port that it listens on. */
    public int port() {
        return port;
    }

    /** {@code redis://127.0.0.1:port}, or {@code rediss://} if it was started in front of a TLS server. */
    public String url() {
        return scheme + "://" + host() + ":" + port;
    }

    /**
     * Holds data back this long in each direction, so a round trip takes twice as long. The sender is not slowed until
     * 32 MiB are on their way. {@link Duration#ZERO} ends the delay, for the data being held too.
     */
    public void delay(Duration oneWay) {
        require(!oneWay.isNegative(), "The delay must not be negative, but is " + oneWay);
        long nanos = NANOSECONDS.convert(oneWay);
        change(() -> {
            requests.delayNanos = nanos;
            replies.delayNanos = nanos;
        });
    }

    /**
     * Sends replies in TCP segments of at most this size. A reader that falls behind gets several at once. {@link
     * Integer#MAX_VALUE} ends it.
     */
    public void fragment(int maxBytes) {
        require(maxBytes > 0, "A fragment must have at least 1 byte, not " + maxBytes);
        change(() -> replies.maxWriteBytes = maxBytes);
    }

    /** Closes both sides of every present connection. Data that was being held back is lost. */
    public void cut() {
        change(() -> present.forEach(RelayedConnection::close));
    }

    /**
     * Forwards exactly this many more bytes to the server, counted over all connections, then closes both sides of the
     * one that carried the last. With 0, it closes the next one that has a byte to forward. It acts once.
     */
    public void cutRequestsAfter(long bytes) {
        cutAfter(requests, bytes);
    }

    /** As {@link #cutRequestsAfter}, for bytes from the server. */
    public void cutRepliesAfter(long bytes) {
        cutAfter(replies, bytes);
    }

    private void cutAfter(RelayFlow.Faults direction, long bytes) {
        require(bytes >= 0, "The number of bytes must not be negative, but is " + bytes);
        change(() -> direction.bytesUntilCut = bytes);
    }

    /**
     * Makes the present connections swallow all that either side sends, for good. A client is not told even if the
     * server closes. Once the client closes, the relay lets go of both sides. New connections work.
     */
    public void silence() {
        change(() -> present.forEach(RelayedConnection::silence));
    }

    /** As {@link #silence}, and until {@link #restore} new connections are accepted but never reach the server. */
    public void blackhole() {
        change(() -> {
            blackhole = true;
            present.forEach(RelayedConnection::silence);
        });
    }

    /** Ends a {@link #blackhole} for new connections. Silent ones stay silent, since they have lost bytes. */
    public void restore() {
        change(() -> blackhole = false);
    }

    /** Sends new connections to this server. Present ones stay where they are, as when a DNS name moves. */
    public void retarget(RedisServer server) {
        retarget(server.port());
    }

    /** As {@link #retarget(RedisServer)}, for a port of {@code 127.0.0.1}. */
    public void retarget(int port) {
        requirePort(port);
        require(port != this.port, "Port " + port + " is the relay's own");
        change(() -> target = port);
    }

    /** How many connections it has accepted, closed ones included. */
    public int connections() {
        lock.lock();
        try {
            return accepted;
        } finally {
            lock.unlock();
        }
    }

    /** How many connections are open, silent ones included. */
    public int openConnections() {
        lock.lock();
        try {
            return (int) present.stream().filter(RelayedConnection::isOpen).count();
        } finally {
            lock.unlock();
        }
    }

    /**
     * Closes the port and every connection, and waits for the relay's thread to end.
     *
     * @throws IllegalStateException if the relay itself had failed, say for want of file descriptors
     */
    @Override
    public void close() {
        lock.lock();
        try {
            closed = true;
        } finally {
            lock.unlock();
        }
        selector.wakeup();
        if (!Threads.awaitEnd(thread)) {
            throw new IllegalStateException(thread.getName() + " did not end when the relay closed");
        }
        if (failure != null) {
            throw new IllegalStateException("The relay had failed", failure);
        }
    }

    private void change(Runnable change) {
        lock.lock();
        try {
            if (closed) {
                throw new IllegalStateException("The relay is closed", failure);
            }
            // A client whose connect has returned counts as present, though it may still be in the backlog.
            acceptWaiting();
            change.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            lock.unlock();
        }
        selector.wakeup();
    }

    private void relay() {
        lock.lock();
        try (selector;
                listener) {
            try {
                while (!closed) {
                    serveReady();
                    awaitWork(forward());
                }
            } finally {
                present.forEach(RelayedConnection::close);
            }
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
        } finally {
            closed = true;
            lock.unlock();
        }
    }

    private void serveReady() throws IOException {
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.attachment() instanceof RelayedConnection connection) {
                connection.ready(key, scratch);
            } else {
                acceptWaiting();
            }
        }
        selector.selectedKeys().clear();
    }

    private void acceptWaiting() throws IOException {
        for (SocketChannel client = listener.accept(); client != null; client = listener.accept()) {
            accepted++;
            RelayedConnection connection = new RelayedConnection(client, selector, requests, replies);
            present.add(connection);
            if (blackhole) {
                connection.silence();
            } else {
                connection.dial(target);
            }
        }
    }

    /** Returns the nanoseconds until more is due. */
    private long forward() {
        long wait = RelayFlow.NEVER;
        for (RelayedConnection connection : present) {
            wait = Math.min(wait, connection.forward());
        }
        present.removeIf(RelayedConnection::isReleased);
        return wait;
    }

    private void awaitWork(long nanos) throws IOException {
        lock.unlock();
        try {
            selector.select(NANOSECONDS.toMillis(nanos) + 1);
        } finally {
            lock.lock();
        }
    }

    private static void requirePort(int port) {
        require(port >= 1 && port <= 65_535, "The target port must be from 1 to 65535, but is " + port);
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
