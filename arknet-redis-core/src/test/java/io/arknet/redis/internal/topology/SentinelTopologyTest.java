package io.arknet.redis.internal.topology;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.Reply;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.FakeServer;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.discovery.PrimaryDialer;
import io.arknet.redis.internal.routing.ReplicaReads;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The sentinels are on the ports 11 and 12, the first primary on 1 and its replicas on 2 and 3. */
@SuppressWarnings("FutureReturnValueIgnored") // Some calls are judged by what the servers received.
class SentinelTopologyTest extends TopologyScenario {
    private final FakeSentinel first = new FakeSentinel(11);
    private final FakeSentinel second = new FakeSentinel(12);
    private SingleShardTopology topology;
    private ReplicaReads reads;
    private int keys;

    private final class FakeSentinel {
        final FakeServer server;
        final Map<Integer, String> replicaFlags = new TreeMap<>(Map.of(2, "slave"));
        int primary = 1;
        int epoch = 1;
        String failover = "none";

        FakeSentinel(int port) {
            server = server(port);
            server.answers = command -> FakeServer.resp(answer(command));
        }

        private Object answer(String command) {
            return switch (command) {
                case "SENTINEL MASTER main" -> List.of("config-epoch", "" + epoch, "failover-state", failover);
                case "SENTINEL GET-MASTER-ADDR-BY-NAME main" -> List.of("host", "" + primary);
                case "SENTINEL REPLICAS main" ->
                    replicaFlags.keySet().stream().map(this::replica).toList();
                case "SENTINEL MYID" -> "id" + hashCode();
                default -> List.of();
            };
        }

        private List<String> replica(int port) {
            return List.of(("ip host port " + port + " role-reported slave master-link-status ok flags "
                            + replicaFlags.get(port))
                    .split(" "));
        }

        void beginFailover() {
            failover = "select_slave";
            server.publish("+try-failover", "master main host " + primary);
        }

        void name(int port, int newEpoch) {
            primary = port;
            epoch = newEpoch;
            failover = "none";
            server.publish("+switch-master", "main");
        }
    }

    private void connect(ReadFrom readFrom) {
        SentinelOptions sentinels = SentinelOptions.builder()
                .master("main")
                .nodes(List.of("host:11", "host:12"))
                .build();
        ConnectOptions target =
                ConnectOptions.builder().sentinel(sentinels).readFrom(readFrom).build();
        topology = new SingleShardTopology(
                loop, target, OPTIONS, dialers, new PrimaryDialer(loop, target, OPTIONS, dialers));
        if (readFrom != ReadFrom.PRIMARY) {
            server(2).role = server(3).role = Role.REPLICA;
            reads = new ReplicaReads(loop, topology, OPTIONS);
        }
        start(topology);
    }

    private void connect() {
        connect(ReadFrom.PRIMARY);
    }

    private Request<Reply> write() {
        return send(topology.primary().sendQueue(), "INCR", "n");
    }

    private List<Long> writes() {
        return List.of(server(1).count("INCR n"), server(2).count("INCR n"));
    }

    /** The port of the server that a read goes to. */
    private int reader() {
        String key = "k" + keys++;
        send(reads, "GET", key);
        return IntStream.rangeClosed(1, 3)
                .filter(port -> server(port).count("GET " + key) > 0)
                .findAny()
                .orElseThrow();
    }

    private void flag(int replica, String flags) {
        List.of(first, second).forEach(sentinel -> sentinel.replicaFlags.put(replica, flags));
        loop.advance(ofMillis(1001));
    }

    @Test
    void theNewestEpochWins() {
        second.name(2, 2);
        connect();

        write();

        assertThat(writes()).containsExactly(0L, 1L);
    }

    @Test
    void aFrozenSentinelDelaysTheFirstConnectionByAQuarterOfASecond() {
        second.server.freeze();
        connect();

        loop.advance(ofMillis(249));
        assertThat(topology.primary().isConnected()).isFalse();
        loop.advance(ofMillis(2));
        assertThat(topology.primary().isConnected()).isTrue();
    }

    @Test
    void aNamedServerThatSaysItIsAReplicaGetsNothing() {
        server(1).role = Role.REPLICA;
        connect();
        var waiting = write();
        loop.advance(ofSeconds(1));
        assertThat(writes()).containsOnly(0L);

        server(1).role = Role.PRIMARY;
        loop.advance(ofSeconds(1));

        assertThat(waiting).isCompleted();
    }

