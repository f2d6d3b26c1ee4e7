package io.arknet.redis.internal.pubsub;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.internal.topology.ClusterTopologies;
import io.arknet.redis.internal.topology.Topology;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The channels b (slot 3300) and c (7365) start on the first primary, and a (15495) on the second. */
class SubscriptionsOnAClusterTest extends ScriptedPubSub {
    private static final Duration REFRESH = Duration.ofSeconds(2);
    private static final String EVENTS = "__keyevent@0__:set";

    private Topology topology;
    private Listener listener;

    @BeforeEach
    void connect() {
        giveTheFirstSlotsUpTo(8191);
        ConnectOptions target =
                ConnectOptions.builder().cluster(ClusterOptions.of("node:1")).build();
        ClientOptions options = ClientOptions.defaults();
        topology = ClusterTopologies.on(loop, target, options, address -> address.port() == 1 ? first : second);
        start(topology, options);
        listener = new Listener();
    }

    private void giveTheFirstSlotsUpTo(int last) {
        slots = last == 16383 ? "*1" + range(0, last, 1) : "*2" + range(0, last, 1) + range(last + 1, 16383, 2);
    }

    private static String range(int from, int to, int port) {
        return "\r\n*3\r\n:%d\r\n:%d\r\n*3\r\n+node\r\n:%d\r\n+id%d".formatted(from, to, port, port);
    }

    @Test
    void aShardChannelFollowsItsSlotAndItsNeighbourStays() {
        var call = listener.subscription.addShardChannelsAsync("b", "c");
        first.confirm("SSUBSCRIBE b", "SSUBSCRIBE c");
        assertThat(call).isCompleted();

        giveTheFirstSlotsUpTo(5000);
        first.push("sunsubscribe", "c", "1");
        first.push("smessage", "b", "stayed");
        pass(REFRESH);
        second.confirm("SSUBSCRIBE c");
        second.push("smessage", "c", "moved");

        assertThat(listener.heard).containsExactly("stayed", "RECONNECTED", "moved");
        assertThat(first.unanswered()).noneMatch(command -> command.endsWith(" b"));
    }

    @Test
    void aRedirectedAdditionGoesToTheNewOwnerWithoutAGap() {
        var call = listener.subscription.addShardChannelsAsync("c");

        giveTheFirstSlotsUpTo(5000);
        first.answer("SSUBSCRIBE c", "-MOVED 7365 node:2");
        pass(REFRESH);
        second.confirm("SSUBSCRIBE c");

        assertThat(call).isCompleted();
        assertThat(listener.heard).isEmpty();
    }

    @Test
    void anAdditionThatOneNodeRefusesDeliversNothingFromTheOtherAndLeavesIt() {
        var call = listener.subscription.addShardChannelsAsync("a", "b");

        first.confirm("SSUBSCRIBE b");
        first.push("smessage", "b", "early");
        second.answer("SSUBSCRIBE a", "-NOPERM no");

        notRun(SERVER_ERROR, call);
        assertThat(first.unanswered()).containsExactly("SUNSUBSCRIBE b");
        assertThat(listener.heard).isEmpty();
    }

    @Test
    void plainChannelsAndPatternsShareOneNodeAndLeaveItWhenItIsRetired() {
        var calls = List.of(listener.subscription.addAsync("a", "b"), listener.subscription.addPatternsAsync("c*"));
        Server used = first.unanswered().isEmpty() ? second : first;
        Server other = used == first ? second : first;
        used.confirm("SUBSCRIBE a", "SUBSCRIBE b", "PSUBSCRIBE c*");
        assertThat(calls).allSatisfy(call -> assertThat(call).isCompleted());
        assertThat(other.unanswered()).isEmpty();

        slots = "*1" + range(0, 16383, other == first ? 1 : 2);
        topology.refreshSoon();
        pass(Duration.ofMinutes(2));
        other.confirm("SUBSCRIBE a", "SUBSCRIBE b", "PSUBSCRIBE c*");

        assertThat(listener.heard).containsExactly("RECONNECTED");
    }

    @Test
    void keyspaceNotificationsComeFromThePrimariesOfTheMoment() {
        var call = listener.subscription.addAsync(EVENTS);
        first.confirm("SUBSCRIBE " + EVENTS);
        assertThat(call).isNotDone();
        second.confirm("SUBSCRIBE " + EVENTS);
        first.publish(EVENTS, "b");
        second.publish(EVENTS, "a");

        giveTheFirstSlotsUpTo(16383);
        topology.refreshSoon();
        pass(REFRESH);
        second.publish(EVENTS, "from a replica");

        assertThat(listener.heard).containsExactly("b", "a");
        assertThat(first.unanswered()).isEmpty();
    }

    @Test
    void unsubscribingWaitsForEveryNode() {
        var call = listener.subscription.addShardChannelsAsync("a", "b");
        first.confirm("SSUBSCRIBE b");
        second.confirm("SSUBSCRIBE a");
        assertThat(call).isCompleted();

        var left = listener.subscription.unsubscribe();
        first.confirm("SUNSUBSCRIBE b");
        second.push("smessage", "a", "before");
        assertThat(left).isNotDone();
        second.confirm("SUNSUBSCRIBE a");

        assertThat(left).isCompleted();
        assertThat(listener.heard).containsExactly("before");
    }
}
