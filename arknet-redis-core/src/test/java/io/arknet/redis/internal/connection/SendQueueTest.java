package io.arknet.redis.internal.connection;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.support.Replies;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Some requests are there only to take up a place.
class SendQueueTest extends HandDriven {
    private static final String HALF_THE_BYTES = "x".repeat(89);

    @Test
    void whatHasGatheredIsWrittenInOrderWithOneWakeUpAndOneFlush() {
        List<Request<?>> requests = List.of(submit("A"), submit("B"), submit("C"));
        assertThat(loop.pendingTasks()).isOne();

        loop.runTasks();

        assertThat(written).isEqualTo(requests);
        assertThat(flushes).isOne();
    }

    @Test
    void aBlockingCallDoesNotOvertakeEarlierAsyncOnes() {
        List<Request<?>> requests = List.of(submit("A"), submitAwaited("B"));

        loop.runTasks();

        assertThat(written).isEqualTo(requests);
    }

    @Test
    void aRefusedCallThatIsCancelledDuringASweepGivesItsBudgetBack() {
        List<Request<?>> later = new ArrayList<>();
        // Stands for another thread, which cancels the later call while the sweep is removing this one.
        Request<?> first = new SingleRequest<>(CommandSpec.raw("A"), "host:1") {
            @Override
            public int hashCode() {
                if (isSettled()) {
                    later.get(0).cancel(false);
                }
                return 1;
            }
        };
        first.prepare(DEADLINE.toNanos(), Thread.currentThread());
        sendQueue.submit(first);
        later.add(submitAwaited("B"));
        loop.runTasks();
        written.forEach(request -> replies.onReply(Replies.reader("-LOADING the data set\r\n")));

        first.cancel(false);
        loop.runTasks();

        assertThat(later.get(0)).isCancelled();
        assertThat(sendQueue.budget().commands()).isZero();
    }

    @Test
    void aSweepThatCouldNotBeHandedOverIsMadeAtTheNextPoll() {
        // As if it had been abandoned through the send queue that diverted it here.
        send("BLPOP", "k", "0").fail(Failure.CANCELLED);
        loop.rejectTasks(new IllegalStateException("no heap"));
        sendQueue.requestSweep();

        sendQueue.poll();

        assertThat(unblocks).isOne();
    }

    @Test
    void theBudgetIsFilledToTheLastCommand() {
        submitPipeline(3);

        notRun(QUEUE_FULL, submitPipeline(2));
        assertThat(submit("A")).isNotDone();
        notRun(QUEUE_FULL, submit("B"));
    }

    @Test
    void theBudgetIsFilledToTheLastByte() {
        submit(HALF_THE_BYTES);

        notRun(QUEUE_FULL, submit(HALF_THE_BYTES + "x"));
        assertThat(submit(HALF_THE_BYTES)).isNotDone();
        assertThat(sendQueue.budget().bytes()).isEqualTo(200);
    }

    @Test
    void theLargestLimitsDoNotSpillIntoEachOther() {
        ClientOptions largest = ClientOptions.builder()
                .maxPendingCommands(1 << 24)
                .maxPendingBytes(64L << 30)
                .build();
        Budget budget = new Budget(largest, new QueueSpace(largest));

        budget.overdraw(1 << 24, 64L << 30, 0);

        assertThat(budget.share()).isOne();
        assertThat(budget.commands()).isEqualTo(1 << 24);
        assertThat(budget.bytes()).isEqualTo(64L << 30);
    }

    @Test
    void blockingCallsGetRoomInTheOrderThatTheyCame() {
        var holder = send(HALF_THE_BYTES);
        var large = submitAwaited(HALF_THE_BYTES + "x");
        var small = submitAwaited("A");
        loop.runTasks();
        assertThat(written).containsExactly(holder);

        answer(1);

        assertThat(written).containsExactly(holder, large, small);
    }

