package io.arknet.redis.internal.pubsub;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.NOT_CONNECTED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Message;
import io.arknet.redis.internal.routing.Router;
import io.arknet.redis.internal.topology.FixedAddressTopologies;
import io.arknet.redis.internal.topology.SingleShardTopology;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Subscriptions on one server. */
class SubscriberTest extends ScriptedPubSub {
    private static final ClientOptions OPTIONS = ClientOptions.defaults();

    private SingleShardTopology topology;

    private Listener subscribedTo(String... channels) {
        if (topology == null) {
            connect(OPTIONS);
        }
        return subscribe(new Listener(), channels);
    }

    private void connect(ClientOptions options) {
        topology = FixedAddressTopologies.on(loop, options, first);
        start(topology, options);
    }

    private Listener subscribe(Listener listener, String... channels) {
        var call = listener.subscription.addAsync(channels);
        Stream.of(channels).forEach(channel -> first.confirm("SUBSCRIBE " + channel));
        assertThat(call).isCompleted();
        return listener;
    }

    @Test
    void anAdditionDeliversOnlyOnceAllOfItIsConfirmedAndHoldsUpNoOtherChannel() {
        Listener listener = subscribedTo("old");

        var call = listener.subscription.addAsync("a", "old", "b");
        first.confirm("SUBSCRIBE a");
        first.publish("a", "early");
        first.publish("old", "1");
        assertThat(call).isNotDone();
        first.confirm("SUBSCRIBE b");
        first.publish("a", "2");
        first.publish("old", "3");

        assertThat(call).isCompleted();
        assertThat(listener.heard).containsExactly("1", "2", "3");
    }

    @Test
    void aRefusedAdditionTakesBackOnlyItsOwnChannels() {
        Listener listener = subscribedTo("old");

        var refused = listener.subscription.addAsync("old", "shared", "own", "secret");
        var other = listener.subscription.addAsync("shared");
        first.confirm("SUBSCRIBE shared", "SUBSCRIBE own");
        first.answer("SUBSCRIBE secret", "-NOPERM no");
        first.confirm("UNSUBSCRIBE own", "UNSUBSCRIBE secret");
        pass(PAUSE);
        first.confirm("UNSUBSCRIBE shared", "SUBSCRIBE shared");

        notRun(SERVER_ERROR, refused);
        assertThat(other).isCompleted();
        List.of("old", "own", "shared").forEach(channel -> first.publish(channel, channel));
        assertThat(listener.heard).containsExactly("old", "shared");
    }

    @Test
    void anAdditionOutlastsALostConnectionAndABusyServerWithoutAGap() {
        connect(OPTIONS);
        Listener listener = new Listener();
        var call = listener.subscription.addAsync("a");

        first.dropConnection();
        pass(PAUSE);
        first.answer("SUBSCRIBE a", "-BUSY running a script");
        pass(PAUSE);
        first.confirm("UNSUBSCRIBE a", "SUBSCRIBE a");

        assertThat(call).isCompleted();
        assertThat(listener.heard).isEmpty();
    }

    @Test
    void aFirstAdditionThatTimesOutEndsTheSubscription() {
        connect(OPTIONS);
        Listener listener = new Listener();
        var call = listener.subscription.addAsync("a");

        pass(OPTIONS.commandTimeout().minus(PAUSE));
        assertThat(call).isNotDone();
        pass(PAUSE.multipliedBy(2));
        first.confirm("SUBSCRIBE a");
        first.publish("a", "late");
        first.confirm("UNSUBSCRIBE a");

        mayHaveRun(TIMEOUT, call);
        assertThat(listener.heard).isEmpty();
        assertThat(subscriptions.hasSubscriptions()).isFalse();
    }

    @Test
    void removingDeliversWhatComesAheadOfTheConfirmationAndThenWaitsForTheListener() {
        Listener listener = subscribedTo("a", "b");
        pauseListeners(true);

        var removed = listener.subscription.remove("a", "never added");
        first.publish("a", "before");
        first.confirm("UNSUBSCRIBE a");
        first.publish("a", "after");
        first.publish("b", "kept");
        assertThat(removed).isNotDone();
        var heardByThen = removed.thenApply(done -> List.copyOf(listener.heard));
        pauseListeners(false);

        assertThat(heardByThen).isCompletedWithValue(List.of("before"));
        assertThat(listener.heard).containsExactly("before", "kept");
    }

    @Test
    void aChannelThatAnotherSubscriberKeepsIsDrainedByAPing() {
        Listener leaving = subscribedTo("a");
        Listener staying = subscribedTo("a");

        var left = leaving.subscription.unsubscribe();
        first.publish("a", "before");
        assertThat(left).isNotDone();
        first.confirm("PING");
        first.publish("a", "after");

        assertThat(left).isCompleted();
        assertThat(leaving.heard).containsExactly("before");
        assertThat(staying.heard).containsExactly("before", "after");
        assertThat(first.unanswered()).isEmpty();
    }

    @Test
    void changesTakeEffectInTheirOrderAndNoMessageComesTwice() {
        Listener listener = subscribedTo("a");

        var calls = List.of(
                listener.subscription.remove("a"),
                listener.subscription.addAsync("a"),
                listener.subscription.addAsync("b"),
                listener.subscription.remove("b"));
        first.publish("a", "1");
        first.confirm("UNSUBSCRIBE a", "SUBSCRIBE a", "SUBSCRIBE b", "UNSUBSCRIBE b");
        first.publish("a", "2");
        first.publish("b", "unwanted");

        assertThat(calls).allSatisfy(call -> assertThat(call).isCompleted());
        assertThat(listener.heard).containsExactly("1", "2");
    }

