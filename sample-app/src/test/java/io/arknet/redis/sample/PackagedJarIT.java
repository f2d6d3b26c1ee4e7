package io.arknet.redis.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.arknet.redis.sample.Http.Answer;
import io.arknet.redis.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code target/sample-app.jar} as an operator would, on the bean definitions that its build generated. */
class PackagedJarIT {
    private static final int ENDED_BY_SIGTERM = 128 + 15;
    private static final int POOL_SIZE = 8;

    @RegisterExtension
    final RedisServer redis = RedisServer.builder().build();

    private Path log;
    private Process app;
    private Http http;

    @BeforeEach
    void launch(@TempDir Path folder) throws IOException {
        log = folder.resolve("app.log");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-Dspring.aot.enabled=true",
                        "-jar",
                        "target/sample-app.jar",
                        "--server.port=0")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().put("ARKNET_REDIS_URL", redis.url());
        // Long enough that no result below is the work of a timeout.
        command.environment().put("ARKNET_REDIS_CLIENT_OPTIONS_COMMAND_TIMEOUT", "1m");
        command.environment().put("ARKNET_REDIS_POOLOPTIONS_CLIENTCONFIGURATION_COMMANDTIMEOUT", "1m");
        command.environment().put("ARKNET_REDIS_POOL_OPTIONS_ACQUIRE_TIMEOUT", "1m");
        command.environment().put("ARKNET_REDIS_CLIENT_OPTIONS_DRAIN_TIMEOUT", "1m");
        app = command.start();
        await().atMost(Duration.ofMinutes(2))
                .until(() -> !app.isAlive() || Files.readString(log).contains("Started SampleApplication"));
        Matcher port = Pattern.compile("Tomcat started on port (\\d+)").matcher(Files.readString(log));
        assertThat(port.find()).as(Files.readString(log)).isTrue();
        http = new Http(Integer.parseInt(port.group(1)));
    }

    @AfterEach
    void kill() throws InterruptedException {
        app.destroyForcibly().waitFor();
    }

    private List<String> health() {
        var json = http.get("/actuator/health").json();
        return List.of(
                json.at("/status").asString(),
                json.at("/components/redis/status").asString(),
                json.at("/components/arknetRedis/status").asString(),
                json.at("/components/arknetRedisPool/status").asString());
    }

    @Test
    void healthIsDownWithinThreeSecondsOfAFreezeAndTheAppRecoversAfterARestart() {
        await().untilAsserted(() -> assertThat(health()).containsOnly("UP"));

        redis.freeze();
        assertThat(assertTimeout(Duration.ofSeconds(3), this::health)).containsOnly("DOWN");

        redis.restart();
        await().untilAsserted(() -> assertThat(health()).containsOnly("UP"));
        assertThat(http.post("/counters/a")).isEqualTo(new Answer(200, "1"));
        assertThat(http.post("/transfers?from=a&to=b&amount=1").status()).isEqualTo(200);
        // Caching needs a proxy and a post-processor, which the generated definitions must have kept.
        assertThat(http.get("/products/1")).isEqualTo(http.get("/products/1"));
        assertThat(redis.command("EXISTS", "products::1")).isEqualTo(1L);
        assertThat(log).content().contains("Starting AOT-processed SampleApplication");
    }

    @Test
    void sigtermLetsRequestsInFlightFinishAndLeavesNoConnection() throws Exception {
        int increments = 32;
        for (int i = 0; i < POOL_SIZE; i++) {
            redis.command("SET", "a" + i, "1");
        }
        redis.command("CLIENT", "PAUSE", "120000", "WRITE");
        List<CompletableFuture<Answer>> inFlight = new ArrayList<>();
        for (int i = 0; i < increments; i++) {
            inFlight.add(http.postAsync("/counters/hits"));
        }
        for (int i = 0; i < POOL_SIZE; i++) {
            inFlight.add(http.postAsync("/transfers?amount=1&from=a" + i + "&to=b" + i));
        }
        await().atMost(Duration.ofSeconds(30))
                .until(() ->
                        redis.command("INFO", "clients").toString().contains("blocked_clients:" + (POOL_SIZE + 1)));
        // Each look at the health endpoint leaves a PING of its own pending behind the increments.
        AtomicInteger pings = new AtomicInteger();
        await().atMost(Duration.ofSeconds(30)).until(() -> pendingCommands() == increments + pings.incrementAndGet());

        app.destroy();
        await().until(() -> Files.readString(log).contains("Commencing graceful shutdown"));
        assertThat(inFlight).noneMatch(CompletableFuture::isDone);
        redis.command("CLIENT", "UNPAUSE");

        assertThat(inFlight).extracting(answer -> answer.join().status()).containsOnly(200);
        assertThat(app.waitFor(30, TimeUnit.SECONDS)).isTrue();
        assertThat(app.exitValue()).isEqualTo(ENDED_BY_SIGTERM);
        assertThat(redis.command("MGET", "hits", "a7", "b7")).isEqualTo(List.of("32", "0", "1"));
        await().until(() -> redis.connectedClients() == 0);
        // Tomcat warns of any thread that the application leaves behind.
        assertThat(log).content().contains("Graceful shutdown complete").doesNotContain(" WARN ", " ERROR ");
    }

    private int pendingCommands() {
        return http.get("/actuator/health/arknetRedis")
                .json()
                .requiredAt("/details/pendingCommands")
                .asInt();
    }
}