    @Test
    void asyncCallsCannotStarveABlockingOne() {
        send(HALF_THE_BYTES);
        submitAwaited(HALF_THE_BYTES + "x");
        loop.runTasks();

        notRun(QUEUE_FULL, submit("A"));
        answer(1);

        assertThat(submit("A")).isNotDone();
    }

    @Test
    void aWaiterThatTimesOutMakesWayForTheNext() {
        send(HALF_THE_BYTES);
        var large = submit(ofSeconds(1), Thread.currentThread(), HALF_THE_BYTES + "x");
        var small = submitAwaited("A");

        loop.advance(ofSeconds(1));

        assertThat(notRun(TIMEOUT, large)).hasMessageContaining("no room");
        assertThat(written).contains(small).doesNotContain(large);
    }

    @Test
    void cancellingAnUnwrittenRequestGivesItsRoomToAWaiter() {
        writable = false;
        var holder = submitPipeline(4);
        submitAwaited("A");
        loop.runTasks();

        holder.cancel(false);
        loop.runTasks();

        assertThat(sendQueue.budget().commands()).isOne();
        assertThat(sendQueue.backlog()).isOne();
    }

    @Test
    void aRequestWhoseDeadlinePassedWhileTheLoopWasStalledIsNotWritten() {
        var late = submit("A");
        loop.stall(DEADLINE);

        loop.runTasks();

        notRun(TIMEOUT, late);
        assertThat(written).isEmpty();
    }

    @Test
    void aBackedUpWireLeavesRequestsUnwrittenUntilItHasRoom() {
        writable = false;
        var expired = submit(ofSeconds(1), null, "A");
        var patient = submit("B");
        loop.advance(ofSeconds(1));

        writable = true;
        sendQueue.pump();

        notRun(TIMEOUT, expired);
        assertThat(written).containsExactly(patient);
    }

    @Test
    void onlyUnwrittenRequestsGoOutOnTheNextWire() {
        var sent = send("A");
        var unsent = submit("B");

        close(LOST);
        sendQueue.attach(this);

        mayHaveRun(DISCONNECTED, sent);
        assertThat(written).containsExactly(sent, unsent);
    }

    @Test
    void theOutageIsTheCauseOfWhatFailsDuringIt() {
        close(LOST);
        var waiting = submitPipeline(4);

        assertThat(notRun(QUEUE_FULL, submit("A"))).hasRootCauseMessage("down");
        loop.advance(DEADLINE);
        assertThat(notRun(TIMEOUT, waiting)).hasRootCauseMessage("down");
    }

    @Test
    void aRequestWhoseWakeUpIsLostGoesOutAtTheNextPoll() {
        loop.rejectTasks(new RejectedExecutionException("no"));
        var first = submit("A");
        loop.rejectTasks(null);
        var second = submit("B");

        sendQueue.poll();

        assertThat(written).containsExactly(first, second);
    }

    @Test
    void terminatingFailsWhatIsUnwrittenAndWhatItsCallbacksSubmit() {
        var admitted = submitPipeline(4);
        var waiting = submitAwaited("A");
        var retry = admitted.exceptionallyCompose(failure -> submitPipeline(1));

        sendQueue.terminate(new Failure(CLOSED, "closed"));

        Stream.of(admitted, waiting, retry).forEach(call -> notRun(CLOSED, call));
        assertThat(written).isEmpty();
    }

    @Test
    void aRequestThatLosesARaceWithCancellationKnowsWhetherItWasWritten() throws Exception {
        for (int round = 0; round < 2000; round++) {
            written.clear();
            var request = submit("A");
            var cancelling = CompletableFuture.runAsync(() -> request.cancel(false));
            for (int spin = round % 200 * 10; spin > 0; spin--) {
                Thread.onSpinWait();
            }

            loop.runTasks();
            cancelling.get();

            if (written.isEmpty()) {
                notRun(CANCELLED, request);
            } else {
                mayHaveRun(CANCELLED, request);
                answer(1);
            }
            loop.runTasks();
            assertThat(sendQueue.budget().commands()).isZero();
        }
    }
}