    @Test
    void aListenerThatUnsubscribesWaitsOnlyForTheServer() {
        connect(OPTIONS);
        List<Boolean> doneInListener = new ArrayList<>();
        Listener listener = new Listener() {
            @Override
            public void onMessage(Message<String, String> message) {
                super.onMessage(message);
                if (heard.size() == 1) {
                    CompletableFuture<Void> left = subscription.unsubscribe();
                    first.confirm("UNSUBSCRIBE a");
                    doneInListener.add(left.isDone());
                }
            }
        };
        subscribe(listener, "a");
        pauseListeners(true);
        first.publish("a", "1");
        first.publish("a", "2");

        pauseListeners(false);

        assertThat(doneInListener).containsExactly(true);
        assertThat(listener.heard).containsExactly("1", "2");
    }

    @Test
    void unsubscribingEndsWithASilentServerALostConnectionOrTheClient() {
        List<Listener> listeners = List.of(subscribedTo("a"), subscribedTo("b"), subscribedTo("c"));

        var silent = listeners.get(0).subscription.unsubscribe();
        pass(OPTIONS.commandTimeout().plus(PAUSE));
        assertThat(silent).isCompleted();

        pauseListeners(true);
        first.publish("c", "buffered");
        var lost = listeners.get(1).subscription.unsubscribe();
        var buffered = listeners.get(2).subscription.unsubscribe();
        first.dropConnection();
        assertThat(lost).isCompleted();

        assertThat(buffered).isNotDone();
        subscriptions.terminate(Router.CLOSED);
        assertThat(buffered).isCompleted();
    }

    @Test
    void anEndedSubscriptionTakesNoMoreChannels() {
        Listener listener = subscribedTo("a");

        listener.subscription.close();
        var call = listener.subscription.addAsync("b");
        first.confirm("UNSUBSCRIBE a");

        notRun(CLOSED, call);
        assertThat(first.unanswered()).isEmpty();
        assertThat(subscriptions.hasSubscriptions()).isFalse();
    }

    @Test
    void aNewConnectionRestoresWhatIsWantedNowWithOneGapAheadOfAnyMessage() {
        Listener listener = subscribedTo("a", "b");
        var added = listener.subscription.addPatternsAsync("p*");
        first.confirm("PSUBSCRIBE p*");
        first.dropConnection();

        var removed = listener.subscription.remove("b");
        pass(PAUSE);
        first.confirm("SUBSCRIBE a");
        first.publish("a", "early");
        first.confirm("PSUBSCRIBE p*");
        first.push("pmessage", "p*", "pq", "late");

        assertThat(List.of(added, removed)).allMatch(CompletableFuture::isDone);
        assertThat(listener.heard).containsExactly("RECONNECTED", "late");
    }

    @Test
    void aRefusalOfANewChannelWhileRestoringEndsOnlyItsAddition() {
        Listener listener = subscribedTo("a");
        first.dropConnection();
        var call = listener.subscription.addAsync("secret");

        pass(PAUSE);
        first.confirm("SUBSCRIBE a");
        first.answer("SUBSCRIBE secret", "-NOPERM no");
        pass(PAUSE);
        first.confirm("UNSUBSCRIBE secret", "UNSUBSCRIBE a", "SUBSCRIBE a");

        notRun(SERVER_ERROR, call);
        assertThat(listener.heard).containsExactly("RECONNECTED");
    }

    @Test
    void aRefusalToRestoreEndsTheSubscription() {
        Listener listener = subscribedTo("a");
        first.dropConnection();

        pass(PAUSE);
        first.answer("SUBSCRIBE a", "-NOPERM no");
        first.confirm("UNSUBSCRIBE a");
        pass(PAUSE);

        assertThat(listener.heard).containsExactly("ENDED");
        assertThat(first.unanswered()).isEmpty();
    }

    @Test
    void withoutReconnectALossEndsEverySubscriptionAfterItsMessages() {
        connect(OPTIONS.toBuilder().reconnect(false).build());
        Listener listener = subscribedTo("a");
        pauseListeners(true);
        first.publish("a", "buffered");

        first.dropConnection();
        pauseListeners(false);

        assertThat(listener.heard).containsExactly("buffered", "ENDED");
        notRun(NOT_CONNECTED, new Listener().subscription.addAsync("b"));
    }

    @Test
    void aDemotedPrimaryIsLeft() {
        Listener listener = subscribedTo("a");

        subscriptions.onPrimaryMoved(topology.primary());
        pass(PAUSE);
        first.confirm("SUBSCRIBE a");

        assertThat(listener.heard).containsExactly("RECONNECTED");
    }

    @Test
    void messagesWaitForDemandAndThoseThatOverflowAreAGapInTheirPlace() {
        connect(OPTIONS);
        Listener listener = subscribe(new Listener(1, 250), "a");

        List.of("1", "2", "3", "4", "5").forEach(payload -> first.publish("a", payload));
        assertThat(listener.heard).containsExactly("1");
        listener.mailbox.request(1);
        first.publish("a", "6");
        assertThat(listener.heard).containsExactly("1", "2");
        listener.mailbox.request(Long.MAX_VALUE);
        listener.mailbox.request(Long.MAX_VALUE);
        run();

        assertThat(listener.heard).containsExactly("1", "2", "3", "OVERFLOW", "6");
    }
}
