package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.tls.TlsContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens {@link DirectSocket}s to the address of one shared connection, one at a time and on a helper thread. A failure
 * harms no call, so it only puts off the next attempt. For the IO thread.
 */
final class DirectDialer {
    private static final long PAUSE_AFTER_FAILURE = TimeUnit.MINUTES.toNanos(1);
    /** A direct socket never logs in again, so it is left this long before its login expires. */
    private static final long EXPIRY_MARGIN = TimeUnit.SECONDS.toNanos(30);

    private record Opened(DirectSocket socket, Role role) {}

    private final IoThread io;
    private final SocketDialer dialer;
    private final ClientOptions options;
    private final SocketAddress peer;
    private @Nullable SocketChannel opening;
    private long deadline;
    private long nextAttempt;

    DirectDialer(IoThread io, SocketDialer dialer, ClientOptions options, SocketAddress peer) {
        this.io = io;
        this.dialer = dialer;
        this.options = options;
        this.peer = peer;
    }

    ClientOptions options() {
        return options;
    }

    /** Does nothing while an attempt is under way, or soon after one has failed. */
    void dial(Connection shared, Consumer<DirectSocket> ready) {
        if (opening != null || io.now() < nextAttempt) {
            return;
        }
        SocketChannel channel;
        try {
            channel = peer instanceof UnixDomainSocketAddress
                    ? SocketChannel.open(StandardProtocolFamily.UNIX)
                    : SocketChannel.open();
        } catch (IOException e) {
            fail(e);
            return;
        }
        opening = channel;
        deadline = Deadlines.after(io.now(), options.connectTimeout());
        dialer.plan(deadline, (plan, unplanned) -> {
            if (plan == null) {
                failIfOpening(channel, unplanned);
            } else if (channel.equals(opening)) {
                io.offload(() -> open(channel, plan), deadline, (opened, thrown) -> {
                    if (opened == null) {
                        failIfOpening(channel, thrown);
                    } else if (channel.equals(opening)) {
                        confirm(channel, opened, shared, plan.login().options().protocol(), ready);
                    }
                });
            }
        });
    }

    private Opened open(SocketChannel channel, SocketDialer.Plan plan) throws IOException {
        long usableUntil = plan.login().expiry() - EXPIRY_MARGIN;
        if (usableUntil < Deadlines.after(io.now(), options.commandTimeout())) {
            throw new IOException("The login expires too soon");
        }
        if (peer instanceof InetSocketAddress) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
        // The kernel must not deliver a failed write later, behind its caller's writes on another connection.
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        channel.connect(peer);
        TlsContext tls = plan.tls();
        BlockingChannel blocking =
                tls == null ? new BlockingChannel(channel) : new BlockingTlsChannel(channel, dialer.newEngine(tls));
        DirectSocket socket = new DirectSocket(io, blocking, options.responseLimits(), usableUntil);
        Role role = run(socket, dialer.handshake(plan.login(), Handshake.Purpose.CONNECT))
                .join()
                .role();
        if (role == Role.UNKNOWN) {
            HelloQuery query = new HelloQuery(plan.login().options().protocol(), "role");
            role = Role.named(run(socket, query).value());
        }
        if (role == Role.REPLICA) {
            throw new IOException("The server is a replica");
        }
        return new Opened(socket, role);
    }

    private <R extends Request<?>> R run(DirectSocket socket, R request) throws IOException {
        // As if with no pause, or the session tickets of TLS 1.3 would count as input that nobody asked for.
        if (!socket.take(request) || !socket.run(request, socket.activeAt())) {
            throw new IOException("The server did not take " + request.command(0));
        }
        request.join();
        return request;
    }

    /**
     * A proxy may send new connections to a new primary while the shared one stays with the old. Writes would then succeed
     * here, and nothing would tell the shared connection that its reads are stale.
     */
    private void confirm(
            SocketChannel channel, Opened opened, Connection shared, Protocol protocol, Consumer<DirectSocket> ready) {
        Consumer<Role> next = roleOfShared -> {
            if (roleOfShared != opened.role) {
                failIfOpening(channel, new IOException("The shared connection's server is not a primary"));
            } else if (channel.equals(opening)) {
                ready.accept(opened.socket);
                opening = null;
            }
        };
        if (opened.role == Role.UNKNOWN) {
            next.accept(Role.UNKNOWN);
        } else {
            HelloQuery.askRole(io, shared, protocol, Deadlines.NEVER, next);
        }
    }

    void poll(long now) {
        if (opening != null && now >= deadline) {
            fail(new IOException("connect_timeout has passed"));
        }
    }

    void cancel() {
        if (opening != null) {
            DirectSocket.close(opening);
            opening = null;
        }
    }

    private void failIfOpening(SocketChannel channel, @Nullable Throwable why) {
        if (channel.equals(opening)) {
            fail(requireNonNull(why));
        }
    }

    private void fail(Throwable why) {
        cancel();
        nextAttempt = io.now() + PAUSE_AFTER_FAILURE;
        Log.debug(Log.CLIENT, "Calls stay on the shared connection to " + peer + ": " + why);
    }
}
