package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.atomic.AtomicReference;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class MeasurementTest {
    private static final Counters START = new Counters(1_000_000_000L, 500, 70_000_000, 9_000, 40);

    @Test
    void onlyWhatHappenedInsideTheWindowCounts() {
        Histogram latencies = new Histogram(3);
        latencies.recordValueWithCount(500, 98);
        latencies.recordValue(1500);
        latencies.recordValue(2000);
        Counters end = new Counters(3_000_000_000L, 1500, 73_000_000, 73_000, 540);

        assertThat(Measurement.between(START, end, latencies)).isEqualTo(new Measurement(500, 0.5, 1.5, 3, 64, 0.25));
    }

    @Test
    void aWindowWithNoRepliesIsNotAMeasurement() {
        assertThatThrownBy(() -> Measurement.between(START, START, new Histogram(3)))
                .hasMessageContaining("Too few calls");
    }

    @Test
    void figuresCrossBetweenJvmsUnchanged() {
        Measurement measurement = new Measurement(12_345_678.9, 0.1, 2, 3, 4, 5e-7);

        assertThat(Measurement.decode(measurement.encode())).isEqualTo(measurement);
    }

    @Test
    void whatAThreadAllocatedStillCountsAfterItEnds() throws InterruptedException {
        Load idle = new Load(1, Load::startDaemon);
        AtomicReference<byte[]> kept = new AtomicReference<>();
        Counters before = Counters.read(idle);
        Thread thread = new Thread(() -> kept.set(new byte[32 << 20]));
        thread.start();
        thread.join();

        assertThat(Counters.read(idle).allocatedBytes() - before.allocatedBytes())
                .isGreaterThan(kept.get().length);
    }
}
