package io.arknet.redis.internal.discovery;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.support.ManualLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailoverHoldTest {
    private static final Duration LONGEST = Duration.ofNanos(FailoverHold.LONGEST);

    private final ManualLoop loop = new ManualLoop();
    private final List<Boolean> atExpiry = new ArrayList<>();
    private final FailoverHold<String> hold = new FailoverHold<>(loop, this::onExpiry);

    private void onExpiry() {
        atExpiry.add(hold.review());
    }

    @Test
    void onlyTheLeaderEndsItsHold() {
        assertThat(hold.review()).isFalse();
        hold.onBegun("leader");
        hold.onNone("bystander");
        assertThat(hold.review()).isTrue();

        hold.onNone("leader");

        assertThat(hold.review()).isFalse();
        assertThat(loop.pendingTimers()).isZero();
    }

    @Test
    void oneCandidateGivingUpDoesNotEndAnothersHold() {
        hold.onBegun("loser");
        hold.onInProgress("winner");

        hold.onNone("loser");

        assertThat(hold.review()).isTrue();
    }

    @Test
    void aStuckFailoverHoldsWritesOnceAndForLessThanTheDefaultTimeout() {
        hold.onBegun("leader");
        loop.advance(LONGEST.minus(ofMillis(10)));
        hold.onInProgress("leader");
        assertThat(hold.review()).isTrue();

        loop.advance(ofMillis(10));
        hold.onInProgress("leader");

        assertThat(atExpiry).containsExactly(false);
        assertThat(hold.review()).isFalse();
        assertThat(LONGEST).isLessThan(ClientOptions.defaults().commandTimeout());
    }

    @Test
    void losingTheLeaderKeepsTheHoldUntilItsTimeIsUp() {
        hold.onBegun("leader");

        hold.onDisconnected("leader");

        assertThat(hold.review()).isTrue();
        loop.advance(LONGEST);
        assertThat(atExpiry).containsExactly(false);
    }

    @Test
    void theNewPrimaryIsNotHeldForTheFailoverThatMadeIt() {
        hold.onBegun("leader");

        hold.onPrimaryChanged();
        hold.onInProgress("leader");

        assertThat(hold.review()).isFalse();
    }

    @Test
    void eachNewFailoverHoldsAgain() {
        hold.onBegun("leader");
        hold.onPrimaryChanged();
        hold.onBegun("leader");
        assertThat(hold.review()).as("announced").isTrue();

        loop.advance(LONGEST);
        hold.onNone("leader");
        hold.onInProgress("leader");
        assertThat(hold.review()).as("found by a poll").isTrue();

        loop.advance(LONGEST);
        hold.onDisconnected("leader");
        hold.onInProgress("leader");
        assertThat(hold.review()).as("found on a new connection").isTrue();
    }
}
