package io.arknet.redis.internal.topology;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.node.Node;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Some calls are judged by what the servers received.
class FixedAddressTopologyTest extends TopologyScenario {
    /** The port that the name leads to. */
    private int target = 1;

    private final Dialer byName = new Dialer() {
        @Override
        public void dial(long since, Outcome outcome) {
            server(target).dial(since, outcome);
        }

        @Override
        public void reset(Connection connection, Runnable whenClean) {
            server(target).reset(connection, whenClean);
        }
    };
    private final SingleShardTopology topology =
            new SingleShardTopology(loop, ConnectOptions.fromUrl("redis://host"), OPTIONS, address -> byName, null);
    private final Node node = topology.primary();

    private void pass(Duration time) {
        loop.advance(time);
        topology.roles().poll();
        loop.runTasks();
    }

    @Test
    void itIsOneShardThatOpensNothingUntilItIsStarted() {
        loop.runTasks();

        assertThat(topology.snapshot().primaries()).containsExactly(node);
        assertThat(topology.snapshot().assignedSlots().cardinality()).isEqualTo(HashSlots.COUNT);
        assertThat(server(1).connections()).isZero();
    }

    @Test
    void anIdleConnectionIsPingedOnlyAtTheHeartbeatInterval() {
        start(topology);
        send(node.sendQueue(), "GET", "k");

        loop.advance(OPTIONS.heartbeatInterval().minusMillis(1));
        assertThat(server(1).count("PING")).isZero();
        loop.advance(ofMillis(2));
        assertThat(server(1).count("PING")).isOne();
    }

    @Test
    void aSilentConnectionIsUsedForCommandTimeoutAndThenReplacedButStillHeard() {
        start(topology);
        server(1).freeze();
        target = 2;
        var slow = send(node.sendQueue(), "SET", "k", "1");

        loop.advance(OPTIONS.commandTimeout().dividedBy(2));
        assertThat(node.isReachable()).isTrue();
        assertThat(server(2).connections()).isZero();

        loop.advance(OPTIONS.commandTimeout().dividedBy(2));
        assertThat(server(2).connections()).isOne();

        server(1).revive();
        assertThat(slow).isCompleted();
        assertThat(server(1).connections()).isZero();
        assertThat(server(2).received).isEmpty();
    }

    @Test
    void aSubscriberHearsWhenTheNameOfADemotedPrimaryLeadsToTheNewOne() {
        start(topology);
        subscribed = true;
        server(1).role = Role.REPLICA;
        pass(OPTIONS.heartbeatInterval());
        assertThat(events).isEmpty();

        target = 2;
        pass(ofMillis(500));

        assertThat(events).containsExactly("primary moved");
        assertThat(List.of(server(1).connections(), server(2).connections())).containsExactly(0L, 1L);
    }

    @Test
    void anUnusedClientIsNotAskedForItsRole() {
        start(topology);

        pass(OPTIONS.heartbeatInterval().multipliedBy(3));

        assertThat(server(1).received).noneMatch(command -> command.startsWith("HELLO"));
    }
}
