package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.SocketOwner;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One attempt to connect, under one deadline: the name lookup, each address in turn, TLS and the handshake. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket's close has no outcome to act on.
final class Dial implements SocketOwner, Connection.Listener {
    enum Stage {
        RESOLVING,
        CONNECTING,
        SECURING,
        GREETING
    }

    private final IoThread io;
    private final SocketDialer dialer;
    private final Diagnosis diagnosis;
    private final long deadline;
    private final Dialer.Outcome outcome;
    private final Alarm alarm;
    private SocketDialer.@Nullable Plan plan;
    /** Which of the plan's addresses is being tried. */
    private int index;

    private @Nullable Channel socket;
    private @Nullable Connection connection;
    private @Nullable Throwable lastError;
    private @Nullable Failure closed;
    private Handshake.Purpose purpose = Handshake.Purpose.CONNECT;
    private boolean done;

    Dial(IoThread io, SocketDialer dialer, Diagnosis diagnosis, long deadline, Dialer.Outcome outcome) {
        this.io = io;
        this.dialer = dialer;
        this.diagnosis = diagnosis;
        this.deadline = deadline;
        this.outcome = outcome;
        this.alarm = new Alarm(io, () -> fail(diagnosis.timedOut(stage(), lastError)));
        io.track(this);
    }

    void start() {
        step(() -> {
            alarm.ringBy(deadline);
            dialer.plan(deadline, (made, thrown) -> step(() -> onPlanned(made, thrown)));
        });
    }

    private void onPlanned(SocketDialer.@Nullable Plan made, @Nullable Throwable thrown) {
        plan = made;
        if (made == null) {
            fail(diagnosis.unreachable(requireNonNull(thrown)));
        } else {
            connect();
        }
    }

    private void connect() {
        List<SocketAddress> addresses = requireNonNull(plan).addresses();
        int left = addresses.size() - index;
        // An equal share each, so that one silent address cannot use up the others' time.
        long share = TimeUnit.NANOSECONDS.toMillis(deadline - io.now()) / left;
        socket = dialer.newSocket(left == 1 ? 0 : (int) Math.max(1, Math.min(share, Integer.MAX_VALUE)));
        io.register(socket);
        io.connect(socket, addresses.get(index)).addListener(result -> step(() -> onConnected(result.cause())));
    }

    /** @param error null if the socket is connected */
    private void onConnected(@Nullable Throwable error) {
        if (error == null) {
            greet(requireNonNull(plan));
            return;
        }
        requireNonNull(socket).close();
        lastError = error;
        if (++index == requireNonNull(plan).addresses().size()) {
            fail(diagnosis.unreachable(error));
        } else {
            connect();
        }
    }

    private void greet(SocketDialer.Plan with) {
        closed = null;
        connection = dialer.open(requireNonNull(socket), with.addresses().get(index), with.tls());
        connection.listen(this);
        dialer.greet(connection, with.login(), purpose, (server, failure) -> step(() -> onGreeted(server, failure)));
    }

    @Override
    public void onClosed(Failure failure) {
        closed = failure;
    }

    private void onGreeted(ServerInfo server, @Nullable RedisException failure) {
        if (failure != null && mayHaveHungUpOnClient(failure)) {
            purpose = Handshake.Purpose.CONNECT_UNNAMED;
            connect();
        } else if (failure != null) {
            requireNonNull(connection).close(new Failure(ErrorCode.HANDSHAKE_FAILED, "the handshake failed"));
            fail(failure);
        } else if (closed != null) {
            fail(diagnosis.interrupted(closed));
        } else {
            finish();
            outcome.onReady(requireNonNull(connection), server);
        }
    }

    /** A proxy that has only RESP2 may also close the connection at a command that it does not know. */
    private boolean mayHaveHungUpOnClient(RedisException failure) {
        return purpose == Handshake.Purpose.CONNECT
                && requireNonNull(plan).login().options().protocol() == Protocol.RESP2
                && closed != null
                && failure.code() == ErrorCode.CONNECTION_FAILED
                && !(failure.getCause() instanceof ServerException);
    }

    /** Runs the next step unless the attempt is over. */
    private void step(Runnable action) {
        if (done || io.isStopping()) {
            return;
        }
        try {
            action.run();
        } catch (RuntimeException | LinkageError thrown) {
            if (done) {
                throw thrown;
            }
            fail(diagnosis.unreachable(thrown));
        } catch (Error thrown) {
            IoThread.noteError(thrown, null);
        }
    }

    /** Recovery comes before any further step. */
    @Override
    public void markDead() {}

    @Override
    public void abort(Throwable cause) {
        fail(diagnosis.unreachable(cause));
    }

    private Stage stage() {
        if (socket == null) {
            return Stage.RESOLVING;
        }
        if (!socket.isActive()) {
            return Stage.CONNECTING;
        }
        SslHandler tls = socket.pipeline().get(SslHandler.class);
        return tls == null || tls.handshakeFuture().isDone() ? Stage.GREETING : Stage.SECURING;
    }

    private void fail(RedisException failure) {
        done = true; // Closing the socket calls back here.
        if (socket != null && socket.isRegistered()) {
            socket.close();
        }
        finish();
        outcome.onFailed(failure);
    }

    private void finish() {
        done = true;
        io.untrack(this);
        alarm.cancel();
    }
}
