package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RespWriterTest {
    private final ByteArrayOutputStream sent = new ByteArrayOutputStream();
    private int writes;
    private final RespWriter writer = new RespWriter((bytes, offset, length) -> {
        writes++;
        sent.write(bytes, offset, length);
    });

    @Test
    void argumentsAreWrittenAsTheyAreWhateverTheyHold() {
        writer.write(new byte[][] {{'S'}, {}, {'\r', '\n', 0, -1}, {'x'}}, 3);
        writer.flush();

        assertThat(sent.toString(ISO_8859_1)).isEqualTo("*3\r\n$1\r\nS\r\n$0\r\n\r\n$4\r\n\r\n\0\377\r\n");
    }

    @Test
    void smallCommandsLeaveTogetherAndOnlyOnce() {
        for (int i = 0; i < 100; i++) {
            writer.write(new byte[][] {{'x'}}, 1);
        }
        assertThat(writes).isZero();

        writer.flush();
        writer.flush();

        assertThat(writes).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 9, 10, 99, 100, 8191, 8192, 8193, 16_382, 16_384, 100_000})
    void anArgumentIsIntactWhereverItMeetsTheEndOfTheBuffer(int length) {
        for (int filler = 8120; filler <= 8192; filler++) {
            assertEncodes(List.of("a".repeat(8192), "b".repeat(filler), "c".repeat(length), "d"));
            assertEncodes(List.of("b".repeat(filler), "c".repeat(length), "d"));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {9, 10, 10_000})
    void theCountMayHaveAnyNumberOfDigits(int count) {
        assertEncodes(Collections.nCopies(count, "key"));
    }

    private void assertEncodes(List<String> command) {
        String expected = command.stream()
                .map(argument -> "$" + argument.length() + "\r\n" + argument + "\r\n")
                .collect(Collectors.joining("", "*" + command.size() + "\r\n", ""));
        byte[][] encoded = command.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
        sent.reset();

        writer.write(encoded, encoded.length);
        writer.flush();

        assertThat(sent.toString(UTF_8)).isEqualTo(expected);
        assertThat(RespWriter.encodedSize(encoded, encoded.length)).isEqualTo(expected.length());
    }
}
