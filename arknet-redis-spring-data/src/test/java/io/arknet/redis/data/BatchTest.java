package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.FaultRelay;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisPipelineException;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Pipelines and transactions, which all run on the shared connection. */
class BatchTest extends DriverTestBase {
    @Test
    void tenThousandPipelinesOpenAtMostADirectSocket() {
        long before = connectionsEverOpened();

        for (long i = 1; i <= 10_000; i++) {
            assertThat(increments(template, 2)).containsExactly(2 * i - 1, 2 * i);
        }

        assertThat(connectionsEverOpened()).isBetween(before, before + 1);
    }

    @Test
    void aPipelineMayExceedTheBudgetAndTheLimitOnReplies() {
        ClientOptions small =
                ClientOptions.builder().maxPipelineResponseBytes(512 * 1024).build();
        StringRedisTemplate limited = new StringRedisTemplate(factory(server.url(), small));
        long before = connectionsEverOpened();

        List<Object> results = increments(limited, 50_000);

        assertThat(results)
                .isEqualTo(
                        IntStream.rangeClosed(1, 50_000).asLongStream().boxed().toList());
        assertThat(connectionsEverOpened()).isEqualTo(before);
    }

    @Test
    void transactionsOfManyThreadsStayApartOnTheSharedConnection() {
        factory = factory(
                server.url(), ClientOptions.builder().maxDirectSockets(0).build());
        long before = connectionsEverOpened();

        IntStream.range(0, 500).parallel().forEach(i -> {
            try (RedisConnection connection = factory.getConnection()) {
                connection.multi();
                connection.stringCommands().incr(b("n"));
                connection.stringCommands().decr(b("n"));
                assertThat(connection.exec()).containsExactly(1L, 0L);
            }
        });

        assertThat(connectionsEverOpened()).isEqualTo(before);
    }

    @Test
    void aFailedPipelineHasEachErrorInItsPlaceAndRunsTheRest() {
        RedisConnection connection = factory.getConnection();
        connection.openPipeline();
        connection.stringCommands().incr(b("n"));
        connection.listCommands().lPop(b("n"));
        connection.multi();
        connection.execute("NOSUCH");
        connection.exec();
        connection.multi();
        connection.stringCommands().incr(b("n"));
        connection.exec();
        connection.stringCommands().incr(b("n"));

        RedisPipelineException failure = (RedisPipelineException) catchThrowable(connection::closePipeline);

        assertThat(failure).hasMessageContaining("WRONGTYPE");
        assertThat(Shown.of(failure.getPipelineResult()))
                .isEqualTo("[1, RedisSystemException, RedisSystemException, [2], 3]");
    }

    @Test
    void aLostConnectionEndsThePipelineAndOutranksAnEarlierError() {
        try (FaultRelay relay = FaultRelay.to(server)) {
            RedisConnection connection =
                    factory(relay.url(), ClientOptions.defaults()).getConnection();
            connection.openPipeline();
            connection.execute("NOSUCH");
            connection.echo(new byte[10_000]);
            connection.multi();
            connection.stringCommands().incr(b("later"));
            connection.exec();
            relay.cutRepliesAfter(1000);

            RedisPipelineException failure = (RedisPipelineException) catchThrowable(connection::closePipeline);

            assertThat(failure).hasCauseInstanceOf(RedisConnectionFailureException.class);
            assertThat(clientFailureIn(failure).mayHaveRun()).isTrue();
            assertThat(Shown.of(failure.getPipelineResult())).isEqualTo("[RedisSystemException]");
            assertThat(template.hasKey("later")).isFalse();
        }
    }

    @Test
    void closingSendsAnOpenPipelineAndDropsAnOpenTransaction() {
        try (RedisConnection connection = factory.getConnection()) {
            connection.openPipeline();
            connection.stringCommands().incr(b("piped"));
            connection.multi();
            connection.stringCommands().incr(b("queued"));
        }

        assertThat(template.keys("*")).containsExactly("piped");
    }

