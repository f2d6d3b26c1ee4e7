package io.arknet.redis.internal.topology;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.routing.ReplicaSelector;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Some calls are judged by what the servers received.
class ClusterTopologyTest extends ClusterTopologyScenario {
    @Test
    void theFirstMapGivesShardsAndOneConnectionToEachNode() {
        connect();

        assertThat(events).containsExactly("changed");
        assertThat(ports(topology.snapshot().listed())).containsExactly(1, 3, 2, 4);
        assertThat(List.of(owner(0), owner(99), owner(100), owner(16383))).containsExactly(1, 1, 2, 2);
        assertThat(IntStream.rangeClosed(1, 4).mapToLong(port -> server(port).connections()))
                .containsOnly(1L);
    }

    @Test
    void withoutAMapItSaysSoAndKeepsTrying() {
        server(1).kill();
        connect();
        assertThat(events).containsExactly("no map");
        assertThat(topology.snapshot().isKnown()).isFalse();

        server(1).revive();
        loop.advance(ofSeconds(1));

        assertThat(topology.snapshot().isKnown()).isTrue();
    }

    @Test
    void anUnchangedMapKeepsTheSnapshot() {
        connect();
        TopologySnapshot first = topology.snapshot();

        refresh();

        assertThat(server(1).count(SLOTS) + server(2).count(SLOTS)).isEqualTo(2);
        assertThat(topology.snapshot()).isSameAs(first);
    }

    @Test
    void theOwnersMovedMovesOneSlotAndLeavesOlderSnapshotsAlone() {
        connect();
        TopologySnapshot before = topology.snapshot();

        redirect(1, "MOVED 7 host:2");

        assertThat(List.of(owner(6), owner(7), owner(8))).containsExactly(1, 2, 1);
        assertThat(topology.snapshot().slotsOf(node(1)).get(7)).isFalse();
        assertThat(moved).containsExactly(7);
        assertThat(before.primaryFor(7)).isSameAs(node(1));
        assertThat(before.slotsOf(node(1)).get(7)).isTrue();
    }

    @Test
    void neitherAskNorAnotherNodesMovedChangesTheOwner() {
        connect();

        redirect(1, "ASK 7 host:2");
        redirect(2, "MOVED 7 host:4");

        assertThat(owner(7)).isOne();
        assertThat(moved).isEmpty();
    }

    @Test
    void aWrongMovedIsPutRightByTheRefreshThatFollows() {
        connect();
        redirect(1, "MOVED 7 host:2");

        loop.advance(ofMillis(101));

        assertThat(owner(7)).isOne();
    }

    @Test
    void movedToItsOwnReplicaHandsOverTheWholeShard() {
        connect();

        redirect(1, "MOVED 7 host:3");

        assertThat(ports(topology.snapshot().primaries())).containsExactly(2, 3);
        assertThat(ports(topology.snapshot().shardFor(99).replicas())).containsExactly(1);
        assertThat(moved).hasSize(100);
        assertThat(node(1).isPrimary()).isFalse();
    }

    @Test
    void movedToAnUnknownNodeMakesItAPrimaryAndALastSlotEndsAShard() {
        map(range(0, 0, 1), range(1, 16383, 2));
        connect();

        redirect(1, "MOVED 0 :5");

        assertThat(ports(topology.snapshot().listed())).containsExactly(2, 5);
        assertThat(owner(0)).isEqualTo(5);
    }

    @Test
    void anIdleNodeIsPingedEachSecondAndABusyOneNever() {
        connect();

        for (int i = 0; i < 35; i++) {
            send(node(1).sendQueue(), "GET", "k");
            loop.advance(ofMillis(100));
        }

        assertThat(server(1).count("PING")).isZero();
        assertThat(server(2).count("PING")).isEqualTo(3);
    }

    @Test
    void aNodeWhoseReplyIsLateGetsNothingMoreUntilItAnswers() {
        connect();
        server(1).freeze();
        send(node(1).sendQueue(), "SET", "k", "1");
        loop.advance(ofMillis(499));
        assertThat(node(1).isReachable()).isTrue();

        loop.advance(ofMillis(2));
        var held = send(node(1).sendQueue(), "SET", "k", "2");
        assertThat(node(1).isReachable()).isFalse();
        assertThat(server(1).count("SET k 2")).isZero();

        server(1).revive();
        assertThat(node(1).isReachable()).isTrue();
        assertThat(held).isCompleted();
    }

