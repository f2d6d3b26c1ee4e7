package io.arknet.redis.spring.metrics;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.spring.JsonCodecs;
import io.arknet.redis.testkit.ScriptedServer;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import tools.jackson.databind.json.JsonMapper;

class MetersTest extends MonitoredApplication {
    @Test
    void everyKindOfCallIsCountedByCommandAndOutcome() {
        run(() -> {
            client.sync().set("k", "text");
            client.sync().get("k");
            client.async().get("k").join();
            client.reactive().get("k").block();
            client.call("get", "k");
            client.callAll(List.of(Command.of("PING"), Command.of("PING")));
            fails(ErrorCode.SERVER_ERROR, () -> client.sync().llen("k"));

            assertThat(calls(CLIENT, "SET", "success")).isEqualTo(1);
            assertThat(calls(CLIENT, "GET", "success")).isEqualTo(4);
            assertThat(calls(CLIENT, "PIPELINE", "success")).isEqualTo(1);
            assertThat(calls(CLIENT, "LLEN", "server_error")).isEqualTo(1);
            assertThat(tagValues("commands", "command")).hasSize(4);
            assertThat(value(CLIENT, "server.errors", "error", "WRONGTYPE")).isEqualTo(1);
            assertThat(value(CLIENT, "unknown.outcomes")).isZero();
        });
    }

    @Test
    void aCodecsFailureHasItsOwnOutcomeWhichIsNotUnknown() {
        run(() -> {
            client.sync().set("k", "not JSON");
            Codec<Integer> numbers = new JsonCodecs(JsonMapper.shared()).of(Integer.class);

            fails(ErrorCode.CODEC_ERROR, () -> client.sync(numbers).get("k"));

            assertThat(calls(CLIENT, "GET", "codec_error")).isEqualTo(1);
            assertThat(value(CLIENT, "unknown.outcomes")).isZero();
        });
    }

    @Test
    void aTimeoutAfterTheWriteIsAnUnknownOutcomeThatStaysPendingUntilItsReply() {
        run(() -> {
            whileFrozen(() -> {
                fails(
                        ErrorCode.TIMEOUT,
                        () -> client.sync().withTimeout(ofSeconds(1)).incr("n"));
                assertThat(value(CLIENT, "pending.commands")).isEqualTo(1);
                assertThat(value(CLIENT, "pending.bytes")).isEqualTo("*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n".length());
            });
            await().until(() -> value(CLIENT, "pending.commands") == 0);

            Timer timer =
                    registry.get("arknet.redis.commands").tag("command", "INCR").timer();
            assertThat(timer.getId().getTag("outcome")).isEqualTo("timeout");
            assertThat(timer.count()).isEqualTo(1);
            assertThat(timer.totalTime(TimeUnit.SECONDS)).isBetween(0.5, 30.0);
            assertThat(value(CLIENT, "timeouts")).isEqualTo(1);
            assertThat(value(CLIENT, "unknown.outcomes")).isEqualTo(1);
            assertThat(value(CLIENT, "rejections")).isZero();
        });
    }

    @Test
    void anOutageShowsAsALossAndThenAReconnect() {
        run(() -> {
            assertThat(value(CLIENT, "connected")).isEqualTo(1);

            loseACall();
            fails(ErrorCode.TIMEOUT, () -> client.sync().withTimeout(SHORT).get("never written"));

            await().until(() -> value(CLIENT, "connection.losses") == 1);
            assertThat(value(CLIENT, "connected")).isZero();
            assertThat(value(CLIENT, "reconnects")).isZero();

            server.start();
            client.sync().get("n");

            await().until(() -> value(CLIENT, "reconnects") == 1);
            assertThat(value(CLIENT, "connected")).isEqualTo(1);
            assertThat(value(CLIENT, "connection.losses")).isEqualTo(1);
            assertThat(calls(CLIENT, "INCR", "disconnected")).isEqualTo(1);
            assertThat(calls(CLIENT, "GET", "success")).isEqualTo(1);
            assertThat(value(CLIENT, "timeouts")).isEqualTo(1);
            assertThat(value(CLIENT, "unknown.outcomes")).isEqualTo(1);
        });
    }

    @Test
    void aLateFirstConnectionIsNotAReconnect() {
        ApplicationContextRunner application = application();
        server.stop();
        run(application, context -> {
            assertThat(value(CLIENT, "connected")).isZero();
            server.start();
            client.sync().ping();

            assertThat(value(CLIENT, "connected")).isEqualTo(1);
            assertThat(value(CLIENT, "reconnects")).isZero();
        });
    }

    @Test
    void saturationFollowsTheNearerLimitAndAFullBudgetRejects() {
        run(
                () -> whileFrozen(() -> {
                    assertThat(value(CLIENT, "limit.commands")).isEqualTo(4);
                    assertThat(value(CLIENT, "limit.bytes")).isEqualTo(1024);

                    awaitWritten(client.async().get("k"));
                    assertThat(value(CLIENT, "saturation")).isEqualTo(0.25);
                    awaitWritten(client.async().set("k", "v".repeat(719)));
                    assertThat(value(CLIENT, "saturation"))
                            .isEqualTo(value(CLIENT, "pending.bytes") / 1024)
                            .isGreaterThan(0.7);
                    awaitWritten(client.async().get("k"));
                    awaitWritten(client.async().get("k"));
                    assertThat(value(CLIENT, "saturation")).isEqualTo(1);

                    fails(ErrorCode.QUEUE_FULL, client.async().get("k")::join);
                    assertThat(value(CLIENT, "rejections")).isEqualTo(1);
                    assertThat(calls(CLIENT, "GET", "queue_full")).isEqualTo(1);
                    assertThat(value(CLIENT, "unknown.outcomes")).isZero();
                }),
                "arknet.redis.client_options.max_pending_commands=4",
                "arknet.redis.client_options.max_queued_bytes=0",
                "arknet.redis.client_options.max_pending_bytes=1KiB");
    }

