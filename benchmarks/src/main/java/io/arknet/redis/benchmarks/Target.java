package io.arknet.redis.benchmarks;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A bound on our figure divided by a peer's.
 *
 * @param peer null for the fastest peer on the workload
 */
record Target(Figure figure, double bound, @Nullable Contender peer) {
    static final double NOISE = 0.1;

    enum Figure {
        SPEED("ops/s"),
        P99("p99"),
        HEAP("heap per op"),
        TIME("time");

        private final String title;

        Figure(String title) {
            this.title = title;
        }

        double of(Measurement measurement) {
            return switch (this) {
                case SPEED -> measurement.opsPerSecond();
                case P99 -> measurement.p99Micros();
                case HEAP -> measurement.bytesPerOp();
                case TIME -> 1 / measurement.opsPerSecond();
            };
        }
    }

    static Target timesTheBestPeer(double bound) {
        return new Target(Figure.SPEED, bound, null);
    }

    static Target times(double bound, Contender peer) {
        return new Target(Figure.SPEED, bound, peer);
    }

    String describe() {
        return String.format(
                Locale.ROOT,
                "%s at %s %.2fx %s",
                figure.title,
                figure == Figure.SPEED ? "least" : "most",
                bound,
                peer == null ? "the best peer" : peer.title());
    }

    String verdict(double ratio) {
        boolean met = figure == Figure.SPEED ? ratio >= bound : ratio <= bound;
        return (met ? "met" : "**missed**") + (Math.abs(ratio / bound - 1) < NOISE ? ", within noise" : "");
    }
}
