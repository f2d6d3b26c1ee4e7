package io.arknet.redis.benchmarks;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** All the measurements of one contender on one workload. */
record Rounds(List<Measurement> measurements) {

    double median(ToDoubleFunction<Measurement> figure) {
        double[] sorted = measurements.stream().mapToDouble(figure).sorted().toArray();
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    DoubleSummaryStatistics throughputs() {
        return measurements.stream().mapToDouble(Measurement::opsPerSecond).summaryStatistics();
    }

    /** The same ratio, taken within each round. */
    DoubleSummaryStatistics roundRatiosTo(Rounds other) {
        return IntStream.range(0, measurements.size())
                .mapToDouble(i -> measurements.get(i).opsPerSecond()
                        / other.measurements.get(i).opsPerSecond())
                .summaryStatistics();
    }

    /** This median throughput as a multiple of the other's: above 1 when this is faster. */
    double ratioTo(Rounds other) {
        return median(Measurement::opsPerSecond) / other.median(Measurement::opsPerSecond);
    }
}
