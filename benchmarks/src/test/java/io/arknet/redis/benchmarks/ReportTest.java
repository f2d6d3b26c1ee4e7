package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final Report report = new Report();

    @Test
    void theMedianIsTheMiddleRoundOrTheMeanOfTheMiddleTwo() {
        assertThat(rounds(7).median(Measurement::opsPerSecond)).isEqualTo(7);
        assertThat(rounds(900, 1, 5).median(Measurement::opsPerSecond)).isEqualTo(5);
        assertThat(rounds(900, 1, 8, 5).median(Measurement::opsPerSecond)).isEqualTo(6.5);
    }

    @Test
    void theRatioIsOfMediansAndAboveOneWhenFaster() {
        assertThat(rounds(400, 1, 500).ratioTo(rounds(100, 9000, 50))).isEqualTo(4);
    }

    @Test
    void eachColumnIsItsOwnMedianAndALossShowsAsPlainlyAsAWin() {
        add(Workload.ONE_THREAD, Contender.JEDIS, new Measurement(4000, 1, 2, 3, 4, 0));
        add(Workload.ONE_THREAD, Contender.LETTUCE, new Measurement(800, 5, 6, 7, 8, 0.5));
        add(Workload.ONE_THREAD, Contender.ARKNET, new Measurement(2000, 30, 41, 0.25, 300, 0.09));
        add(Workload.ONE_THREAD, Contender.ARKNET, new Measurement(9000, 20, 99, 0.75, 100, 0.02));
        add(Workload.ONE_THREAD, Contender.ARKNET, new Measurement(1000, 10, 52, 0.5, 200, 0.01));

        assertThat(report.markdown(List.of("Server: some")).lines().skip(2))
                .startsWith(
                        "| Blocking GET, one thread | arknet-redis | 2,000 | 1,000 to 9,000 |  | 20.0 | 52.0 | 0.50 | 200 | 2% |",
                        "| Blocking GET, one thread | Lettuce | 800 | 800 to 800 | 2.50x | 5.0 | 6.0 | 7.00 | 8 | 50% |",
                        "| Blocking GET, one thread | Jedis | 4,000 | 4,000 to 4,000 | 0.50x | 1.0 | 2.0 | 3.00 | 4 | 0% |")
                .endsWith("- Server: some");
    }

    @Test
    void thereIsNoRatioOnAWorkloadThatWeDidNotRun() {
        add(Workload.ASYNC_GET, Contender.ARKNET, withThroughput(10));
        add(Workload.ONE_THREAD, Contender.JEDIS, withThroughput(5));

        assertThat(report.markdown(List.of())).contains("| Jedis | 5 | 5 to 5 |  |");
    }

    private void add(Workload workload, Contender contender, Measurement measurement) {
        report.add(new Trial(1, workload, contender), measurement);
    }

    private static Rounds rounds(double... throughputs) {
        return new Rounds(
                Arrays.stream(throughputs).mapToObj(ReportTest::withThroughput).toList());
    }

    private static Measurement withThroughput(double opsPerSecond) {
        return new Measurement(opsPerSecond, 0, 0, 0, 0, 0);
    }
}
