package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.nullable;

import io.arknet.redis.Command;
import io.arknet.redis.args.BitField;
import io.arknet.redis.args.BitOperator;
import io.arknet.redis.args.BitUnit;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Strings as arrays of bits. Bit 0 is the most significant bit of the first byte. */
public final class BitmapCommands<K, V> extends Definitions<K, V> {
    private static final Decoder<@Nullable Long> POSITION = in -> {
        long position = in.integer();
        return position < 0 ? null : position;
    };

    public BitmapCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Returns whether a bit is set. Those past the end of the string, or of a missing key, are not. */
    public Command<Boolean> getbit(K key, long offset) {
        return read("GETBIT").key(key).arg(offset).returns(BOOLEAN);
    }

    /** Sets or clears a bit, growing the string to reach it, and returns whether it was set before. */
    public Command<Boolean> setbit(K key, long offset, boolean value) {
        return write("SETBIT").key(key).arg(offset).arg(value ? 1 : 0).returns(BOOLEAN);
    }

    /** Returns how many bits are set, or zero if the key does not exist. */
    public Command<Long> bitcount(K key) {
        return read("BITCOUNT").key(key).returns(LONG);
    }

    /** Returns how many bits are set in the <em>bytes</em> from start to end, both included, where -1 is the last. */
    public Command<Long> bitcount(K key, long start, long end) {
        return read("BITCOUNT").key(key).arg(start).arg(end).returns(LONG);
    }

    /** Returns how many bits are set in the bytes or bits from start to end, both included, where -1 is the last. */
    public Command<Long> bitcount(K key, long start, long end, BitUnit unit) {
        return read("BITCOUNT").key(key).arg(start).arg(end).arg(unit).returns(LONG);
    }

    /**
     * Returns the offset of the first bit with this value, or null if there is none. Clear bits are taken to follow
     * the end of the string.
     */
    public Command<@Nullable Long> bitpos(K key, boolean value) {
        return finding(key, value).returns(POSITION);
    }

    /**
     * Returns the offset of the first bit with this value from the start <em>byte</em> on, or null if there is none.
     * Clear bits are taken to follow the end of the string, if the start is within it.
     */
    public Command<@Nullable Long> bitpos(K key, boolean value, long start) {
        return finding(key, value).arg(start).returns(POSITION);
    }

    /**
     * Returns the offset in the whole string of the first bit with this value in the <em>bytes</em> from start to end,
     * both included, or null if there is none. A missing key has its first clear bit at 0, whatever the range.
     */
    public Command<@Nullable Long> bitpos(K key, boolean value, long start, long end) {
        return finding(key, value).arg(start).arg(end).returns(POSITION);
    }

    /**
     * Returns the offset in the whole string of the first bit with this value in the bytes or bits from start to end,
     * both included, or null if there is none. A missing key has its first clear bit at 0, whatever the range.
     */
    public Command<@Nullable Long> bitpos(K key, boolean value, long start, long end, BitUnit unit) {
        return finding(key, value).arg(start).arg(end).arg(unit).returns(POSITION);
    }

    /**
     * Combines bitmaps into the destination and returns its length in bytes. Shorter and missing ones are padded with
     * clear bits.
     */
    @SafeVarargs
    public final Command<Long> bitop(BitOperator operator, K destination, K... keys) {
        return bitop(operator, destination, Arrays.asList(keys));
    }

    /**
     * Combines one or more bitmaps into the destination and returns its length in bytes. Shorter and missing ones are
     * padded with clear bits.
     */
    public Command<Long> bitop(BitOperator operator, K destination, Collection<? extends K> keys) {
        return write("BITOP").arg(operator).key(destination).keys(keys).returns(LONG);
    }

    /** Stores the inverse of a bitmap and returns its length in bytes. A missing source deletes the destination. */
    public Command<Long> bitopNot(K destination, K source) {
        return write("BITOP").arg("NOT").key(destination).key(source).returns(LONG);
    }

    /**
     * Reads and writes integers inside a string, in order, and returns each operation's result. That is null only for
     * a write that overflowed and was told to fail.
     */
    public Command<List<@Nullable Long>> bitfield(K key, BitField.Operation... operations) {
        Arguments<K, V> command = write("BITFIELD").key(key);
        for (BitField.Operation operation : operations) {
            if (operation.action() == BitField.Action.GET) {
                withField(command.arg("GET"), operation.field());
            } else {
                // Stated for every write, or the server would carry it over from the one before.
                command.arg("OVERFLOW").arg(operation.overflow());
                withField(command.arg(operation.action()), operation.field()).arg(operation.operand());
            }
        }
        return command.returns(listFor(Arrays.asList(operations), list(nullable(LONG))));
    }

    /** Returns integers from inside a string, whose missing bits count as clear. A read-only replica accepts it. */
    public Command<List<Long>> bitfieldRo(K key, BitField... fields) {
        Arguments<K, V> command = read("BITFIELD_RO").key(key);
        for (BitField field : fields) {
            withField(command.arg("GET"), field);
        }
        return command.returns(listFor(Arrays.asList(fields), list(LONG)));
    }

    private Arguments<K, V> finding(K key, boolean value) {
        return read("BITPOS").key(key).arg(value ? 1 : 0);
    }

    private Arguments<K, V> withField(Arguments<K, V> command, BitField field) {
        return command.arg((field.isSigned() ? "i" : "u") + field.bits()).arg(field.offset());
    }
}
