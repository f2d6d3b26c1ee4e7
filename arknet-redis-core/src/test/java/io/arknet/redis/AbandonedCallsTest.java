package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.integer;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.ScriptedServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Deadlines, cancellation and interruption. */
class AbandonedCallsTest extends ClientScenario {
    @Test
    void commandTimeoutEndsBlockingAndAsyncCalls() {
        RedisClient client = connect(answering());
        var async = written(client.callAsync("A"));
        var blocking = blockedAndWritten(() -> client.call("B"));

        io.skip(PATIENCE.dividedBy(2));
        assertThat(async).isNotDone();
        io.skip(PATIENCE.dividedBy(2));

        assertThat(mayHaveRun(TIMEOUT, async)).hasMessageContaining("command_timeout");
        mayHaveRun(TIMEOUT, blocking);
    }

    @Test
    void commandTimeoutRunsUntilTheWholeReplyIsThere() {
        RedisClient client = connect(answering(">0\r\n*2\r\n:1\r\n"));
        CompletableFuture<Reply> begun = new CompletableFuture<>();
        client.setPushHandler(begun::complete);
        var call = client.callAsync("A");
        begun.join();

        io.skip(PATIENCE);

        mayHaveRun(TIMEOUT, call);
    }

    @Test
    void anyCallOrPipelineCanCarryItsOwnTimeout() {
        RedisClient client = connect(target(answering().url()), options().drainTimeout(ofHours(9)));
        Duration own = ofHours(1);
        var batch = client.pipeline().withTimeout(own);
        batch.get("k");
        List<Future<?>> calls = List.of(
                blocked(() -> client.sync().withTimeout(own).get("k")),
                blocked(() -> client.call(command("A"), own)),
                blockedAndWritten(() -> client.callAll(commands("A"), own)),
                client.async().withTimeout(own).get("k"),
                client.callAsync(command("A"), own),
                client.callAllAsync(commands("A"), own),
                written(batch.executeAsync()));

        io.skip(PATIENCE);
        assertThat(calls).noneMatch(Future::isDone);
        io.skip(own);

        calls.forEach(call -> mayHaveRun(TIMEOUT, call));
    }

