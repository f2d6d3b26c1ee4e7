package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.NULL;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingCommandsTest extends ClientScenario {
    @ParameterizedTest
    @ValueSource(strings = {"BLPOP jobs 0", "XREAD BLOCK 0 STREAMS s $"})
    void oneThatIsBlockedHoldsUpNobodyAndTakesNoneOfTheirBudget(String line) {
        RedisClient client = connect(target().database(2), options().maxPendingCommands(1));
        var blocked = client.callAsync(command(line));
        awaitBlockedClients(1);

        client.call("RPUSH", "jobs", "a");
        client.call("XADD", "s", "*", "f", "v");

        assertThat(blocked.join().asList()).hasSize(2);
    }

    @Test
    void waitBlocksOffTheSharedConnectionThoughTheServerDoesNotFlagIt() throws Exception {
        RedisClient client = connect();
        var waiting = client.callAllAsync(commands("SET k v", "WAIT 1 0"));
        awaitBlockedClients(1);

        assertThat(OtherThread.calls(() -> client.sync().get("k")).get()).isEqualTo("v");
        assertThat(waiting).isNotDone();
    }

    @Test
    void xreadWithoutBlockStaysOnTheSharedConnection() {
        assertThat(connect().call(command("XREAD STREAMS block 0"))).isEqualTo(NULL);

        assertThat(server().connectedClients()).isOne();
    }

    @Test
    void theBlockTimeIsAddedToCommandTimeout() {
        var pop = connect().callAsync("BLPOP", "jobs", "3600");
        awaitBlockedClients(1);

        io.skip(ofHours(1).plus(PATIENCE.dividedBy(2)));
        assertThat(pop).isNotDone();
        io.skip(PATIENCE.dividedBy(2));

        mayHaveRun(TIMEOUT, pop);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAbandonedPopIsUnblockedSoThatItTakesNoElement(boolean cancelled) {
        RedisClient client = connect();
        long shared = connectionId(client);
        var pop = client.callAsync(command("BLPOP jobs 0"), ofMinutes(1));
        awaitBlockedClients(1);

        if (cancelled) {
            pop.cancel(false);
        } else {
            io.skip(ofMinutes(1));
        }

        mayHaveRun(cancelled ? CANCELLED : TIMEOUT, pop);
        awaitBlockedClients(0);
        assertThat(client.callAll(commands("RPUSH jobs a", "LLEN jobs", "CLIENT ID")))
                .endsWith(integer(1), integer(shared));
    }

    @Test
    void theirConnectionIsReusedAndClosedWhenIdle() {
        RedisClient client = connect();
        List<Command<Reply>> popping = commands("RPUSH jobs a", "BLPOP jobs 0", "CLIENT ID");
        assertThat(client.callAll(popping)).isEqualTo(client.callAll(popping));
        assertThat(server().connectedClients()).isEqualTo(2);

        io.skip(ofMinutes(1));

        await().until(() -> server().connectedClients() == 1);
    }

    @Test
    void oneWhoseConnectionIsLostFailsAndIsNotSentAgain() {
        RedisClient client = connect();
        var pop = client.callAsync("BLPOP", "jobs", "0");
        awaitBlockedClients(1);

        server().stop();
        mayHaveRun(DISCONNECTED, pop);
        var unwritten = client.callAsync("BLPOP", "other", "0");
        server().start();
        awaitBlockedClients(1);

        assertThat(client.callAll(commands("RPUSH jobs a", "RPUSH other b"))).hasSize(2);
        assertThat(unwritten.join()).isEqualTo(array(bulk("other"), bulk("b")));
        assertThat(client.call("LLEN", "jobs")).isEqualTo(integer(1));
    }

    @Test
    void oneDoesNotOvertakeItsThreadsEarlierAsyncCalls() {
        RedisClient client = connect(options().maxPendingCommands(4));
        client.callAll(commands("RPUSH jobs a", "BLPOP jobs 0")); // Leaves an idle connection.
        server().freeze();
        var push = written(client.async().rpush("jobs", "a", "b"));
        var pop = client.callAsync("BRPOP", "jobs", "0");

        io.skip(Duration.ZERO);

        assertThat(pop.mayHaveRun()).isFalse();
        server().thaw();
        assertThat(pop.join()).isEqualTo(array(bulk("jobs"), bulk("b")));
        assertThat(push).isCompletedWithValue(2L);
    }

    @Test
    void aThreadsLaterCallsWaitForItsAsyncPipelineWithWait() throws Exception {
        RedisClient client = connect();
        var waiting = client.callAllAsync(commands("SET k first", "WAIT 1 0"));
        var later = client.async().set("k", "second");
        awaitBlockedClients(1);

        assertThat(OtherThread.calls(() -> client.sync().get("k")).get()).isEqualTo("first");
        waiting.cancel(false);

        later.join();
        assertThat(client.sync().get("k")).isEqualTo("second");
    }

    private void awaitBlockedClients(int count) {
        await().until(() -> ((String) server().command("INFO", "clients")).contains("blocked_clients:" + count + "\r"));
    }
}
