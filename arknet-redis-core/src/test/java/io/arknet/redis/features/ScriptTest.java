package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CODEC_ERROR;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.ServerException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptTest extends EveryServerTest {
    private static final Script<Long> ADD = Script.of("return redis.call('incrby', KEYS[1], ARGV[1])", Reply::asLong);
    private static final List<String> N = List.of("n");

    @Test
    void onlyABlockingCallGoesByDigestSinceARetryCouldReorderAnAsyncOne() {
        assertThat(redis.eval(ADD, N, "1")).isEqualTo(1);
        assertThat(redis.eval(ADD, N, "1")).isEqualTo(2);
        assertThat(client.async().eval(ADD, N, "1").join()).isEqualTo(3);
        assertThat(client.reactive().eval(ADD, N, "1").block()).isEqualTo(4);

        assertThat(List.of(calls("eval"), calls("evalsha"))).containsExactly(3L, 1L);
    }

    @Test
    void aReadOnlyScriptGoesByEvalshaRoAndCannotWrite() {
        Script<String> read =
                Script.of("return redis.call('get', KEYS[1])", Reply::asString).readOnly();
        redis.set("n", "5");

        assertThat(List.of(redis.eval(read, N), redis.eval(read, N))).containsOnly("5");
        assertThat(List.of(calls("eval_ro"), calls("evalsha_ro"))).containsOnly(1L);
        assertThatThrownBy(() -> redis.eval(ADD.readOnly(), N, "1"))
                .hasMessageContaining("Write commands are not allowed");
    }

    @Test
    void onNoscriptItLoadsItselfAndEachCallRunsOnce() {
        redis.eval(ADD, N, "0");
        redis.scriptFlush();

        var calls = IntStream.range(0, 100)
                .mapToObj(i -> client.async().eval(ADD, N, "1"))
                .toList();

        assertThat(calls.stream().map(RedisFuture::join)).doesNotHaveDuplicates();
        assertThat(redis.get("n")).isEqualTo("100");
        long sources = calls("eval");
        assertThat(redis.eval(ADD, N, "1")).isEqualTo(101);
        assertThat(calls("eval")).isEqualTo(sources).isGreaterThan(1);
        assertThat(client.status().pendingCommands()).isZero();
    }

    @Test
    void onALeaseItLoadsItselfToo() {
        var leased = clients.acquire(clients.pool(server.url(), options -> {})).sync();
        leased.eval(ADD, N, "1");
        redis.scriptFlush();

        assertThat(leased.eval(ADD, N, "1")).isEqualTo(2);
    }

    @Test
    void afterARestartItRunsBeforeItsCallersLaterCommands() {
        redis.eval(ADD, N, "1");
        restartServer();

        RedisFuture<Long> script = client.async().eval(ADD, N, "10");
        RedisFuture<Long> later = client.async().incr("n");

        assertThat(List.of(script.join(), later.join())).containsExactly(10L, 11L);
        assertThat(calls("evalsha")).isZero();
    }

    @Test
    void inABatchItKeepsItsPlaceEvenIfTheServerHasForgottenIt() {
        for (RedisBatch<String, String> batch : List.of(client.pipeline(), client.transaction())) {
            redis.eval(ADD, N, "0");
            redis.scriptFlush();
            batch.set("n", "1");
            Queued<Long> script = batch.eval(ADD, N, "10");
            Queued<Long> later = batch.incr("n");

            batch.execute();

            assertThat(List.of(script.get(), later.get())).containsExactly(11L, 12L);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"'NOSCRIPT No matching script. Please use EVAL.'", "'NOSCRIPT No matching script.'", "ARGV[1]"})
    void aScriptThatWritesAndThenReturnsItsOwnNoscriptDoesNotRunTwice(String error) {
        Script<Reply> liar = Script.of("redis.call('incr', KEYS[1]) return redis.error_reply(" + error + ")");

        for (String runs : List.of("1", "2")) {
            RedisException failure = mayHaveRun(SERVER_ERROR, () -> redis.eval(liar, N, "NOSCRIPT of my own"));

            assertThat(redis.get("n")).isEqualTo(runs);
            assertThat(failure).hasMessageContaining("NOSCRIPT");
        }
    }

    @Test
    void aScriptThatDoesNotCompileSaysSoEveryTime() {
        Script<Reply> broken = Script.of("return (");

        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(() -> redis.eval(broken, N))
                    .isInstanceOf(ServerException.class)
                    .hasMessageContaining("compiling");
        }
    }

    @Test
    void aResultThatTheDecoderCannotReadFailsTheCallWhichRan() {
        mayHaveRun(CODEC_ERROR, () -> redis.eval(Script.of("return {}", Reply::asLong), N));
    }
}
