package io.arknet.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/**
 * A reply as the server sent it. It owns its data: there is nothing to release.
 *
 * <p>Match on the type, or use the {@code as…} methods, which read a value the same way under RESP2 and RESP3 and
 * throw {@link IllegalStateException} for an error, or a reply that cannot be converted without loss. Null is false to
 * {@link #asBoolean} and empty as a list or map; for the others, use {@link #asOptional}.
 */
public sealed interface Reply {
    /** The RESP3 attributes sent ahead of this reply; nearly always {@link Attribute#NONE}. */
    Attribute attributes();

    default boolean isNull() {
        return this instanceof Null;
    }

    default boolean isError() {
        return this instanceof ErrorReply;
    }

    /** Empty for null, as in {@code reply.asOptional().map(Reply::asLong).orElse(0L)}. */
    default Optional<Reply> asOptional() {
        return isNull() ? Optional.empty() : Optional.of(this);
    }

    /** The text of a string (as UTF-8), or of a number or boolean as RESP2 has it. */
    default String asString() {
        throw isNot("a string");
    }

    /** The bytes of a string. */
    default byte[] asBytes() {
        return asString().getBytes(UTF_8);
    }

    /** The value of an integer, or of a string or real that holds one exactly; 1 or 0 for a boolean. */
    default long asLong() {
        try {
            return Long.parseLong(text("an integer"));
        } catch (NumberFormatException e) {
            throw isNot("an integer of 64 bits");
        }
    }

    /**
     * True for {@code OK}, the text {@code true} and any integer but 0, also as text. False for 0, the text {@code
     * false} and null, which is how {@code SET NX} says no and how Lua's {@code false} arrives.
     */
    default boolean asBoolean() {
        return !isNull()
                && switch (text("a boolean")) {
                    case "OK", "true" -> true;
                    case "false" -> false;
                    default -> asLong() != 0;
                };
    }

    /** The value of a real, of an integer, or of a string that holds a number as Redis writes them. */
    default double asDouble() {
        try {
            return Real.parse(text("a number"));
        } catch (NumberFormatException e) {
            throw isNot("a number");
        }
    }

    /** The elements of an array, set or push; for a map, its keys and values in turn, as RESP2 sends them. */
    default List<Reply> asList() {
        throw isNot("a list");
    }

    /**
     * The pairs of a map in the order sent, by their keys' {@linkplain #asString text}. It also reads what RESP2 sends
     * in a map's place: keys and values in turn, or an array of pairs. For other keys, use {@link #asList}.
     */
    default java.util.Map<String, Reply> asMap() {
        List<Reply> elements = asList();
        boolean nested = !(this instanceof Map) && !elements.isEmpty() && elements.get(0) instanceof Array;
        int step = nested ? 1 : 2;
        java.util.Map<String, Reply> map = new LinkedHashMap<>();
        for (int i = 0; i < elements.size(); i += step) {
            List<Reply> pair =
                    nested ? elements.get(i).asList() : elements.subList(i, Math.min(i + 2, elements.size()));
            if (pair.size() != 2) {
                throw isNot("a list of pairs");
            }
            map.put(pair.get(0).asString(), pair.get(1));
        }
        return map;
    }

    private String text(String wanted) {
        if (isNull()
                || isError()
                || this instanceof Array
                || this instanceof Set
                || this instanceof Map
                || this instanceof Push) {
            throw isNot(wanted);
        }
        return asString();
    }

    private IllegalStateException isNot(String kind) {
        String actual = this instanceof ErrorReply error
                ? "the error " + error.prefix()
                : getClass().getSimpleName();
        return new IllegalStateException("The reply is " + actual + ", not " + kind);
    }

    /** Either kind of error. */
    sealed interface ErrorReply extends Reply {
        String message();

        /** The message's first word, such as {@code WRONGTYPE}. */
        default String prefix() {
            int space = message().indexOf(' ');
            return space < 0 ? message() : message().substring(0, space);
        }
    }

    /** One pair of a map or of attributes. */
    record Entry(Reply key, Reply value) {}

    /** A status such as {@code OK}. */
    record SimpleString(String value, Attribute attributes) implements Reply {
        public SimpleString(String value) {
            this(value, Attribute.NONE);
        }

