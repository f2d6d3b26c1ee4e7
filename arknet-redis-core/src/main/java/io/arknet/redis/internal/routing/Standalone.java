package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClientStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/** The router for a single primary, at a fixed address or wherever its dialer finds it. */
public final class Standalone extends Router implements Link.Observer {
    private final ClientOptions options;
    private final Node node;
    private final RoleMonitor roles;
    private Failure ending = CLOSED;
    private @Nullable Connection shared;

    public Standalone(IoThread io, Dialer dialer, ConnectOptions target, ClientOptions options, Service services) {
        super(io, target, services);
        this.options = options;
        this.node = new Node(io, dialer, target.endpoint(), options, new QueueSpace(options), this);
        this.roles = new RoleMonitor(io, target.protocol(), options, node, services);
        if (target.sentinel() == null && options.reconnect()) {
            io.register(roles);
        }
    }

    @Override
    public void start() {
        long since = io.now();
        io.execute(() -> node.start(since));
    }

    @Override
    public void submit(Request<?> request) {
        roles.note(request);
        node.outbox().submit(request);
    }

    @Override
    public @Nullable Connection sharedConnectionFor(byte[] key) {
        return shared;
    }

    @Override
    public ClientStatus status() {
        return status(node.isConnected(), node.server(), node.budgets(), null);
    }

    @Override
    public void onConnected(Connection connection, ServerInfo info) {
        shared = connection;
        roles.onConnected(connection, info.role());
        reporter().connected(target.endpoint());
        reporter().ready();
    }

    @Override
    public void onLost(RedisException why) {
        reporter().lost(target.endpoint(), why);
        endUnlessReconnecting(why);
    }

    @Override
    public void onDemoted() {
        roles.onDemoted();
    }

    @Override
    public void onSuspect() {
        services.onSharedConnectionSuspect();
    }

    @Override
    public void onDialFailed(RedisException why) {
        reporter().dialFailed(why);
        endUnlessReconnecting(why);
    }

    @Override
    public void onPush(ReplyReader push) {
        pushHandler().deliver(push);
    }

    private void endUnlessReconnecting(RedisException why) {
        if (!options.reconnect()) {
            ending = Failure.notReconnecting(why);
            shutdown().terminate();
        }
    }

    @Override
    public void shutAdmission() {
        node.refuse(CLOSED);
        services.refuse(CLOSED);
    }

    @Override
    public void drain(Runnable whenIdle) {
        node.endBlocking(CLOSED);
        services.drain(CLOSED, () -> node.drain(CLOSED, whenIdle));
    }

    @Override
    public void terminate() {
        node.terminate(ending);
        end(ending);
    }
}
