package io.arknet.redis.internal.resp;

import static io.arknet.redis.Reply.Attribute.NONE;
import static io.arknet.redis.internal.resp.Parsed.events;
import static io.arknet.redis.support.Replies.NULL;
import static io.arknet.redis.support.Replies.OK;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.attributes;
import static io.arknet.redis.support.Replies.bool;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static io.arknet.redis.support.Replies.map;
import static io.arknet.redis.support.Replies.push;
import static io.arknet.redis.support.Replies.real;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.arknet.redis.Reply;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.internal.resp.Parsed.Pushed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every input here is also cut at every byte; see {@link Parsed} for that and for the notation. */
class RespParserTest {
    static Stream<Arguments> everyType() {
        return Stream.of(
                arguments("+OK ", OK),
                arguments("+ ", new Reply.SimpleString("")),
                arguments("-ERR`no ", new Reply.SimpleError("ERR no")),
                arguments("!8 ERR`a b ", new Reply.BulkError("ERR a\r\nb", NONE)),
                arguments(":0 ", integer(0)),
                arguments(":+7 ", integer(7)),
                arguments(":9223372036854775807 ", integer(Long.MAX_VALUE)),
                arguments(":-9223372036854775808 ", integer(Long.MIN_VALUE)),
                arguments("$0  ", bulk("")),
                arguments("$7  +OK  ", bulk("\r\n+OK\r\n")),
                arguments("$2 \0\377 ", new Reply.BulkString(new byte[] {0, -1}, NONE)),
                arguments("$-1 ", NULL),
                arguments("*-1 ", NULL),
                arguments("_ ", NULL),
                arguments("#t ", bool(true)),
                arguments("#f ", bool(false)),
                arguments(",10 ", real(10)),
                arguments(",-1.5E+3 ", real(-1500)),
                arguments(",1e-2 ", real(0.01)),
                arguments(",inf ", real(Double.POSITIVE_INFINITY)),
                arguments(",-inf ", real(Double.NEGATIVE_INFINITY)),
                arguments(",nan ", real(Double.NaN)),
                arguments(",-nan ", real(Double.NaN)),
                arguments("(-12345678901234567890123 ", new Reply.BigNumber("-12345678901234567890123", NONE)),
                arguments("(many ", new Reply.BigNumber("many", NONE)),
                arguments("=6 mkd:hi ", new Reply.VerbatimString("mkd", new Reply.BulkString("hi"), NONE)),
                arguments("=4 txt: ", new Reply.VerbatimString("txt", new Reply.BulkString(""), NONE)),
                arguments("*0 ", array()),
                arguments("*3 *0 *1 *-1 -ERR ", array(array(), array(NULL), new Reply.SimpleError("ERR"))),
                arguments("~0 ", new Reply.Set(List.of(), NONE)),
                arguments("~2 :2 :1 ", new Reply.Set(List.of(integer(2), integer(1)), NONE)),
                arguments("%0 ", map()),
                arguments("%3 :9 _ *1 #t +OK :9 %0 ", map(integer(9), NULL, array(bool(true)), OK, integer(9), map())));
    }

    @ParameterizedTest
    @MethodSource("everyType")
    void readsEachTypeAloneAndNested(String input, Reply expected) {
        assertThat(events(input + "*2 " + input + input + input))
                .containsExactly(expected, array(expected, expected), expected);
    }

