package io.arknet.redis.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Many calls matter only for what they put on the wire.
class SlotBarrierTest extends ScriptedCluster {
    @Test
    void aSlotsCommandsWaitForAllThatIsInFlightAndThenGoInOrder() {
        send("SET b 1");
        send("SET b 2");

        first.answer(MOVED);
        send("SET b 3");
        send("GET a");

        assertThat(second.unanswered()).containsExactly("GET a");
        first.answer(MOVED);
        assertThat(second.unanswered()).containsExactly("GET a", "SET b 1", "SET b 2", "SET b 3");
    }

    @Test
    void aRefusedWriteIsNotSentAgainBehindItsThreadsLaterOne() {
        var earlier = send("DEL {b}1 {b}2");
        send("SET {b}1 new");

        first.answer(TRYAGAIN, OK);
        pass(LONGEST_PAUSE);

        assertThat(earlier.getNow(null).isError()).isTrue();
        assertThat(first.unanswered()).isEmpty();
    }

    @Test
    void anotherThreadsWriteMayPassARefusedOne() {
        send("DEL {b}1 {b}2");
        sendFromAnotherThread("SET {b}1 new");

        first.answer(TRYAGAIN, OK);
        pass(LONGEST_PAUSE);

        assertThat(first.unanswered()).containsExactly("DEL {b}1 {b}2");
    }

    @Test
    void onlyCommandsOnTheSameKeysWaitForOneWhoseKeysAreApart() {
        send("DEL {b}1 {b}2");
        first.answer(TRYAGAIN);

        send("SET {b}1 new");
        send("SET {b}3 new");
        pass(LONGEST_PAUSE);

        assertThat(first.unanswered()).containsExactly("DEL {b}1 {b}2", "SET {b}3 new");
        first.answer(":2", OK);
        assertThat(first.unanswered()).containsExactly("SET {b}1 new");
    }

    @Test
    void aPopWaitsForItsThreadsRefusedWrite() {
        send("DEL {b}q {b}2");
        first.answer(TRYAGAIN);

        send("BLPOP {b}q 0");

        assertPopGoesOnlyAfterTheDelete();
    }

    @Test
    void aPopWaitsForItsThreadsWriteThatIsRefusedAfterThePopWasMade() {
        send("DEL {b}q {b}2");
        send("BLPOP {b}q 0");

        first.answer(TRYAGAIN);

        assertPopGoesOnlyAfterTheDelete();
    }

    private void assertPopGoesOnlyAfterTheDelete() {
        pass(LONGEST_PAUSE);
        first.answer(TRYAGAIN);
        pass(LONGEST_PAUSE);
        assertThat(first.unanswered()).containsExactly("DEL {b}q {b}2");
        first.answer(":2");
        assertThat(first.unanswered()).containsExactly("BLPOP {b}q 0");
    }

    @Test
    void aBlockedPopHoldsNobodyUp() {
        send("BLPOP b 0");
        send("RPUSH b job");

        first.answer(MOVED);

        assertThat(second.unanswered()).containsExactly("RPUSH b job");
    }
}
