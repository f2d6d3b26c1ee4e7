package io.arknet.redis.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Gate;
import io.arknet.redis.support.Heard;
import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ListenerThreadsTest extends FeatureTest {
    private final Heard<String> heard = new Heard<>();
    private final Gate gate = new Gate();
    private final ExecutorService pool = Executors.newFixedThreadPool(4, task -> new Thread(task, "mine"));

    @AfterEach
    void letEverythingGo() {
        gate.open();
        pool.shutdownNow();
    }

    @Test
    void manyBlockedListenersShareABoundedNumberOfThreadsAndAllFinishInAGracefulShutdown() {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        AtomicInteger delivered = new AtomicInteger();
        for (int i = 0; i < 400; i++) {
            client.pubSub()
                    .subscribe(
                            message -> {
                                threads.add(Thread.currentThread());
                                gate.pass();
                                delivered.incrementAndGet();
                            },
                            "all");
        }
        client.pubSub().withExecutor(pool).subscribe(heard, "last");

        redis.publish("all", "");
        redis.publish("last", "behind");
        heard.expect("behind");
        await().until(() -> threads.size() >= 128);
        gate.open();
        client.closeAndWait(LONG);

        assertThat(delivered).hasValue(400);
        assertThat(threads).hasSize(128).noneMatch(Thread::isAlive);
    }

    @Test
    void aListenerWithABacklogLetsOthersHaveItsThread() throws Exception {
        BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        List<String> order = new CopyOnWriteArrayList<>();
        client.pubSub()
                .withExecutor(tasks::add)
                .subscribe(
                        message -> {
                            order.add(message.payload());
                            LockSupport.parkNanos(SHORT.toNanos());
                        },
                        "slow");
        client.pubSub().withExecutor(tasks::add).subscribe(message -> order.add(message.payload()), "quick");
        List.of("1", "2", "3").forEach(payload -> redis.publish("slow", payload));
        redis.publish("quick", "quick");
        await().until(() -> tasks.size() == 2);

        while (order.size() < 4) {
            tasks.take().run();
        }

        assertThat(order).containsSubsequence("1", "2", "3").containsSubsequence("quick", "3");
    }

    @Test
    void aUsersExecutorRunsTheListenerInOrderAndAGracefulShutdownWaitsForIt() throws Exception {
        List<String> seen = new CopyOnWriteArrayList<>();
        client.pubSub()
                .withExecutor(pool)
                .subscribe(
                        message -> {
                            gate.pass();
                            seen.add(Thread.currentThread().getName() + message.payload());
                        },
                        "news");
        client.pubSub().subscribe(heard, "last");
        IntStream.range(0, 500).forEach(i -> redis.publish("news", "" + i));
        redis.publish("last", "behind");
        heard.expect("behind");

        var closing = OtherThread.runs(() -> client.closeAndWait(LONG));
        await().until(() -> server.command("PUBSUB", "CHANNELS").equals(List.of()));
        assertThat(closing.isDone()).isFalse();
        gate.open();
        closing.get();

        assertThat(seen)
                .isEqualTo(IntStream.range(0, 500).mapToObj(i -> "mine" + i).toList());
        assertThat(pool.isShutdown()).isFalse();
    }

    @Test
    void aDirectExecutorRunsTheListenerOnTheIoThread() {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        var direct = client.pubSub().withExecutor(Runnable::run);
        direct.subscribe(message -> thread.complete(Thread.currentThread()), "news");
        direct.subscribe(heard, "news");

        List.of("1", "2").forEach(payload -> redis.publish("news", payload));

        heard.expect("1", "2");
        assertThat(thread.join()).matches(FeatureTest::isIoThread);
    }

    @Test
    void messagesWaitWhileTheExecutorRejectsThem() {
        AtomicBoolean full = new AtomicBoolean(true);
        AtomicInteger rejections = new AtomicInteger();
        Executor choosy = task -> {
            if (full.get()) {
                rejections.incrementAndGet();
                throw new RejectedExecutionException();
            }
            pool.execute(task);
        };
        client.pubSub().withExecutor(choosy).subscribe(heard, "news");
        List.of("1", "2").forEach(payload -> redis.publish("news", payload));
        await().until(() -> rejections.get() > 2);

        full.set(false);

        heard.expect("1", "2");
    }

    @Test
    void anExecutorThatIsShutDownHoldsUpNeitherOtherListenersNorTheClientsShutdown() {
        client.pubSub().withExecutor(pool).subscribe(message -> {}, "news");
        client.pubSub().subscribe(heard, "news");
        pool.shutdown();

        redis.publish("news", "1");

        heard.expect("1");
        var closing = OtherThread.runs(() -> client.closeAndWait(Duration.ofDays(1)));
        await().until(closing::isDone);
    }
}
