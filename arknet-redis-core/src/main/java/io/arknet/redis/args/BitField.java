package io.arknet.redis.args;

/**
 * An integer that is stored in some of a string's bits, most significant first.
 *
 * <pre>{@code
 * BitField level = BitField.unsigned(8).atIndex(3);
 * redis.bitfield("player", level.incrby(1, Overflow.SAT), level.get());
 * }</pre>
 *
 * @param offset the position of its first bit
 */
public record BitField(boolean isSigned, int bits, long offset) {
    /** What a write does with a number that the field cannot hold. */
    public enum Overflow {
        /** Keeps the low bits, as Java's own integers do. */
        WRAP,
        /** Stores the field's smallest or largest value. */
        SAT,
        /** Changes nothing, and has null as its result. */
        FAIL
    }

    /** What an {@link Operation} does. */
    public enum Action {
        GET,
        SET,
        INCRBY
    }

    /** One step of {@code BITFIELD}, made by a field's methods. A read ignores the operand and the overflow. */
    public record Operation(Action action, BitField field, long operand, Overflow overflow) {}

    public BitField {
        if (bits < 1 || bits > (isSigned ? 64 : 63)) {
            throw new IllegalArgumentException("A bit field has 1 to 64 bits, or to 63 if unsigned, not " + bits);
        }
        if (offset < 0) {
            throw new IllegalArgumentException("The offset must not be negative, but is " + offset);
        }
    }

    /** A signed integer of 1 to 64 bits at the start of the string. */
    public static BitField signed(int bits) {
        return new BitField(true, bits, 0);
    }

    /** An unsigned integer of 1 to 63 bits at the start of the string. */
    public static BitField unsigned(int bits) {
        return new BitField(false, bits, 0);
    }

    /** The same kind of integer, starting at this bit. */
    public BitField atOffset(long offset) {
        return new BitField(isSigned, bits, offset);
    }

    /** The element at this index, taking the string as an array of such integers. */
    public BitField atIndex(long index) {
        return atOffset(Math.multiplyExact(index, bits));
    }

    /** Reads the field. */
    public Operation get() {
        return new Operation(Action.GET, this, 0, Overflow.WRAP);
    }

    /** Writes the field, wrapping around, and has the old value as its result. */
    public Operation set(long value) {
        return set(value, Overflow.WRAP);
    }

    /** Writes the field, and has the old value as its result. */
    public Operation set(long value, Overflow overflow) {
        return new Operation(Action.SET, this, value, overflow);
    }

    /** Adds to the field, wrapping around, and has the new value as its result. */
    public Operation incrby(long increment) {
        return incrby(increment, Overflow.WRAP);
    }

    /** Adds to the field, and has the new value as its result. */
    public Operation incrby(long increment, Overflow overflow) {
        return new Operation(Action.INCRBY, this, increment, overflow);
    }
}
