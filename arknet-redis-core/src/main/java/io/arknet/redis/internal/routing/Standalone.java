package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClientStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outbox;
import io.arknet.redis.internal.connection.PushHandler;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Shutdown;
import io.arknet.redis.internal.resp.ReplyReader;

/** A client's connections to a single server: one that all callers share, and one for each blocking command. */
public final class Standalone implements RequestSink, Link.Observer, Shutdown.Target {
    private static final Failure CLOSED = new Failure(ErrorCode.CLOSED, "the client is closed; make a new one");

    private final IoThread io;
    private final ConnectOptions target;
    private final ClientOptions options;
    private final Outbox sharedOutbox;
    private final Outbox blockingOutbox;
    private final Link link;
    private final BlockingConnections blocking;
    private final ConnectionReporter reporter;
    private final PushHandler pushHandler = new PushHandler();
    private final Service services;
    private final Shutdown shutdown;
    private volatile boolean connected;
    private volatile ServerInfo server = ServerInfo.UNKNOWN;
    private Failure ending = CLOSED;

    public Standalone(IoThread io, Dialer dialer, ConnectOptions target, ClientOptions options, Service services) {
        this.services = services;
        this.io = io;
        this.target = target;
        this.options = options;
        sharedOutbox = new Outbox(io, options);
        blockingOutbox = new Outbox(io, options);
        link = new Link(io, dialer, sharedOutbox, target.endpoint(), this);
        blocking = new BlockingConnections(io, dialer, blockingOutbox, link::expectedRole);
        reporter = new ConnectionReporter(target.endpoint());
        shutdown = new Shutdown(io, this);
    }

    /** Begins to connect. */
    public void start() {
        long since = io.now();
        io.execute(() -> {
            blockingOutbox.attach(blocking);
            link.dial(since);
        });
    }

    @Override
    public void submit(Request<?> request) {
        (request.blocks() ? blockingOutbox : sharedOutbox).submit(request);
    }

    public ConnectionReporter reporter() {
        return reporter;
    }

    public PushHandler pushHandler() {
        return pushHandler;
    }

    public Shutdown shutdown() {
        return shutdown;
    }

    public ClientStatus status() {
        ServerInfo info = server;
        return new ClientStatus(
                target.endpoint(),
                connected,
                target.protocol(),
                info.name(),
                info.version(),
                sharedOutbox.budget().commands() + blockingOutbox.budget().commands(),
                sharedOutbox.budget().bytes() + blockingOutbox.budget().bytes());
    }

    @Override
    public void onConnected(Connection connection, ServerInfo info) {
        server = info;
        connected = true;
        reporter.connected();
    }

    @Override
    public void onLost(RedisException why) {
        connected = false;
        onSuspect();
        reporter.lost(why);
        endUnlessReconnecting(why);
    }

    @Override
    public void onSuspect() {
        services.onSharedConnectionSuspect();
    }

    @Override
    public void onDialFailed(RedisException why) {
        reporter.dialFailed(why);
        endUnlessReconnecting(why);
    }

    @Override
    public void onPush(ReplyReader push) {
        pushHandler.deliver(push);
    }

    @Override
    public void onPeerDead(long foundSilentAt) {
        blocking.closeOpenedBefore(
                foundSilentAt, new Failure(ErrorCode.DISCONNECTED, "the server went silent; check it and the network"));
    }

    private void endUnlessReconnecting(RedisException why) {
        if (!options.reconnect()) {
            ending = Failure.notReconnecting(why);
            shutdown.terminate();
        }
    }

    @Override
    public void shutAdmission() {
        sharedOutbox.refuse(CLOSED);
        blockingOutbox.refuse(CLOSED);
        services.refuse(CLOSED);
    }

    @Override
    public void drain(Runnable whenIdle) {
        blocking.terminate(CLOSED);
        blockingOutbox.drain(CLOSED, () -> services.drain(CLOSED, () -> sharedOutbox.drain(CLOSED, whenIdle)));
    }

    @Override
    public void terminate() {
        connected = false;
        link.terminate(ending);
        blocking.terminate(ending);
        services.terminate(ending);
        pushHandler.end();
        reporter.ended(ending.toException("Connecting", target.endpoint(), false));
    }
}
