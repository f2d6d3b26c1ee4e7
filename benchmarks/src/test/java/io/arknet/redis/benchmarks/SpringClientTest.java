package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SpringClientTest {
    private static final Workload CACHEABLE = Workloads.named("cacheable");

    @ParameterizedTest
    @CsvSource({"ARKNET, 0", "LETTUCE, 1"})
    void onlyLettuceAsksTheServerForARepeatedHit(Contender contender, long readsPerCall) throws Exception {
        try (Stage stage = new Stage(CACHEABLE);
                Client client = contender.connect(stage.url(), Style.CACHEABLE)) {
            List<Call<String>> calls = CACHEABLE.traffic().data().gets();
            calls.forEach(call -> client.cacheIfAbsent(call.request(), call.expected()));
            calls.forEach(call -> client.getCached(call.request()));
            long before = RealServerTest.getCalls(stage);

            calls.forEach(call -> call.check(client.getCached(call.request())));

            assertThat(RealServerTest.getCalls(stage) - before).isEqualTo(readsPerCall * calls.size());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ARKNET", "LETTUCE"})
    void aMissFailsTheRun(Contender contender) throws Exception {
        try (Stage stage = new Stage(CACHEABLE);
                Client client = contender.connect(stage.url(), Style.CACHEABLE)) {
            Supplier<Load> loads = CACHEABLE.traffic().on(client);
            String key = CACHEABLE.traffic().data().gets().get(7).request();
            stage.server().command("DEL", "values::" + key);

            assertThatThrownBy(() -> loads.get().runFor(Duration.ofSeconds(30)))
                    .hasMessageContaining("The @Cacheable method ran for " + key);
        }
    }
}
