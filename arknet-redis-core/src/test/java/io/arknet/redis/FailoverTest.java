package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary becomes a replica, and its name comes to lead to another server. */
class FailoverTest extends FaultScenario {
    @ParameterizedTest
    @EnumSource
    void aRefusedWriteRunsOnceOnTheNewPrimary(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        demote();
        moveName();

        assertThat(client.sync().incr("n")).isOne();

        assertThat(errors("READONLY")).isPositive();
        assertThat(successor().command("GET", "n")).isEqualTo("1");
        await().until(() -> relay().openConnections() == 1);
    }

    @Test
    void aBlockingWriteWaitsForTheNameToMoveWhileReadsCarryOn() throws Exception {
        RedisClient client = connectRelayed();
        demote();
        var write = blocked(() -> client.sync().incr("n"));
        awaitErrors("READONLY", 1);

        assertThat(client.sync().get("n")).isNull();
        moveName();

        assertThat(write.get()).isOne();
    }

    @Test
    void theNameIsLookedUpAgainButAtMostTwiceASecond() {
        AtomicInteger lookups = new AtomicInteger();
        var loopback = resolver;
        resolver = name -> {
            lookups.incrementAndGet();
            return loopback.resolve(relay().host());
        };
        RedisClient client = connect(relayed().host("localhost"), patient());
        demote();
        long start = System.nanoTime();

        var write = client.async().incr("n");
        await().until(() -> lookups.get() >= 3);

        assertThat(lookups.get()).isLessThanOrEqualTo(2 + halfSecondsSince(start));
        assertThat(client.status().connected()).isTrue();
        assertThat(write).isNotDone();
    }

