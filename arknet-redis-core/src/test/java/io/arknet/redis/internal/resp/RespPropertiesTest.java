package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.fuzz.Transcript;
import io.arknet.redis.fuzz.Transcript.Drop;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

@StatisticsReport(onFailureOnly = true)
class RespPropertiesTest {
    private static final List<Object> DROPPED = List.of(Drop.BEGAN, Drop.ENDED);

    @Property(seed = "1")
    void anyMessagesSplitAtAnyBytesDecodeTheSame(
            @ForAll("messages") List<Encoded> messages, @ForAll("pieces") List<Integer> pieces) {
        List<Object> expected =
                messages.stream().flatMap(message -> message.events().stream()).toList();
        for (List<Integer> sizes : List.of(pieces, List.of(1), List.of(Integer.MAX_VALUE))) {
            Transcript transcript = parse(messages, ResponseLimits.defaults(), sizes);
            assertThat(transcript.failure()).isNull();
            assertThat(transcript.events()).isEqualTo(expected);
        }
        isOften(
                "a nested push",
                messages.stream().anyMatch(message -> !message.pushes().isEmpty()));
        isOften(
                "attributes",
                messages.stream().anyMatch(message -> message.wire().startsWith("|")));
    }

    @Property(seed = "2")
    void exactlyTheRepliesPastALimitAreDroppedAndTheOthersAreUndisturbed(
            @ForAll("replies") List<Encoded> replies,
            @ForAll("sizeLimits") ResponseLimits limits,
            @ForAll("pieces") List<Integer> pieces) {
        List<Object> expected = new ArrayList<>();
        replies.forEach(reply -> expected.addAll(fits(reply, limits) ? reply.events() : DROPPED));
        Transcript transcript = parse(replies, limits, pieces);
        assertThat(transcript.failure()).isNull();
        assertThat(transcript.events()).isEqualTo(expected);
        int firstDrop = expected.indexOf(Drop.ENDED);
        isOften("a reply after a dropped one", firstDrop >= 0 && expected.get(expected.size() - 1) != Drop.ENDED);
    }

    @Property(seed = "3")
    void aReplyThatJustMeetsItsLimitsIsReadAndOneLessDropsIt(
            @ForAll("reply") Encoded reply, @ForAll("pieces") List<Integer> pieces) {
        ResponseLimits exact = ResponseLimits.builder()
                .maxBufferBytes(reply.wire().length())
                .maxMessageBytes(reply.wire().length())
                .maxBulkBytes(Math.max(1, reply.longestBulk()))
                .maxValues(reply.values())
                .build();
        assertThat(parse(List.of(reply), exact, pieces).events()).isEqualTo(reply.events());
        Stream.of(
                        exact.toBuilder().maxMessageBytes(reply.wire().length() - 1),
                        exact.toBuilder().maxBulkBytes(Math.max(1, reply.longestBulk() - 1)),
                        exact.toBuilder().maxValues(Math.max(1, reply.values() - 1)))
                .map(ResponseLimits.Builder::build)
                .filter(tighter -> !fits(reply, tighter))
                .forEach(tighter -> assertThat(
                                parse(List.of(reply), tighter, pieces).events())
                        .isEqualTo(DROPPED));
    }

    @Property(seed = "4")
    void underAnyLimitsNoReplyTakesAnothersPlace(
            @ForAll("messages") List<Encoded> messages,
            @ForAll("anyLimits") ResponseLimits limits,
            @ForAll("pieces") List<Integer> pieces) {
        Transcript transcript = parse(messages, limits, pieces);
        List<Object> sent = places(messages.stream().flatMap(message -> message.events().stream()));
        List<Object> answers = places(transcript.events().stream());
        for (int place = 0; place < answers.size(); place++) {
            assertThat(answers.get(place)).isIn(sent.get(place), Drop.ENDED);
        }
        if (transcript.failure() == null) {
            assertThat(answers).hasSameSizeAs(sent);
        } else {
            assertThat(transcript.failure().code()).isEqualTo(ErrorCode.RESPONSE_LIMIT);
        }
        isOften("a dropped reply", answers.contains(Drop.ENDED));
        isOften("a closed connection", transcript.failure() != null);
    }

