package io.arknet.redis;

import static io.arknet.redis.ErrorCode.INVALID_COMMAND;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.OK;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.testkit.ScriptedServer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RefusedCommandsTest extends ClientScenario {
    private static final List<String> BREAK_THE_RULE = List.of(
            "SUBSCRIBE c",
            "UNSUBSCRIBE",
            "PSUBSCRIBE c*",
            "PUNSUBSCRIBE",
            "SSUBSCRIBE c",
            "SUNSUBSCRIBE",
            "MONITOR",
            "CLIENT REPLY OFF",
            "HELLO 2",
            "SYNC",
            "PSYNC ? -1",
            "REPLCONF ACK 0",
            "SCRIPT DEBUG YES");

    private static final List<String> CHANGE_STATE = List.of(
            "SELECT 1",
            "AUTH default x",
            "WATCH k",
            "UNWATCH",
            "MULTI",
            "EXEC",
            "DISCARD",
            "READONLY",
            "READWRITE",
            "ASKING",
            "CLIENT TRACKING ON",
            "CLIENT CACHING YES",
            "CLIENT SETNAME n",
            "CLIENT NO-EVICT ON",
            "RESET",
            "QUIT");

    @Test
    void whatBreaksOneRequestOneReplyIsRefusedOnTheClientAndOnALease() {
        ScriptedServer fake = answering("+PONG\r\n");
        RedisClient client = connect(fake);
        Lease lease = clients.acquire(clients.pool(fake.url(), pool -> {}));

        for (String line : BREAK_THE_RULE) {
            assertRefused(client, line, "one reply");
            assertRefused(lease, line, "one reply");
        }

        assertNothingWasSent(fake, client, lease);
    }

    @Test
    void whatChangesAConnectionsStateIsRefusedOnTheClient() {
        ScriptedServer fake = answering("+PONG\r\n");
        RedisClient client = connect(fake);

        CHANGE_STATE.forEach(line -> assertRefused(client, line, "lease"));
        notRun(UNSUPPORTED_COMMAND, () -> client.sync().watch("k"));

        assertNothingWasSent(fake, client);
    }

    @Test
    void aLeaseMayChangeItsConnectionsState() {
        ScriptedServer fake =
                answering(CHANGE_STATE.stream().map(line -> "+OK\r\n").toArray(String[]::new));
        Lease lease = clients.acquire(clients.pool(fake.url(), pool -> {}));

        CHANGE_STATE.forEach(line -> assertThat(lease.call(command(line))).isEqualTo(OK));
    }

    @Test
    void theEmptyCommandIsInvalid() {
        ScriptedServer fake = answering("+PONG\r\n");
        RedisClient client = connect(fake);

        assertThat(notRun(INVALID_COMMAND, () -> client.call())).hasMessageStartingWith("A command on ");
        notRun(INVALID_COMMAND, client.callAsync(""));
        notRun(INVALID_COMMAND, client.callAllAsync(List.of(Command.of("PING"), Command.of())));

        assertNothingWasSent(fake, client);
    }

    @Test
    void harmlessRelativesOfRefusedCommandsRun() {
        assertThat(connect().callAll(commands("CLIENT ID", "SCRIPT FLUSH", "PUBLISH SUBSCRIBE x", "ECHO MONITOR")))
                .noneMatch(Reply::isError);
    }

    @Test
    void aSetWithAMalformedDigestIsRefusedSinceItCouldGetTwoReplies() {
        RedisClient client = connect();

        notRun(INVALID_COMMAND, () -> client.call(command("SET k v IFDEQ ab GET")));
        notRun(INVALID_COMMAND, () -> client.callAll(commands("INCR n", "SET k v IFDNE ab GET")));

        assertThat(client.call("DBSIZE").asLong()).isZero();
    }

    private static void assertRefused(CommandRunner runner, String line, String advice) {
        for (String spelling : List.of(
                line,
                line.toLowerCase(Locale.ROOT),
                line.charAt(0) + line.substring(1).toLowerCase(Locale.ROOT))) {
            Command<Reply> raw = command(spelling);
            List<String> words = List.of(spelling.split(" ", -1));
            Command.Builder typed = Command.builder(words.get(0));
            words.stream().skip(1).forEach(typed::arg);
            var transaction = runner.transaction();
            transaction.call(raw);

            assertThat(notRun(UNSUPPORTED_COMMAND, () -> runner.call(raw))).hasMessageContainingAll(raw.name(), advice);
            notRun(UNSUPPORTED_COMMAND, runner.callAsync(typed.build(reply -> reply)));
            notRun(UNSUPPORTED_COMMAND, () -> runner.callAll(List.of(command("INCR n"), raw)));
            notRun(UNSUPPORTED_COMMAND, transaction::execute);
        }
    }

    private static void assertNothingWasSent(ScriptedServer fake, CommandRunner... runners) {
        Stream.of(runners).forEach(runner -> runner.sync().ping());
        assertThat(fake.received()).containsOnly(List.of("HELLO", "3"), List.of("PING"));
    }
}
