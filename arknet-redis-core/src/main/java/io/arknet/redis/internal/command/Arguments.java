package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Collects a typed command's arguments, encoding each on the spot, and notes which are keys. */
public final class Arguments<K, V> {
    /** A command's name as it is reported and as it is sent, and its row of the table. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and nobody changes the bytes.
    private record Name(String upperCase, byte[] encoded, CommandTraits traits) {
        static Name of(String text) {
            byte[] encoded = text.getBytes(UTF_8);
            String upperCase = CommandSpec.firstWord(encoded);
            return new Name(upperCase, encoded, CommandTable.of(upperCase));
        }
    }

    private static final Map<String, Name> NAMES = new ConcurrentHashMap<>();

    private final Codecs<K, V> codecs;
    private final Name name;
    private byte[][] encoded = new byte[2][];
    private int count;
    // Most commands have one key, which needs no set.
    private int firstKey = CommandSpec.NO_KEY;
    private @Nullable BitSet otherKeys;
    private boolean readOnly;
    private long declaredBlock = BlockTime.NONE;
    private @Nullable String scriptDigest;

    public Arguments(Codecs<K, V> codecs, String name) {
        this(codecs, Name.of(requireNonNull(name, "The name is null")));
    }

    private Arguments(Codecs<K, V> codecs, Name name) {
        this.codecs = codecs;
        this.name = name;
        encoded[count++] = name.encoded;
    }

    /** For one of our own definitions, whose names are few and are encoded and looked up once. */
    public static <K, V> Arguments<K, V> ofDefinition(Codecs<K, V> codecs, String name) {
        Name known = NAMES.get(name);
        return new Arguments<>(codecs, known != null ? known : NAMES.computeIfAbsent(name, Name::of));
    }

    public Arguments<K, V> readOnly() {
        readOnly = true;
        return this;
    }

    public Arguments<K, V> blocksFor(Duration time) {
        declaredBlock = BlockTime.ofMillis((double) Times.millis(time));
        return this;
    }

    public Arguments<K, V> key(K key) {
        if (firstKey == CommandSpec.NO_KEY) {
            firstKey = count;
        } else {
            otherKeys = otherKeys == null ? new BitSet() : otherKeys;
            otherKeys.set(count);
        }
        return field(key);
    }

    public Arguments<K, V> keys(Iterable<? extends K> keys) {
        keys.forEach(this::key);
        return this;
    }

    /** Something in the key codec that is not a key: a hash field or a channel. */
    public Arguments<K, V> field(K field) {
        return bytes(codecs.keys().encode(requireNonNull(field, "A key or field is null")));
    }

    public Arguments<K, V> fields(Iterable<? extends K> fields) {
        fields.forEach(this::field);
        return this;
    }

    public Arguments<K, V> value(V value) {
        return bytes(codecs.values().encode(requireNonNull(value, "A value is null")));
    }

    public Arguments<K, V> values(Iterable<? extends V> values) {
        values.forEach(this::value);
        return this;
    }

    public Arguments<K, V> values(V[] values) {
        return values(Arrays.asList(values));
    }

    /** One of several values of different types: a number as digits, text as UTF-8, bytes as they are, or else a V. */
    @SuppressWarnings("unchecked") // The codec's own cast checks it.
    public Arguments<K, V> mixed(Object value) {
        if (value instanceof Number number) {
            return arg(digits(number));
        } else if (value instanceof String text) {
            return arg(text);
        } else if (value instanceof byte[] encodedAlready) {
            return bytes(encodedAlready.clone());
        }
        try {
            return value((V) value);
        } catch (ClassCastException e) {
            String message = "A " + value.getClass().getTypeName() + " is not a number, a String, a byte[] or a value "
                    + "of this view's codec; pass codec.encode(value) instead";
            throw new IllegalArgumentException(message, e);
        }
    }

    /** With no exponent and no ".0", so that a command that wants an integer takes any whole number. */
    private static String digits(Number number) {
        if (number instanceof Integer || number instanceof Long) {
            return number.toString();
        }
        boolean floating = number instanceof Double || number instanceof Float;
        if (floating && !Double.isFinite(number.doubleValue())) {
            return format(number.doubleValue());
        }
        BigDecimal exact = new BigDecimal(number.toString());
        return (floating ? exact.stripTrailingZeros() : exact).toPlainString();
    }

    public Arguments<K, V> arg(String text) {
        return bytes(requireNonNull(text, "An argument is null").getBytes(UTF_8));
    }

    public Arguments<K, V> args(String... texts) {
        for (String text : texts) {
            arg(text);
        }
        return this;
    }

    public Arguments<K, V> arg(long number) {
        return arg(Long.toString(number));
    }

    public Arguments<K, V> arg(double number) {
        return arg(format(number));
    }

    /** An enum whose constants are spelled as the server's keywords. */
    public Arguments<K, V> arg(Enum<?> keyword) {
        return arg(keyword.name());
    }

    public Arguments<K, V> flag(String keyword, boolean present) {
        return present ? arg(keyword) : this;
    }

    /** A keyword and its number, or nothing if there is none. */
    public Arguments<K, V> option(String keyword, @Nullable Number whole) {
        return whole == null ? this : arg(keyword).arg(whole.longValue());
    }

    /** A keyword and its text, or nothing if there is none. */
    public Arguments<K, V> option(String keyword, @Nullable String text) {
        return text == null ? this : arg(keyword).arg(text);
    }

    /** A keyword and bytes that nobody will change, or nothing if there are none. */
    public Arguments<K, V> option(String keyword, byte @Nullable [] bytes) {
        return bytes == null ? this : arg(keyword).bytes(bytes);
    }

    /** Bytes that nobody will change. */
    public Arguments<K, V> bytes(byte[] bytes) {
        if (count == encoded.length) {
            encoded = Arrays.copyOf(encoded, 3 * count);
        }
        encoded[count++] = requireNonNull(bytes, "A codec returned null");
        return this;
    }

    public <T extends @Nullable Object> Command<T> returns(Decoder<T> decoder) {
        return build(decoder, !codecs.areBuiltIn(), otherKeys);
    }

    /** For a script that may be sent by its digest instead. */
    public <T extends @Nullable Object> Command<T> returnsFromScript(String digest, Decoder<T> decoder) {
        scriptDigest = digest;
        return build(decoder, true, otherKeys);
    }

    /** For the public builder, which may be used again. */
    public <T extends @Nullable Object> Command<T> returnsByUser(Decoder<T> decoder) {
        BitSet keys = otherKeys == null ? null : (BitSet) otherKeys.clone();
        return build(decoder, true, keys);
    }

    private <T extends @Nullable Object> Command<T> build(
            Decoder<T> decoder, boolean userDecoding, @Nullable BitSet keys) {
        int flags = (readOnly ? CommandSpec.READ_ONLY : 0) | (userDecoding ? CommandSpec.USER_DECODING : 0);
        return new CommandSpec<>(
                name.upperCase,
                name.traits.resolve(encoded, count),
                encoded,
                count,
                firstKey,
                keys,
                flags,
                declaredBlock,
                scriptDigest,
                decoder);
    }

    /** A double as the server reads it. */
    public static String format(double number) {
        if (Double.isInfinite(number)) {
            return number > 0 ? "+inf" : "-inf";
        }
        return Double.toString(number);
    }
}
