package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoadTest {
    private static final Duration UNTIL_IT_FAILS = Duration.ofSeconds(30);

    private final Dataset data = new Dataset(32);
    private final Load load = new Load(5, Load::startDaemon);

    @Test
    void everyKeyHasItsOwnValueOfTheStatedSize() {
        assertThat(data.gets()).extracting(Call::request).doesNotHaveDuplicates();
        assertThat(data.gets())
                .extracting(call -> (String) call.expected())
                .doesNotHaveDuplicates()
                .allMatch(value -> value.length() == 32);
    }

    @Test
    void theReplyToAnotherCallFailsTheLoad() {
        List<Call<String>> calls = data.gets();
        load.threads(1, calls, key -> calls.get(0).expected());

        assertFailsWith("Wrong reply to " + calls.get(1).request());
        assertThat(load.operations()).isEqualTo(1);
    }

    @Test
    void aPipelineWithTwoRepliesSwappedFailsTheLoad() {
        List<Call<List<String>>> calls = Dataset.pipelines(data.gets(), 100);
        List<Object> swapped = new ArrayList<>((List<?>) calls.get(1).expected());
        Collections.swap(swapped, 98, 99);
        load.threads(
                1,
                calls,
                keys -> keys.equals(calls.get(0).request()) ? calls.get(0).expected() : swapped);

        assertFailsWith("Wrong reply to " + calls.get(1).request());
        assertThat(load.operations()).isEqualTo(100);
    }

    @Test
    void aMissingAsyncReplyFailsTheLoad() {
        load.inFlight(4, data.gets(), (key, callback) -> callback.accept(null, null));

        assertFailsWith("but got null");
    }

    @Test
    void aFailedAsyncCallFailsTheLoad() {
        load.inFlight(
                4, data.gets(), (key, callback) -> callback.accept(null, new IllegalStateException("connection lost")));

        assertFailsWith("connection lost");
    }

    @Test
    void aWrongReplyAfterTheWindowStillFailsTheLoad() {
        List<Load.Callback> waiting = new ArrayList<>();
        load.inFlight(1, data.gets(), (key, callback) -> waiting.add(callback));
        waiting.get(0).accept("late", null);

        assertThatThrownBy(load::stop).hasMessageContaining("but got late");
    }

    @Test
    void eachCompletionIssuesOneMoreCallAndAFixedShareIsTimed() {
        record Sent(Call<Integer> call, Load.Callback reply) {}
        List<Call<Integer>> calls = Stream.iterate(0, i -> i + 1)
                .limit(25)
                .map(i -> new Call<>(i, "v" + i, 1))
                .toList();
        Queue<Sent> inFlight = new ConcurrentLinkedQueue<>();
        load.inFlight(10, calls, (request, callback) -> inFlight.add(new Sent(calls.get(request), callback)));

        for (int i = 0; i < 100; i++) {
            assertThat(inFlight).extracting(Sent::call).hasSize(10).doesNotHaveDuplicates();
            Sent oldest = inFlight.remove();
            oldest.reply().accept(oldest.call().expected(), null);
        }

        assertThat(load.operations()).isEqualTo(100);
        assertThat(load.takeLatencies().getTotalCount()).isEqualTo(20);
        assertThat(load.takeLatencies().getTotalCount()).isZero();
    }

    @Test
    void threadsTakeTurnsAndOnlyAFewCallAtOnce() throws InterruptedException {
        List<Call<Integer>> calls = Stream.iterate(0, i -> i + 1)
                .limit(40)
                .map(i -> new Call<>(i, i, 1))
                .toList();
        Set<Thread> callers = ConcurrentHashMap.newKeySet();
        AtomicInteger inFlight = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        load.takingTurns(20, 2, calls, request -> {
            most.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
            callers.add(Thread.currentThread());
            LockSupport.parkNanos(1_000_000);
            inFlight.decrementAndGet();
            return request;
        });

        await().until(() -> callers.size() == 20 && most.get() >= 2);
        load.stop();
        assertThat(most).hasValue(2);
    }

    @Test
    void pipelinesLongerThanTheDataStillDiffer() {
        assertThat(Dataset.pipelines(data.gets(), 5000))
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(pipeline -> pipeline.request().size() == 5000);
    }

    private void assertFailsWith(String message) {
        assertThatThrownBy(() -> load.runFor(UNTIL_IT_FAILS)).hasMessageContaining(message);
    }
}
