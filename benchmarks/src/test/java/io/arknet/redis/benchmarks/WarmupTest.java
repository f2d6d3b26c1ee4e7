package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmupTest {

    @ParameterizedTest
    @CsvSource({
        "2000, 8000, 0, 2000",
        "2000, 8000, 5000, 5000",
        "2000, 8000, 99000, 8000",
        "2500, 2500, 0, 2500",
        "0, 0, 0, 0"
    })
    void itLastsUntilTheJitIsQuietWithinItsBounds(long least, long most, long quietFrom, long expected)
            throws InterruptedException {
        AtomicLong millis = new AtomicLong();

        new Warmup(Duration.ofMillis(least), Duration.ofMillis(most))
                .run(time -> millis.addAndGet(time.toMillis()), () -> millis.get() >= quietFrom);

        assertThat(millis).hasValue(expected);
    }
}
