package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;

@ExtendWith(OutputCaptureExtension.class)
class SentinelStartupTest {
    @RegisterExtension
    static final SentinelGroup group = SentinelGroup.builder()
            .password("data-s3cret")
            .sentinelPassword("012345")
            .build();

    @TempDir
    Path folder;

    private ConfigurableApplicationContext start(String password, String sentinelOptions) throws IOException {
        String yaml = """
                arknet.redis:
                  password: %s
                  sentinel: {master: %s, nodes: %s, %s}
                """.formatted(password, group.masterName(), group.sentinelAddresses(), sentinelOptions);
        Path file = Files.writeString(folder.resolve("application.yml"), yaml);
        return SpringApplication.run(
                StartupTest.Application.class,
                "--spring.config.location=" + file.toUri(),
                "--spring.main.banner-mode=off",
                "--logging.level.org.springframework.boot.diagnostics=debug");
    }

    @Test
    void clientPoolAndHealthReachThePrimary() throws IOException {
        try (var context = start("data-s3cret", "password: '012345'")) {
            context.getBean(RedisClient.class).sync().set("via", "sentinel");

            assertThat(group.primary().command("GET", "via")).isEqualTo("sentinel");
            HealthIndicator client = context.getBean("arknetRedisHealthContributor", HealthIndicator.class);
            HealthIndicator pool = context.getBean("arknetRedisPoolHealthContributor", HealthIndicator.class);
            assertThat(client.health().getStatus()).isEqualTo(Status.UP);
            assertThat(client.health().getDetails()).containsEntry("endpoint", "sentinel:" + group.masterName());
            assertThat(pool.health().getStatus()).isEqualTo(Status.UP);
        }
        assertThat(Applications.libraryThreads()).isEmpty();
    }

    @Test
    void theRightsThatTheManualListsAreEnough() throws IOException {
        String manual = Files.readString(Path.of("../docs/sentinel.md"));
        String[] setUser = manual.substring(manual.indexOf("ACL SETUSER"))
                .split("\n", 2)[0]
                .split(" ", -1);
        for (RedisServer sentinel : group.sentinels()) {
            sentinel.command(setUser);
        }

        try (var context = start("data-s3cret", "username: app, password: secret")) {
            assertThat(context.getBean(RedisClient.class).sync().ping()).isEqualTo("PONG");
            for (RedisServer sentinel : group.sentinels()) {
                await().untilAsserted(() -> assertThat(sentinel.command("CLIENT", "LIST"))
                        .asString()
                        .containsPattern(" sub=3 .* user=app "));
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            data-s3cret | password: s3cret   | Check the options under arknet.redis.sentinel | No sentinel said
            data-s3cret | password: 012345   | arknet.redis.sentinel.password (              | quote it
            s3cret      | password: "012345" | Check arknet.redis.username                   | The sentinels name
            data-s3cret | tls_certificate_authority: no.pem | arknet.redis.sentinel.tls_certificate_authority ( | not exist
            """)
    void aRefusalPointsAtTheSettingsOfItsOwnHop(
            String password, String sentinelOptions, String setting, String reason, CapturedOutput output) {
        assertThatRuntimeException()
                .isThrownBy(() -> start(password, sentinelOptions).close());

        String log = output.getOut();
        assertThat(log.substring(log.lastIndexOf("APPLICATION FAILED TO START")))
                .contains(setting, reason);
        assertThat(output).doesNotContain("s3cret");
        assertThat(Applications.libraryThreads()).isEmpty();
    }
}
