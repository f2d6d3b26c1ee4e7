package io.arknet.redis;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.support.NothingLeaks;
import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class CompletionExecutorTest extends ClientScenario {
    private final BlockingQueue<Runnable> completions = new LinkedBlockingQueue<>();

    @Test
    void resultsAndFailuresArriveOnTheExecutorWhereACallbackMayBlock() throws Exception {
        RedisClient client = connect(options().completionExecutor(completions::add));
        server().freeze();
        var result =
                client.async().set("k", "text").thenApply(done -> client.sync().get("k"));
        var failure = client.async().incr("k");
        server().thaw();

        await().until(() -> completions.size() == 2);
        assertThat(List.of(result, failure)).noneMatch(Future::isDone);
        completions.take().run();
        completions.take().run();

        assertThat(result).isCompletedWithValue("text");
        mayHaveRun(SERVER_ERROR, failure);
    }

    @Test
    void cancellingCompletesTheCallerAtOnceAndTheCallIsNeverWritten() {
        RedisClient client = connect(options().completionExecutor(completions::add));

        io.whileHeld(() -> {
            var call = client.async().incr("n");
            assertThat(call.cancel(false)).isTrue();
            assertThat(call).isCancelled();
            assertThat(call.mayHaveRun()).isFalse();
        });

        assertThat(client.sync().incr("n")).isOne();
        assertThat(completions).isEmpty();
    }

    @Test
    void aResultThatTheExecutorHasDiscardedIsStillDeliveredToWhoeverGivesUp() {
        AtomicBoolean discarded = new AtomicBoolean();
        RedisClient client = connect(options().completionExecutor(task -> discarded.set(true)));
        server().freeze(); // A call that has ended before it returns bypasses the executor.
        var call = client.async().blpop(Duration.ofMillis(50), "empty");
        server().thaw();
        await().untilTrue(discarded);

        assertThat(call.cancel(false)).isFalse();

        assertThat(call).isCompletedWithValue(null);
        client.close();
    }

    @Test
    void anExecutorThatRejectsLosesNoResult() {
        RedisClient client = connect(options().completionExecutor(task -> {
            throw new RejectedExecutionException("full");
        }));
        server().freeze();
        var onIoThread = client.async().incr("n").thenApply(count -> IoThread.isCurrent());

        server().thaw();

        await().until(onIoThread::isDone);
        assertThat(onIoThread).isCompletedWithValue(true);
    }

    @Test
    void closeAndWaitWaitsForWhatTheExecutorHasYetToRun() throws Exception {
        RedisClient client = connect(options().completionExecutor(completions::add));
        server().freeze();
        var call = client.async().incr("n");
        server().thaw();

        var closing = OtherThread.runs(() -> client.closeAndWait(PATIENCE));
        await().until(() -> NothingLeaks.libraryThreads().isEmpty());
        var unused = closing.untilItWaits();
        completions.take().run();

        closing.get();
        assertThat(call).isCompletedWithValue(1L);
    }
}
