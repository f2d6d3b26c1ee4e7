package io.arknet.redis;

import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.integer;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class BudgetTest extends ClientScenario {
    @Test
    void saturationIsThatOfTheFullerBudgetAndNotTheSumOfBoth() {
        RedisClient client = connect(options().maxPendingCommands(4));
        server().freeze();

        var calls = List.of(
                client.async().blpop(Duration.ZERO, "jobs"),
                client.async().blpop(Duration.ZERO, "jobs"),
                written(client.async().get("k")));

        await().until(() -> client.status().pendingCommands() == calls.size());
        assertThat(client.status().saturation()).isEqualTo(0.5);
    }

    @Test
    void withoutAQueueAnAsyncCallPastMaxPendingCommandsFailsAtOnceAndNothingIsDropped() {
        RedisClient client = connect(options().maxPendingCommands(2).maxQueuedBytes(0));
        server().freeze();
        var admitted = List.of(
                written(client.async().incr("n")), written(client.async().incr("n")));

        var refused = client.async().incr("n");

        assertThat(refused).isDone();
        assertThat(notRun(QUEUE_FULL, refused)).hasMessageContaining("2 of max_pending_commands 2");
        server().thaw();
        assertThat(admitted).map(CompletableFuture::join).containsExactly(1L, 2L);
        assertThat(client.sync().incr("n")).isEqualTo(3);
    }

    @Test
    void aCallThatFitsIsNotRefusedWhileTheIoThreadIsTakingTheOneBeforeIt() {
        RedisClient client = connect(options().maxPendingCommands(2).maxQueuedBytes(0));

        for (int round = 0; round < 30_000; round++) {
            var first = client.async().incr("n");
            for (int spins = round % 1000; spins > 0 && !first.mayHaveRun(); spins--) {
                Thread.onSpinWait();
            }
            var second = client.async().incr("n");

            assertThat(second.join()).isEqualTo(first.join() + 1);
        }
    }

    @Test
    void maxPendingBytesCountsTheEncodedSize() {
        int size = "*2\r\n$4\r\nINCR\r\n$1\r\nn\r\n".length();
        RedisClient client = connect(
                target(answering().url()),
                options().maxPendingBytes(2L * size - 1).maxQueuedBytes(0));

        var unused = written(client.async().incr("n"));

        assertThat(client.status().pendingBytes()).isEqualTo(size);
        assertThat(notRun(QUEUE_FULL, client.async().incr("n"))).hasMessageContaining("max_pending_bytes");
    }

    @Test
    void aBlockingCallWaitsForRoom() throws Exception {
        RedisClient client = connect(options().maxPendingCommands(1));
        server().freeze();
        var holder = written(client.async().incr("n"));
        var waiting = blocked(() -> client.sync().incr("n"));
        assertThat(client.status().pendingCommands()).isOne();

        server().thaw();

        assertThat(List.of(holder.get(), waiting.get())).containsExactly(1L, 2L);
    }

    @Test
    void aBlockingCallWaitsForRoomOnlyWithinItsDeadline() {
        RedisClient client = connect(options().maxPendingCommands(1));
        server().freeze();
        var holder = written(client.async().incr("n"));

        assertThat(notRun(TIMEOUT, () -> client.sync().withTimeout(ofMillis(20)).incr("n")))
                .hasMessageContainingAll("no room", "max_pending_commands");

        server().thaw();
        assertThat(List.of(holder.join(), client.sync().incr("n"))).containsExactly(1L, 2L);
    }

    @Test
    void aCommandLargerThanMaxPendingBytesRunsInEveryForm() {
        RedisClient client = connect(options().maxPendingBytes(100));
        Command<Reply> large = Command.of("APPEND", "k", "x".repeat(100));

        assertThat(client.call(large)).isEqualTo(integer(100));
        assertThat(client.callAsync(large).join()).isEqualTo(integer(200));
        assertThat(client.callAll(List.of(command("INCR n"), large))).containsExactly(integer(1), integer(300));
    }

    @Test
    void anAsyncCallWaitsForRoomOnlyWithinItsDeadline() {
        RedisClient client = connect(options().maxPendingCommands(1));
        server().freeze();
        var holder = written(client.async().incr("n"));
        var hasty = client.async().withTimeout(ofMinutes(1)).incr("n");
        var patient = client.async().incr("n");

        io.skip(ofMinutes(1));

        assertThat(notRun(TIMEOUT, hasty)).hasMessageContainingAll("no room", "max_pending_commands");
        assertThat(client.status().pendingCommands()).isOne();
        server().thaw();
        assertThat(List.of(holder.join(), patient.join())).containsExactly(1L, 2L);
    }

    @Test
    void aRequestBehindABackedUpSocketIsKnownNotToHaveRun() {
        RedisClient client = connect(options().maxPendingBytes(100_000_000));
        server().freeze();
        var large = written(client.async(Codec.bytes()).set("k", new byte[32_000_000]));
        var expiring = client.async().withTimeout(ofMinutes(1)).incr("n");
        var patient = client.async().incr("n");

        io.skip(ofMinutes(1));
        server().thaw();

        notRun(TIMEOUT, expiring);
        assertThat(patient.join()).isOne();
        assertThat(large).isCompleted();
    }
}