    @Test
    void aPoolShowsItsUsageItsWaitersAndTheirWait() {
        run(
                () -> {
                    Lease first = pool.acquire();
                    first.sync().watch("k");
                    fails(ErrorCode.TIMEOUT, () -> pool.acquire(SHORT));
                    await().until(() -> value(POOL, "pool.waiters") == 0);
                    CompletableFuture<Lease> second = pool.acquireAsync(ofSeconds(30));
                    await().until(() -> value(POOL, "pool.waiters") == 1);
                    fails(ErrorCode.QUEUE_FULL, pool::acquire);

                    assertThat(value(POOL, "pool.limit")).isEqualTo(1);
                    assertThat(value(POOL, "pool.connections", "state", "leased"))
                            .isEqualTo(1);
                    assertThat(value(POOL, "pool.connections", "state", "idle")).isZero();

                    first.release();
                    second.join().release();

                    await().untilAsserted(() -> {
                        assertThat(value(POOL, "pool.connections", "state", "idle"))
                                .isEqualTo(1);
                        assertThat(value(POOL, "pool.connections", "state", "leased"))
                                .isZero();
                        assertThat(value(POOL, "pool.wait", "outcome", "success"))
                                .isEqualTo(2);
                        assertThat(value(POOL, "timeouts")).isEqualTo(1);
                        assertThat(value(POOL, "rejections")).isEqualTo(1);
                    });
                    Timer timedOut = registry.get("arknet.redis.pool.wait")
                            .tag("outcome", "timeout")
                            .timer();
                    assertThat(timedOut.totalTime(TimeUnit.MILLISECONDS)).isBetween(100.0, 30_000.0);
                    assertThat(calls(POOL, "WATCH", "success")).isEqualTo(1);
                    assertThat(value(POOL, "unknown.outcomes")).isZero();
                },
                "arknet.redis.pool_options.max_connections=1",
                "arknet.redis.pool_options.max_waiters=1");
    }

    @Test
    void aLocalCacheShowsHitsMissesInvalidationsAndBytes() {
        run(() -> {
            server.command("SET", "k", "v".repeat(5000));
            for (int i = 0; i < 3; i++) {
                client.cached().sync().get("k");
            }

            assertThat(value(CLIENT, "cache.misses")).isEqualTo(1);
            assertThat(value(CLIENT, "cache.hits")).isEqualTo(2);
            assertThat(value(CLIENT, "cache.bytes")).isBetween(5000.0, 7000.0);
            assertThat(value(CLIENT, "cache.invalidations")).isZero();
            assertThat(calls(CLIENT, "GET", "success")).isEqualTo(1);

            server.command("DEL", "k");
            await().until(() -> value(CLIENT, "cache.invalidations") == 1);
            assertThat(value(CLIENT, "cache.bytes")).isZero();
        });
    }

    @Test
    void inventedCommandsAndErrorWordsShareOneTagValue() {
        run(() -> {
            for (int i = 0; i < 50; i++) {
                client.call("NOSUCH" + i);
                client.call("EVAL", "return redis.error_reply(ARGV[1])", "0", "WORD" + i + " went wrong");
            }

            assertThat(tagValues("commands", "command")).containsExactlyInAnyOrder("EVAL", "_OTHER");
            assertThat(tagValues("server.errors", "error")).containsExactlyInAnyOrder("ERR", "_OTHER");
            assertThat(calls(CLIENT, "_OTHER", "server_error")).isEqualTo(50);
            assertThat(value(CLIENT, "server.errors", "error", "_OTHER")).isEqualTo(50);
        });
    }

    @Test
    void commandsThatTheServerProvesToHaveAreNamedUpToALimit() {
        int names = 100 + 5;
        registry = new SimpleMeterRegistry();
        try (ScriptedServer everyModule = ScriptedServer.start(session -> {
            session.answerHello();
            for (int i = 0; i <= names; i++) {
                session.readCommand();
                session.write("+OK\r\n");
            }
            session.awaitClose();
        })) {
            RedisClient plain = RedisClient.connect(everyModule.url());
            plain.addListener(RedisMetrics.register(registry, "plain", plain));
            IntStream.range(0, names).forEach(i -> plain.call("module.command" + i));
            plain.sync().set("k", "v");
            plain.closeAndWait();
        }

        assertThat(calls("plain", "MODULE.COMMAND0", "success")).isEqualTo(1);
        assertThat(calls("plain", "_OTHER", "success")).isEqualTo(5);
        assertThat(calls("plain", "SET", "success")).isEqualTo(1);
    }

    /** The budget leaves a call out in the instant that the IO thread takes it over. */
    private static void awaitWritten(RedisFuture<?> call) {
        await().until(call::mayHaveRun);
    }
}
