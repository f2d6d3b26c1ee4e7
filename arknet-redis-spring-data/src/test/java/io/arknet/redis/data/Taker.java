package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.publisher.BaseSubscriber;

/** A subscriber that requests only what a test tells it to. */
final class Taker<T> extends BaseSubscriber<T> {
    final List<T> received = new CopyOnWriteArrayList<>();
    volatile Throwable failure;

    static <T> Taker<T> of(Publisher<T> source, long demand) {
        Taker<T> taker = new Taker<>();
        source.subscribe(taker);
        if (demand > 0) {
            taker.request(demand);
        }
        return taker;
    }

    void awaitCount(int count) {
        await().pollInterval(Duration.ofMillis(5)).untilAsserted(() -> {
            assertThat(failure).isNull();
            assertThat(received).hasSize(count);
        });
    }

    @Override
    protected void hookOnSubscribe(Subscription subscription) {}

    @Override
    protected void hookOnNext(T value) {
        received.add(value);
    }

    @Override
    protected void hookOnError(Throwable thrown) {
        failure = thrown;
    }
}
