package io.arknet.redis.internal.connection;

import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.Telemetry;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A thread's calls behind one of its own that runs elsewhere or in parts. */
@SuppressWarnings("FutureReturnValueIgnored") // The wire shows what became of the calls.
class HeldThreadTest extends HandDriven {
    @Override
    long maxQueuedBytes() {
        return 1 << 20;
    }

    @Test
    void aLargePipelinesFirstPartDoesNotPassACallOnASilentConnection() {
        var stuck = send("SET", "k", "first");
        sendQueue.budget().overdraw(3, 0, 0); // No room for the first part.
        submitPipeline(20);
        loop.runTasks();
        sendQueue.holdThreadsBehind(List.of(stuck));

        sendQueue.budget().release(3, 0, 0);
        sendQueue.pump();

        assertThat(written).containsExactly(stuck);
    }

    @Test
    void aPipelineEndsAndLetsItsThreadGoOnIfAnErrorCutsAPartShort() {
        var pipeline = submitPipeline(20);
        var later = send("A");

        written.get(0).recover();
        loop.runTasks();

        mayHaveRun(ErrorCode.DISCONNECTED, pipeline);
        assertThat(written).endsWith(later);
    }

    @Test
    void partsOfSlowCommandsShrinkInsteadOfGrowing() {
        submitPipeline(100, 0);
        loop.runTasks();

        for (int reply = 0; reply < 3; reply++) {
            loop.advance(ofSeconds(1));
            replies.onProgress(loop.now());
            answer(reply);
        }

        assertThat(written).extracting(Request::size).containsExactly(3, 1);
    }

    @ParameterizedTest
    @CsvSource({"45, 98976", "0, 10240"})
    void aPartGrowsFurtherIfTheLastOnesTimeWentOnTheRoundTrip(int roundTripMillis, int secondPart) {
        send("PING");
        loop.advance(ofMillis(roundTripMillis));
        replies.onProgress(loop.now());
        answer(1);
        Batch batch = new Batch(Collections.nCopies(100_000, Command.of("PING")));
        var executor = new CommandExecutor(
                sendQueue, loop, ClientOptions.defaults(), "host:1", () -> ConnectionMode.SERVER, new Telemetry());
        var unused = executor.submitPipeline(batch, batch::replies);
        loop.runTasks();

        loop.advance(ofMillis(50));
        replies.onProgress(loop.now());
        answer(new long[1024]);

        assertThat(written).extracting(Request::size).containsExactly(1, 1024, secondPart);
    }

    @Test
    void nothingIsWrittenBehindABlockingCommand() {
        send("BLPOP", "jobs", "0");

        assertThat(replies.takesMore()).isFalse();
        answer(1);
        assertThat(replies.takesMore()).isTrue();
    }
}
