package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.PROTOCOL_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.OK;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Replies;
import io.arknet.redis.testkit.ScriptedServer;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineTest extends ClientScenario {
    @Test
    void keepsItsOrderAndAnErrorIsJustOneOfItsReplies() {
        List<Reply> replies = connect().callAll(commands("SET k a", "INCR k", "APPEND k b", "GET k"));

        assertThat(replies.get(1).isError()).isTrue();
        assertThat(replies).hasSize(4).containsSubsequence(OK, integer(2), bulk("ab"));
    }

    @Test
    void itsRepliesOwnTheirData() {
        RedisClient client = connect();
        List<Reply> replies =
                client.callAllAsync(commands("ECHO first", "ECHO second")).join();

        client.callAll(commands("ECHO xxxxx", "ECHO xxxxxx"));
        client.closeAndWait();

        assertThat(replies).containsExactly(bulk("first"), bulk("second"));
    }

    @Test
    void anEmptyOneCompletesWithoutTheServer() {
        RedisClient client = connect(answering());

        assertThat(client.callAll(List.of())).isEmpty();
        assertThat(client.callAllAsync(List.of())).isCompletedWithValue(List.of());
    }

    @Test
    void aFailedOneHandsOverTheRepliesThatArrived() {
        RedisClient client = connect(answering(":1\r\n", ":2\r\n", "nonsense"));

        var failure = mayHaveRun(PROTOCOL_ERROR, () -> client.callAll(commands("A", "B", "C", "D")));

        assertThat(((PipelineException) failure).replies()).containsExactly(integer(1), integer(2));
    }

    @Test
    void aFailedTypedOneKeepsTheResultsThatArrived() {
        var batch = connect(answering(":1\r\n", "nonsense")).pipeline();
        Queued<Long> answered = batch.incr("a");
        Queued<Long> unanswered = batch.incr("b");

        mayHaveRun(PROTOCOL_ERROR, batch::execute);

        assertThat(answered.get()).isOne();
        mayHaveRun(PROTOCOL_ERROR, unanswered::get);
    }

    @ParameterizedTest
    @CsvSource({"1, 100000", "3, 100000", "64, 100000", "100000, 21", "100000, 1000"})
    void aBlockingOneLargerThanTheBudgetIsFedThroughItInOrder(int maxCommands, long maxBytes) {
        RedisClient client = connect(options().maxPendingCommands(maxCommands).maxPendingBytes(maxBytes));

        List<Reply> replies = client.callAll(Collections.nCopies(200, command("INCR n")));

        assertThat(replies)
                .isEqualTo(LongStream.rangeClosed(1, 200)
                        .mapToObj(Replies::integer)
                        .toList());
    }

    @Test
    void oneThatIsBeingFedKeepsItsOrderAroundABlockingCommand() {
        RedisClient client = connect(options().maxPendingCommands(2));

        assertThat(client.callAll(commands("RPUSH l a", "RPUSH l b", "BRPOP l 1", "RPUSH l c", "LRANGE l 0 -1")))
                .endsWith(array(bulk("l"), bulk("b")), integer(2), array(bulk("a"), bulk("c")));
    }

    @Test
    void oneThatIsBeingFedStopsAtALostConnectionAndLeavesNoHole() {
        RedisClient client = connect(options().maxPendingCommands(1));

        var failure = catchThrowableOfType(
                PipelineException.class,
                () -> client.callAll(commands("INCR n", "SHUTDOWN NOSAVE", "INCR n", "INCR n")));
        server().restart();

        assertThat(failure.code()).isEqualTo(DISCONNECTED);
        assertThat(failure.mayHaveRun()).isTrue();
        assertThat(failure.replies()).containsExactly(integer(1));
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void oneThatIsBeingFedSendsNoPartAfterItsDeadline() {
        ScriptedServer fake = answering(":1\r\n");
        RedisClient client =
                connect(target(fake.url()), options().maxPendingBytes(4 * "*1\r\n$1\r\nA\r\n".length() - 1));
        var call = blocked(() -> client.callAll(commands("A", "B", "C", "D")));
        await().until(() -> fake.received().contains(List.of("B")));

        io.skip(PATIENCE);

        assertThat(((PipelineException) mayHaveRun(TIMEOUT, call)).replies()).containsExactly(integer(1));
        await().until(() -> client.status().connected() && fake.connections() == 2);
        var unused = client.callAsync("NEXT");
        await().until(() -> fake.received().contains(List.of("NEXT")));
        assertThat(fake.received()).doesNotContain(List.of("C"), List.of("D"));
    }

    @Test
    void oneThatFailsBetweenItsPartsStillSaysThatItMayHaveRun() {
        RedisClient client = connect(options().maxPendingCommands(1));
        var batch = client.pipeline();
        batch.call(Command.builder("INCR").key("n").build(reply -> {
            client.close();
            return reply;
        }));
        batch.incr("n");
        batch.incr("n");

        mayHaveRun(CLOSED, batch.executeAsync());
    }
}