    @Test
    void aTimeoutMustBePositiveButMayBeHuge() {
        RedisClient client = connect();

        for (Duration bad : List.of(Duration.ZERO, ofMillis(-1))) {
            assertThatIllegalArgumentException().isThrownBy(() -> client.call(command("PING"), bad));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> client.pipeline().withTimeout(bad));
        }
        assertThat(client.sync().withTimeout(ofSeconds(Long.MAX_VALUE)).ping()).isEqualTo("PONG");
    }

    @Test
    void aBlockingCallTimesOutEvenWhileTheIoThreadIsStalledAndIsThenNeverWritten() {
        RedisClient client = connect();

        io.whileHeld(() ->
                notRun(TIMEOUT, () -> client.sync().withTimeout(ofMillis(20)).incr("n")));

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aCallCancelledBeforeItIsWrittenCompletesAtOnceAndIsNeverWritten() {
        RedisClient client = connect();

        io.whileHeld(() -> {
            var call = client.async().incr("n");

            assertThat(call.cancel(false)).isTrue();

            assertThat(call).isCancelled();
            assertThat(call.mayHaveRun()).isFalse();
            notRun(CANCELLED, call);
        });
        awaitEmptyBudget(client);

        assertThat(client.sync().incr("n")).isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cancel", "timeout", "complete", "orTimeout"})
    void anAbandonedCallThatWasWrittenKeepsItsPlaceAndBudgetUntilItsReplyIsDrained(String how) {
        RedisClient client = connect(options().maxPendingCommands(2).maxQueuedBytes(0));
        long id = connectionId(client);
        server().freeze();
        var abandoned = written(client.async().withTimeout(ofMinutes(1)).incr("n"));

        switch (how) {
            case "cancel" -> abandoned.cancel(false);
            case "timeout" -> io.skip(ofMinutes(1));
            case "complete" -> abandoned.complete(-1L);
            default ->
                assertThatThrownBy(abandoned.orTimeout(1, TimeUnit.MILLISECONDS)::join)
                        .hasCauseInstanceOf(TimeoutException.class);
        }

        assertThat(abandoned).isDone();
        assertThat(abandoned.mayHaveRun()).isTrue();
        var next = written(client.async().incr("n"));
        notRun(QUEUE_FULL, client.async().incr("n"));
        server().thaw();
        assertThat(next.join()).isEqualTo(2);
        assertThat(connectionId(client)).isEqualTo(id);
    }

    @Test
    void pastDrainTimeoutTheConnectionIsReplaced() {
        ScriptedServer fake = answering();
        RedisClient client = connect(target(fake.url()), options().drainTimeout(ofMinutes(1)));
        var abandoned = written(client.callAsync("A"));

        abandoned.cancel(false);
        io.skip(ofMinutes(1));

        mayHaveRun(CANCELLED, abandoned);
        awaitEmptyBudget(client);
        await().until(() -> fake.connections() == 2);
    }

    @Test
    void aCallCompletesOnlyOnce() {
        RedisClient client = connect();
        var done = client.async().incr("n");
        done.join();

        assertThat(done.cancel(true)).isFalse();
        assertThat(done.complete(7L)).isFalse();
        assertThat(done.completeExceptionally(new IOException())).isFalse();
        client.closeAndWait();

        assertThat(done).isCompletedWithValue(1L);
    }

    @Test
    void interruptingABlockedCallerCancelsItsCallAndLeavesTheInterruptSet() throws Exception {
        RedisClient client = connect();
        server().freeze();
        var caller = blockedAndWritten(() -> {
            assertThat(mayHaveRun(CANCELLED, () -> client.sync().incr("n")))
                    .hasCauseInstanceOf(InterruptedException.class);
            return Thread.currentThread().isInterrupted();
        });

        caller.interrupt();

        assertThat(caller.get()).isTrue();
        server().thaw();
        assertThat(client.sync().incr("n")).isEqualTo(2);
    }

    @Test
    void aCallerInterruptedBeforeItsCallIsWrittenSendsNothing() {
        RedisClient client = connect();

        io.whileHeld(() -> {
            var caller = blocked(() -> client.sync().incr("n"));
            caller.interrupt();
            notRun(CANCELLED, caller);
        });

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aThreadWhoseInterruptIsSetCanStillReleaseItsLockButDoesNotBlock() throws Exception {
        RedisClient client = connect();
        client.callAll(commands("SET lock mine", "RPUSH jobs job"));

        OtherThread.runs(() -> {
                    Thread.currentThread().interrupt();
                    assertThat(client.sync().del("lock")).isOne();
                    assertThat(client.callAll(commands("INCR n", "INCR n"))).endsWith(integer(2));
                    assertThat(notRun(CANCELLED, () -> client.sync().blpop(Duration.ZERO, "jobs")))
                            .hasCauseInstanceOf(InterruptedException.class);
                    assertThat(Thread.interrupted()).isTrue();
                })
                .get();

        assertThat(client.sync().llen("jobs")).isOne();
    }

    @Test
    void oneCallersTimeoutDoesNotCutShortTheSlowCallAheadOfItOrEndAnIdleConsumer() throws Exception {
        // The second skip may come while the replacement is being dialled.
        RedisClient client = connect(options().drainTimeout(ofMinutes(1)).connectTimeout(ofHours(9)));
        var consumer = written(client.async().blpop(Duration.ZERO, "jobs"));
        server().command("CLIENT", "PAUSE", "600000", "WRITE");
        var slow = written(client.async().withTimeout(ofHours(9)).incr("n"));
        var neighbour = blockedAndWritten(() -> client.sync().incr("other"));

        io.skip(PATIENCE);
        mayHaveRun(TIMEOUT, neighbour);
        io.skip(PATIENCE);
        assertThat(OtherThread.calls(client.sync()::ping).get()).isEqualTo("PONG");
        server().command("CLIENT", "UNPAUSE");

        assertThat(slow.join()).isOne();
        client.sync().rpush("jobs", "job");
        assertThat(consumer.join().value()).isEqualTo("job");
    }
}
