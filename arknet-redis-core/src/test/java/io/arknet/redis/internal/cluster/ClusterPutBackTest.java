package io.arknet.redis.internal.cluster;

import static io.arknet.redis.support.Failures.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ErrorCode;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Many calls matter only for what they put on the wire.
class ClusterPutBackTest extends ScriptedCluster {
    private static final String JOB = "*2\r\n$1\r\nb\r\n$3\r\njob";

    @Test
    void anElementThatAFailedPipelineDeliversIsNotPutBack() {
        var call = sendPipeline("BLPOP a 0", "BLPOP b 0");

        second.dropConnection();
        first.answer(JOB);

        mayHaveRun(ErrorCode.DISCONNECTED, call);
        assertThat(first.unanswered()).isEmpty();
    }

    @Test
    void aCancelledPipelinesElementIsPutBack() {
        sendPipeline("GET a", "BLPOP b 0").cancel(false);

        first.answer(JOB);

        assertThat(first.unanswered()).containsExactly("LPUSH b job");
    }

    @Test
    void shutdownWaitsUntilACancelledPopsElementIsBack() {
        send("BLPOP b 0").cancel(false);
        CompletableFuture<Void> idle = new CompletableFuture<>();

        router.drain(() -> idle.complete(null));
        run();
        first.answer(JOB);

        assertThat(first.unanswered()).containsExactly("LPUSH b job");
        assertThat(idle).isNotDone();
        first.answer(":1");
        assertThat(idle).isDone();
    }
}
