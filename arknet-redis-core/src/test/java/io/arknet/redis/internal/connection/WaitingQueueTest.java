package io.arknet.redis.internal.connection;

import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Reply;
import io.arknet.redis.support.OtherThread;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Async calls that find the budget full. */
@SuppressWarnings("FutureReturnValueIgnored") // Some requests are there only to take up a place.
class WaitingQueueTest extends HandDriven {
    @Override
    long maxQueuedBytes() {
        return 4000;
    }

    @Test
    void theyAreWrittenInOrderAsRoomComesFree() {
        List<Request<Reply>> calls = Stream.generate(() -> send("A")).limit(10).toList();
        assertThat(written).isEqualTo(calls.subList(0, 4));
        assertThat(sendQueue.budget().commands()).isEqualTo(4);

        LongStream.range(0, 10).forEach(this::answer);

        assertThat(calls)
                .map(call -> call.join().asLong())
                .isEqualTo(LongStream.range(0, 10).boxed().toList());
    }

    @Test
    void onlyAFullQueueRefusesOneAndABlockingCallerStillWaits() {
        int fitting = 4 + (int) (maxQueuedBytes() / send("A").heapBytes());
        assertThat(Stream.generate(() -> send("A")).limit(fitting - 1)).noneMatch(Future::isDone);

        assertThat(notRun(QUEUE_FULL, send("A"))).hasMessageContaining("max_queued_bytes");
        assertThat(submitAwaited("A")).isNotDone();
        answer(1);
        assertThat(send("A")).isNotDone();
    }

    @Test
    void aCallLargerThanTheQueueFindsRoomAndLeavesSome() {
        submitPipeline(4);

        assertThat(send("x".repeat(100_000))).isNotDone();
        assertThat(send("A")).isNotDone();
    }

    @Test
    void aCallLargerThanTheBudgetGoesAloneInItsTurn() {
        var before = send("A");
        var large = send("x".repeat(1000));
        var after = send("B");

        assertThat(written).containsExactly(before);
        answer(1);
        assertThat(written).containsExactly(before, large);
        answer(2);
        assertThat(written).containsExactly(before, large, after);
    }

    @Test
    void oneThatIsCancelledOrLateIsNeverWrittenAndGivesUpItsSpace() {
        submitPipeline(4);
        var late = submit(ofSeconds(1), null, "A");
        send("B").cancel(false);

        loop.advance(ofSeconds(1));

        notRun(TIMEOUT, late);
        assertThat(sendQueue.budget().toString()).contains(" 0 of max_queued_bytes");
        answer(1, 2, 3, 4);
        assertThat(written).hasSize(1);
    }

    @Test
    void aThreadsLaterCallWaitsForItsLargePipelinePastItsDefaultDeadlineWhileOtherThreadsPass() throws Exception {
        var pipeline = submitPipeline(8, 0);
        Request<Reply> later = submit("LATER");
        later.allowRenewal(DEADLINE.toNanos());
        var foreign = OtherThread.calls(() -> submit("FOREIGN")).get();
        loop.runTasks();
        assertThat(written).hasSize(2).contains(foreign);

        for (int replied = 0; !pipeline.isDone(); replied++) {
            assertThat(written).doesNotContain(later);
            loop.advance(ofMillis(900));
            replies.onProgress(loop.now());
            answer(replied);
            loop.runTasks();
        }

        assertThat(loop.now()).isGreaterThan(DEADLINE.toNanos());
        assertThat(pipeline.join()).hasSize(8);
        assertThat(later).isNotDone();
        assertThat(written).endsWith(later);
    }
}
