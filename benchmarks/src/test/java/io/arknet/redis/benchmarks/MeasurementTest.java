package io.arknet.redis.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
    void callsThatOutlastTheWindowAreCountedWhole() throws InterruptedException {
        Call<Integer> pipeline = new Call<>(0, "reply", 1000);
        Load load = new Load(1, Load::startDaemon);
        load.inFlight(
                1,
                List.of(pipeline, pipeline),
                (request, callback) -> CompletableFuture.delayedExecutor(50, MILLISECONDS)
                        .execute(() -> callback.accept("reply", null)));
        List<Long> counted = new ArrayList<>();

        Measurement.take(load, Duration.ofMillis(1), operations -> {
            counted.add(operations);
            return Counters.read(operations);
        });

        assertThat(counted.get(0)).isPositive().isLessThan(counted.get(1));
    }

    @Test
    void figuresCrossBetweenJvmsUnchanged() {
        Measurement measurement = new Measurement(12_345_678.9, 0.1, 2, 3, 4, 5e-7);

        assertThat(Measurement.decode(measurement.encode())).isEqualTo(measurement);
        assertThat(Counters.decode(START.encode(), START.operations())).isEqualTo(START);
    }

    @Test
    void whatAThreadAllocatedStillCountsAfterItEnds() throws InterruptedException {
        AtomicReference<byte[]> kept = new AtomicReference<>();
        Counters before = Counters.read(0);
        Thread thread = new Thread(() -> kept.set(new byte[32 << 20]));
        thread.start();
        thread.join();

        // The JVM adds a thread's bytes to those of the ended threads only after join has returned.
        await().untilAsserted(() -> assertThat(Counters.read(0).allocatedBytes() - before.allocatedBytes())
                .isGreaterThan(kept.get().length));
    }
}
