package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientStatus;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.PushHandler;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Shutdown;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.status.DefaultClientStatus;
import io.arknet.redis.internal.topology.TopologyListener;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client's connections and the choice among them, with what every topology has beside that. */
public abstract class Router implements RequestSink, TopologyListener, Shutdown.Target {
    public static final Failure CLOSED = new Failure(ErrorCode.CLOSED, "the client is closed; make a new one");

    protected final IoThread io;
    protected final ConnectOptions target;
    protected final Service services;
    private ConnectionReporter reporter;
    private PushHandler pushHandler = new PushHandler();
    private final Shutdown shutdown;

    protected Router(IoThread io, ConnectOptions target, Service services) {
        this.io = io;
        this.target = target;
        this.services = services;
        this.reporter = new ConnectionReporter(target.endpoint());
        this.shutdown = new Shutdown(io, this);
    }

    /** Has it report to another router's listeners and push handler. Call it before {@link #start}. */
    final void inherit(Router predecessor) {
        reporter = predecessor.reporter;
        pushHandler = predecessor.pushHandler;
    }

    /** The router that has taken over from it, or else itself. For any thread. */
    public Router current() {
        return this;
    }

    public final ConnectOptions target() {
        return target;
    }

    /** As {@link #submit}, on the IO thread, ahead of all that other threads have submitted since the last task. */
    protected void adopt(Request<?> request) {
        submit(request);
    }

    /** Begins to connect. */
    public abstract void start();

    /** As {@link #submit}, whatever {@code read_from} says. */
    public void submitToPrimary(Request<?> request) {
        submit(request);
    }

    /** The shared connection to a key's primary, if there is one now. Call it on the IO thread, after a reply. */
    public abstract @Nullable Connection sharedConnectionFor(byte[] key);

    public abstract ClientStatus status();

    @Override
    public final void onSuspect(Node node) {
        if (node.isPrimary()) {
            services.onSharedConnectionSuspect();
        }
    }

    @Override
    public final void onPush(Node node, ReplyReader push) {
        pushHandler.deliver(push);
    }

    public final ConnectionReporter reporter() {
        return reporter;
    }

    public final PushHandler pushHandler() {
        return pushHandler;
    }

    public final Shutdown shutdown() {
        return shutdown;
    }

    protected final ClientStatus status(
            boolean connected, ServerInfo server, Stream<Budget> own, @Nullable ClusterStatus cluster) {
        List<Budget> budgets = Stream.concat(own, services.budgets()).toList();
        return new DefaultClientStatus(
                target.endpoint(),
                connected,
                target.protocol(),
                server.name(),
                server.version(),
                budgets.stream().mapToInt(Budget::commands).sum(),
                budgets.stream().mapToLong(Budget::bytes).sum(),
                Math.min(1, budgets.stream().mapToDouble(Budget::share).max().orElseThrow()),
                cluster);
    }

    /** The last step of {@link #terminate}. */
    protected final void end(Failure why) {
        services.terminate(why);
        pushHandler.end();
        reporter.ended(why.toException("Connecting", target.endpoint(), false));
    }
}
