package io.arknet.redis.benchmarks;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A bound on our figure divided by another contender's, which may be one of ours too.
 *
 * @param ours whose figure it bounds
 * @param peer null for the fastest peer on the workload
 * @param peersWorkload where the other's figure is from, or null for the same workload
 */
record Target(
        Figure figure,
        double bound,
        Contender ours,
        @Nullable Contender peer,
        @Nullable Workload peersWorkload) {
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

    Target(Figure figure, double bound, @Nullable Contender peer) {
        this(figure, bound, Contender.ARKNET, peer, null);
    }

    static Target timesOurOwn(double bound, Workload other) {
        return new Target(Figure.SPEED, bound, Contender.ARKNET, Contender.ARKNET, other);
    }

    static Target timesTheBestPeer(double bound) {
        return new Target(Figure.SPEED, bound, null);
    }

    static Target times(double bound, Contender peer) {
        return new Target(Figure.SPEED, bound, peer);
    }

    Target forVariant(Contender variant) {
        return new Target(figure, bound, variant, peer, peersWorkload);
    }

    String describe() {
        return String.format(
                Locale.ROOT,
                "%s at %s %.2fx %s%s",
                figure.title,
                figure == Figure.SPEED ? "least" : "most",
                bound,
                peer == null ? "the best peer" : peer.title(),
                peersWorkload == null ? "" : " in \"" + peersWorkload.title() + "\"");
    }

    String verdict(double ratio) {
        boolean met = figure == Figure.SPEED ? ratio >= bound : ratio <= bound;
        return (met ? "met" : "**missed**") + (Math.abs(ratio / bound - 1) < NOISE ? ", within noise" : "");
    }
}
