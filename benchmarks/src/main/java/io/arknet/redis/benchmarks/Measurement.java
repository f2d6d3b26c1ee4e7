package io.arknet.redis.benchmarks;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;

/**
 * The figures of one measured window.
 *
 * @param compilingShare the time that the JIT spent compiling, as a share of the window
 */
record Measurement(
        double opsPerSecond,
        double p50Micros,
        double p99Micros,
        double cpuMicrosPerOp,
        double bytesPerOp,
        double compilingShare) {

    /** Measures a load and stops it. The window opens and closes on a reply, so that slow calls are counted whole. */
    static Measurement take(Load load, Duration window, LongFunction<Counters> counters) throws InterruptedException {
        // A lead-in, for threads to start and caches to fill after the others' turns.
        load.runFor(window.dividedBy(8));
        load.runToNextReply();
        load.takeLatencies();
        Counters start = counters.apply(load.operations());
        load.runFor(window);
        load.runToNextReply();
        Counters end = counters.apply(load.operations());
        Histogram latencies = load.takeLatencies();
        load.stop();
        return between(start, end, latencies);
    }

    static Measurement between(Counters start, Counters end, Histogram latencyNanos) {
        double operations = (double) (end.operations() - start.operations());
        if (operations == 0 || latencyNanos.getTotalCount() == 0) {
            throw new IllegalStateException("Too few calls were answered to measure; raise --seconds or --warmup");
        }
        double seconds = (end.nanos() - start.nanos()) / 1e9;
        return new Measurement(
                operations / seconds,
                latencyNanos.getValueAtPercentile(50) / 1e3,
                latencyNanos.getValueAtPercentile(99) / 1e3,
                (end.cpuNanos() - start.cpuNanos()) / 1e3 / operations,
                (end.allocatedBytes() - start.allocatedBytes()) / operations,
                (end.compileMillis() - start.compileMillis()) / 1e3 / seconds);
    }

    /** For a program that shows only its speed. */
    static Measurement ofSpeed(double opsPerSecond) {
        return new Measurement(opsPerSecond, Double.NaN, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
    }

    static Measurement decode(String line) {
        double[] figures =
                Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray();
        return new Measurement(figures[0], figures[1], figures[2], figures[3], figures[4], figures[5]);
    }

    String encode() {
        return DoubleStream.of(opsPerSecond, p50Micros, p99Micros, cpuMicrosPerOp, bytesPerOp, compilingShare)
                .mapToObj(Double::toString)
                .collect(Collectors.joining(" "));
    }
}
