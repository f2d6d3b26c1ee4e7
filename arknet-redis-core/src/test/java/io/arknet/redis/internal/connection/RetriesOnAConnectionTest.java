package io.arknet.redis.internal.connection;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.support.Replies;
import org.junit.jupiter.api.Test;

/** What a send queue does with its {@link RetryQueue}. {@code SlotBarrierTest} has the same for a slot. */
class RetriesOnAConnectionTest extends HandDriven {
    @Test
    void refusedCallsGoAgainInOrderAndAheadOfNewOnes() {
        var first = submit("A");
        var second = send("B");
        refuse();
        var third = send("C");

        pause();
        assertThat(written).as("while the second is in flight").containsExactly(first, second);
        refuse();
        pause();

        assertThat(written).containsExactly(first, second, first, second, third);
    }

    @Test
    void anAsyncCallThatALaterOneHasPassedEndsWithItsRefusal() {
        var first = submit("A");
        var second = send("B");

        refuse();
        answer(1);
        pause();

        assertThat(first.getNow(null).isError()).isTrue();
        assertThat(written).containsExactly(first, second);
    }

    @Test
    void aBlockingCallerHasNothingBehindItSoOthersPassAndItStillGoesAgain() {
        var awaited = submitAwaited("A");
        loop.runTasks();
        refuse();

        var other = send("B");
        answer(1);
        pause();

        assertThat(written).containsExactly(awaited, other, awaited);
    }

    @Test
    void cancellingTheRefusedCallLetsTheOthersGo() {
        var refused = send("A");
        refuse();
        var held = send("B");

        refused.cancel(false);
        loop.runTasks();

        assertThat(written).containsExactly(refused, held);
    }

    @Test
    void afterAnErrorOnTheIoThreadARefusedAsyncCallMayHaveBeenPassedAndIsNotSentAgain() {
        var refused = send("A");
        refuse();

        sendQueue.recover();
        pause();

        assertThat(refused.getNow(null).isError()).isTrue();
        assertThat(written).containsExactly(refused);
    }

    @Test
    void aRefusalStartsItsOwnPauseAfterAnEarlierRefusedCallHasEnded() {
        var overtaken = submit("A");
        var passing = send("B");
        refuse();
        answer(1);
        pause();

        var refused = send("C");
        refuse();

        assertThat(written).containsExactly(overtaken, passing, refused);
        pause();
        assertThat(written).containsExactly(overtaken, passing, refused, refused);
    }

    private void refuse() {
        replies.onReply(Replies.reader("-LOADING the data set\r\n"));
        sendQueue.pump();
    }

    private void pause() {
        loop.advance(ofNanos(RetryPolicy.LONGEST_PAUSE));
    }
}
