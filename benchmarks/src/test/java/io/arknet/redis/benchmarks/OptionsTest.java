package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {

    @Test
    void optionsChooseWhatRunsAndForHowLong() {
        Options options = Options.parse(
                "--workloads",
                "one-thread, Async-Get",
                "--clients=jedis",
                "--rounds=3",
                "--seconds",
                "0.25",
                "--warmup",
                "10",
                "--jvm-flag",
                "-Da=b,c",
                "--jvm-flag=-Dd=e f");

        assertThat(options.workloads()).containsExactly(Workload.ONE_THREAD, Workload.ASYNC_GET);
        assertThat(options.contenders()).containsExactly(Contender.JEDIS);
        assertThat(options.rounds()).isEqualTo(3);
        assertThat(options.window()).isEqualTo(Duration.ofMillis(250));
        assertThat(options.warmup()).isEqualTo(new Warmup(Duration.ofSeconds(10), Duration.ofSeconds(10)));
        assertThat(options.jvmFlags()).endsWith("-Da=b,c", "-Dd=e f");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --round 2                             | Unknown option --round
            --rounds                              | --rounds takes a number
            --rounds 0                            | --rounds takes a number
            --seconds 0                           | --seconds must be more than 0
            --warmup -1                           | --warmup takes a number of seconds
            --jvm-flag Xlog                       | --jvm-flag takes a flag
            --clients letuce                      | --clients takes some of arknet, lettuce
            --clients jedis --workloads async-get | None of these --clients takes part
            """)
    void badArgumentsAreRefusedByName(String args, String message) {
        assertThatThrownBy(() -> Options.parse(args.split(" ")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void roundsInterleaveAndRotateAndLeaveOutClientsWithoutTheApi() {
        Options options = Options.parse("--workloads=async-get,one-thread", "--rounds=2");

        assertThat(Trial.schedule(options))
                .extracting(Trial::name)
                .containsExactly(
                        "async-get_arknet_1",
                        "async-get_lettuce_1",
                        "one-thread_arknet_1",
                        "one-thread_lettuce_1",
                        "one-thread_jedis_1",
                        "async-get_lettuce_2",
                        "async-get_arknet_2",
                        "one-thread_lettuce_2",
                        "one-thread_jedis_2",
                        "one-thread_arknet_2");
    }
}