    @Test
    void aSwitchClosesEveryonesConnectionsAndKeepsTheNode() {
        connect();
        TopologySnapshot before = topology.snapshot();
        Connection leased = dial(topology.primary().dialer(dialers));
        assertThat(first.server.connections()).isOne();

        first.name(2, 2);
        loop.advance(ofMillis(20));
        write();

        assertThat(leased.isOpen()).isFalse();
        assertThat(writes()).containsExactly(0L, 1L);
        assertThat(topology.snapshot()).isSameAs(before);
    }

    @Test
    void writesWaitThroughAPlannedFailoverAndGoToTheNewPrimary() {
        connect();
        first.beginFailover();
        var held = write();
        loop.advance(ofSeconds(2));
        assertThat(writes()).containsOnly(0L);

        first.name(2, 2);
        loop.advance(ofMillis(20));

        assertThat(held).isCompleted();
        assertThat(writes()).containsExactly(0L, 1L);
    }

    @Test
    void writesGoToTheOldPrimaryOnceTheFailoverIsGivenUp() {
        connect();
        first.beginFailover();
        write();

        first.failover = "none";
        loop.advance(ofMillis(100));

        assertThat(writes()).containsExactly(1L, 0L);
    }

    @Test
    void anOlderEpochIsFollowedOnlyOnceThePrimaryHasFailed() {
        first.epoch = second.epoch = 5;
        connect();
        first.name(2, 1);
        second.name(2, 1);
        write();
        assertThat(writes()).containsExactly(1L, 0L);

        server(1).kill();
        loop.advance(ofSeconds(2));
        write();

        assertThat(writes()).containsExactly(1L, 1L);
    }

    @Test
    void withNoSentinelInReachTheLastAnswerStands() {
        connect();
        first.server.kill();
        second.server.kill();
        server(1).kill();
        server(1).revive();

        loop.advance(ofSeconds(1));

        assertThat(write()).isCompleted();
    }

    @Test
    void theSnapshotListsTheReplicasInSync() {
        connect(ReadFrom.REPLICA);
        flag(3, "slave");
        assertThat(ports(topology.shard().replicas())).containsExactly(2, 3);

        flag(2, "slave,disconnected");

        assertThat(ports(topology.shard().replicas())).containsExactly(3);
        assertThat(reader()).isEqualTo(3);
    }

    @Test
    void aReplicaThatIsDownIsCutOffAndReadsWaitAndThenFailUntilItIsBack() {
        connect(ReadFrom.REPLICA);

        flag(2, "slave,s_down");
        assertThat(server(2).connections()).isZero();
        var waiting = send(reads, "GET", "k");
        loop.advance(OPTIONS.commandTimeout().plusSeconds(1));
        assertThat(waiting).isNotDone();
        var refused = send(reads, "GET", "k");
        assertThatThrownBy(() -> refused.getNow(null)).hasMessageContaining("no replica is available");

        flag(2, "slave");
        assertThat(waiting).isCompleted();
        assertThat(reader()).isEqualTo(2);
    }

    @Test
    void readsStayOnAReplicaThatHasLostItsPrimaryOnlyWhileThereIsNowhereElse() {
        connect(ReadFrom.REPLICA_PREFERRED);
        server(1).kill();
        flag(2, "slave,disconnected");
        assertThat(reader()).isEqualTo(2);

        server(1).revive();
        loop.advance(ofSeconds(3));
        assertThat(reader()).isOne();
    }

    @Test
    void aReplicaThatHasRestartedAsAPrimaryIsNotReadFrom() {
        connect(ReadFrom.REPLICA_PREFERRED);
        server(2).kill();
        server(2).role = Role.PRIMARY;
        server(2).revive();
        loop.advance(ofSeconds(2));

        assertThat(reader()).isOne();
    }

    @Test
    void preferredReadsUseThePrimaryWhileTheReplicaIsLoading() {
        server(2).answers = command -> "-LOADING Redis is loading the dataset in memory\r\n";
        connect(ReadFrom.REPLICA_PREFERRED);
        assertThat(reader()).isOne();

        server(2).answers = command -> null;
        loop.advance(ofSeconds(2));

        assertThat(reader()).isEqualTo(2);
    }
}
