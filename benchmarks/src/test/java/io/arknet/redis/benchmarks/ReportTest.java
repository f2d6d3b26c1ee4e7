package io.arknet.redis.benchmarks;

import static io.arknet.redis.benchmarks.Contender.ARKNET;
import static io.arknet.redis.benchmarks.Contender.ARKNET_WHEN_DIRTY;
import static io.arknet.redis.benchmarks.Contender.JEDIS;
import static io.arknet.redis.benchmarks.Contender.JEDIS_POOL_8;
import static io.arknet.redis.benchmarks.Contender.LETTUCE;
import static io.arknet.redis.benchmarks.Contender.LETTUCE_MANUAL_FLUSH;
import static io.arknet.redis.benchmarks.Contender.REDIS_BENCHMARK;
import static io.arknet.redis.benchmarks.Contender.VERTX;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

class ReportTest {
    private final Results results = new Results(Workloads.all());

    @Test
    void theMedianIsTheMiddleRoundOrTheMeanOfTheMiddleTwo() {
        assertThat(rounds(7).median(Measurement::opsPerSecond)).isEqualTo(7);
        assertThat(rounds(900, 1, 5).median(Measurement::opsPerSecond)).isEqualTo(5);
        assertThat(rounds(900, 1, 8, 5).median(Measurement::opsPerSecond)).isEqualTo(6.5);
    }

    @Test
    void theBestPeerIsTheFastestByMedianAndNeverTheReference() {
        add("one-thread", ARKNET, 2000, 9000, 1000);
        add("one-thread", LETTUCE, 800, 800, 99_000);
        add("one-thread", JEDIS, 4000, 3000, 5000);
        add("one-thread", REDIS_BENCHMARK, 700_000, 700_000, 700_000);

        assertThat(report())
                .contains(
                        "| GET, one thread | 2.0k ops/s (1.0k-9.0k) | Jedis | 4.0k ops/s (3.0k-5.0k) | 0.50x (0.20-3.00) | 700k ops/s |",
                        "| GET, one thread | ops/s at least 2.00x Lettuce | 2.50x | met |",
                        "| GET, one thread | ops/s at least 1.05x Jedis | 0.50x | **missed** |");
    }

    @Test
    void aTargetAgainstTheBestPeerIsJudgedOnlyWhenAllHaveRun() {
        add("async-get", ARKNET, 3600);
        add("async-get", LETTUCE, 100);
        add("async-get", VERTX, 200);
        assertThat(report()).contains("| Async GET, 512 in flight | ops/s at least 3.75x the best peer |  | not run |");

        add("async-get", LETTUCE_MANUAL_FLUSH, 1000);
        assertThat(report()).contains("3.75x the best peer | 3.60x | **missed**, within noise |");
    }

    @Test
    void aTargetCanBoundAVariantOrCompareTwoOfOurOwnRows() {
        add("cluster", ARKNET, 500);
        assertThat(report()).contains("0.70x arknet-redis in \"Async GET, 512 in flight\" |  | not run |");

        add("async-get", ARKNET, 1000);
        add("async-get", Contender.ARKNET_WITH_METRICS, 990);
        add("lease", ARKNET, 100);
        add("lease", ARKNET_WHEN_DIRTY, 900);
        add("lease", JEDIS_POOL_8, 1000);
        assertThat(report())
                .contains(
                        "0.70x arknet-redis in \"Async GET, 512 in flight\" | 0.50x | **missed** |",
                        "| Async GET, 512 in flight, with metrics | ops/s at least 0.85x arknet-redis | 0.99x | met |",
                        "reset when dirty | ops/s at least 0.80x Jedis, pool of 8 | 0.90x | met |");
    }

    @Test
    void everyTargetNamesContendersThatRun() {
        for (Workload workload : Workloads.TARGETS) {
            workload.contenders().forEach(contender -> add(workload.name(), contender, 1000));
        }

        assertThat(report()).contains("## Targets").doesNotContain("not run");
    }

    @Test
    void lessIsBetterForLatencyHeapAndTime() {
        add("threads-64", ARKNET, new Measurement(1000, 10, 60, 0.5, 200, 0.02));
        add("threads-64", LETTUCE, new Measurement(1000, 90, 80, 1, 1, 0));
        add("async-get", ARKNET, new Measurement(1, 1, 1, 1, 100, 0));
        add("async-get", LETTUCE, new Measurement(1, 1, 1, 1, 500, 0));
        add("first-reply", ARKNET, 4);
        add("first-reply", LETTUCE, 1);

        assertThat(report())
                .contains(
                        "| p99 at most 0.50x Lettuce | 0.75x | **missed** |",
                        "| heap per op at most 0.33x Lettuce | 0.20x | met |",
                        "| time at most 0.50x Lettuce | 0.25x | met |",
                        "| GET, 64 threads | arknet-redis | 1.0k ops/s (1.0k-1.0k) |  | 10.0 | 60.0 | 0.50 | 200 | 2 |",
                        "| main() to first reply | Lettuce | 1,000 ms (1,000-1,000) | 4.00x |  |  |  |  |  |");
    }

    @Test
    void growthIsPerCommandOrPerByte() {
        for (String pair : List.of("pipeline", "value")) {
            add(pair + "-x1", ARKNET, new Measurement(1000, 0, 0, 2, 100, 0));
            add(pair + "-x10", ARKNET, new Measurement(200, 0, 0, 6, 1000, 0));
        }

        assertThat(report())
                .contains(
                        "| Pipeline of 100 | Pipeline of 1,000 | command | 5.00x | 3.00x | 10.00x |",
                        "| GET of 16 KiB | GET of 160 KiB | byte | 0.50x | 0.30x | 1.00x |");
    }

    @Test
    void thereIsNoRatioOnAWorkloadThatWeDidNotRun() {
        add("one-thread", JEDIS, 5000);

        assertThat(report()).contains("| Jedis | 5.0k ops/s (5.0k-5.0k) |  |").doesNotContain("Against the best peer");
    }

    @Test
    void theChartDrawsALossAsLongAsTheSameWinOnTheOtherSide() throws Exception {
        add("lease", ARKNET, 250);
        add("lease", ARKNET_WHEN_DIRTY, 4000);
        add("lease", JEDIS_POOL_8, 1000);
        Document chart = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new ByteArrayInputStream(Chart.svg(results.comparisons()).getBytes(UTF_8)));

        assertThat(number(chart, "//rect[@class='loss']/@width"))
                .isPositive()
                .isEqualTo(number(chart, "//rect[@class='win']/@width"));
        assertThat(number(chart, "//rect[@class='loss']/@x + //rect[@class='loss']/@width"))
                .isEqualTo(number(chart, "//rect[@class='win']/@x"));
        assertThat(chart.getDocumentElement().getTextContent())
                .contains("0.25x", "4.00x", "Borrow, GET, return, reset when dirty", "Jedis, pool of 8");
    }

    private static int number(Document chart, String path) throws Exception {
        return Integer.parseInt(XPathFactory.newInstance().newXPath().evaluate(path, chart));
    }

    private String report() {
        return new Report(results).markdown(List.of());
    }

    private void add(String workload, Contender contender, double... speeds) {
        rounds(speeds).measurements().forEach(measurement -> add(workload, contender, measurement));
    }

    private void add(String workload, Contender contender, Measurement measurement) {
        results.add(new Trial(Workloads.named(workload), contender), measurement);
    }

    private static Rounds rounds(double... speeds) {
        return new Rounds(Arrays.stream(speeds).mapToObj(Measurement::ofSpeed).toList());
    }
}
