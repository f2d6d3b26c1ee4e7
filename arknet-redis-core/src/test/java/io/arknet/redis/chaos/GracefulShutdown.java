package io.arknet.redis.chaos;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** One deployment of a job consumer: it is closed gracefully under blocking pops, while jobs go on arriving. */
final class GracefulShutdown {
    private final Deployment servers;
    private final SplittableRandom random;
    private final String tag;
    private final String queue;
    private final Queue<String> delivered = new ConcurrentLinkedQueue<>();
    private volatile boolean closed;

    GracefulShutdown(Deployment servers, SplittableRandom random) {
        this.servers = servers;
        this.random = random;
        tag = Replicated.oneOf(servers.tags(), random);
        queue = "jobs:" + tag;
    }

    void assertEveryJobIsDeliveredOrQueued(RedisClient producer) throws InterruptedException, ExecutionException {
        RedisClient client = RedisClient.connect(servers.target());
        RedisPool pool = RedisPool.create(servers.target(), ClientOptions.defaults(), PoolOptions.defaults());
        List<OtherThread<Object>> consumers = new ArrayList<>();
        // One at a time finds the consumers blocked, and many find them between pops.
        int jobsAtOnce = random.nextBoolean() ? 1 : 20;
        OtherThread<Integer> produced = OtherThread.calls(() -> produce(producer, jobsAtOnce));
        try {
            for (int i = 0; i < 2; i++) {
                consumers.add(untilClosed(() -> pop(client)));
                consumers.add(untilClosed(() -> delivered.add(
                        client.async().brpop(Duration.ZERO, queue).join().value())));
                consumers.add(untilClosed(() -> {
                    try (Lease lease = pool.acquire(queue)) {
                        pop(lease);
                    }
                }));
            }
            int enough = 30 + random.nextInt(100);
            await().atMost(ofSeconds(30)).until(() -> delivered.size() > enough);
        } finally {
            client.closeAndWait();
            pool.closeAndWait();
            closed = true;
        }
        for (OtherThread<Object> consumer : consumers) {
            consumer.get();
        }
        int jobs = produced.get();

        List<String> found = new ArrayList<>(delivered);
        found.addAll(servers.takeList(tag, queue));
        assertThat(found.size()).as("jobs delivered or still queued").isEqualTo(jobs);
        assertThat(found).doesNotHaveDuplicates();
    }

    private int produce(RedisClient producer, int atOnce) {
        int jobs = 0;
        for (; !closed; jobs += atOnce) {
            producer.sync()
                    .rpush(
                            queue,
                            IntStream.range(jobs, jobs + atOnce)
                                    .mapToObj(Integer::toString)
                                    .toArray(String[]::new));
            LockSupport.parkNanos(50_000);
        }
        return jobs;
    }

    private void pop(CommandRunner runner) {
        delivered.add(runner.sync().blpop(Duration.ZERO, queue).value());
    }

    private static OtherThread<Object> untilClosed(Runnable pop) {
        return OtherThread.runs(() -> {
            try {
                while (true) {
                    pop.run();
                }
            } catch (RedisException | CompletionException ended) {
                assertThat(ended instanceof CompletionException ? ended.getCause() : ended)
                        .isInstanceOfSatisfying(
                                RedisException.class,
                                failure -> assertThat(failure.code())
                                        .as("%s", failure)
                                        .isEqualTo(ErrorCode.CLOSED));
            }
        });
    }
}
