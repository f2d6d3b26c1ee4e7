package io.arknet.redis.internal.command;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlockTimeTest {
    @ParameterizedTest
    @CsvSource({
        "BLPOP a b 2, 2000",
        "brpop a 0.25, 250",
        "BRPOPLPUSH a b 1, 1000",
        "BLMOVE a b LEFT RIGHT 1, 1000",
        "BZPOPMIN a 1e1, 10000",
        "BZPOPMAX a 1, 1000",
        "BLMPOP 3 1 a LEFT COUNT 9, 3000",
        "BZMPOP 3 1 a MIN, 3000",
        "BLMOVEM a b LEFT RIGHT 2 COUNT 9 BULK, 2000",
        "TS.READ block 0 BLOCK 70 1 MAX_COUNT 9, 70",
        "WAIT 1 40, 40",
        "WAITAOF 1 1 40, 40",
        "XREAD COUNT 5 block 70 STREAMS s $, 70",
        "XREADGROUP GROUP block streams NOACK BLOCK 70 STREAMS s >, 70"
    })
    void isReadFromTheArgumentsInTheCommandsOwnUnit(String line, long millis) {
        assertThat(blockTime(line)).isEqualTo(ofMillis(millis).toNanos());
    }

    @ParameterizedTest
    @ValueSource(strings = {"BLPOP a 0", "BLPOP a 0.0", "BLPOP a -0", "BLPOP a 1e30", "XREAD BLOCK 0 STREAMS s $"})
    void zeroAndWhatIsTooLongToCountMeanForEver(String line) {
        assertThat(blockTime(line)).isEqualTo(BlockTime.FOREVER);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET BLOCK",
                "BLPOP",
                "XREAD BLOCK",
                "BLMOVEM a b",
                "TS.READ block 0",
                "XREAD STREAMS block 0",
                "XREADGROUP GROUP block 5 STREAMS s >"
            })
    void whatOnlyLooksLikeABlockIsNone(String line) {
        assertThat(blockTime(line)).isEqualTo(BlockTime.NONE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"BLPOP a soon", "BLPOP a -1", "BLPOP a NaN", "BLPOP a 0x10"})
    void aTimeThatOnlyTheServerCanJudgeStillKeepsOffTheSharedConnection(String line) {
        assertThat(blockTime(line)).isOne();
    }

    private static long blockTime(String line) {
        return CommandSpec.raw(line.split(" ", -1)).blockTime();
    }
}
