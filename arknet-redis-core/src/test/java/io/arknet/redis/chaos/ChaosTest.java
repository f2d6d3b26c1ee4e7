package io.arknet.redis.chaos;

import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;

/** One server behind a network that fails. */
class ChaosTest extends Chaos {
    private long start;

    ChaosTest() {
        super(8);
    }

    @Override
    Deployment deploy(Path folder) throws IOException {
        return new Servers(folder);
    }

    @Override
    void startActors() {
        start = System.nanoTime();
        RedisClient resp3 = startClient(Protocol.RESP3, ReadFrom.PRIMARY, SHORT);
        RedisClient resp2 = startClient(Protocol.RESP2, ReadFrom.PRIMARY, SHORT);
        startCrowd(12, List.of(resp2, resp3, resp3), this::isQuietPhase);

        startLoner(SHORT);
    }

    /** One second in four the crowd rests, so that the loner's calls really are back to back and the cuts find it. */
    private boolean isQuietPhase() {
        return ofNanos(System.nanoTime() - start).toSeconds() % 4 == 3;
    }

    @Override
    void pause(SplittableRandom random, boolean firstRound) throws InterruptedException {
        Thread.sleep(random.nextInt(1000));
    }

    @Override
    void assertOwnPromises(boolean soaked, int faultsStruck) {
        if (soaked) {
            assertThat(findings.succeeded.sum()).as("commands that succeeded").isGreaterThan(10_000_000);
            assertThat(faultsStruck).as("faults").isGreaterThan(500);
        }
    }
}
