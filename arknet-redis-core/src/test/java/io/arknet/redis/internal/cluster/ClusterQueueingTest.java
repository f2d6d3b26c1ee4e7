package io.arknet.redis.internal.cluster;

import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Command;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Many calls matter only for what they put on the wire.
class ClusterQueueingTest extends ScriptedCluster {
    /** More than the nodes' queue holds once they are routed, and fewer than it would hold for one server. */
    private static final int FAN_OUT = 600;

    private List<RedisFuture<Reply>> sendMany(int count, String command) {
        return IntStream.range(0, count).mapToObj(i -> send(command)).toList();
    }

    @Test
    void aFanOutWaitsInOrderForANodeThatAnswersAndLetsOtherThreadsBy() {
        var calls = sendMany(FAN_OUT, "INCR b");

        sendFromAnotherThread("GET a");
        assertThat(second.unanswered()).containsExactly("GET a");

        for (int i = 0; i < FAN_OUT; i++) {
            first.answer(":" + i);
            assertThat(calls.get(i)).isCompletedWithValue(integer(i));
        }
    }

    @Test
    void aFanOutToANodeInDoubtIsRefusedAndItsThreadGoesOn() {
        first.node().onLate(true);

        var calls = sendMany(FAN_OUT, "INCR b");
        send("GET a");

        notRun(ErrorCode.QUEUE_FULL, calls.get(FAN_OUT - 1));
        assertThat(second.unanswered()).containsExactly("GET a");
    }

    @Test
    void anEndlessFloodForASlowNodeLeavesRoomForTheOthers() {
        sendMany(5 * FAN_OUT, "INCR b");

        sendFromAnotherThread("GET a");

        assertThat(second.unanswered()).containsExactly("GET a");
    }

    @Test
    void callsThatFindTheQueueFullLeaveNothingForTheIoThread() {
        var calls = IntStream.range(0, 5 * FAN_OUT)
                .mapToObj(i -> executor.submit(Command.of("INCR", "b")))
                .toList();

        notRun(ErrorCode.QUEUE_FULL, calls.get(calls.size() - 1));
        assertThat(loop.pendingTasks()).isOne();
    }

    @Test
    void oneLargeCallThatWaitsForItsSlotLeavesRoomForOtherSlots() {
        String[] commands = Collections.nCopies(1000, "INCR b").toArray(String[]::new);
        executor.submitTransaction(batchOf(commands), key -> null);
        run();
        first.answer(OK);
        IntStream.range(0, commands.length).forEach(i -> first.answer(TRYAGAIN));
        first.answer("-EXECABORT Transaction discarded");

        send("GET c");

        assertThat(first.unanswered()).containsExactly("GET c");
    }

    @Test
    void callsBehindAWaitingFlushHoldUpNoOtherThread() {
        send("SET b 1");
        send("FLUSHALL");
        var behind = sendMany(300, "GET a");

        sendFromAnotherThread("INCR a");

        assertThat(second.unanswered()).contains("INCR a").doesNotContain("GET a");
        assertThat(behind).noneMatch(RedisFuture::isDone);
    }
}