    @ParameterizedTest
    @MethodSource("everyType")
    void reportsNothingUntilTheLastByte(String input) {
        byte[] allButOne = Arrays.copyOf(Parsed.wire(input), Parsed.wire(input).length - 1);

        assertThat(new Parsed(ResponseLimits.defaults()).feed(allButOne, 1, 1)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("everyType")
    void anyReplyCanCarryAttributes(String input, Reply plain) {
        List<Object> events = events("|1 :1 *1 :2 " + input + "+OK ");

        assertThat(events).hasSize(2).endsWith(OK);
        assertThat(events.get(0)).hasSameClassAs(plain);
        assertThat(((Reply) events.get(0)).attributes()).isEqualTo(attributes(integer(1), array(integer(2))));
    }

    @Test
    void attributesInsideAnAggregateAreNotElements() {
        assertThat(events("*2 :1 |1 +OK _ :2 "))
                .containsExactly(array(integer(1), new Reply.Int(2, attributes(OK, NULL))));
    }

    @Test
    void successiveAttributesAddUp() {
        assertThat(events("|1 :1 :2 |0 |1 :3 :4 :5 "))
                .containsExactly(new Reply.Int(5, attributes(integer(1), integer(2), integer(3), integer(4))));
    }

    @Test
    void aPushIsNotAReply() {
        assertThat(events(":1 >1 :2 >0 :3 "))
                .containsExactly(integer(1), new Pushed(push(integer(2))), new Pushed(push()), integer(3));
    }

    @Test
    void aPushKeepsItsAttributes() {
        assertThat(events("|1 :1 :2 >1 :3 +OK "))
                .containsExactly(
                        new Pushed(new Reply.Push(List.of(integer(3)), attributes(integer(1), integer(2)))), OK);
    }

    @Test
    void aPushAtAnyDepthIsDeliveredAndIsNoElement() {
        assertThat(events("*2 >1 :7 :1 %1 :2 >2 :8 >1 :9 _ :3 "))
                .containsExactly(
                        new Pushed(push(integer(7))),
                        new Pushed(push(integer(9))),
                        new Pushed(push(integer(8), NULL)),
                        array(integer(1), map(integer(2), integer(3))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            'HTTP/1.1`400 ';          byte 0x48 where a RESP type belongs
            '\25\3\3';                byte 0x15 where a RESP type belongs
            '\377 ';                  byte 0xff where a RESP type belongs
            '. ';                     byte 0x2e where a RESP type belongs
            '+OK\n+OK ';              a line that does not end in CRLF
            ': ';                     an empty number
            ':- ';                    an empty number
            '$ ';                     an empty number
            ':1x ';                   a number that is not a 64-bit integer
            ':`1 ';                   a number that is not a 64-bit integer
            ':9223372036854775808 ';  a number that is not a 64-bit integer
            ':-9223372036854775809 '; a number that is not a 64-bit integer
            '$18446744073709551617 '; a number that is not a 64-bit integer
            '$-2 ';                   an impossible length
            '$-0 ';                   an impossible length
            '!-1 ';                   an impossible length
            '%-1 ';                   an impossible length
            '>-1 ';                   an impossible length
            '%9223372036854775807 ';  an impossible length
            '$1 ab ';                 a string longer than it announced
            '=3 txt ';                a verbatim string with no format
            '#x ';                    a malformed boolean
            '#tt ';                   a malformed boolean
            '_0 ';                    a malformed null
            ', ';                     a malformed double
            ',1e ';                   a malformed double
            ',1d ';                   a malformed double
            ',+nan ';                 a malformed double
            '$? ';                    a streamed string or aggregate, which this client does not read
            '*? ';                    a streamed string or aggregate, which this client does not read
            '%? ';                    a streamed string or aggregate, which this client does not read
            """)
    void malformedInputEndsTheStreamAfterTheGoodReplies(String input, String what) {
        assertThat(events("+OK " + input + "+OK ")).containsExactly(OK, "PROTOCOL_ERROR: the server sent " + what);
    }

    @Test
    void aCarriageReturnAloneDoesNotEndALine() {
        assertThat(events("+a\rb "))
                .containsExactly("PROTOCOL_ERROR: the server sent a line that does not end in CRLF");
    }

    @Test
    void aPeerThatIsNotRedisIsRecognisedByItsFirstByte() {
        assertThat(events("H")).containsExactly("PROTOCOL_ERROR: the server sent byte 0x48 where a RESP type belongs");
    }

    @Test
    void aStoppedParserIgnoresItsInput() {
        Parsed parsed = new Parsed(ResponseLimits.defaults());
        parsed.feed(Parsed.wire("+OK +O"), 1, 1);

        parsed.parser.stop();

        assertThat(parsed.feed(Parsed.wire("K nonsense "), 1, 1)).containsExactly(OK);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000, 4096, 65_537})
    void repliesSurviveTheBufferMovingAndGrowing(int piece) {
        StringBuilder input = new StringBuilder();
        List<Object> expected = new ArrayList<>();
        for (int length : new int[] {10, 4000, 90, 5000, 300_000, 1, 4096}) {
            String value = String.valueOf(length % 7).repeat(length);
            input.append("*2 :1 >1 $%d %s $%d %s ".formatted(length, value, length, value));
            expected.addAll(List.of(new Pushed(push(bulk(value))), array(integer(1), bulk(value))));
        }

        assertThat(new Parsed(ResponseLimits.defaults()).feed(Parsed.wire(input.toString()), 3, piece))
                .isEqualTo(expected);
    }

    /** Anything but a {@link RespException} escapes {@link Parsed}: the reader must cope with all that is let through. */
    @Test
    void damagedInputIsReadOrRefusedButNeverCrashes() {
        String alphabet = "$*+-:_,#(!=%~|>?0123t \r\n";
        List<String> samples = Stream.concat(
                        everyType().map(sample -> (String) sample.get()[0]), Stream.of("|1 :1 :2 ", ">1 :1 ", "*2 "))
                .toList();
        Random random = new Random(1);
        int replies = 0;
        for (int round = 0; round < 20_000; round++) {
            StringBuilder input = new StringBuilder();
            random.ints(6, 0, samples.size()).forEach(i -> input.append(samples.get(i)));
            input.setCharAt(random.nextInt(input.length()), alphabet.charAt(random.nextInt(alphabet.length())));
            ResponseLimits limits =
                    ResponseLimits.builder().maxValues(8).maxBulkBytes(7).build();

            List<Object> events = new Parsed(limits).feed(Parsed.wire(input.toString()), 1, 1 + random.nextInt(9));

            replies += events.stream().anyMatch(Reply.class::isInstance) ? 1 : 0;
        }
        assertThat(replies).as("rounds that reached the reader").isGreaterThan(10_000);
    }
}
