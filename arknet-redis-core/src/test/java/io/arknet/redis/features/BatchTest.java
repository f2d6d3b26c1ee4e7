package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.management.ThreadMXBean;
import io.arknet.redis.BatchResult;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.internal.status.DefaultBatchResult;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Typed pipelines, and what they have in common with transactions. */
class BatchTest extends FeatureTest {
    @Test
    void oneCommandsErrorLeavesTheOthersTheirResults() {
        var pipeline = client.pipeline();
        pipeline.set("k", "text");
        Queued<Long> wrong = pipeline.llen("k");
        Queued<String> value = pipeline.get("k");

        BatchResult result = pipeline.execute();

        RedisException error = mayHaveRun(SERVER_ERROR, wrong::get);
        assertThat(result.errors()).containsExactly(error);
        assertThatThrownBy(result::throwFirstError).isSameAs(error);
        assertThat(value.get()).isEqualTo("text");
    }

    @Test
    void aBatchSendsNothingUntilExecutedAndIsExecutedOnce() {
        var pipeline = client.pipeline();
        Queued<Long> count = pipeline.incr("n");
        assertThat(redis.get("n")).isNull();
        assertThatIllegalStateException().isThrownBy(count::get);

        pipeline.execute();

        assertThatIllegalStateException().isThrownBy(pipeline::execute);
        assertThatIllegalStateException().isThrownBy(() -> pipeline.incr("n"));
        assertThat(redis.get("n")).isEqualTo("1");
    }

    @Test
    void anEmptyBatchSucceeds() {
        BatchResult nothing = new DefaultBatchResult(false, List.of());

        assertThat(client.pipeline().execute()).isEqualTo(nothing);
        assertThat(client.pipeline().executeAsync().join()).isEqualTo(nothing);
        assertThat(client.transaction().execute()).isEqualTo(nothing);
    }

    @Test
    void aFailedPipelineKeepsTheResultsThatCameBeforeTheFailure() {
        var pipeline = client.pipeline();
        Queued<Long> answered = pipeline.incr("n");
        Queued<?> unanswered = pipeline.blpop(Duration.ZERO, "jobs");
        RedisFuture<BatchResult> outcome = pipeline.executeAsync();
        await().ignoreException(IllegalStateException.class).until(() -> answered.get() == 1);

        outcome.cancel(false);

        assertThat(answered.get()).isEqualTo(1);
        mayHaveRun(CANCELLED, unanswered::get);
    }

    @Test
    void aBatchAbandonedThroughItsFutureTellsEachCommandThatItMayHaveRun() {
        var pipeline = client.pipeline();
        Queued<?> pop = pipeline.blpop(Duration.ZERO, "jobs");
        RedisFuture<BatchResult> outcome = pipeline.executeAsync();
        awaitBlocked(1);
        assertThatIllegalStateException().isThrownBy(pop::get);

        assertThat(outcome.orTimeout(1, MILLISECONDS)).failsWithin(LONG);

        mayHaveRun(CANCELLED, pop::get);
    }

    @Test
    void everyKindOfBatchMayBeLargerThanTheBudget() {
        RedisClient small = connect(options -> options.maxPendingCommands(8));
        List<RedisBatch<String, String>> batches =
                List.of(small.pipeline(), small.transaction(), small.pipeline(), small.transaction());
        List<Queued<Long>> counts = batches.stream()
                .flatMap(batch -> IntStream.range(0, 25).mapToObj(i -> batch.incr("n")))
                .toList();

        var unused = List.of(batches.get(0).executeAsync(), batches.get(1).executeAsync());
        batches.get(2).execute();
        batches.get(3).execute();

        assertThat(counts)
                .map(Queued::get)
                .isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
    }

    @Test
    void aPipelineOf200000CommandsWorksOnDefaultOptionsAtProportionalCost() {
        bytesAllocatedPerCommand(20_000); // Loads the classes.

        long small = bytesAllocatedPerCommand(20_000);
        long large = bytesAllocatedPerCommand(200_000);

        assertThat(large).isPositive().isLessThan(small * 3 / 2).isLessThan(1000);
    }

    private long bytesAllocatedPerCommand(int commands) {
        redis.del("n");
        long before = allocatedBytes();
        var pipeline = client.pipeline();
        List<Queued<Long>> counts =
                IntStream.range(0, commands).mapToObj(i -> pipeline.incr("n")).toList();
        BatchResult result = pipeline.execute();
        long allocated = allocatedBytes() - before;

        assertThat(result.errors()).isEmpty();
        assertThat(IntStream.range(0, commands).filter(i -> counts.get(i).get() != i + 1))
                .isEmpty();
        return allocated / commands;
    }

    @SuppressWarnings("deprecation") // Thread.getId, whose successor Java 17 lacks.
    private static long allocatedBytes() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        return threads.getCurrentThreadAllocatedBytes()
                + Thread.getAllStackTraces().keySet().stream()
                        .filter(FeatureTest::isIoThread)
                        .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.getId()))
                        .sum();
    }
}
