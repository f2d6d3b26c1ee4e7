package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.RedisServer;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RealServerTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    @BeforeEach
    void storeData() {
        Arrays.stream(Workload.values()).forEach(workload -> workload.data().storeIn(server));
    }

    static List<Trial> everyPairing() {
        return Trial.schedule(Options.parse("--rounds=1"));
    }

    @ParameterizedTest
    @MethodSource("everyPairing")
    void everyClientGetsRightRepliesOnItsWorkloads(Trial trial) throws InterruptedException {
        try (Client client = trial.contender()
                .connect(URI.create(server.url()), trial.workload().style())) {
            Load load = trial.workload().start(client);
            try {
                await().atMost(Duration.ofSeconds(30)).until(() -> load.operations() > 1000);
            } finally {
                load.stop();
            }
        }
    }

    @Test
    void oneWrongValueFailsTheWholeRun() {
        List<Call<String>> calls = Workload.ONE_THREAD.data().gets();
        server.command("COPY", calls.get(8).request(), calls.get(7).request(), "REPLACE");
        Options options = Options.parse("--workloads=one-thread", "--clients=jedis", "--warmup=60");

        assertThatThrownBy(() -> Main.measure(options, server))
                .hasMessageStartingWith("one-thread_jedis_1 failed")
                .hasMessageContaining("Wrong reply to " + calls.get(7).request());
    }
}