    @Test
    void aRefusedScanOrAClosedCursorLeavesThePipelineOpen() {
        RedisConnection connection = factory.getConnection();
        Cursor<byte[]> earlier = connection.keyCommands().scan(ScanOptions.NONE);
        connection.openPipeline();
        connection.ping();

        assertThatThrownBy(() -> connection.keyCommands().scan(ScanOptions.NONE))
                .isInstanceOf(InvalidDataAccessApiUsageException.class);
        earlier.close();

        assertThat(connection.closePipeline()).containsExactly("PONG");
    }

    @Test
    void aWatchInAPipelineGuardsFromWhenItIsCalled() {
        try (RedisConnection connection = factory.getConnection()) {
            connection.openPipeline();
            connection.stringCommands().incr(b("n"));
            connection.watch(b("n"));
            server.command("INCRBY", "n", "10");
            connection.multi();
            connection.stringCommands().set(b("n"), b("overwritten"));
            connection.exec();

            assertThat(connection.closePipeline()).containsExactly(1L, null);
        }
        assertThat(template.opsForValue().get("n")).isEqualTo("11");
    }

    @Test
    void aReplyThatCannotBeConvertedFailsOnlyItsOwnCall() {
        BlockingSession session = new BlockingSession(factory.client(), factory.pool());
        Command<Reply> increment = Command.of("INCR", "n");
        session.openPipeline();
        session.call(increment, Reply::asList);
        IntStream.range(0, 5000).forEach(i -> session.call(increment, Reply::asLong));

        RedisPipelineException failure = (RedisPipelineException) catchThrowable(session::closePipeline);

        assertThat(failure).hasMessageContaining("INCR ran, but");
        assertThat(failure.getPipelineResult()).hasSize(5001).endsWith(5001L);
    }

    @Test
    void aFailedLoginInAPipelineHasItsErrorInItsPlace() {
        try (RedisConnection connection = factory.getConnection()) {
            connection.openPipeline();
            connection.echo(b("before"));
            connection.execute("AUTH", b("nobody"), b("wrong"));
            connection.stringCommands().incr(b("n"));

            RedisPipelineException failure = (RedisPipelineException) catchThrowable(connection::closePipeline);

            assertThat(failure).hasMessageContaining("WRONGPASS");
            assertThat(failure.getPipelineResult()).hasSize(3).endsWith(1L);
        }
    }

    @Test
    void transactionsSpelledAsRawCommandsWorkToo() {
        try (RedisConnection connection = factory.getConnection()) {
            assertThat(connection.execute("WATCH", b("n"))).isEqualTo("OK");
            connection.execute("multi");
            assertThat(connection.stringCommands().incr(b("n"))).isNull();

            assertThat(connection.execute("EXEC")).isEqualTo(List.of(1L));
            await().until(() -> leased() == 0);
        }
    }

    @Test
    void aSpringTransactionWritesOnCommitAndReadsAtOnce() {
        template.setEnableTransactionSupport(true);
        TransactionTemplate transactions = new TransactionTemplate(new NoResourceTransactions());
        template.opsForValue().set("k", "old");
        long before = connectionsEverOpened();

        transactions.executeWithoutResult(status -> {
            template.opsForValue().set("k", "new");
            increments(template, 2);
            assertThat(template.opsForValue().get("k")).isEqualTo("old");
        });
        transactions.executeWithoutResult(status -> {
            template.opsForValue().set("k", "rolled back");
            status.setRollbackOnly();
        });

        assertThat(template.opsForValue().multiGet(List.of("k", "n"))).containsExactly("new", "2");
        assertThat(connectionsEverOpened()).isEqualTo(before);
    }

    private static List<Object> increments(StringRedisTemplate template, int count) {
        return template.executePipelined((RedisCallback<?>) connection -> {
            IntStream.range(0, count).forEach(i -> connection.stringCommands().incr(b("n")));
            return null;
        });
    }
}
