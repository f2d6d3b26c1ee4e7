package io.arknet.redis.internal.resp;

import static io.arknet.redis.internal.resp.Parsed.DROPPED;
import static io.arknet.redis.internal.resp.Parsed.events;
import static io.arknet.redis.support.Replies.NULL;
import static io.arknet.redis.support.Replies.OK;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.bulk;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.arknet.redis.Reply;
import io.arknet.redis.ResponseLimits;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each limit at its value and one past it; see {@link Parsed} for the notation. */
class RespParserLimitsTest {
    private static final String FATAL = "RESPONSE_LIMIT: the server's message exceeds response_limits.";

    @ParameterizedTest
    @ValueSource(strings = {"$6 abcdef ", "!6 abcdef ", "=6 txt:ef ", "*3 :1 $6 a bcd _ "})
    void aBulkPastItsLimitDropsOnlyItsOwnReply(String oversized) {
        String input = "$5 abcde " + oversized + "+OK ";

        assertThat(events(input, limits -> limits.maxBulkBytes(5)))
                .containsExactly(bulk("abcde"), "response_limits.max_bulk_bytes (5)", DROPPED, OK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"$7 abcdefg ", "+abcdefghij ", "*2 :1 :22 ", "|1 _ _ _ "})
    void aMessagePastItsLimitDropsOnlyItself(String oversized) {
        assertThat(events("$6 abcdef " + oversized + "+OK ", limits -> limits.maxMessageBytes(12)))
                .containsExactly(bulk("abcdef"), "response_limits.max_message_bytes (12)", DROPPED, OK);
    }

    @ParameterizedTest
    @ValueSource(strings = {"*3 _ _ _ ", "*1 *1 *1 _ ", "%2 _ _ _ _ ", "|1 _ _ _ ", "|0 |0 |0 _ "})
    void valuesAreCountedAtEveryDepth(String oversized) {
        assertThat(events("*2 _ _ " + oversized + "+OK ", limits -> limits.maxValues(3)))
                .containsExactly(array(NULL, NULL), "response_limits.max_values (3)", DROPPED, OK);
    }

    @Test
    void anOversizedReplyIsReportedFromItsHeaderAndOnlyOnce() {
        assertThat(events("*2 $9 123456789 $9 1", limits -> limits.maxBulkBytes(5)))
                .containsExactly("response_limits.max_bulk_bytes (5)");
    }

    @Test
    void aReplyThatIsBeingDroppedMustStillBeWellFormed() {
        assertThat(events("*2 $2 ab #x ", limits -> limits.maxBulkBytes(1)))
                .endsWith("PROTOCOL_ERROR: the server sent a malformed boolean");
    }

    @ParameterizedTest
    @ValueSource(strings = {"+abcde +OK ", "+abcde", "$00001 a "})
    void aLinePastItsLimitEndsTheStreamEvenIfItNeverEnds(String tooLong) {
        assertThat(events("+abcd " + tooLong, limits -> limits.maxLineBytes(4)))
                .containsExactly(new Reply.SimpleString("abcd"), FATAL + "max_line_bytes (4)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*1 *1 *1 _ ", "%1 ~1 *0 _ ", "|1 |1 |1 ", "*1 *1 >1 _ "})
    void nestingPastItsLimitEndsTheStream(String tooDeep) {
        assertThat(events("*1 *1 _ " + tooDeep, limits -> limits.maxDepth(2)))
                .containsExactly(array(array(NULL)), FATAL + "max_depth (2)");
    }

    @Test
    void theDeepestNestingThatCanBeAllowedIsRead() {
        Reply expected = NULL;
        for (int depth = 0; depth < 128; depth++) {
            expected = array(expected);
        }

        assertThat(events("*1 ".repeat(128) + "_ ", limits -> limits.maxDepth(128)))
                .containsExactly(expected);
    }

    @Test
    void aMessagePastTheBufferLimitEndsTheStream() {
        assertThat(events("$6 abcdef $7 abcdefg +OK ", limits -> limits.maxBufferBytes(12)))
                .containsExactly(bulk("abcdef"), FATAL + "max_buffer_bytes (12)");
    }

    @Test
    void manySmallMessagesInOneReadDoNotCountAgainstTheBufferLimit() {
        assertThat(events("+OK ".repeat(20), limits -> limits.maxBufferBytes(5)))
                .hasSize(20)
                .containsOnly(OK);
    }

    @Test
    void withEqualLimitsAsByDefaultAnOversizedReplyDoesNotEndTheStream() {
        assertThat(events(
                        "*2 $6 abcdef $6 abcdef +OK ",
                        limits -> limits.maxBufferBytes(12).maxMessageBytes(12)))
                .containsExactly("response_limits.max_message_bytes (12)", DROPPED, OK);
    }

    @ParameterizedTest
    @ValueSource(strings = {">1 $2 ab ", "*1 >1 $2 ab "})
    void anOversizedPushEndsTheStreamSinceNoRequestCouldReportIt(String input) {
        assertThat(events(input, limits -> limits.maxBulkBytes(1))).containsExactly(FATAL + "max_bulk_bytes (1)");
    }

    @Test
    void aPushInsideADroppedReplyIsNotLostSilently() {
        assertThat(events("*2 $2 ab >1 :1 :2 ", limits -> limits.maxBulkBytes(1)))
                .endsWith("RESPONSE_LIMIT: a push was lost inside a reply that was too large");
    }

    @ParameterizedTest
    @ValueSource(strings = {"$60000000 abc", "*1000000 :1 ", "%500000 :1 ", "$200000000000 abc", "*200000000000 :1 "})
    void nothingIsAllocatedForALengthThatIsMerelyClaimed(String claim) {
        assertThat(allocatedWhileParsing(Parsed.wire(claim))).isLessThan(100_000);
    }

    @Test
    void anOversizedReplyIsDroppedWithoutBeingHeld() {
        byte[] input = Arrays.copyOf(Parsed.wire("$70000000 "), 4_000_000);

        assertThat(allocatedWhileParsing(input)).isLessThan(200_000);
    }

    private static long allocatedWhileParsing(byte[] input) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = 0;
        for (int run = 0; run < 2; run++) { // The first also loads classes.
            long before = threads.getCurrentThreadAllocatedBytes();
            new Parsed(ResponseLimits.defaults()).feed(input, 1, 16_384);
            allocated = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(allocated).isPositive();
        return allocated;
    }
}
