package io.arknet.redis;

import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.bulk;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ClientLog;
import io.arknet.redis.support.Gate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A callback that blocks the IO thread, or a pause of the whole JVM. */
class StalledIoThreadTest extends FaultScenario {
    @RegisterExtension
    final ClientLog log = new ClientLog();

    @Test
    void repliesThatArrivedMeanwhileAreDeliveredBeforeAnyDeadlineIsJudged() {
        RedisClient client = connect();
        long id = connectionId(client);
        var pop = client.callAsync(command("BLPOP jobs 0"), ofMinutes(1));
        awaitBlockedClients(1);
        server().freeze();
        var write = written(client.async().incr("n"));

        try (Gate pause = new Gate()) {
            io.execute(() -> {
                pause.pass();
                io.skipFromWithin(PATIENCE.multipliedBy(3));
            });
            pause.awaitReached();
            server().thaw();
            server().command("RPUSH", "jobs", "job");
            await().until(() -> "1".equals(server().command("GET", "n")));
        }

        assertThat(write.join()).isOne();
        assertThat(pop.join()).isEqualTo(array(bulk("jobs"), bulk("job")));
        assertThat(connectionId(client)).isEqualTo(id);
    }

    @Test
    void theBlockingCallbackIsLoggedWithItsStackAndTimeoutsBlameIt() {
        RedisClient client = connect();
        io.reportStalls();

        try (Gate gate = new Gate()) {
            var unused = client.callAsync("BLPOP", "go", "0").thenRun(gate::pass);
            server().command("RPUSH", "go", "now");
            await().until(() -> log.lines().stream().anyMatch(line -> line.contains("has been blocked")));

            assertThat(log.stackFrames()).anyMatch(frame -> frame.contains("Gate.pass"));
            assertThat(notRun(
                            TIMEOUT,
                            () -> client.sync().withTimeout(ofMillis(1)).incr("n")))
                    .hasMessageContainingAll("IO thread was held up", "completionExecutor")
                    .hasMessageNotContaining("max_pending");
        }

        assertThat(client.sync().incr("n")).isOne();
        assertThat(log.lines())
                .filteredOn(line -> line.contains("has been blocked"))
                .singleElement()
                .asString()
                .startsWith("WARN");
    }
}
