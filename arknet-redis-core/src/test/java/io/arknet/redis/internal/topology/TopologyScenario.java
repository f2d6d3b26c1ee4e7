package io.arknet.redis.internal.topology;

import static java.time.Duration.ofSeconds;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.FakeServer;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.support.ManualLoop;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Servers in memory, named by their ports, and a record of what a topology tells its listeners. */
abstract class TopologyScenario implements TopologyListener {
    static final ClientOptions OPTIONS = ClientOptions.defaults();

    final ManualLoop loop = new ManualLoop();
    final DialerFactory dialers = address -> server(address.port());
    final List<String> events = new ArrayList<>();
    boolean subscribed;
    private final Map<Integer, FakeServer> servers = new HashMap<>();

    FakeServer server(int port) {
        return servers.computeIfAbsent(port, same -> new FakeServer(loop, OPTIONS));
    }

    static List<Integer> ports(List<Node> nodes) {
        return nodes.stream().map(node -> node.address().port()).toList();
    }

    <T extends Topology> T start(T topology) {
        topology.addListener(this);
        topology.start(loop.now());
        loop.runTasks();
        return topology;
    }

    Request<Reply> send(RequestSink sink, String... command) {
        Request<Reply> request = new SingleRequest<>(CommandSpec.raw(command), "host");
        request.prepare(loop.now() + ofSeconds(60).toNanos(), null);
        sink.submit(request);
        loop.runTasks();
        return request;
    }

    /** A connection such as a pool or a subscription has. */
    Connection dial(Dialer dialer) {
        CompletableFuture<Connection> dialled = new CompletableFuture<>();
        dialer.dial(loop.now(), new Dialer.Outcome() {
            @Override
            public void onReady(Connection connection, ServerInfo server) {
                dialled.complete(connection);
            }

            @Override
            public void onFailed(RedisException failure) {
                dialled.completeExceptionally(failure);
            }
        });
        loop.runTasks();
        return Objects.requireNonNull(dialled.getNow(null));
    }

    @Override
    public void onChanged() {
        events.add("changed");
    }

    @Override
    public void onRetired(Node node) {
        events.add("retired " + node.endpoint());
    }

    @Override
    public void onPrimaryMoved(Node node) {
        events.add("primary moved");
    }

    @Override
    public void onNoMap(RedisException why) {
        events.add("no map");
    }

    @Override
    public boolean hasSubscriptions() {
        return subscribed;
    }
}
