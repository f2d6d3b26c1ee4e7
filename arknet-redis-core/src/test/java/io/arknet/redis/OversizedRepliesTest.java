package io.arknet.redis;

import static io.arknet.redis.ErrorCode.RESPONSE_LIMIT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.bulk;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.arknet.redis.testkit.ScriptedServer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class OversizedRepliesTest extends ClientScenario {
    static Stream<Arguments> limitsOnOneReply() {
        return Stream.of(
                limit("max_bulk_bytes", limits -> limits.maxBulkBytes(1000), "string.rep('x', 1000000)"),
                limit(
                        "max_message_bytes",
                        limits -> limits.maxMessageBytes(1000),
                        "{string.rep('x', 600), string.rep('x', 600)}"),
                limit("max_values", limits -> limits.maxValues(100), "{{string.byte(string.rep('x', 100), 1, -1)}}"));
    }

    static Stream<Arguments> limitsOnTheStream() {
        return Stream.of(
                limit("max_line_bytes", limits -> limits.maxLineBytes(100), "{ok=string.rep('x', 101)}"),
                // Redis 8 answers HELLO with four levels.
                limit("max_depth", limits -> limits.maxDepth(4), "{{{{{1}}}}}"),
                limit("max_buffer_bytes", limits -> limits.maxBufferBytes(1000), "string.rep('x', 1000)"));
    }

    private static Arguments limit(String option, Consumer<ResponseLimits.Builder> setting, String lua) {
        return arguments(option, setting, Command.of("EVAL", "return " + lua, "0"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("limitsOnOneReply")
    void aReplyTooLargeFailsOnlyItsOwnRequest(
            String option, Consumer<ResponseLimits.Builder> setting, Command<Reply> large) {
        RedisClient client = connect(options().responseLimits(setting));

        var before = client.callAsync("CLIENT", "ID");
        var tooLarge = client.callAsync(large);
        var pipeline = client.callAllAsync(List.of(command("ECHO a"), large, command("ECHO b")));
        var after = client.callAsync("CLIENT", "ID");

        assertThat(mayHaveRun(RESPONSE_LIMIT, tooLarge)).hasMessageContaining("response_limits." + option);
        assertThat(((PipelineException) mayHaveRun(RESPONSE_LIMIT, pipeline)).replies())
                .containsExactly(bulk("a"));
        assertThat(after.join()).isEqualTo(before.join());
        awaitEmptyBudget(client);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("limitsOnTheStream")
    void breakingALimitOnTheStreamClosesTheConnection(
            String option, Consumer<ResponseLimits.Builder> setting, Command<Reply> large) {
        RedisClient client = connect(options().responseLimits(setting));
        long id = connectionId(client);
        server().freeze();
        var calls = List.of(client.callAsync(large), written(client.callAsync("PING")));

        server().thaw();

        calls.forEach(
                call -> assertThat(mayHaveRun(RESPONSE_LIMIT, call)).hasMessageContaining("response_limits." + option));
        assertThat(connectionId(client)).isNotEqualTo(id);
    }

    @Test
    void theRestOfAnOversizedReplyIsAwaitedOnlyForDrainTimeout() {
        ScriptedServer fake = answering("$999999999999\r\nabc");
        RedisClient client = connect(target(fake.url()), options().drainTimeout(ofMinutes(1)));
        mayHaveRun(RESPONSE_LIMIT, client.callAsync("A"));

        io.skip(ofMinutes(1));

        awaitEmptyBudget(client);
        await().until(() -> fake.connections() == 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 1024})
    void aPipelinesRepliesAreBoundedTogetherBeyondASmallAllowanceForEach(int maxCommands) {
        RedisClient client = connect(options().maxPipelineResponseBytes(10_000).maxPendingCommands(maxCommands));
        long id = connectionId(client);
        client.sync().mset(Map.of("small", "x".repeat(100), "large", "x".repeat(1000)));

        assertThat(client.callAll(Collections.nCopies(1000, command("GET small"))))
                .hasSize(1000);
        var failure = mayHaveRun(RESPONSE_LIMIT, () -> client.callAll(Collections.nCopies(100, command("GET large"))));

        assertThat(failure).hasMessageContaining("max_pipeline_response_bytes");
        assertThat(((PipelineException) failure).replies())
                .hasSizeBetween(10, 13)
                .containsOnly(bulk("x".repeat(1000)));
        assertThat(connectionId(client)).isEqualTo(id);
    }
}
