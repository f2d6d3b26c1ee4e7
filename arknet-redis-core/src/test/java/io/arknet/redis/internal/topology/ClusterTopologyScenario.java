package io.arknet.redis.internal.topology;

import static java.time.Duration.ofMillis;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.FakeServer;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.node.Node;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A cluster in memory. */
abstract class ClusterTopologyScenario extends TopologyScenario {
    static final String SLOTS = "CLUSTER SLOTS";

    final Set<Integer> moved = new TreeSet<>();
    ClusterTopology topology;

    /** Primaries 1 and 2, with the replicas 3 and 4. */
    @BeforeEach
    void twoShards() {
        map(range(0, 99, 1, 3), range(100, 16383, 2, 4));
    }

    @Override
    public void onSlotMoved(int slot) {
        moved.add(slot);
    }

    static List<?> range(int first, int last, int... ports) {
        return Stream.concat(
                        Stream.of(first, last),
                        IntStream.of(ports).mapToObj(port -> List.of("host", port, "id" + port)))
                .toList();
    }

    void map(List<?>... ranges) {
        IntStream.rangeClosed(1, 5)
                .forEach(port -> server(port).answers =
                        command -> command.equals(SLOTS) ? FakeServer.resp(List.of(ranges)) : null);
    }

    void connect(ReadFrom readFrom) {
        ConnectOptions target = ConnectOptions.builder()
                .cluster(ClusterOptions.of("host:1"))
                .readFrom(readFrom)
                .build();
        topology = start(new ClusterTopology(loop, target, OPTIONS, dialers));
        moved.clear();
    }

    void connect() {
        connect(ReadFrom.PRIMARY);
    }

    Node node(int port) {
        return topology.find(new Address("host", port));
    }

    int owner(int slot) {
        return topology.snapshot().primaryFor(slot).address().port();
    }

    void refresh() {
        topology.refreshSoon();
        loop.advance(ofMillis(101));
    }

    void redirect(int from, String error) {
        topology.note(Redirect.in(error), node(from));
    }
}
