package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.PROTOCOL_ERROR;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.testkit.ScriptedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureMessagesTest extends ClientScenario {
    @Test
    void theCodesAreTheDocumentedOnes() throws IOException {
        String manual = Files.readString(Path.of("../docs/failures.md"));

        assertThat(ErrorCode.values()).allSatisfy(code -> assertThat(manual).contains("| `" + code + "` |"));
    }

    @Test
    void aMessageNamesTheEndpointTheCommandAndWhatToDoButNoArgument() {
        ScriptedServer fake = answering();
        RedisClient client =
                connect(target(fake.url()), options().maxPendingCommands(3).maxQueuedBytes(0));
        var single = written(client.async().set("hunter1", "hunter2"));
        var pipeline = written(client.callAllAsync(commands("SET hunter1 hunter2", "GET hunter1")));
        var refused = client.async().set("hunter1", "hunter2");

        io.skip(PATIENCE);

        assertThat(List.of(mayHaveRun(TIMEOUT, single), mayHaveRun(TIMEOUT, pipeline), notRun(QUEUE_FULL, refused)))
                .allSatisfy(failure -> {
                    assertThat(failure)
                            .hasMessageContainingAll("SET on 127.0.0.1:" + fake.port(), "raise")
                            .hasMessageContaining(failure.mayHaveRun() ? "It may have run" : "It did not run");
                    assertThat(printed(failure)).doesNotContain("hunter");
                });
    }

    @Test
    void theTransportsErrorIsTheCause() {
        RedisClient client = connect();
        server().freeze();
        var call = written(client.async().incr("n"));
        io.skip(Duration.ZERO);

        server().stop(); // With input unread, the socket is reset.

        assertThat(mayHaveRun(DISCONNECTED, call)).hasCauseInstanceOf(IOException.class);
    }

    @Test
    void aBlockingCallsFailureShowsTheCallersStack() {
        RedisClient client = connect(answering("nonsense"));

        assertThat(mayHaveRun(PROTOCOL_ERROR, () -> client.call("A")).getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(getClass().getName()));
    }

    @Test
    void argumentsThatTheServerRepeatsAreLeftOut() {
        RedisClient client = connect();
        Command<Reply> misspelt = Command.builder("AUHT").arg("hunter2").build(reply -> reply);
        Command<Reply> badRule =
                Command.builder("ACL").arg("SETUSER").arg("app").arg("<hunter2").build(reply -> reply);

        assertThat(printed(notRun(SERVER_ERROR, client.callAsync(misspelt))))
                .contains("unknown command")
                .doesNotContain("hunter2");
        assertThat(printed(mayHaveRun(SERVER_ERROR, client.callAsync(badRule))))
                .contains("does not exist")
                .doesNotContain("hunter2");
    }

    @Test
    void aWholeCommandLineGivenAsTheNameShowsOnlyItsFirstWord() {
        RedisClient client = connect();
        Command<Reply> typed = Command.builder("SET k hunter2").build(reply -> reply);
        var transaction = client.transaction();
        transaction.call(Command.of("SET k hunter2"));

        assertThat(typed.toString()).isEqualTo("SET");
        assertThat(printed(notRun(SERVER_ERROR, client.callAsync(typed)))).doesNotContainIgnoringCase("hunter2");
        assertThat(printed(notRun(SERVER_ERROR, transaction::execute))).doesNotContainIgnoringCase("hunter2");
    }

    @Test
    void aRefusalByTheServerIsKnownNotToHaveRun() {
        server(s -> s.config("maxmemory", "1"));
        var call = connect().async().set("k", "v");

        assertThat(notRun(SERVER_ERROR, call)).hasMessageContaining("OOM");
        assertThat(call.mayHaveRun()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"OOM command not allowed", "NOSCRIPT No matching script. Please use EVAL."})
    void aScriptThatWritesAndThenImitatesARefusalMayHaveRun(String error) {
        RedisClient client = connect();
        String lua = "redis.call('INCR', 'n') return {err=ARGV[1]}";

        mayHaveRun(
                SERVER_ERROR,
                client.callAsync(
                        Command.builder("EVAL").arg(lua).arg(0).arg(error).build(reply -> reply)));

        assertThat(client.sync().get("n")).isEqualTo("1");
    }
}