    @Test
    void aFrozenPrimaryIsFoundWithoutTrafficAndCutOffOnceReplaced() {
        connect();
        Connection leased = dial(node(1).dialer(dialers));
        server(1).freeze();
        map(range(0, 99, 3), range(100, 16383, 2, 4));

        loop.advance(ofMillis(2200));

        assertThat(owner(0)).isEqualTo(3);
        assertThat(leased.isOpen()).isFalse();
        assertThat(server(1).connections()).isZero();
    }

    @Test
    void aPrimaryThatStepsDownInGoodOrderKeepsItsConnections() {
        connect();
        Connection leased = dial(node(1).dialer());
        map(range(0, 99, 3, 1), range(100, 16383, 2, 4));
        refresh();
        loop.advance(ofSeconds(2));

        server(1).freeze();
        loop.advance(ofSeconds(2));

        assertThat(node(1).isReachable()).isFalse();
        assertThat(leased.isOpen()).isTrue();
    }

    @Test
    void aNodeOutsideTheMapIsRetiredAndOnlyAFailedOneIsStillReported() {
        connect();
        map(range(0, 99, 1), range(100, 16383, 2));
        server(4).kill();
        refresh();
        loop.advance(ofSeconds(4));
        assertThat(ports(topology.nodes())).hasSize(4);

        loop.advance(ofSeconds(2));

        assertThat(events).contains("retired host:3", "retired host:4");
        assertThat(server(3).connections()).isZero();
        assertThat(ports(topology.report().nodes().toList())).containsExactly(1, 2, 4);
    }

    @Test
    void onlyReplicasArePutInReadMode() {
        connect(ReadFrom.REPLICA);
        assertThat(List.of(server(1).count("READONLY"), server(3).count("READONLY")))
                .containsExactly(0L, 1L);

        map(range(0, 99, 3, 1), range(100, 16383, 2, 4));
        refresh();

        assertThat(List.of(server(1).count("READONLY"), server(3).count("READWRITE")))
                .containsOnly(1L);
    }

    @Test
    void readsPassOverRestingAndUnreachableReplicas() {
        map(range(0, 16383, 1, 2, 3));
        connect(ReadFrom.REPLICA);
        Shard shard = topology.snapshot().shardFor(0);
        var selector = new ReplicaSelector(loop, topology, OPTIONS);
        assertThat(selector.readerFor(shard, 0)).isSameAs(node(2));
        assertThat(selector.readerFor(shard, 1)).isSameAs(node(3));

        node(2).rest();
        assertThat(selector.readerFor(shard, 0)).isSameAs(node(3));

        server(3).kill();
        assertThat(selector.readerFor(shard, 1)).as("resting, but the only one").isSameAs(node(2));

        server(2).kill();
        loop.advance(ofSeconds(1));
        assertThat(selector.readerFor(shard, 0)).isNull();
        assertThat(selector.refusalFor(shard)).as("reads still wait").isNull();

        loop.advance(OPTIONS.commandTimeout());
        assertThat(selector.refusalFor(shard).reason()).contains("no replica is available", "host:2");
    }

    @Test
    void readsTakeTurnsInTheClientsZoneAndLeaveItOnlyWhenItHasNoReplica() {
        map(range(0, 16383, 1, 2, 3, 4));
        server(3).zone = server(4).zone = "here";
        ConnectOptions target = ConnectOptions.builder()
                .cluster(ClusterOptions.of("host:1"))
                .readFrom(ReadFrom.REPLICA_PREFERRED)
                .availabilityZone("here")
                .build();
        topology = new ClusterTopology(loop, target, OPTIONS, dialers);
        var selector = new ReplicaSelector(loop, topology, OPTIONS);
        Shard shard = start(topology).snapshot().shardFor(0);
        Supplier<List<Integer>> turns = () -> ports(IntStream.range(0, 4)
                .mapToObj(turn -> selector.readerFor(shard, turn))
                .toList());
        assertThat(turns.get()).containsExactly(3, 4, 3, 4);

        server(3).kill();
        assertThat(turns.get()).containsOnly(4);
        server(4).kill();
        assertThat(turns.get()).containsOnly(2);
        server(2).kill();
        assertThat(turns.get()).containsOnly(1);
    }

    @Test
    void terminatingLeavesNoConnectionOrTimer() {
        connect();

        topology.terminate(Failure.CANCELLED);
        loop.runTasks();

        assertThat(IntStream.rangeClosed(1, 4).mapToLong(port -> server(port).connections()))
                .containsOnly(0L);
        assertThat(loop.pendingTimers()).isZero();
    }
}
