package io.arknet.redis.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.connection.Address;
import java.util.BitSet;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which slots a pass completes, on nodes a and b that share the slots 0 to 3. */
class ScanPassTest {
    private static final Address A = new Address("10.0.0.1", 7001);
    private static final Address B = new Address("10.0.0.2", 7002);
    private static final BitSet ALL = BitSet.valueOf(new long[] {0b1111});

    private static NodeView view(Address asked, int epochOfA, String ofA, String ofB) {
        String text =
                "a 10.0.0.1:7001@17001 %smaster - 0 0 %s connected %s\nb 10.0.0.2:7002@17002 %smaster - 0 0 2 connected %s\n"
                        .formatted(
                                asked.equals(A) ? "myself," : "", epochOfA, ofA, asked.equals(B) ? "myself," : "", ofB);
        return NodeView.of(new Reply.BulkString(text), asked, Map.of());
    }

    private static ScanPass overA(NodeView firstPage) {
        return ScanPass.over(0, A, ALL, ALL, Map.of()).afterPage(firstPage, true);
    }

    private static ScanPass overB(ScanPass ofA, NodeView firstPage) {
        BitSet pending = ofA.pendingAfter(ALL);
        return ScanPass.over(1, B, ALL, pending, ofA.leftAfter("a", pending)).afterPage(firstPage, true);
    }

    @Test
    void aSlotThatLeavesOrArrivesDuringAPassStaysPending() {
        ScanPass pass = overA(view(A, 1, "0-1", "2-3")).afterPage(view(A, 3, "0 2", "1 3"), false);

        assertThat(pass.pendingAfter(ALL).stream()).containsExactly(1, 2, 3);
    }

    @Test
    void aHalfMovedSlotIsDoneAfterItsSourceAndThenItsTarget() {
        ScanPass ofA = overA(view(A, 1, "0-1 [1->-b]", "2-3"));
        ScanPass ofB = overB(ofA, view(B, 1, "0-1", "2-3 [1-<-a]"));

        assertThat(ofA.pendingAfter(ALL).stream()).containsExactly(1, 2, 3);
        assertThat(ofB.pendingAfter(ALL).stream()).isEmpty();
    }

    @Test
    void aSlotThatWentBackToItsSourceInBetweenIsNotDone() {
        ScanPass ofA = overA(view(A, 1, "0-1 [1->-b]", "2-3"));
        ScanPass ofB = overB(ofA, view(B, 3, "0-1", "2-3 [1-<-a]"));

        assertThat(ofB.pendingAfter(ALL).stream()).containsExactly(1);
    }

    @Test
    void aMigrationThatIsCalledOffLeavesItsSlotPending() {
        ScanPass pass = overA(view(A, 1, "0-1 [1->-b]", "2-3")).afterPage(view(A, 1, "0-1", "2-3"), false);

        assertThat(pass.pendingAfter(ALL).stream()).containsExactly(1, 2, 3);
        assertThat(pass.leftAfter("a", ALL)).isEmpty();
    }

    @Test
    void aPageFromTheNodesSuccessorCompletesNothing() {
        ScanPass pass = overA(view(A, 1, "0-1", "2-3")).afterPage(view(B, 1, "", "0-3"), false);

        assertThat(pass.pendingAfter(ALL)).isEqualTo(ALL);
    }
}
