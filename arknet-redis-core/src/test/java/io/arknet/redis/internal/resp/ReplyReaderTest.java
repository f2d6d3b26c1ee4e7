package io.arknet.redis.internal.resp;

import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.integer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Codec;
import io.arknet.redis.support.Replies;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyReaderTest {
    @ParameterizedTest
    @ValueSource(strings = {":1 ", "#t ", "$1 1 ", "+1 ", "(1 "})
    void anIntegerIsReadFromAnyShapeThatHoldsOne(String input) {
        assertThat(read(input).integer()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"',1.5 ', 1.5", "'$3 1.5 ', 1.5", "':2 ', 2", "'$4 -inf ', -Infinity", "'$4 -nan ', NaN"})
    void aRealIsReadFromAnyShapeThatHoldsOne(String input, Double expected) {
        assertThat(Double.valueOf(read(input).real())).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"+hi ", "$2 hi ", "=6 txt:hi ", "-hi ", "!2 hi "})
    void textIsReadWithoutItsFraming(String input) {
        assertThat(read(input).text()).isEqualTo("hi");
    }

    @Test
    void aCursorPastTheSignedRangeKeepsItsDigitsAndIsNeverWrappedRound() {
        assertThat(read("$20 18446744073709551615 ").text()).isEqualTo("18446744073709551615");
        assertThatThrownBy(read("$20 18446744073709551615 ")::integer).isInstanceOf(NumberFormatException.class);
    }

    @ParameterizedTest
    @CsvSource({"'*2 _ _ ', 2", "'~1 _ ', 1", "'%1 _ _ ', 2", "'*-1 ', 0", "'_ ', 0"})
    void countGivesTheValuesThatFollow(String input, int count) {
        assertThat(read(input).count()).isEqualTo(count);
    }

    @Test
    void skipNullTakesEveryKindOfNullAndNothingElse() {
        ReplyReader in = read("*4 _ $-1 *-1 :-1 ");
        in.count();

        assertThat(List.of(in.skipNull(), in.skipNull(), in.skipNull(), in.skipNull()))
                .containsExactly(true, true, true, false);
        assertThat(in.integer()).isEqualTo(-1);
    }

    @Test
    void shapesAreToldApartBehindAttributes() {
        assertThat(read("|1 _ _ -ERR ").isError()).isTrue();
        assertThat(read("!3 ERR ").isError()).isTrue();
        assertThat(read("*1 -ERR ").isError()).isFalse();
        assertThat(read("|0 %0 ").isMap()).isTrue();
        assertThat(read("*0 ").isMap()).isFalse();
        assertThat(read("|0 ~0 ").isAggregate()).isTrue();
        assertThat(read("*-1 ").isAggregate()).isFalse();
    }

    @Test
    void aDecoderNeverSeesAttributesOrNestedPushes() {
        ReplyReader in = read("|1 :8 :8 *2 >1 :9 |1 :8 *1 :8 :1 >1 $1 9 :2 ");

        assertThat(List.of((long) in.count(), in.integer(), in.integer())).containsExactly(2L, 1L, 2L);
    }

    @Test
    void skipPassesAValueWithAllThatIsInIt() {
        ReplyReader in = read("*2 %2 $2   *2 >1 _ $-1 |1 _ _ *-1 =4 txt: !1 x :7 ");
        in.count();

        in.skip();

        assertThat(in.integer()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"'+QUEUED ', SimpleString", "'$-1 ', Null", "':1 ', Int", "'-OOM`secret ', the error OOM"})
    void onlyStoredBytesPassForAValue(String input, String found) {
        assertThatIllegalStateException()
                .isThrownBy(() -> read(input).bulk(Codec.utf8()))
                .withMessage("expected a bulk string but found " + found);
    }

    @Test
    void aScalarCannotBeOpened() {
        assertThatIllegalStateException()
                .isThrownBy(read(":3 ")::count)
                .withMessage("expected an aggregate but found Int");
    }

    @Test
    void aSliceEndsWithItsValueAndLeavesTheRestIntact() {
        ReplyReader in = read("*2 *1 :1 :2 ");
        in.count();

        ReplyReader first = in.slice();

        assertThat(first.reply()).isEqualTo(array(integer(1)));
        assertThatIllegalStateException().isThrownBy(first::integer).withMessageContaining("fewer values");
        assertThat(in.integer()).isEqualTo(2);
    }

    @Test
    void rewindingReadsTheMessageAgain() {
        ReplyReader in = read(":1 ");
        in.skip();

        assertThat(in.rewind().integer()).isEqualTo(1);
    }

    @Test
    void retainedBytesCountTheObjectsAsWellAsTheBytes() {
        assertThat(read("*100 " + "_ ".repeat(100)).retainedBytes()).isGreaterThan(100 * 16);
        assertThat(read("$1000 " + "x".repeat(1000) + " ").retainedBytes()).isBetween(1000L, 1100L);
    }

    private static ReplyReader read(String input) {
        return Replies.reader(new String(Parsed.wire(input), UTF_8));
    }
}
