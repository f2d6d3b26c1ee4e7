package io.arknet.redis;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Heap;
import io.arknet.redis.support.OtherThread;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** On the default limits. */
class OverloadTest extends FaultScenario {
    @Test
    void threeHundredThousandAsyncCallsDuringAnOutageHoldUnderFortyMebibytesUntilTheirDeadline() throws Exception {
        RedisClient client = connect(relayed(), options().connectTimeout(LONG_WAIT));
        relay().blackhole();
        relay().cut();
        await().until(() -> !client.status().connected());
        LongAdder failed = new LongAdder();
        long before = Heap.afterGc();

        // On a thread with a short stack, which makes the exceptions cheap.
        OtherThread.runs(() -> {
                    for (int i = 0; i < 300_000; i++) {
                        var unused = client.async()
                                .set("key:" + i, "x".repeat(500))
                                .exceptionally(failure -> {
                                    failed.increment();
                                    return null;
                                });
                    }
                })
                .get();

        long held = Heap.afterGc() - before;
        System.out.printf("300,000 calls during an outage hold %.1f MiB%n", (double) held / Heap.MIB);
        assertThat(held).isLessThan(40 * Heap.MIB);
        assertThat(300_000 - failed.sum()).as("calls that wait").isGreaterThan(20_000);

        io.skip(PATIENCE);

        await().until(() -> failed.sum() == 300_000);
        awaitEmptyBudget(client);
        assertThat(Heap.afterGc() - before).isLessThan(4 * Heap.MIB);
    }

    @Test
    void fifteenHundredThreadsCallingAtOnceOverASlowLinkAllSucceed() throws Exception {
        RedisClient client = clients.connect(relay().url());
        relay().delay(ofMillis(200));
        CountDownLatch go = new CountDownLatch(1);
        List<OtherThread<Long>> callers = Stream.generate(() -> OtherThread.calls(() -> {
                    go.await();
                    return client.sync().incr("n");
                }))
                .limit(1500)
                .toList();

        go.countDown();

        List<Long> replies = new ArrayList<>();
        for (OtherThread<Long> caller : callers) {
            replies.add(caller.get());
        }
        assertThat(replies).doesNotHaveDuplicates();
        assertThat(server().command("GET", "n")).isEqualTo("1500");
    }
}
