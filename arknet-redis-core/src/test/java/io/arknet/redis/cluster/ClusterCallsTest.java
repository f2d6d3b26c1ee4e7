package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.RESPONSE_LIMIT;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.Subscription;
import io.arknet.redis.support.NothingLeaks;
import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;

/** Every kind of call, and every way for one to end, on a cluster. */
class ClusterCallsTest extends ClusterScenario {
    private static final String KILOBYTE = "x".repeat(1_000);

    @Test
    void theAsyncAndReactiveViewsSplitAndMergeToo() {
        RedisClient client = connect();
        client.reactive().mset(Map.of("a", "1", "b", "2", "c", "3")).block();

        assertThat(client.async().mget("c", "a", "b").join()).containsExactly("3", "1", "2");
        assertThat(client.reactive().dbsize().block()).isEqualTo(3);
        notRun(UNSUPPORTED_COMMAND, client.async().rename("a", "b"));
        notRun(UNSUPPORTED_COMMAND, client.reactive().rename("a", "b").toFuture());
    }

    @Test
    void aTransactionRunsWhereItsHashTagBelongs() {
        RedisClient client = connect();
        for (String tag : keys) {
            var transaction = client.transaction();
            transaction.ping();
            transaction.mset(Map.of("{" + tag + "}1", "1", "{" + tag + "}2", "text"));
            Queued<Long> count = transaction.incr("{" + tag + "}1");
            transaction.incr("{" + tag + "}2");

            assertThat(transaction.execute().errors()).hasSize(1);
            assertThat(count.get()).isEqualTo(2);
        }
    }

    @Test
    void aScriptIsLoadedOnEachNodeThatNeedsItAlsoAfterAFlush() {
        RedisClient client = connect();
        Script<Long> count = Script.of("return redis.call('INCR', KEYS[1])", Reply::asLong);
        for (long round = 1; round <= 3; round++) {
            for (String key : keys) {
                assertThat(client.sync().eval(count, List.of(key))).isEqualTo(round);
            }
            primaries.get(1).command("SCRIPT", "FLUSH");
        }
        var pipeline = client.pipeline();
        List<Queued<Long>> counts =
                keys.stream().map(key -> pipeline.eval(count, List.of(key))).toList();
        pipeline.execute();

        assertThat(counts).extracting(Queued::get).containsExactly(4L, 4L, 4L);
        notRun(UNSUPPORTED_COMMAND, () -> client.sync().eval(count, keys));
    }

    @ParameterizedTest
    @ValueSource(strings = {"RENAME a b", "SORT a STORE b", "GEORADIUS a 0 0 1 km STORE b", "BLPOP a b 0"})
    void keysInSeveralSlotsFailTheWholePipelineUnsent(String line) {
        RedisClient client = connect();

        notRun(
                UNSUPPORTED_COMMAND,
                () -> client.callAll(List.of(Command.of("SET", "c", "v"), Command.of(line.split(" ")))));
        assertThat(client.sync().dbsize()).isZero();
    }

    @Test
    void theLimitOnAReplyHoldsForEachMergedReply() {
        RedisClient client = connect(options -> options.responseLimits(
                limits -> limits.maxMessageBytes(2_500).maxBulkBytes(2_000).maxLineBytes(500)));
        client.sync().mset(onEveryPrimary(KILOBYTE));
        client.sync().set("{a}large", KILOBYTE.repeat(3));

        assertThat(mayHaveRun(RESPONSE_LIMIT, () -> client.sync().mget(keys)))
                .hasMessageContaining("max_message_bytes");
        mayHaveRun(RESPONSE_LIMIT, () -> client.sync().get("{a}large"));
        mayHaveRun(RESPONSE_LIMIT, () -> client.sync().mget("b", "{a}large"));
        assertThat(client.callAll(Collections.nCopies(5, Command.of("MGET", "a", "b"))))
                .hasSize(5)
                .noneMatch(Reply::isError);
        awaitEmptyBudget(client);
    }

    @Test
    void mergedRepliesCountAgainstThePipelinesLimit() {
        RedisClient client = connect(options -> options.maxPipelineResponseBytes(5_000));
        client.sync().mset(onEveryPrimary(KILOBYTE));

        assertThat(mayHaveRun(
                        RESPONSE_LIMIT, () -> client.callAll(Collections.nCopies(10, Command.of("MGET", "a", "b")))))
                .hasMessageContaining("max_pipeline_response_bytes");
        assertThat(client.sync().get("a")).isEqualTo(KILOBYTE);
    }

    @Test
    void aPipelineThatTimesOutOnOneNodeKeepsTheOthersResults() {
        RedisClient client = connect();
        var pipeline = client.pipeline().withTimeout(Duration.ofMillis(700));
        List<Queued<Long>> counts = keys.stream().map(pipeline::incr).toList();
        primaries.get(1).freeze();

        mayHaveRun(TIMEOUT, pipeline::execute);
        assertThat(counts.get(0).get()).isOne();
        assertThat(counts.get(2).get()).isOne();
        mayHaveRun(TIMEOUT, counts.get(1)::get);
        primaries.get(1).thaw();
        awaitEmptyBudget(client);
    }