        @Override
        public String asString() {
            return value;
        }
    }

    /** A binary-safe string. */
    @SuppressWarnings("ArrayRecordComponent") // The array is the caller's own; a copy would double the cost.
    record BulkString(byte[] value, Attribute attributes) implements Reply {
        public BulkString(String value) {
            this(value.getBytes(UTF_8), Attribute.NONE);
        }

        @Override
        public String asString() {
            return new String(value, UTF_8);
        }

        @Override
        public byte[] asBytes() {
            return value;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof BulkString that
                    && Arrays.equals(value, that.value)
                    && attributes.equals(that.attributes);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(value);
        }

        @Override
        public String toString() {
            return "BulkString[" + asString() + "]";
        }
    }

    /** An error on one line. */
    record SimpleError(String message, Attribute attributes) implements ErrorReply {
        public SimpleError(String message) {
            this(message, Attribute.NONE);
        }
    }

    /** An error that may span lines. */
    record BulkError(String message, Attribute attributes) implements ErrorReply {}

    /** An integer of any size. It is kept as text, because a script can send one that is not a number. */
    record BigNumber(String value, Attribute attributes) implements Reply {
        @Override
        public String asString() {
            return value;
        }
    }

    /** Text for display, with a three-letter format such as {@code txt}. */
    record VerbatimString(String format, BulkString text, Attribute attributes) implements Reply {
        @Override
        public String asString() {
            return text.asString();
        }

        @Override
        public byte[] asBytes() {
            return text.value();
        }
    }

    /** A signed 64-bit integer. */
    record Int(long value, Attribute attributes) implements Reply {
        public Int(long value) {
            this(value, Attribute.NONE);
        }

        @Override
        public String asString() {
            return Long.toString(value);
        }

        @Override
        public long asLong() {
            return value;
        }

        @Override
        public double asDouble() {
            return (double) value;
        }
    }

    /** A floating-point number, which may be infinite or NaN. */
    record Real(double value, Attribute attributes) implements Reply {
        /** Reads a number as Redis writes it, {@code inf}, {@code -inf}, {@code nan} and {@code -nan} included. */
        public static double parse(String text) {
            return switch (text) {
                case "inf", "+inf" -> Double.POSITIVE_INFINITY;
                case "-inf" -> Double.NEGATIVE_INFINITY;
                case "nan", "-nan" -> Double.NaN;
                default -> Double.parseDouble(text);
            };
        }

        @Override
        public String asString() {
            if (Double.isFinite(value)) {
                return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
            }
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }

        @Override
        public double asDouble() {
            return value;
        }
    }

    /** True or false. */
    record Bool(boolean value, Attribute attributes) implements Reply {
        @Override
        public String asString() {
            return value ? "1" : "0";
        }

        @Override
        public long asLong() {
            return value ? 1 : 0;
        }
    }

    /** Replies in order. */
    record Array(List<Reply> elements, Attribute attributes) implements Reply {
        @Override
        public List<Reply> asList() {
            return elements;
        }
    }

    /** The members of a set, in the order sent. */
    record Set(List<Reply> elements, Attribute attributes) implements Reply {
        @Override
        public List<Reply> asList() {
            return elements;
        }
    }

    /** A message that answers no request. The first element names its kind. */
    record Push(List<Reply> elements, Attribute attributes) implements Reply {
        @Override
        public List<Reply> asList() {
            return elements;
        }
    }

    /** Pairs in the order sent, with keys of any type. */
    record Map(List<Entry> entries, Attribute attributes) implements Reply {
        @Override
        public List<Reply> asList() {
            List<Reply> flat = new ArrayList<>(2 * entries.size());
            for (Entry entry : entries) {
                flat.add(entry.key());
                flat.add(entry.value());
            }
            return flat;
        }
    }

    /** Facts about another reply. It is found through {@link #attributes()} and never takes a reply's place. */
    record Attribute(List<Entry> entries) implements Reply {
        public static final Attribute NONE = new Attribute(List.of());

        @Override
        public Attribute attributes() {
            return NONE;
        }
    }

    /** RESP3's null, or either of RESP2's. */
    record Null(Attribute attributes) implements Reply {
        @Override
        public List<Reply> asList() {
            return List.of();
        }
    }
}
