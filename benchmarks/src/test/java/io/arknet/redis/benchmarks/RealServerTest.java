package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.benchmarks.Workload.Link;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class RealServerTest {
    private static final Options BRIEF = Options.parse("--rounds=2", "--warmup=0.2", "--seconds=0.3");

    /** Those that can run inside this JVM. */
    static Stream<Workload> inProcess() {
        return Workloads.all().stream()
                .filter(workload -> workload.link() != Link.TLS
                        && workload.traffic().style() != Style.VIRTUAL
                        && workload.traffic().style() != Style.WEB);
    }

    @ParameterizedTest
    @MethodSource("inProcess")
    void everyClientGetsRightRepliesAndCanStartAgain(Workload workload) throws Exception {
        try (Stage stage = new Stage(workload)) {
            for (Trial trial : Trial.of(workload, BRIEF.contenders())) {
                if (trial.contender() != Contender.REDIS_BENCHMARK) {
                    runTwice(trial, stage.url());
                }
            }
        }
    }

    @Test
    void aManuallyFlushedCallDoesNotWaitForOthers() throws Exception {
        Traffic oneInFlight = Traffic.gets(Style.ASYNC, 1);
        Workload workload = new Workload("lone", "Lone", oneInFlight, List.of());
        try (Stage stage = new Stage(workload)) {
            runTwice(new Trial(workload, Contender.LETTUCE_MANUAL_FLUSH), stage.url());
        }
    }

    @Test
    void aForkServesEveryRoundOnOneConnectionOverTls() throws Exception {
        Workload workload = Workloads.named("tls-one-thread");
        try (Stage stage = new Stage(workload);
                Runner runner = stage.runner(new Trial(workload, Contender.JEDIS), BRIEF)
                        .orElseThrow()) {
            runner.warmUp();
            String connection = idleClientId(stage);

            assertThat(runner.measure().opsPerSecond()).isPositive();
            assertThat(runner.measure().opsPerSecond()).isPositive();
            assertThat(idleClientId(stage)).isEqualTo(connection);
            long calls = getCalls(stage);
            assertThat(getCalls(stage)).as("calls between rounds").isEqualTo(calls);
        }
    }

    @ParameterizedTest
    @CsvSource({"first-reply, ARKNET, get", "lrange, REDIS_BENCHMARK, lrange", "tls-one-thread, REDIS_BENCHMARK, get"})
    void programsThatStartAfreshAreMeasuredInEveryRound(String name, Contender contender, String command)
            throws Exception {
        Workload workload = Workloads.named(name);
        try (Stage stage = new Stage(workload)) {
            Rounds rounds = measure(new Trial(workload, contender), stage, BRIEF)
                    .of(workload, contender)
                    .orElseThrow();

            assertThat(rounds.measurements()).hasSize(2);
            assertThat(rounds.throughputs().getMin()).isPositive().isFinite();
            assertThat((String) stage.server().command("INFO", "commandstats")).contains("cmdstat_" + command + ":");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ARKNET", "LETTUCE"})
    void theWebApplicationTakesEachReplyFromItsSessionAndCacheInRedis(Contender driver) throws Exception {
        Workload workload = Workloads.named("boot-http");
        try (Stage stage = new Stage(workload);
                Runner runner = stage.runner(new Trial(workload, driver), Options.parse("--warmup=0", "--seconds=0.3"))
                        .orElseThrow()) {
            runner.warmUp();
            Measurement measurement = runner.measure();

            assertThat(measurement.opsPerSecond()).isPositive();
            assertThat(measurement.cpuMicrosPerOp()).isPositive();
            assertThat((List<?>) stage.server().command("KEYS", "spring:session:*"))
                    .hasSize(16);

            stage.server()
                    .command(
                            "EVAL",
                            "for _, key in ipairs(redis.call('KEYS', ARGV[1])) do redis.call('DEL', key) end",
                            "0",
                            "spring:session:*");
            assertThatThrownBy(runner::measure).hasMessageContaining("was answered with HTTP/1.1 400");
        }
    }

    @Test
    void withoutANewJdkTheReportSaysThatVirtualThreadsWereNotRun() throws Exception {
        Workload workload = Workloads.named("virtual-1000");
        Options noJdk =
                new Options(List.of(workload), BRIEF.contenders(), 1, BRIEF.warmup(), BRIEF.window(), null, List.of());
        try (Stage stage = new Stage(workload)) {
            Results results = measure(new Trial(workload, Contender.ARKNET), stage, noJdk);

            assertThat(new Report(results).markdown(List.of()))
                    .contains(
                            "2.20x the best peer |  | not run |",
                            "Not run: GET, 1,000 virtual threads, for want of a JDK 21");
        }
    }

    @ParameterizedTest
    @CsvSource({"one-thread, 7", "first-reply, 0"})
    void oneWrongValueFailsTheWholeRun(String name, int spoiled) throws Exception {
        Workload workload = Workloads.named(name);
        String key = workload.traffic().data().gets().get(spoiled).request();
        try (Stage stage = new Stage(workload)) {
            stage.server().command("SET", key, "wrong");

            assertThatThrownBy(() -> measure(new Trial(workload, Contender.JEDIS), stage, Options.parse("--warmup=60")))
                    .hasMessageContaining("Wrong reply to " + key);
        }
    }

    private static Results measure(Trial trial, Stage stage, Options options) throws Exception {
        Results results = new Results(List.of(trial.workload()));
        Main.measure(List.of(trial), stage, options, results, new Progress(options));
        return results;
    }

    private static void runTwice(Trial trial, URI server) throws InterruptedException {
        Traffic traffic = trial.workload().traffic();
        try (Client client = trial.contender().connect(server, traffic.style())) {
            Supplier<Load> loads = traffic.on(client);
            for (int i = 0; i < 2; i++) {
                Load load = loads.get();
                try {
                    await(trial.name())
                            .pollInterval(Duration.ofMillis(5))
                            .atMost(Duration.ofSeconds(30))
                            .until(() -> load.operations() >= 2L * traffic.depth());
                } finally {
                    load.stop();
                }
            }
        }
    }

    private static String idleClientId(Stage stage) {
        String clients = (String) stage.server().command("CLIENT", "LIST");
        return clients.lines()
                .filter(line -> line.contains("cmd=get"))
                .findFirst()
                .orElseThrow()
                .split(" ", 2)[0];
    }

    static long getCalls(Stage stage) {
        return Long.parseLong(Facts.field((String) stage.server().command("INFO", "stats"), "keyspace_hits")
                .orElseThrow());
    }
}