    @Test
    void aCancelledCallSaysWhetherItWasWritten() {
        cluster.version().assume("Redis 6.2", "CLIENT PAUSE WRITE");
        RedisClient client = connect();
        primaries.get(1).command("CLIENT", "PAUSE", "30000", "WRITE");
        RedisFuture<Long> written = client.async().incr("c");
        RedisFuture<Long> unwritten;
        try {
            awaitBlocked(primaries.get(1), 1);
            await().until(() -> !client.status().cluster().unreachableNodes().isEmpty());
            unwritten = client.async().incr("c");
            notRun(
                    TIMEOUT,
                    () -> client.sync().withTimeout(Duration.ofMillis(20)).incr("c"));
            written.cancel(false);
            unwritten.cancel(false);
        } finally {
            primaries.get(1).command("CLIENT", "UNPAUSE");
        }

        assertThat(written.mayHaveRun()).isTrue();
        assertThat(unwritten.mayHaveRun()).isFalse();
        assertThat(client.sync().get("c")).isEqualTo("1");
        awaitEmptyBudget(client);
    }

    @Test
    void subscribingCompletesThoughTheSharedConnectionToItsNodeIsLostMeanwhile() {
        RedisClient client = connect();
        client.pubSub().subscribe(message -> {}, "first");
        List<RedisFuture<Subscription<String>>> calls = new ArrayList<>();
        CompletableFuture<Void> killing = CompletableFuture.runAsync(() -> primaries.forEach(primary -> {
            primary.command("CLIENT", "KILL", "TYPE", "normal");
            await().pollDelay(Duration.ofMillis(50)).until(() -> client.status().connected());
        }));

        while (!killing.isDone()) {
            calls.add(client.pubSub().subscribeAsync(message -> {}, "news" + calls.size()));
            LockSupport.parkNanos(200_000);
        }

        killing.join();
        await().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
    }

    @Test
    void aCancelledBlockingCommandLeavesItsNodeAndTakesNothing() {
        RedisClient client = connect();
        var future = client.async().blpop(Duration.ZERO, "b");
        Disposable subscription = client.reactive().blpop(Duration.ZERO, "c").subscribe();
        awaitBlocked(primaries.get(0), 1);
        awaitBlocked(primaries.get(1), 1);

        future.cancel(false);
        subscription.dispose();

        primaries.forEach(primary -> awaitBlocked(primary, 0));
        awaitEmptyBudget(client);
        client.sync().rpush("b", "job");
        assertThat(client.sync().llen("b")).isOne();
    }

    @Test
    void closeAndWaitLetsAcceptedCallsFinishAndEndsBlockingOnes() {
        cluster.version().assume("Redis 7.0", "SSUBSCRIBE");
        RedisClient client = connect();
        var blocked = client.async().blpop(Duration.ZERO, "{a}list");
        client.pubSub().ssubscribe(message -> {}, "a", "b", "c");
        awaitBlocked(primaries.get(2), 1);
        primaries.get(1).freeze();
        var split = client.async().mset(onEveryPrimary("1"));
        var single = client.async().incr("c");

        OtherThread<Object> closing = OtherThread.runs(() -> client.closeAndWait(Duration.ofSeconds(30)))
                .untilItWaits();

        mayHaveRun(CLOSED, blocked);
        notRun(CLOSED, () -> client.sync().get("a"));
        primaries.get(1).thaw();
        assertThat(closing).succeedsWithin(Duration.ofSeconds(10));
        split.join();
        assertThat(single.join()).isEqualTo(2);
        assertThat(NothingLeaks.libraryThreads()).isEmpty();
        awaitNoConnections();
    }

    @Test
    void closeAndWaitLetsAPipelineLargerThanTheBudgetFinish() {
        RedisClient client = connect(options -> options.maxPendingCommands(8));
        var pipeline = client.pipeline();
        List<Queued<Long>> counts = IntStream.range(0, 600)
                .mapToObj(i -> pipeline.incr(keys.get(i % 3)))
                .toList();
        primaries.get(1).freeze();
        var running = OtherThread.calls(pipeline::execute).untilItWaits();

        OtherThread<Object> closing = OtherThread.runs(client::closeAndWait).untilItWaits();
        primaries.get(1).thaw();

        assertThat(closing).succeedsWithin(Duration.ofSeconds(20));
        assertThat(running).succeedsWithin(Duration.ofSeconds(20));
        assertThat(counts.subList(597, 600)).extracting(Queued::get).containsOnly(200L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closingFailsWhatAFrozenNodeHolds(boolean withGrace) {
        RedisClient client = connect();
        primaries.get(1).freeze();
        var split = client.async().mset(onEveryPrimary("v"));
        await().until(() -> primaries.get(0).command("GET", "b") != null);

        if (withGrace) {
            client.closeAndWait(BRIEFLY);
        } else {
            client.close();
        }

        mayHaveRun(CLOSED, split);
        awaitEmptyBudget(client);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void closingBeforeTheFirstMapFailsEverythingAsNotRun(boolean withGrace) {
        cluster.servers().get(0).freeze();
        RedisClient client = clients.track(RedisClient.start(target().build(), ClientOptions.defaults()));
        List<Future<?>> calls = List.of(
                client.async().mget(keys),
                client.async().blpop(Duration.ZERO, "a"),
                client.pubSub().subscribeAsync(message -> {}, "news"),
                client.firstConnection());

        if (withGrace) {
            client.closeAndWait(BRIEFLY);
        } else {
            client.close();
        }

        calls.forEach(call -> notRun(CLOSED, call));
    }

    @Test
    void closeAndWaitLetsCallsFromBeforeTheFirstMapFinish() {
        cluster.servers().get(0).freeze();
        RedisClient client = clients.track(RedisClient.start(target().build(), ClientOptions.defaults()));
        var count = client.async().incr("a");

        OtherThread<Object> closing = OtherThread.runs(client::closeAndWait).untilItWaits();
        cluster.servers().get(0).thaw();

        assertThat(count.join()).isOne();
        assertThat(closing).succeedsWithin(Duration.ofSeconds(5));
    }
}
