package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CONFLICT;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.arknet.redis.Command;
import io.arknet.redis.Commands;
import io.arknet.redis.KeySlot;
import io.arknet.redis.Lease;
import io.arknet.redis.LoadError;
import io.arknet.redis.Queued;
import io.arknet.redis.Reply;
import io.arknet.redis.args.StreamOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Commands that are made first and run later, and what a library can ask of them. */
class CommandValuesTest extends FeatureTest {
    private static final Commands<String, String> COMMANDS = Commands.utf8();

    @ParameterizedTest
    @EnumSource
    void aCommandRunsOnlyWhenAViewIsGivenIt(View view) {
        Command<Long> increment = COMMANDS.incr("n");
        assertThat(redis.get("n")).isNull();

        assertThat(view.run(client, increment)).isEqualTo(1);
        assertThat(view.run(client, increment.decodedBy(Reply::asString))).isEqualTo("2");
    }

    @Test
    void aRawCommandWithADecoderThrowsTheServersError() {
        notRun(SERVER_ERROR, () -> client.call(Command.of("GET").decodedBy(Reply::asString)));
    }

    @Test
    void aReadOfAStreamsLastEntryIsSpelledAsNewerServersWant() {
        assertThat(COMMANDS.xread(StreamOffset.lastEntry("s")).arguments())
                .map(argument -> new String(argument, UTF_8))
                .containsExactly("XREAD", "STREAMS", "s", "+");
    }

    @Test
    void rawAndTypedCommandsDescribeThemselves() {
        assertThat(Command.of("MSET", "a", "1", "b", "2").keyArguments())
                .map(key -> new String(key, UTF_8))
                .containsExactly("a", "b");
        assertThat(List.of(COMMANDS.incr("n"), Command.of("NEW.COMMAND"))).allMatch(Command::mayWrite);
        assertThat(List.of(Command.of("get", "k"), COMMANDS.select(1), Command.of("WAIT", "1", "0"), COMMANDS.del()))
                .noneMatch(Command::mayWrite);
        assertThat(Command.of("select", "1").needsLease()).isTrue();
        assertThat(COMMANDS.get("k").needsLease()).isFalse();
        assertThat(Command.of("wait", "1", "0").awaitsDurability()).isTrue();
        assertThat(COMMANDS.get("k").onPrimary().isReadOnly()).isFalse();
        assertThat(COMMANDS.get("k").onPrimary().mayWrite()).isFalse();
        assertThat(KeySlot.of("{foo}:bar")).isEqualTo(12182);
    }

    @ParameterizedTest
    @EnumSource
    void anEmptyCommandGivesAResultOfItsOwnInEveryView(View view) {
        Command<List<String>> none = COMMANDS.mget(List.of());
        server.command("CONFIG", "RESETSTAT"); // An older server has refused CLIENT SETINFO.

        view.run(client, none).add("the caller's own");

        assertThat(view.run(client, none)).isEmpty();
        assertThat(server.command("INFO", "errorstats").toString()).doesNotContain("errorstat_");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void emptyCommandsLeaveTheOthersInABatchTheirResults(boolean transaction) {
        var batch = transaction ? client.transaction() : client.pipeline();
        List<Queued<Long>> results =
                List.of(batch.del(), batch.incrby("n", 5), batch.sadd("s"), batch.incr("n"), batch.xack("s", "g"));
        results.forEach(result -> assertThatIllegalStateException().isThrownBy(result::get));
        assertThat(batch.size()).isEqualTo(5);

        assertThat(batch.execute().errors()).isEmpty();

        assertThat(results).map(Queued::get).containsExactly(0L, 5L, 0L, 6L, 0L);
    }

    @Test
    void aTransactionOfEmptyCommandsStillChecksItsWatchedKeys() {
        try (Lease lease = client.pool().acquire()) {
            lease.sync().watch("k");
            redis.set("k", "changed");
            var transaction = lease.transaction();
            Queued<Long> deleted = transaction.del();

            assertThat(transaction.execute().aborted()).isTrue();

            notRun(CONFLICT, deleted::get);
        }
    }

    @Test
    void aLoadCountsEmptyCommandsInItsIndexes() {
        List<Command<?>> commands = List.of(
                COMMANDS.del(), COMMANDS.set("k", "text"), COMMANDS.sadd("s"), COMMANDS.incr("k"), COMMANDS.del());
        List<LoadError> errors = new ArrayList<>();

        assertThat(client.load(commands.iterator(), errors::add)).isEqualTo(5);

        assertThat(errors).map(LoadError::index).containsExactly(3L);
    }

    @Test
    void aBatchThatFailsFastRefusesACommandAndKeepsTheOthers() {
        var transaction = client.transaction().failFast();
        transaction.incr("n");

        notRun(UNSUPPORTED_COMMAND, () -> transaction.select(1));
        notRun(UNSUPPORTED_COMMAND, () -> transaction.waitForReplicas(1, SHORT));
        Queued<Long> count = transaction.incr("n");
        transaction.execute();

        assertThat(count.get()).isEqualTo(2);
        assertThat(transaction.size()).isEqualTo(2);
    }

    @Test
    void aPipelineThatFailsFastTakesAWaitOnlyAfterAWrite() {
        var pipeline = client.pipeline().failFast();

        notRun(UNSUPPORTED_COMMAND, () -> pipeline.waitForReplicas(0, SHORT));
        pipeline.incr("n");
        Queued<Long> replicas = pipeline.waitForReplicas(0, SHORT);
        pipeline.execute();

        assertThat(replicas.get()).isZero();
    }
}
