package io.arknet.redis.internal.cluster;

import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.integer;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ErrorCode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Many calls matter only for what they put on the wire.
class RedirectHandlerTest extends ScriptedCluster {
    @Test
    void movedIsFollowedAtOnceAndRemembered() {
        var call = send("INCR b");

        first.answer(MOVED);
        send("GET b");

        assertThat(second.unanswered()).containsExactly("INCR b", "GET b");
        second.answer(":1");
        assertThat(call).isCompletedWithValue(integer(1));
    }

    @Test
    void askIsFollowedWithAskingAndNotRemembered() {
        var call = send("INCR b");

        first.answer(ASK);
        assertThat(second.unanswered()).containsExactly("ASKING", "INCR b");
        second.answer(OK, ":1");
        send("GET b");

        assertThat(call).isCompletedWithValue(integer(1));
        assertThat(first.unanswered()).containsExactly("GET b");
    }

    @Test
    void aRefusedAskingFailsTheCallAsNotRun() {
        var call = send("INCR b");

        first.answer(ASK);
        second.answer("-NOPERM asking", "-MOVED 3300 node:1");

        assertThat(notRun(ErrorCode.UNSUPPORTED_COMMAND, call)).hasMessageContaining("+asking");
    }

    @Test
    void tryAgainIsRetriedAfterPausesThatGrow() {
        send("MGET {b}1 {b}2");

        for (int millis : new int[] {2, 4, 8, 16, 32, 50, 50}) {
            first.answer(TRYAGAIN);
            pass(Duration.ofMillis(millis - 1));
            assertThat(first.unanswered()).isEmpty();
            pass(Duration.ofMillis(1));
            assertThat(first.unanswered()).containsExactly("MGET {b}1 {b}2");
        }
    }

    @Test
    void aRefusalJustBeforeTheDeadlineIsTheAnswer() {
        var call = send("INCR b");
        pass(options.commandTimeout().minusMillis(3));

        first.answer("-CLUSTERDOWN The cluster is down");

        assertThat(call.getNow(null).isError()).isTrue();
    }

    @Test
    void onlyTheRefusedCommandsOfAPipelineGoAgain() {
        var call = sendPipeline("INCR b", "INCR c", "INCR a");

        first.answer(MOVED, ":2");

        assertThat(first.unanswered()).isEmpty();
        assertThat(second.unanswered()).containsExactly("INCR a", "INCR b");
        second.answer(":3", ":1");
        assertThat(call).isCompletedWithValue(List.of(integer(1), integer(2), integer(3)));
    }

    @Test
    void aTransactionGoesAgainWholeBehindOneAsking() {
        var call = executor.submitTransaction(batchOf("INCR b"), key -> null);
        run();

        first.answer(OK, ASK, "-EXECABORT Transaction discarded");

        assertThat(second.unanswered()).containsExactly("ASKING", "MULTI", "INCR b", "EXEC");
        second.answer(OK, OK, "+QUEUED", "*1\r\n:1");
        assertThat(call).isCompleted();
    }

    @Test
    void aScriptsRedirectIsFollowedOnceAnEmptyScriptGetsItToo() {
        send("EVAL source 1 b");

        first.answer(MOVED);
        assertThat(first.unanswered()).containsExactly("EVAL  1 b");
        assertThat(second.unanswered()).isEmpty();
        first.answer(MOVED);

        assertThat(second.unanswered()).containsExactly("EVAL source 1 b");
    }

    @Test
    void aRedirectThatAScriptMadeUpIsItsAnswer() {
        var call = send("EVAL source 1 b");

        first.answer(ASK, "$-1");

        assertThat(call.getNow(null).isError()).isTrue();
        assertThat(second.unanswered()).isEmpty();
    }

    @Test
    void aCallThatIsCancelledBetweenAttemptsDidNotRunAndIsNotSent() {
        var call = send("DEL {b}1 {b}2");
        first.answer(TRYAGAIN);

        call.cancel(false);
        pass(LONGEST_PAUSE);

        assertThat(call.mayHaveRun()).isFalse();
        assertThat(first.unanswered()).isEmpty();
    }

    @Test
    void aWriteThatIsLostAfterARedirectMayHaveRunAndIsNotSentAgain() {
        var call = send("INCR b");
        first.answer(MOVED);

        second.dropConnection();
        pass(Duration.ofSeconds(1));

        mayHaveRun(ErrorCode.DISCONNECTED, call);
        assertThat(second.unanswered()).isEmpty();
    }

    @Test
    void recoveryFailsTheOpenCallsAndLeavesTheSlotUsable() {
        var waiting = send("DEL {b}1 {b}2");
        first.answer(TRYAGAIN);

        router.recover();
        send("GET b");

        notRun(ErrorCode.DISCONNECTED, waiting);
        assertThat(first.unanswered()).containsExactly("GET b");
    }
}
