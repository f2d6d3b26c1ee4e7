package io.arknet.redis.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.support.Replies;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When calls on a busy connection wake the IO thread, and when that writes them. */
class BatchingTest extends HandDriven {
    private static final Duration NEARBY = Duration.ofNanos(30_000);
    private static final Duration DISTANT = Duration.ofMillis(20);

    @Override
    int maxPendingCommands() {
        return 1000;
    }

    @Test
    void aCallBehindManyWhoseRepliesAreDueGoesOutAfterTheNextReadWithoutAWakeUp() {
        keepBusy(32, NEARBY);

        Request<?> call = submit("LATER");
        assertThat(loop.pendingTasks()).isZero();
        answer(1);

        assertThat(written).endsWith(call);
    }

    @Test
    void itGoesOutWithinAMillisecondIfTheServerStalls() {
        keepBusy(32, NEARBY);
        Request<?> call = submit("LATER");

        loop.advance(Duration.ofMillis(1));

        assertThat(written).endsWith(call);
    }

    @Test
    void onceTheServerHasStalledCallsGoOutAtOnceAgain() {
        keepBusy(32, NEARBY);
        loop.advance(Duration.ofMillis(2));

        Request<?> call = send("LATER");

        assertThat(written).endsWith(call);
    }

    @Test
    void aCallBehindFewGoesOutAtOnce() {
        keepBusy(31, NEARBY);

        Request<?> call = send("LATER");

        assertThat(written).endsWith(call);
    }

    @Test
    void aCallDoesNotWaitForRepliesThatHaveFarToCome() {
        keepBusy(32, DISTANT);

        Request<?> call = send("LATER");

        assertThat(written).endsWith(call);
    }

    @Test
    void aCallThatComesDuringTheLastPumpOfABusySpellIsNotLeftInTheInbox() {
        keepBusy(32, NEARBY);
        List<Request<?>> meanwhile = new ArrayList<>();
        // Its timeout stands for another thread, which submits after that pump has emptied the inbox.
        var unused = submit(Duration.ZERO, null, "EXPIRED").whenComplete((reply, failure) -> {
            meanwhile.add(submit("LATER"));
        });

        answer(1);
        loop.runTasks();

        assertThat(written).endsWith(meanwhile.get(0));
    }

    @Test
    void aReadThatWakesManyCallersPausesToWriteAfterAThirdOfThem() {
        for (int i = 0; i < 60; i++) {
            var unused = submitAwaited("GET");
        }
        loop.runTasks();

        assertThat(repliesBeforeEachWrite(60)).containsExactly(20, 36, 52);
    }

    @Test
    void repliesToAsyncCallsWakeNobodyAndSoAreReadInOneGo() {
        keepBusy(60, NEARBY);

        assertThat(repliesBeforeEachWrite(60)).isEmpty();
    }

    /** Has the connection measure its round trip, and then writes so many calls. */
    private void keepBusy(int calls, Duration roundTrip) {
        var ping = send("PING");
        loop.advance(roundTrip);
        replies.onProgress(loop.now());
        answer(0);
        assertThat(ping).isCompleted();
        for (int i = 0; i < calls; i++) {
            var unused = submit("GET");
        }
        loop.runTasks();
    }

    private List<Integer> repliesBeforeEachWrite(int inOneRead) {
        List<Integer> counts = new ArrayList<>();
        for (int read = 1; read <= inOneRead; read++) {
            replies.onReply(Replies.reader(":1\r\n"));
            if (replies.batching.takeWriteDue()) {
                counts.add(read);
            }
        }
        return counts;
    }
}
