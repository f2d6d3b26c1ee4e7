package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CONFLICT;
import static io.arknet.redis.ErrorCode.RESPONSE_LIMIT;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.BatchResult;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.status.DefaultBatchResult;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionTest extends EveryServerTest {
    @Test
    void transactionsFromManyThreadsShareOneConnectionAndNothingGetsBetweenTheirCommands() throws Exception {
        onThreads(8, () -> {
            for (int i = 0; i < 25; i++) {
                var transaction = client.transaction();
                Queued<Long> first = transaction.incr("n");
                Queued<Long> second = transaction.incr("n");
                RedisFuture<Long> outsider = client.async().incr("n");
                assertThat(transaction.execute()).isEqualTo(new DefaultBatchResult(false, List.of()));
                assertThat(second.get()).isEqualTo(first.get() + 1);
                assertThat(outsider.join()).isLessThan(first.get());
            }
        });

        assertThat(redis.get("n")).isEqualTo("600");
        assertThat(calls("exec")).isEqualTo(200);
        awaitConnections(1);
    }

    @Test
    void anErrorInsideExecBelongsToItsCommandAndTheOthersRun() {
        var transaction = client.transaction();
        transaction.set("k", "text");
        Queued<Long> wrong = transaction.incr("k");
        Queued<String> missing = transaction.get("missing");
        Queued<String> value = transaction.get("k");

        BatchResult result = transaction.execute();

        assertThat(result.aborted()).isFalse();
        assertThat(result.errors()).containsExactly(mayHaveRun(SERVER_ERROR, wrong::get));
        assertThat(missing.get()).isNull();
        assertThat(value.get()).isEqualTo("text");
    }

    @Test
    void execabortMeansThatNothingRanAndItsCauseIsTheEarlierReply() {
        var transaction = client.transaction();
        Queued<Long> count = transaction.incr("n");
        transaction.call(Command.of("NOSUCH", "hunter2"));

        RedisException failure = notRun(SERVER_ERROR, transaction::execute);

        assertThat(((ServerException) failure).prefix()).isEqualTo("EXECABORT");
        assertThat(failure).hasMessageContaining("NOSUCH").hasMessageNotContaining("hunter2");
        assertThat(failure).cause().hasMessageContaining("unknown command");
        notRun(SERVER_ERROR, count::get);
        assertThat(redis.get("n")).isNull();
    }

    @Test
    void ifAnAclRefusesMultiItSaysThatTheCommandsRanOneByOne() {
        RedisClient restricted = connectRestrictedBy("-multi");
        var transaction = restricted.transaction();
        Queued<Long> count = transaction.incr("n");

        RedisFuture<BatchResult> outcome = transaction.executeAsync();

        assertThat(mayHaveRun(SERVER_ERROR, outcome)).hasMessageContainingAll("NOPERM", "ran one by one");
        assertThat(outcome.mayHaveRun()).isTrue();
        assertThat(count.get()).isEqualTo(1);
        assertThat(restricted.sync().get("n")).isEqualTo("1");
    }

    @Test
    void ifAnAclRefusesMultiAndEveryCommandNothingRan() {
        var transaction = connectRestrictedBy("-multi", "-incr").transaction();
        transaction.incr("n");

        notRun(SERVER_ERROR, transaction::execute);
    }

    @Test
    void ifAnAclRefusesExecNothingRanAndNoTransactionStaysOpen() {
        RedisClient restricted = connectRestrictedBy("-exec");
        var transaction = restricted.transaction();
        transaction.incr("n");

        RedisFuture<BatchResult> outcome = transaction.executeAsync();
        RedisFuture<Long> next = restricted.async().incr("n");

        assertThat(notRun(SERVER_ERROR, outcome)).hasMessageContaining("NOPERM");
        assertThat(outcome.mayHaveRun()).isFalse();
        assertThat(next.join()).isEqualTo(1);
    }

    @Test
    void withExecRenamedNothingRanAndTheOpenTransactionSwallowsNobodysCommand() {
        try (RedisServer odd = RedisServer.builder()
                .flavor(flavor)
                .config("rename-command", "EXEC", "")
                .start()) {
            RedisClient oddClient = clients.connect(target(odd.url()).build(), options -> {});
            var transaction = oddClient.transaction();
            Queued<Long> count = transaction.incr("n");

            assertThat(notRun(SERVER_ERROR, transaction::execute)).hasMessageContainingAll("unknown command", "EXEC");

            notRun(SERVER_ERROR, count::get);
            assertThat(oddClient.call("INCR", "n").asLong()).isEqualTo(1);
        }
    }

    @Test
    void aChangedWatchedKeyAbortsTheTransaction() {
        Lease lease = clients.acquire(clients.track(
                RedisPool.create(target(server.url()).build(), ClientOptions.defaults(), PoolOptions.defaults())));
        lease.sync().watch("n");
        redis.set("n", "10");
        var transaction = lease.transaction();
        Queued<Long> count = transaction.incr("n");

        assertThat(transaction.execute()).isEqualTo(new DefaultBatchResult(true, List.of()));

        assertThat(notRun(CONFLICT, count::get)).hasMessageContaining("a watched key changed");
        assertThat(redis.get("n")).isEqualTo("10");
    }

    @Test
    void aBlockingCommandInATransactionDoesNotBlock() {
        var transaction = client.transaction();
        Queued<?> pop = transaction.blpop(Duration.ZERO, "jobs");

        transaction.execute();

        assertThat(pop.get()).isNull();
        awaitConnections(1);
    }

    @Test
    void commandsThatWouldEndOrNestTheTransactionAreRefusedBeforeAnythingIsSent() {
        for (String name :
                List.of("MULTI", "exec", "DISCARD", "WATCH", "RESET", "QUIT", "SUBSCRIBE", "SELECT", "AUTH", "WAIT")) {
            var transaction = client.transaction();
            Queued<Long> count = transaction.incr("n");
            transaction.call(Command.of(name));

            notRun(UNSUPPORTED_COMMAND, transaction::execute);
            notRun(UNSUPPORTED_COMMAND, count::get);
        }

        assertThat(calls("multi")).isZero();
    }

    @Test
    void resultsPastTheLimitFailOnlyTheirTransactionWhichRan() {
        redis.set("big", "x".repeat(2000));
        RedisClient small = connect(options -> options.maxPipelineResponseBytes(1000));
        var transaction = small.transaction();
        Queued<Long> count = transaction.incr("n");
        transaction.get("big");

        mayHaveRun(RESPONSE_LIMIT, transaction::execute);

        mayHaveRun(RESPONSE_LIMIT, count::get);
        assertThat(small.sync().get("n")).isEqualTo("1");
    }
}
