package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.bulk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ScarceHeapIoThread;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An {@link OutOfMemoryError} at an arbitrary step of the IO thread. */
class IoThreadErrorTest extends FaultScenario {
    private final ScarceHeapIoThread scarce = new ScarceHeapIoThread();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void noReplyGoesAstrayNoWriteRunsTwiceAndTheClientRecovers(long seed) {
        RedisClient client = clients.track(
                OnIoThread.startClient(scarce, target().build(), options().build()));
        SplittableRandom random = new SplittableRandom(seed);
        Map<String, RedisFuture<Reply>> calls = new HashMap<>();

        for (int round = 0; round < 4; round++) {
            client.sync().ping();
            long before = scarce.errorsThrown();
            scarce.beginShortage(random.split(), 15);
            while (scarce.errorsThrown() == before) {
                for (int i = 0; i < 10; i++) {
                    String id = "call " + calls.size();
                    calls.put(id, client.callAsync("EVAL", "redis.call('INCR', KEYS[1]) return KEYS[1]", "1", id));
                }
                await().until(() -> scarce.errorsThrown() > before
                        || calls.values().stream().allMatch(Future::isDone));
            }
            scarce.endShortage();
            await().until(() -> calls.values().stream().allMatch(Future::isDone));
        }

        calls.forEach((id, call) -> {
            String runs = client.sync().get(id);
            if (call.isCompletedExceptionally()) {
                assertThat(runs)
                        .as(id)
                        .isIn(call.mayHaveRun() ? Arrays.asList(null, "1") : Collections.singletonList(null));
            } else {
                assertThat(call.join()).isEqualTo(bulk(id));
                assertThat(runs).isEqualTo("1");
            }
        });
        awaitEmptyBudget(client);
    }

    @Test
    void aLeaseLosesItsConnectionAndThePoolLendsANewOne() {
        RedisPool pool = clients.track(OnIoThread.createPool(
                scarce,
                target().build(),
                options().build(),
                poolOptions().maxConnections(1).build()));
        Lease lease = clients.acquire(pool);
        long id = connectionId(lease);
        var pop = written(lease.callAsync("BLPOP", "jobs", "0"));

        scarce.beginShortage(new SplittableRandom(1), 1);
        await().until(() -> scarce.errorsThrown() > 0);
        scarce.endShortage();

        mayHaveRun(DISCONNECTED, pop);
        lease.release();
        assertThat(connectionId(clients.acquire(pool))).isNotEqualTo(id);
    }
}
