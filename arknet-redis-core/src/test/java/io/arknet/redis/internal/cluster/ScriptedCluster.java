package io.arknet.redis.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.ScriptedConnection;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopologies;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.TopologyListener;
import io.arknet.redis.support.ManualLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * A cluster's call path with no sockets, where the test is the clock and both primaries. The first starts with the slot
 * of the key {@code b}, and the second has that of {@code a}.
 */
abstract class ScriptedCluster {
    static final String MOVED = "-MOVED 3300 node:2";
    static final String ASK = "-ASK 3300 node:2";
    static final String TRYAGAIN = "-TRYAGAIN Multiple keys request during rehashing of slot";
    static final String OK = "+OK";
    static final Duration LONGEST_PAUSE = Duration.ofMillis(50);
    static final Failure LOST = new Failure(ErrorCode.DISCONNECTED, "it was lost");

    final ManualLoop loop = new ManualLoop();
    final Primary first = new Primary(1);
    final Primary second = new Primary(2);
    final ClientOptions options = ClientOptions.builder()
            .maxPendingCommands(16)
            .maxQueuedBytes(256 << 10)
            .build();
    final SendQueue front = new SendQueue(loop, options);
    final CommandExecutor executor =
            new CommandExecutor(this::submit, loop, options, "node:1", () -> ConnectionMode.CLUSTER, new Telemetry());
    ClusterTopology topology;
    ClusterRouter router;
    private Primary ownerOfB = first;

    @BeforeEach
    void connect() {
        ConnectOptions target = ConnectOptions.builder()
                .cluster(ClusterOptions.builder().nodes(List.of("node:1")).build())
                .build();
        topology = ClusterTopologies.on(loop, target, options, address -> address.port() == 1 ? first : second);
        router = new ClusterRouter(loop, topology, front, ReadFrom.PRIMARY, new Telemetry());
        topology.addListener(new TopologyListener() {
            @Override
            public void onSlotMoved(int slot) {
                router.barrier.onSlotMoved(slot);
            }
        });
        topology.start(0);
        run();
        front.attach(router);
    }

    @AfterEach
    void everyBudgetReturnsToZero() {
        router.terminate(LOST);
        topology.terminate(LOST);
        loop.runTasks();

        assertThat(Stream.concat(
                        Stream.of(front.budget()), topology.nodes().stream().flatMap(Node::budgets)))
                .allSatisfy(budget ->
                        assertThat(budget.toString()).startsWith("0 of").contains(" 0 of max_queued_bytes"));
    }

    private void submit(Request<?> request) {
        router.submit(request, null, true);
    }

    RedisFuture<Reply> send(String command) {
        RedisFuture<Reply> call = executor.submit(parse(command));
        run();
        return call;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The inner future is returned.
    RedisFuture<Reply> sendFromAnotherThread(String command) {
        RedisFuture<Reply> call = CompletableFuture.supplyAsync(() -> executor.submit(parse(command)))
                .join();
        run();
        return call;
    }

    RedisFuture<List<Reply>> sendPipeline(String... commands) {
        Batch batch = batchOf(commands);
        RedisFuture<List<Reply>> call = executor.submitPipeline(batch, batch::replies);
        run();
        return call;
    }

    static Batch batchOf(String... commands) {
        return new Batch(Stream.of(commands).map(ScriptedCluster::parse).toList());
    }

    private static Command<Reply> parse(String command) {
        return Command.of(command.split(" ", -1));
    }

    void pass(Duration time) {
        loop.advance(time);
        run();
    }

    /** Runs the loop's tasks, and answers the questions about the slot map. */
    void run() {
        boolean answered;
        do {
            loop.runTasks();
            answered = first.answerSlots() || second.answerSlots();
        } while (answered);
    }

    private static String range(int from, int to, Primary owner) {
        return "\r\n*3\r\n:%d\r\n:%d\r\n*3\r\n+node\r\n:%d\r\n+id%d".formatted(from, to, owner.port, owner.port);
    }

    final class Primary implements Dialer {
        private final int port;
        private final List<ScriptedConnection> connections = new ArrayList<>();

        Primary(int port) {
            this.port = port;
        }

        Node node() {
            return topology.find(new Address("node", port));
        }

        /** The callers' unanswered commands, on all its connections. */
        List<String> unanswered() {
            return connections.stream()
                    .flatMap(connection -> connection.unanswered().stream())
                    .filter(command -> !command.equals("CLUSTER SLOTS"))
                    .toList();
        }

        /** Answers the first of those with each reply in turn. */
        void answer(String... replies) {
            for (String reply : replies) {
                ownerOfB = reply.equals(MOVED) ? second : ownerOfB;
                busyConnection().answer(reply);
                run();
            }
        }

        void dropConnection() {
            busyConnection().close(LOST);
            run();
        }

        private ScriptedConnection busyConnection() {
            return connections.stream()
                    .filter(connection -> !connection.isIdle())
                    .findFirst()
                    .orElseThrow();
        }

        private boolean answerSlots() {
            for (ScriptedConnection connection : connections) {
                if (connection.unanswered().indexOf("CLUSTER SLOTS") == 0) {
                    connection.answer("*4" + range(0, 3299, first) + range(3300, 3300, ownerOfB)
                            + range(3301, 8191, first) + range(8192, 16383, second));
                    return true;
                }
            }
            return false;
        }

        @Override
        public void dial(long since, Outcome outcome) {
            ScriptedConnection connection = new ScriptedConnection(loop);
            connections.add(connection);
            loop.execute(() -> outcome.onReady(connection, ServerInfo.UNKNOWN));
        }

        @Override
        public void reset(Connection connection, Runnable whenClean) {
            throw new AssertionError("Only a pool resets a connection");
        }
    }
}
