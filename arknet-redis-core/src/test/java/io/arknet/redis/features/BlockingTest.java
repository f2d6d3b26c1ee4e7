package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.BatchResult;
import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BlockingTest extends FeatureTest {
    private static final Duration FOR_EVER = Duration.ZERO;
    private static final KeyValue<String, String> JOB = new KeyValue<>("jobs", "job");

    @Test
    void aBlpopThatGetsItsElementAfter7SecondsSucceedsOnDefaultOptionsWhileOtherCallsAreAnswered() throws Exception {
        var pop = OtherThread.calls(() -> redis.blpop(Duration.ofSeconds(40), "jobs"));
        awaitBlocked(1);

        await().pollInterval(SHORT)
                .during(Duration.ofSeconds(7))
                .atMost(LONG)
                .until(() -> redis.incr("n") > 0 && !pop.isDone());
        redis.rpush("jobs", "job");

        assertThat(pop.get()).isEqualTo(JOB);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "BLPOP k 0",
                "brpop k 0",
                "BRPOPLPUSH k d 0",
                "BLMOVE k d LEFT RIGHT 0",
                "BLMPOP 0 1 k LEFT",
                "BZPOPMIN k 0",
                "BZPOPMAX k 0",
                "BZMPOP 0 1 k MIN",
                "XREAD COUNT 1 block 0 STREAMS s $",
                "XREADGROUP GROUP streams c BLOCK 0 STREAMS s >"
            })
    void aRawBlockingCommandHoldsUpNobodyAndCancellingItEndsTheBlock(String line) {
        client.call("XGROUP", "CREATE", "s", "streams", "$", "MKSTREAM");
        RedisFuture<Reply> blocked = client.callAsync(line.split(" "));
        awaitBlocked(1);
        assertThat(redis.incr("n")).isEqualTo(1);

        blocked.cancel(false);

        mayHaveRun(CANCELLED, blocked);
        awaitBlocked(0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"XREAD STREAMS block 0", "XREADGROUP GROUP block 0 STREAMS block >"})
    void aStreamReadWithoutBlockStaysOnTheSharedConnection(String line) {
        client.call("XGROUP", "CREATE", "block", "block", "$", "MKSTREAM");

        assertThat(client.call(line.split(" ")).isNull()).isTrue();

        awaitConnections(1);
    }

    @Test
    void aUsersCommandThatSaysThatItBlocksGetsAConnectionOfItsOwn() {
        Command<Long> id = Command.builder("CLIENT").arg("ID").blocksFor(LONG).build(Reply::asLong);

        assertThat(redis.call(id)).isNotEqualTo(client.call("CLIENT", "ID").asLong());
    }

    @Test
    void aPipelineWithABlockingCommandMovesWholeAndKeepsItsOrder() {
        var pipeline = client.pipeline();
        pipeline.incr("n");
        Queued<KeyValue<String, String>> job = pipeline.blpop(FOR_EVER, "jobs");
        Queued<Long> after = pipeline.incr("n");
        RedisFuture<BatchResult> outcome = pipeline.executeAsync();
        awaitBlocked(1);

        assertThat(redis.incr("n")).isEqualTo(2);
        redis.rpush("jobs", "job");

        outcome.join();
        assertThat(job.get()).isEqualTo(JOB);
        assertThat(after.get()).isEqualTo(3);
    }

    @Test
    void theDeadlineIsTheBlockTimePlusCommandTimeoutAndThereIsNoneForEver() {
        RedisClient hasty = connect(options -> options.commandTimeout(Duration.ofMillis(300)));
        var forEver = hasty.async().blpop(FOR_EVER, "jobs");
        awaitBlocked(1);

        whileFrozen(() -> {
            long start = System.nanoTime();
            RedisException failure = catchThrowableOfType(
                    RedisException.class, () -> hasty.sync().blpop(Duration.ofMillis(200), "other"));
            assertThat(failure.code()).isEqualTo(TIMEOUT);
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(500));
        });

        redis.rpush("jobs", "job");
        assertThat(forEver.join()).isEqualTo(JOB);
    }

    @Test
    void whenTheBlockTimeRunsOutTheResultIsNullAndTheConnectionIsUsedAgain() {
        assertThat(redis.blpop(Duration.ofMillis(1), "jobs")).isNull();
        List<String> first = poppingConnections();

        for (int i = 0; i < 20; i++) {
            redis.rpush("jobs", "job");
            assertThat(redis.blpop(LONG, "jobs")).isEqualTo(JOB);
        }

        assertThat(poppingConnections()).hasSize(1).isEqualTo(first);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TRANSACTION")
    void aViewsTimeoutCutsABlockShortAndTakesNoElement(View view) {
        RedisException failure = catchThrowableOfType(
                RedisException.class, () -> view.run(client, SHORT, Command.of("BLPOP", "jobs", "0")));

        assertThat(failure.code()).isEqualTo(TIMEOUT);
        assertThatNobodyTakesTheNextJob();
    }

    @Test
    void cancellingEndsTheBlockWithoutADrainAndTakesNoElement() {
        var pop = connect(options -> options.drainTimeout(Duration.ofHours(1)))
                .async()
                .blpop(FOR_EVER, "jobs");
        awaitBlocked(1);

        pop.cancel(false);

        assertThatNobodyTakesTheNextJob();
    }

    @Test
    void interruptingABlockedCallerCancelsInTheSameWay() {
        var pop = OtherThread.calls(() -> redis.blpop(FOR_EVER, "jobs"));
        awaitBlocked(1);

        pop.interrupt();

        mayHaveRun(CANCELLED, pop);
        assertThatNobodyTakesTheNextJob();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shutdownDoesNotWaitOutTheBlock(boolean graceful) {
        var pop = client.async().blpop(FOR_EVER, "jobs");
        awaitBlocked(1);

        if (graceful) {
            client.closeAndWait(Duration.ofHours(1));
            notRun(CLOSED, pop);
        } else {
            client.close();
            mayHaveRun(CLOSED, pop);
        }

        notRun(CLOSED, () -> redis.blpop(FOR_EVER, "jobs"));
        awaitConnections(0);
    }

    @Test
    void anOutageFailsWhatWasBlockedAndWhatComesDuringItWaitsForTheServer() {
        var cutOff = client.async().blpop(FOR_EVER, "jobs");
        awaitBlocked(1);

        server.stop();
        RedisFuture<?> patient;
        try {
            mayHaveRun(DISCONNECTED, cutOff);
            patient = client.async().blpop(FOR_EVER, "jobs");
            notRun(TIMEOUT, () -> redis.withTimeout(SHORT).blpop(FOR_EVER, "jobs"));
        } finally {
            server.start();
        }

        server.command("RPUSH", "jobs", "job", "spare");
        assertThat(patient.join()).isEqualTo(JOB);
        assertThat(server.command("LLEN", "jobs")).isEqualTo(1L);
    }

    @Test
    void manyConsumersBlockAtOnceAndEachGetsItsOwnElement() {
        List<String> jobs = IntStream.range(0, 60).mapToObj(i -> "job" + i).toList();
        var pops =
                jobs.stream().map(job -> client.async().blpop(FOR_EVER, "jobs")).toList();
        awaitBlocked(60);

        redis.rpush("jobs", jobs);

        assertThat(pops.stream().map(pop -> pop.join().value())).containsExactlyInAnyOrderElementsOf(jobs);
        awaitConnections(61);
    }

    @Test
    void consumersHaveABudgetOfTheirOwnAndSoStarveNeitherCallsNorThePool() {
        RedisClient small = connect(options -> options.maxPendingCommands(2).maxQueuedBytes(0));
        RedisPool pool = clients.pool(server.url(), options -> options.maxConnections(1));
        var pops = List.of(small.async().blpop(FOR_EVER, "jobs"), small.async().blpop(FOR_EVER, "jobs"));
        awaitBlocked(2);

        notRun(QUEUE_FULL, small.async().blpop(FOR_EVER, "jobs"));
        assertThat(small.async().incr("n").join()).isEqualTo(1);
        clients.acquire(pool).sync().rpush("jobs", "job", "job");

        assertThat(pops.stream().map(RedisFuture::join)).containsExactly(JOB, JOB);
    }

    @Test
    void aTypedStreamReadThatBlocksHoldsUpNobody() {
        var read = client.async().xread(XReadOptions.all().withBlock(FOR_EVER), StreamOffset.newEntries("s"));
        awaitBlocked(1);

        StreamId id = redis.xadd("s", "field", "value");

        assertThat(read.join()).extracting(StreamEntry::id).containsExactly(id);
    }

    @Test
    void aBlockingConnectionHasTheClientsDatabase() {
        RedisClient other = clients.connect(server.url() + "/3");
        other.sync().rpush("jobs", "job");

        assertThat(other.sync().blpop(LONG, "jobs")).isEqualTo(JOB);
    }

    private void assertThatNobodyTakesTheNextJob() {
        redis.ping(); // So that the server has read a pop that was written at the last moment.
        awaitBlocked(0);
        redis.rpush("jobs", "job");
        await().untilAsserted(() -> assertThat(redis.llen("jobs")).isEqualTo(1));
    }

    private List<String> poppingConnections() {
        return client.call("CLIENT", "LIST")
                .asString()
                .lines()
                .filter(line -> line.contains("cmd=blpop"))
                .map(line -> line.substring(0, line.indexOf(' ')))
                .toList();
    }
}
