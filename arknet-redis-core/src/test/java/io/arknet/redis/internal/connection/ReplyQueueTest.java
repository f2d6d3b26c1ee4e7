package io.arknet.redis.internal.connection;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.RESPONSE_LIMIT;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.integer;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.PipelineException;
import io.arknet.redis.internal.resp.RespException;
import io.arknet.redis.support.Replies;
import java.util.List;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Some requests are there only to take up a place.
class ReplyQueueTest extends HandDriven {
    @Test
    void repliesGoToRequestsByOrderAlone() {
        var first = submit("A");
        var pipeline = submitPipeline(2);
        var last = send("B");

        answer(1, 2);
        assertThat(pipeline).isNotDone();
        answer(3, 4);

        assertThat(first).isCompletedWithValue(integer(1));
        assertThat(pipeline).isCompletedWithValue(List.of(integer(2), integer(3)));
        assertThat(last).isCompletedWithValue(integer(4));
        assertThat(replies.isEmpty()).isTrue();
    }

    @Test
    void eachRequestTimesOutAtItsOwnDeadlineOnOneTimer() {
        var slow = submit(ofSeconds(3), null, "A");
        var quick = submit(ofSeconds(1), null, "B");
        send("C");
        assertThat(loop.pendingTimers()).isOne();

        loop.advance(ofSeconds(1).minus(TICK));
        assertThat(quick).isNotDone();
        loop.advance(TICK);
        mayHaveRun(TIMEOUT, quick);

        loop.advance(ofSeconds(2).minus(TICK));
        assertThat(slow).isNotDone();
        loop.advance(TICK);
        mayHaveRun(TIMEOUT, slow);
    }

    @Test
    void aPipelinesOwnTimeoutIsNotRenewedByItsFirstReplies() {
        var pipeline = submitPipeline(2);
        loop.advance(DEADLINE.minus(TICK));
        replies.onProgress(loop.now());
        answer(1);
        loop.advance(TICK);

        assertThat(((PipelineException) mayHaveRun(TIMEOUT, pipeline)).replies())
                .containsExactly(integer(1));
    }

    @Test
    void anAbandonedRequestKeepsItsPlaceAndBudgetUntilItsLastReply() {
        var abandoned = submitPipeline(2);
        var next = send("A");
        abandoned.cancel(false);
        loop.runTasks();

        answer(1);
        assertThat(sendQueue.budget().commands()).isEqualTo(3);
        answer(2);
        assertThat(sendQueue.budget().commands()).isOne();
        answer(3);

        assertThat(next).isCompletedWithValue(integer(3));
    }

    @Test
    void theDrainIsTimedFromTheAbandonment() {
        var abandoned = submit("A");
        loop.advance(ofSeconds(2));

        abandoned.cancel(false);
        loop.advance(DRAIN.minus(TICK));
        assertThat(closes).isEmpty();
        loop.advance(TICK);

        assertThat(closes)
                .singleElement()
                .extracting(Failure::reason)
                .asString()
                .contains("drain_timeout");
    }

    @Test
    void theDrainStartsAgainWheneverBytesArrive() {
        send("A").cancel(false);
        for (int i = 0; i < 3; i++) {
            loop.advance(DRAIN.minus(TICK));
            replies.onProgress(loop.now());
        }

        loop.advance(DRAIN.minus(TICK));
        assertThat(closes).isEmpty();
        loop.advance(TICK);
        assertThat(closes).hasSize(1);
    }

    @Test
    void theDrainDoesNotRunWhileALiveCallIsAhead() {
        var slow = submit(ofHours(1), null, "A");
        send("B").cancel(false);

        loop.advance(DRAIN.multipliedBy(10));
        answer(1);
        loop.advance(DRAIN.minus(TICK));

        assertThat(slow).isCompletedWithValue(integer(1));
        assertThat(closes).isEmpty();
        loop.advance(TICK.multipliedBy(2));
        assertThat(closes).hasSize(1);
    }

    @Test
    void aDefaultDeadlineRunsFromAPipelinesLastProgress() {
        var pipeline = submitPipeline(2, 0);
        loop.runTasks();
        for (int i = 0; i < 3; i++) {
            loop.advance(options.commandTimeout().minus(TICK));
            replies.onProgress(loop.now());
        }

        loop.advance(options.commandTimeout().minus(TICK));
        assertThat(pipeline).isNotDone();
        loop.advance(TICK);
        mayHaveRun(TIMEOUT, pipeline);
    }

    @Test
    void aReplyDrainedInTimeLeavesTheConnectionOpen() {
        send("A");
        loop.advance(DEADLINE.plus(DRAIN).minus(TICK));

        answer(1);
        loop.advance(ofHours(1));

        assertThat(closes).isEmpty();
    }

    @Test
    void anAbandonedBlockingCommandIsUnblockedAndKeepsItsConnection() {
        send("BLPOP", "jobs", "0").cancel(false);
        loop.runTasks();
        replies.onReply(Replies.reader("-UNBLOCKED client unblocked via CLIENT UNBLOCK\r\n"));

        assertThat(unblocks).isOne();
        assertThat(putBack).isEmpty();
        assertThat(closes).isEmpty();
    }

    @Test
    void anOversizedReplyFailsItsRequestAtOnceAndKeepsThePlace() {
        var large = submit("A");
        var next = send("B");

        replies.onOversized("some_limit");
        assertThat(mayHaveRun(RESPONSE_LIMIT, large)).hasMessageContaining("some_limit");
        assertThat(sendQueue.budget().commands()).isEqualTo(2);
        replies.onDropped();
        answer(2);

        assertThat(next).isCompletedWithValue(integer(2));
    }

    @Test
    void anOversizedReplyThatNeverEndsClosesTheConnection() {
        submit(ofHours(1), null, "A");
        loop.runTasks();
        replies.onOversized("some_limit");

        loop.advance(DRAIN);

        assertThat(closes).hasSize(1);
    }

    @Test
    void aCallbackFindsTheRoomThatItsOwnRequestHeld() {
        var followUp = submitPipeline(4).thenCompose(done -> submitPipeline(4));
        loop.runTasks();

        answer(1, 2, 3, 4);

        assertThat(followUp).isNotDone();
        assertThat(written).hasSize(2);
    }

    @Test
    void aCallbackMayCancelOthersWhileAllAreBeingFailed() {
        var first = submit("A");
        var second = submit("B");
        var third = send("C");
        first.whenComplete((reply, failure) -> second.cancel(false));

        close(LOST);

        mayHaveRun(DISCONNECTED, first);
        mayHaveRun(CANCELLED, second);
        mayHaveRun(DISCONNECTED, third);
    }

    @Test
    void aReplyThatNothingAskedForBreaksTheStream() {
        assertThatThrownBy(() -> answer(1)).isInstanceOf(RespException.class).hasMessageContaining("nothing had asked");
        assertThatThrownBy(() -> replies.onOversized("some_limit")).isInstanceOf(RespException.class);
    }

    @Test
    void anUnaskedErrorIsQuotedWithoutArguments() {
        var error = Replies.reader("-ERR unknown command 'X', with args beginning with: 'secret'\r\n");

        assertThatThrownBy(() -> replies.onReply(error))
                .hasMessageContaining("ERR unknown command 'X'")
                .hasMessageNotContaining("secret");
    }
}