    @Property(seed = "5", tries = 200)
    void theWriterAgreesWithAPlainEncoderAndWithItsOwnSize(
            @ForAll("argumentLengths") List<List<Integer>> commands,
            @ForAll @IntRange(min = 1, max = 5) int flushEvery,
            @ForAll long contentSeed) {
        Random random = new Random(contentSeed);
        ByteArrayOutputStream written = new ByteArrayOutputStream();
        RespWriter writer = new RespWriter(written::write);
        StringBuilder expected = new StringBuilder();
        for (int index = 0; index < commands.size(); index++) {
            int count = commands.get(index).size();
            byte[][] arguments = new byte[count + 1][]; // Commands leave spare room in their array.
            StringBuilder plain = new StringBuilder("*" + count + "\r\n");
            for (int i = 0; i < count; i++) {
                arguments[i] = new byte[commands.get(index).get(i)];
                random.nextBytes(arguments[i]);
                plain.append("$" + arguments[i].length + "\r\n" + new String(arguments[i], ISO_8859_1) + "\r\n");
            }
            assertThat(RespWriter.encodedSize(arguments, count)).isEqualTo(plain.length());
            expected.append(plain);
            writer.write(arguments, count);
            if (index % flushEvery == 0) {
                writer.flush();
            }
        }
        writer.flush();
        assertThat(written.toString(ISO_8859_1).contentEquals(expected))
                .as("the same bytes")
                .isTrue();
    }

    @Provide
    Arbitrary<List<Encoded>> messages() {
        return Encoded.messages().list().ofMinSize(1).ofMaxSize(5);
    }

    @Provide
    Arbitrary<Encoded> reply() {
        return Encoded.replies();
    }

    @Provide
    Arbitrary<List<Encoded>> replies() {
        return reply().list().ofMinSize(2).ofMaxSize(6);
    }

    /** The sizes of the pieces, which repeat. */
    @Provide
    Arbitrary<List<Integer>> pieces() {
        return Arbitraries.oneOf(upTo(4), upTo(50), upTo(5000))
                .list()
                .ofMinSize(1)
                .ofMaxSize(10);
    }

    /** The limits that cost only a reply. */
    @Provide
    Arbitrary<ResponseLimits> sizeLimits() {
        return Combinators.combine(limit(500), limit(50), limit(30))
                .as((message, bulk, values) -> ResponseLimits.builder()
                        .maxBufferBytes(message)
                        .maxMessageBytes(message)
                        .maxBulkBytes(bulk)
                        .maxValues(values)
                        .build());
    }

    @Provide
    Arbitrary<ResponseLimits> anyLimits() {
        return Combinators.combine(sizeLimits(), limit(2000), limit(100), upTo(40))
                .as((sizes, buffer, line, depth) -> sizes.toBuilder()
                        .maxBufferBytes(buffer)
                        .maxLineBytes(line)
                        .maxDepth(depth)
                        .build());
    }

    /** Many lengths are close to half or all of the writer's buffer, where it changes its ways. */
    @Provide
    Arbitrary<List<List<Integer>>> argumentLengths() {
        Arbitrary<Integer> lengths = Arbitraries.oneOf(
                Arbitraries.integers().between(0, 120),
                Arbitraries.integers().between(8160, 8200),
                Arbitraries.integers().between(16_350, 16_390),
                upTo(120_000));
        Arbitrary<List<Integer>> many =
                Arbitraries.integers().between(0, 30).list().ofMaxSize(3000);
        return Arbitraries.oneOf(lengths.list().ofMaxSize(6), many).list().ofMaxSize(6);
    }

    private static Arbitrary<Integer> limit(int smallUpTo) {
        return Arbitraries.oneOf(upTo(smallUpTo), Arbitraries.just(1 << 30));
    }

    private static Arbitrary<Integer> upTo(int most) {
        return Arbitraries.integers().between(1, most);
    }

    private static boolean fits(Encoded reply, ResponseLimits limits) {
        return reply.wire().length() <= limits.maxMessageBytes()
                && reply.longestBulk() <= limits.maxBulkBytes()
                && reply.values() <= limits.maxValues();
    }

    /** The events that each take one request off the queue. */
    private static List<Object> places(Stream<Object> events) {
        return events.filter(event -> event != Drop.BEGAN && !(event instanceof Transcript.Pushed))
                .toList();
    }

    private static Transcript parse(List<Encoded> messages, ResponseLimits limits, List<Integer> pieces) {
        var sizes = Stream.generate(() -> pieces).flatMap(List::stream).iterator();
        return Transcript.of(Encoded.wire(messages).getBytes(ISO_8859_1), limits, sizes::next);
    }

    /** Fails the property if its tries seldom reach the case that it is about. */
    private static void isOften(String label, boolean reached) {
        Statistics.label(label).collect(reached);
        Statistics.label(label).coverage(cases -> cases.check(true).percentage(percent -> percent >= 5));
    }
}
