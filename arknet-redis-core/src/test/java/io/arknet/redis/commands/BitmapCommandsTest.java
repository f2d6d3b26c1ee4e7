package io.arknet.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.args.BitField;
import io.arknet.redis.args.BitOperator;
import io.arknet.redis.args.BitUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BitmapCommandsTest extends TypedCommandTest {
    private static final BitField BYTE = BitField.unsigned(8);

    @Test
    void setbitReturnsTheBitFromBefore() {
        assertThat(redis.getbit(NON_ASCII, 9)).isFalse();
        assertThat(redis.setbit(NON_ASCII, 9, true)).isFalse();
        assertThat(redis.getbit(NON_ASCII, 9)).isTrue();
        assertThat(bytesOf(NON_ASCII)).containsExactly(0, 0x40);
        assertThat(redis.setbit(NON_ASCII, 9, false)).isTrue();
        assertThat(redis.getbit(NON_ASCII, 9)).isFalse();
    }

    @Test
    void bitcountCountsInBytesOrBits() {
        store("k", 0xff, 0x0f, 0x01);

        assertThat(redis.bitcount("k")).isEqualTo(13);
        assertThat(redis.bitcount("k", 1, -1)).isEqualTo(5);
        assertThat(redis.bitcount("k", 1, 2, BitUnit.BYTE)).isEqualTo(5);
        assertThat(redis.bitcount("k", 1, 2, BitUnit.BIT)).isEqualTo(2);
        assertThat(redis.bitcount("missing")).isZero();
    }

    @Test
    void bitposSearchesInBytesOrBits() {
        store("k", 0x80, 0x00, 0x10);

        assertThat(redis.bitpos("k", true)).isZero();
        assertThat(redis.bitpos("k", false)).isEqualTo(1);
        assertThat(redis.bitpos("k", true, 1)).isEqualTo(19);
        assertThat(redis.bitpos("k", true, 1, 2)).isEqualTo(19);
        assertThat(redis.bitpos("k", true, 1, 2, BitUnit.BIT)).isNull();
        assertThat(redis.bitpos("missing", true)).isNull();
        assertThat(redis.bitpos("missing", false, 1, 2)).isZero();
    }

    @Test
    void clearBitsFollowTheStringUnlessAnEndIsGiven() {
        store("k", 0xff);

        assertThat(redis.bitpos("k", false)).isEqualTo(8);
        assertThat(redis.bitpos("k", false, 0, -1)).isNull();
    }

    @Test
    void bitopCombinesBitmaps() {
        store("a", 0b1100, 1);
        store("{a}b", 0b1010);

        assertThat(redis.bitop(BitOperator.AND, "{a}and", "a", "{a}b")).isEqualTo(2);
        assertThat(redis.bitop(BitOperator.OR, "{a}or", List.of("a", "{a}b", "{a}missing")))
                .isEqualTo(2);
        assertThat(redis.bitop(BitOperator.XOR, "{a}xor", "a", "{a}b")).isEqualTo(2);
        assertThat(redis.bitopNot("{a}not", "{a}b")).isEqualTo(1);

        assertThat(bytesOf("{a}and")).containsExactly(0b1000, 0);
        assertThat(bytesOf("{a}or")).containsExactly(0b1110, 1);
        assertThat(bytesOf("{a}xor")).containsExactly(0b0110, 1);
        assertThat(bytesOf("{a}not")).containsExactly(~0b1010);
        assertThat(redis.bitopNot("{a}not", "{a}missing")).isZero();
        assertThat(bytesOf("{a}not")).isNull();
    }

    @Test
    void bitfieldReadsAndWritesInOrder() {
        BitField third = BYTE.atIndex(2);

        assertThat(redis.bitfield("k", third.set(200), third.incrby(5), third.get()))
                .containsExactly(0L, 205L, 205L);
        assertThat(bytesOf("k")).containsExactly(0, 0, 205);
        assertThat(redis.bitfieldRo(
                        "k",
                        BitField.signed(8).atOffset(16),
                        BitField.unsigned(4).atOffset(20)))
                .containsExactly(-51L, 13L);
        assertThat(redis.bitfieldRo("missing", BYTE)).containsExactly(0L);
        assertThat(redis.bitfield("k")).isEmpty();
    }

    @Test
    void eachWriteHasItsOwnOverflow() {
        BitField.Overflow fail = BitField.Overflow.FAIL;
        BitField.Overflow saturate = BitField.Overflow.SAT;

        assertThat(redis.bitfield("k", BYTE.incrby(300, fail), BYTE.incrby(300), BYTE.incrby(300, saturate)))
                .containsExactly(null, 44L, 255L);
        assertThat(redis.bitfield("k", BYTE.set(300, fail), BYTE.set(300), BYTE.set(300, saturate), BYTE.get()))
                .containsExactly(null, 255L, 44L, 255L);
    }

    @Test
    void theWidestFieldsFitALong() {
        BitField signed = BitField.signed(64);

        assertThat(redis.bitfield(
                        "k",
                        signed.set(Long.MIN_VALUE),
                        signed.get(),
                        signed.set(-1),
                        BitField.unsigned(63).get()))
                .containsExactly(0L, Long.MIN_VALUE, Long.MIN_VALUE, Long.MAX_VALUE);
    }

    @Test
    void bitopHasOperatorsForDifferences() {
        byte[] to = {'{', 'k', '}'};
        byte[] first = {'{', 'k', '}', '1'};
        byte[] second = {'{', 'k', '}', '2'};
        binary.set(first, new byte[] {0b1100});
        binary.set(second, new byte[] {0b1010});

        Map.of(BitOperator.DIFF, 0b0100, BitOperator.DIFF1, 0b0010, BitOperator.ANDOR, 0b1000, BitOperator.ONE, 0b0110)
                .forEach((operator, bits) -> {
                    binary.bitop(operator, to, first, second);
                    assertThat(binary.get(to)).as("%s", operator).containsExactly(bits);
                });
    }

    private void store(String key, int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) {
            bytes[i] = (byte) values[i];
        }
        binary.set(key.getBytes(UTF_8), bytes);
    }

    private byte[] bytesOf(String key) {
        return binary.get(key.getBytes(UTF_8));
    }
}
