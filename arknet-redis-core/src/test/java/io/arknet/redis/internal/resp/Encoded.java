package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Reply;
import io.arknet.redis.Reply.Attribute;
import io.arknet.redis.fuzz.Transcript.Pushed;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * A random value together with its encoding, made without any of the client's own code.
 *
 * @param wire its bytes, one to a character
 * @param meaning what it should be read as, given the attributes ahead of it
 * @param pushes those nested in it, in the order in which they end
 * @param values how many it holds, itself and its attributes included
 */
record Encoded(String wire, Function<Attribute, Reply> meaning, List<Pushed> pushes, int values, int longestBulk) {
    private static final int DEPTH = 4;

    Reply reply() {
        return meaning.apply(Attribute.NONE);
    }

    /** What the parser should report for this as a whole message. */
    List<Object> events() {
        Object last = reply() instanceof Reply.Push ? new Pushed(reply()) : reply();
        return Stream.<Object>concat(pushes.stream(), Stream.of(last)).toList();
    }

    @Override
    public String toString() {
        return wire.replace("\r\n", "␍␊");
    }

    /** Replies with no push in them. */
    static Arbitrary<Encoded> replies() {
        return grown((random, depth) -> new Grower(random, false).value(depth));
    }

    /** Replies and pushes, either with further pushes at any depth. */
    static Arbitrary<Encoded> messages() {
        return grown((random, depth) -> new Grower(random, true).message(depth));
    }

    /** From a seed and a depth, which shrinks: with arbitraries nested this deep, jqwik takes minutes. */
    private static Arbitrary<Encoded> grown(BiFunction<Random, Integer, Encoded> grower) {
        return Combinators.combine(
                        Arbitraries.randomValue(Random::nextLong),
                        Arbitraries.integers().between(0, DEPTH))
                .as((seed, depth) -> grower.apply(new Random(seed), depth));
    }

    private record Grower(Random random, boolean withPushes) {
        private static final String FRAMING = "\r\n$*>|-1";
        private static final double[] SPECIAL_REALS = {
            Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, Double.MIN_VALUE, 1.5
        };

        Encoded message(int depth) {
            return rarely() ? maybeWithAttributes(push(depth), depth) : value(depth);
        }

        Encoded value(int depth) {
            return maybeWithAttributes(depth == 0 || rarely() ? scalar() : collection(depth), depth);
        }

        private Encoded maybeWithAttributes(Encoded value, int depth) {
            if (!rarely()) {
                return value;
            }
            int pairs = depth == 0 ? 0 : random.nextInt(3);
            Encoded attributes =
                    aggregate("|" + pairs, elements(2 * pairs, depth), (all, a) -> new Attribute(entries(all)));
            Reply reply = value.meaning.apply((Attribute) attributes.reply());
            return join("", List.of(attributes, value), 0, a -> reply);
        }

        private Encoded collection(int depth) {
            int size = random.nextInt(4);
            return switch (random.nextInt(3)) {
                case 0 -> aggregate("*" + size, elements(size, depth), Reply.Array::new);
                case 1 -> aggregate("~" + size, elements(size, depth), Reply.Set::new);
                default -> aggregate("%" + size, elements(2 * size, depth), (all, a) -> new Reply.Map(entries(all), a));
            };
        }

        private Encoded push(int depth) {
            int size = depth == 0 ? 0 : random.nextInt(4);
            return aggregate(">" + size, elements(size, depth), Reply.Push::new);
        }

        private List<Encoded> elements(int count, int depth) {
            return Stream.generate(() -> value(depth - 1))
                    .limit(count)
                    .map(value -> withPushes && rarely() ? behind(push(depth - 1), value) : value)
                    .toList();
        }

