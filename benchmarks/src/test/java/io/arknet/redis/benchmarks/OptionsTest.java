package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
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
                "--rounds=4",
                "--seconds",
                "0.25",
                "--warmup",
                "10",
                "--jvm-flag",
                "-Da=b,c",
                "--jvm-flag=-Dd=e f");

        assertThat(options.workloads()).containsExactly(Workloads.named("one-thread"), Workloads.named("async-get"));
        assertThat(options.contenders()).containsExactly(Contender.JEDIS);
        assertThat(options.rounds()).isEqualTo(4);
        assertThat(options.window()).isEqualTo(Duration.ofMillis(250));
        assertThat(options.warmup()).isEqualTo(new Warmup(Duration.ofSeconds(10), Duration.ofSeconds(10)));
        assertThat(options.jvmFlags()).endsWith("-Da=b,c", "-Dd=e f");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --round 2                             | Unknown option --round
            --rounds                              | --rounds takes a number
            --group all                           | --group takes targets or others
            --rounds 0                            | --rounds takes a number
            --seconds 0                           | --seconds must be more than 0
            --warmup -1                           | --warmup takes a number of seconds
            --jvm-flag Xlog                       | --jvm-flag takes a flag
            --clients letuce                      | --clients takes some of arknet,
            --clients jedis --workloads async-get | None of these --clients takes part
            """)
    void badArgumentsAreRefusedByName(String args, String message) {
        assertThatThrownBy(() -> Options.parse(args.split(" ")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(message);
    }

    @Test
    void aGroupBringsItsOwnDefaultsWhereverItIsNamed() {
        Options others = Options.parse("--seconds=2", "--group=others");

        assertThat(others.workloads()).isEqualTo(Workloads.OTHERS);
        assertThat(others.rounds()).isEqualTo(3);
        assertThat(others.window()).isEqualTo(Duration.ofSeconds(2));
        assertThat(others.outputName()).isEqualTo("others");
        assertThat(Options.parse().window()).isEqualTo(Duration.ofMillis(1500));
        assertThat(Options.parse().outputName()).isEqualTo("targets");
        assertThat(Options.parse("--clients=arknet").outputName()).isEqualTo("partial");
    }

    @Test
    void roundsRotateAndLeaveOutClientsThatDoNotTakePart() {
        List<Trial> trials = Options.parse("--workloads=async-get", "--clients=arknet,jedis,lettuce,vertx")
                .trials();

        assertThat(Trial.inRound(1, trials))
                .extracting(Trial::name)
                .containsExactly("async-get_arknet", "async-get_lettuce", "async-get_vertx");
        assertThat(Trial.inRound(2, trials))
                .extracting(Trial::name)
                .containsExactly("async-get_lettuce", "async-get_vertx", "async-get_arknet");
    }

    @Test
    void aTenfoldWorkloadSharesItsRoundsWithItsTenth() {
        assertThat(Options.parse("--workloads=threads-x10").trials())
                .extracting(Trial::name)
                .containsExactly("threads-x1_arknet", "threads-x10_arknet");
    }
}
