package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.ScriptedServer;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads ride out a lost connection, and nothing else is sent twice. */
class ResentReadsTest extends FaultScenario {
    @BeforeEach
    void store() {
        server().command("SET", "k", "v");
    }

    @ParameterizedTest
    @EnumSource
    void aReadGoesAgainInEveryForm(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        List<Supplier<String>> reads = List.of(
                () -> client.sync().get("k"),
                () -> client.async().get("k").join(),
                () -> client.reactive().get("k").block(),
                () -> client.call("GET", "k").asString(),
                () -> client.callAll(commands("STRLEN k", "GET k")).get(1).asString());

        for (Supplier<String> read : reads) {
            int before = relay().connections();
            relay().cutRepliesAfter(5);
            assertThat(read.get()).isEqualTo("v");
            assertThat(relay().connections()).isEqualTo(before + 1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"GETDEL k", "BLPOP jobs 0.001", "SOME.MODULE k"})
    void aWriteABlockingOrAnUnknownCommandDoesNot(String line) {
        RedisClient client = connectRelayed();
        client.call(command("BLPOP jobs 0.001")); // Opens the connection for blocking commands.

        relay().cutRepliesAfter(0);

        mayHaveRun(DISCONNECTED, () -> client.call(command(line)));
    }

    @Test
    void aPipelineWithAWriteInItDoesNot() {
        RedisClient client = connectRelayed();

        relay().cutRepliesAfter(0);

        mayHaveRun(DISCONNECTED, () -> client.callAll(commands("GET k", "INCR n")));
        assertThat(client.sync().get("n")).isEqualTo("1");
    }

    @Test
    void aReadDoesNotGoAgainBehindItsOwnThreadsLaterWriteButAnotherThreadsDoes() throws Exception {
        RedisClient client = connectRelayed();
        relay().silence();
        var foreign = blockedAndWritten(() -> client.sync().get("k"));
        var earlier = client.async().get("k");
        var write = client.async().incr("n");
        var later = written(client.async().get("k"));

        relay().cut();

        mayHaveRun(DISCONNECTED, earlier);
        mayHaveRun(DISCONNECTED, write);
        assertThat(List.of(foreign.get(), later.join())).containsOnly("v");
    }

    @Test
    void aReadThatWaitsToGoAgainKeepsItsDeadlineAndMayHaveRun() {
        RedisClient client = connectRelayed();
        relay().blackhole();
        var read = written(client.async().withTimeout(ofMinutes(1)).get("k"));
        relay().cut();
        await().until(() -> !client.status().connected());

        io.skip(ofMinutes(1));

        mayHaveRun(TIMEOUT, read);
    }

    @Test
    void aReadThatBringsEveryConnectionDownGoesAgainOnlyThreeTimes() {
        ScriptedServer fake = scripted(session -> {
            session.answerHello();
            session.readCommand();
        });
        RedisClient client = connect(fake);

        mayHaveRun(DISCONNECTED, () -> client.sync().get("k"));

        assertThat(fake.received()).filteredOn(List.of("GET", "k")::equals).hasSize(4);
    }

    @Test
    void nothingGoesAgainOnALeaseOrWithoutReconnect() {
        for (CommandRunner runner : List.of(
                clients.acquire(pool(relayed(), poolOptions())),
                connect(relayed(), patient().reconnect(false)))) {
            relay().cutRepliesAfter(0);
            mayHaveRun(DISCONNECTED, () -> runner.sync().get("k"));
        }

        assertThat(figure("commandstats", "cmdstat_get:calls=")).isEqualTo(2);
    }
}