        private Encoded scalar() {
            String text = characters(12, () -> random.nextInt(rarely() ? 0xd800 : 128))
                    .replaceAll("[\r\n]", " ");
            String data = binary();
            long number = rarely()
                    ? (random.nextBoolean() ? Long.MAX_VALUE : Long.MIN_VALUE)
                    : random.nextLong() >> random.nextInt(64);
            return switch (random.nextInt(12)) {
                case 0 -> line("+" + utf8(text), a -> new Reply.SimpleString(text, a));
                case 1 -> line("-" + utf8(text), a -> new Reply.SimpleError(text, a));
                case 2 -> line(":" + number, a -> new Reply.Int(number, a));
                case 3 -> line("(" + number + "00", a -> new Reply.BigNumber(number + "00", a));
                case 4 -> real(Double.longBitsToDouble(random.nextLong()));
                case 5 -> real(SPECIAL_REALS[random.nextInt(SPECIAL_REALS.length)]);
                case 6 -> line(number < 0 ? "#t" : "#f", a -> new Reply.Bool(number < 0, a));
                case 7 -> line(List.of("_", "$-1", "*-1").get(random.nextInt(3)), Reply.Null::new);
                case 8 -> bulk('!', utf8(text) + "\r\n", a -> new Reply.BulkError(text + "\r\n", a));
                case 9 -> verbatim(data);
                default -> bulk('$', data, a -> new Reply.BulkString(data.getBytes(ISO_8859_1), a));
            };
        }

        /** Some look like framing, and a few are long enough to make the parser's buffer grow. */
        private String binary() {
            String data = random.nextBoolean()
                    ? characters(12, () -> FRAMING.charAt(random.nextInt(FRAMING.length())))
                    : characters(40, () -> random.nextInt(256));
            return random.nextInt(30) == 0 ? data.repeat(200) : data;
        }

        private String characters(int most, IntSupplier next) {
            int[] characters =
                    IntStream.generate(next).limit(random.nextInt(most + 1)).toArray();
            return new String(characters, 0, characters.length);
        }

        private boolean rarely() {
            return random.nextInt(5) == 0;
        }
    }

    /** The value, with a push just ahead of it. */
    private static Encoded behind(Encoded push, Encoded value) {
        List<Pushed> pushes = new ArrayList<>(push.pushes);
        pushes.add(new Pushed(push.reply()));
        Encoded delivered = new Encoded(push.wire, push.meaning, pushes, push.values, push.longestBulk);
        return join("", List.of(delivered, value), 0, value.meaning);
    }

    private static Encoded aggregate(
            String header, List<Encoded> elements, BiFunction<List<Reply>, Attribute, Reply> meaning) {
        List<Reply> replies = elements.stream().map(Encoded::reply).toList();
        return join(header + "\r\n", elements, 1, attributes -> meaning.apply(replies, attributes));
    }

    private static Encoded join(String header, List<Encoded> parts, int ownValues, Function<Attribute, Reply> meaning) {
        return new Encoded(
                header + wire(parts),
                meaning,
                parts.stream().flatMap(part -> part.pushes.stream()).toList(),
                ownValues + parts.stream().mapToInt(Encoded::values).sum(),
                parts.stream().mapToInt(Encoded::longestBulk).max().orElse(0));
    }

    static String wire(List<Encoded> parts) {
        return String.join("", parts.stream().map(part -> part.wire).toList());
    }

    private static List<Reply.Entry> entries(List<Reply> flat) {
        return IntStream.range(0, flat.size() / 2)
                .mapToObj(i -> new Reply.Entry(flat.get(2 * i), flat.get(2 * i + 1)))
                .toList();
    }

    private static Encoded real(double number) {
        String text = Double.toString(number).replace("Infinity", "inf").replace("NaN", "nan");
        return line("," + text, attributes -> new Reply.Real(number, attributes));
    }

    private static Encoded verbatim(String data) {
        Reply.BulkString text = new Reply.BulkString(data.getBytes(ISO_8859_1), Attribute.NONE);
        return bulk('=', "txt:" + data, attributes -> new Reply.VerbatimString("txt", text, attributes));
    }

    private static Encoded line(String line, Function<Attribute, Reply> meaning) {
        return new Encoded(line + "\r\n", meaning, List.of(), 1, 0);
    }

    private static Encoded bulk(char type, String data, Function<Attribute, Reply> meaning) {
        return new Encoded(type + "" + data.length() + "\r\n" + data + "\r\n", meaning, List.of(), 1, data.length());
    }

    private static String utf8(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }
}