    @Test
    void aRefusalNearTheDeadlineIsFinalSoThatTheCallIsKnownNotToHaveRun() {
        AtomicLong deadline = new AtomicLong();
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                long left = deadline.getAndSet(0) - io.now();
                io.skipFromWithin(ofNanos(Math.max(0, left - ofMillis(80).toNanos())));
                context.fireChannelRead(input);
            }
        };
        RedisClient client = connectRelayed();
        demote();
        server().freeze();
        var write = written(client.async().incr("n"));
        deadline.set(io.now() + PATIENCE.toNanos());

        server().thaw();

        assertReadOnly(notRun(SERVER_ERROR, write));
    }

    @Test
    void aRefusedWriteThatIsCancelledWhileItWaitsNeverRuns() {
        RedisClient client = connectRelayed();
        demote();
        var write = client.async().incr("n");
        awaitErrors("READONLY", 1);

        write.cancel(false);
        moveName();

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void asyncWritesThatAreAllRefusedKeepTheirOrderAheadOfLaterOnes() {
        RedisClient client = connectRelayed();
        List<String> values =
                IntStream.range(0, 400).mapToObj(Integer::toString).toList();
        List<RedisFuture<Long>> writes = new ArrayList<>();
        demote();

        values.subList(0, 200).forEach(value -> writes.add(client.async().rpush("log", value)));
        awaitErrors("READONLY", 200);
        moveName();
        values.subList(200, 399).forEach(value -> writes.add(client.async().rpush("log", value)));
        client.sync().rpush("log", "399");

        assertThat(writes).allMatch(write -> write.isDone() && !write.isCompletedExceptionally());
        assertThat(successor().command("LRANGE", "log", "0", "-1")).isEqualTo(values);
    }

    @Test
    void anAsyncWriteFailsAsNotRunOnceALaterCommandHasOvertakenIt() {
        RedisClient client = connectRelayed();
        demote();

        var write = client.async().incr("n");
        assertThat(client.sync().get("n")).isNull();

        assertReadOnly(notRun(SERVER_ERROR, write));
        moveName();
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void anAsyncWriteFailsAsNotRunIfTheOutcomeOfALaterCommandIsLost() {
        RedisClient client = connectRelayed();
        demote();
        server().freeze();
        var write = client.async().incr("n");
        var later = written(client.async().incr("n"));
        relay().cutRepliesAfter("-READONLY You can't write against a read only replica.\r\n".length());

        server().thaw();

        assertReadOnly(notRun(SERVER_ERROR, write));
        mayHaveRun(DISCONNECTED, later);
    }

    @ParameterizedTest
    @EnumSource
    void aPipelineThatWasRefusedWholeGoesAgain(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        demote();
        moveName();

        assertThat(client.callAll(commands("INCR n", "INCR n")))
                .map(Reply::asLong)
                .containsExactly(1L, 2L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPipelineOfWhichAnyPartRanDoesNotGoAgain(boolean readFirst) {
        RedisClient client = connectRelayed();
        demote();
        moveName();

        List<Reply> replies = client.callAll(readFirst ? commands("GET n", "INCR n") : commands("INCR n", "GET n"));

        assertThat(replies.get(readFirst ? 1 : 0)).isInstanceOf(Reply.ErrorReply.class);
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aPipelineLargerThanTheBudgetRunsOnceAndInOrderOnTheNewPrimary() {
        RedisClient client = connect(relayed(), patient().maxPendingCommands(8));
        demote();
        moveName();

        List<Reply> replies = client.callAll(Collections.nCopies(20, command("INCR n")));

        assertThat(replies)
                .map(Reply::asLong)
                .isEqualTo(LongStream.rangeClosed(1, 20).boxed().toList());
        assertThat(errors("READONLY")).isPositive();
    }

    @ParameterizedTest
    @EnumSource
    void aTransactionThatWasDiscardedGoesAgainWithItsScripts(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        demote();
        moveName();
        var transaction = client.transaction();
        Queued<Reply> first = transaction.eval("return redis.call('INCR', KEYS[1])", List.of("n"));
        Queued<Long> second = transaction.incr("n");

        assertThat(transaction.execute().errors()).isEmpty();

        assertThat(List.of(first.get().asLong(), second.get())).containsExactly(1L, 2L);
    }

    @Test
    void aScriptIsNotTriedAgainButItsErrorLeadsToTheNewPrimary() {
        RedisClient client = connectRelayed();
        Script<Long> increment = Script.of("return redis.call('INCR', KEYS[1])", Reply::asLong);
        demote();
        moveName();

        assertReadOnly(mayHaveRun(SERVER_ERROR, () -> client.sync().eval(increment, List.of("n"))));

        await().until(() -> !client.call("INFO", "replication").asString().contains("role:slave"));
        assertThat(client.sync().eval(increment, List.of("n"))).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"READONLY", "LOADING", "MASTERDOWN"})
    void aScriptThatWritesAndThenImitatesARefusalRunsOnce(String prefix) {
        RedisClient client = connectRelayed();
        String source = "redis.call('INCR', KEYS[1]) return redis.error_reply(ARGV[1])";

        mayHaveRun(SERVER_ERROR, () -> client.sync().eval(Script.of(source), List.of("n"), prefix + " not really"));
        client.callAll(List.of(Command.of("EVAL", source, "1", "n", prefix + " not really")));

        assertThat(server().command("GET", "n")).isEqualTo("2");
    }

    @ParameterizedTest
    @EnumSource
    void aBlockingPopOnAnOldConnectionMovesToTheNewPrimary(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        client.sync().rpush("jobs", "old");
        client.sync().blpop(Duration.ZERO, "jobs");
        demote();
        moveName();
        successor().command("RPUSH", "jobs", "new");

        assertThat(client.sync().blpop(Duration.ZERO, "jobs").value()).isEqualTo("new");
    }

    @Test
    void aPopThatIsBlockedAtTheDemotionIsEndedByTheServer() {
        var pop = connectRelayed().async().blpop(Duration.ZERO, "jobs");
        awaitBlockedClients(1);

        demote();

        assertThat(notRun(SERVER_ERROR, pop)).hasMessageContaining("UNBLOCKED");
    }

    @ParameterizedTest
    @EnumSource
    void someoneWhoConnectsToAReplicaOnPurposeJustGetsTheError(Protocol protocol) {
        demote();
        RedisClient client = connectRelayed(protocol);

        assertReadOnly(notRun(SERVER_ERROR, () -> client.sync().incr("n")));
        assertReadOnly(notRun(SERVER_ERROR, client.async().incr("n")));
        assertReadOnly(notRun(SERVER_ERROR, () -> client.sync().blpop(Duration.ZERO, "jobs")));
        assertThat(client.sync().get("n")).isNull();
    }

    @Test
    void aClientThatStartedOnAReplicaLooksAgainOnlyAfterHalfAMinute() {
        demote();
        RedisClient client = connectRelayed();
        moveName();
        client.call("INCR", "n");
        client.call("INCR", "n");
        assertThat(relay().connections()).isOne();

        io.skip(ofSeconds(30));

        await().until(() -> !(client.call("INCR", "n") instanceof Reply.ErrorReply));
    }

    @Test
    void aClientThatMayNotReconnectGetsTheError() {
        RedisClient client = connect(relayed(), patient().reconnect(false));
        demote();
        moveName();

        assertReadOnly(notRun(SERVER_ERROR, () -> client.sync().incr("n")));
        assertThat(relay().connections()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aLeaseGetsTheErrorAndThePoolDropsEveryOldConnection(Protocol protocol) {
        RedisPool pool = pool(relayed().protocol(protocol), poolOptions());
        Lease lease = clients.acquire(pool);
        idOfIdleConnection(pool);
        demote();
        moveName();

        assertReadOnly(notRun(SERVER_ERROR, () -> lease.sync().incr("n")));
        lease.release();

        assertThat(clients.acquire(pool).sync().incr("n")).isOne();
        assertThat(clients.acquire(pool).sync().incr("n")).isEqualTo(2);
    }

    @Test
    void aPoolReconnectsAtMostTwiceASecondUntilTheNameMoves() {
        RedisPool pool = pool(relayed(), poolOptions().maxConnections(1));
        idOfIdleConnection(pool);
        demote();
        long start = System.nanoTime();

        for (int i = 0; i < 50; i++) {
            assertThat(writesOnALease(pool)).isFalse();
        }

        assertThat(relay().connections()).isBetween(2, 2 + halfSecondsSince(start));
        moveName();
        io.skip(ofSeconds(1));
        await().until(() -> writesOnALease(pool));
    }

    @Test
    void aPoolThatIsMeantForAReplicaKeepsItsConnections() {
        demote();
        RedisPool pool = pool(relayed(), poolOptions().maxConnections(1));

        assertThat(List.of(writesOnALease(pool), writesOnALease(pool))).containsOnly(false);

        assertThat(relay().connections()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aClientThatOnlyPublishesFindsTheNewPrimary(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        List<Object> heard = subscribe(clients.connect(successor().url()), "news");
        demote();
        moveName();

        assertThat(client.sync().publish("news", "to the replica")).isZero();
        io.skip(ofSeconds(1));

        await().until(() -> client.sync().publish("news", "to the primary") == 1);
        await().untilAsserted(() -> assertThat(heard).contains("to the primary"));
    }

    @ParameterizedTest
    @EnumSource
    void aClientThatOnlySubscribesMovesToTheNewPrimary(Protocol protocol) {
        List<Object> heard = subscribe(connectRelayed(protocol), "news");
        int greetings = figure("commandstats", "cmdstat_hello:calls=");
        io.skip(HEARTBEAT); // Under RESP2, only this shows the client that it had a primary.
        await().until(() -> figure("commandstats", "cmdstat_hello:calls=") > greetings);
        demote();
        moveName();

        io.skip(HEARTBEAT);

        await().until(() -> heard.contains(Gap.Reason.RECONNECTED));
        assertThat(successor().command("PUBLISH", "news", "hello")).isEqualTo(1L);
        await().untilAsserted(() -> assertThat(heard).containsExactly(Gap.Reason.RECONNECTED, "hello"));
    }

    @ParameterizedTest
    @EnumSource
    void readonlyInsideExecLeadsToTheNewPrimary(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        demote();
        moveName();
        var transaction = client.transaction();
        transaction.eval("return redis.call('INCR', KEYS[1])", List.of("n"));

        assertThat(transaction.execute().errors()).singleElement().satisfies(FailoverTest::assertReadOnly);

        await().until(() -> client.call("INFO", "replication").asString().contains("role:master"));
        assertThat(successor().command("GET", "n")).isNull();
    }

    @Test
    void aClientThatOnlyReadsFindsTheNewPrimaryAtItsNextHeartbeat() {
        RedisClient client = connectRelayed();
        demote();
        moveName();
        assertThat(client.call("INFO", "replication").asString()).contains("role:slave");

        io.skip(HEARTBEAT);

        await().until(() -> client.call("INFO", "replication").asString().contains("role:master"));
    }

    private static boolean writesOnALease(RedisPool pool) {
        try (Lease lease = pool.acquire()) {
            return !(lease.call("INCR", "n") instanceof Reply.ErrorReply);
        }
    }

    private static int halfSecondsSince(long start) {
        return (int) ofNanos(System.nanoTime() - start).dividedBy(ofMillis(500));
    }

    private static void assertReadOnly(RedisException failure) {
        assertThat(((ServerException) failure).prefix()).isEqualTo("READONLY");
    }
}
