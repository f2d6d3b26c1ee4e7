package io.arknet.redis.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ServerException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;

class ReactiveTest extends FeatureTest {
    @Test
    void aPublisherSendsNothingUntilSubscribedAndOnceForEachSubscription() {
        Mono<Long> increment = client.reactive().incr("n");
        assertThat(redis.get("n")).isNull();

        assertThat(increment.repeat(2).collectList().block()).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aNullResultIsAnEmptyMono() {
        assertThat(client.reactive().get("missing").hasElement().block()).isFalse();
        assertThat(client.reactive().set("k", "v").hasElement().block()).isFalse();
        assertThat(redis.get("k")).isEqualTo("v");
    }

    @Test
    void aFailureIsSignalledAsItIs() {
        redis.set("k", "text");

        assertThat(client.reactive().incr("k").materialize().block().getThrowable())
                .isInstanceOf(ServerException.class);
    }

    @Test
    void disposingBeforeTheCommandIsWrittenMeansThatItNeverIs() {
        server.stop();
        await().until(() -> !client.status().connected());
        Disposable increment = client.reactive().incr("n").subscribe();
        await().until(() -> client.status().pendingCommands() == 1);

        increment.dispose();
        server.start();

        assertThat(redis.withTimeout(LONG).get("n")).isNull();
    }

    @Test
    void disposingABlockedPopClosesItsSocketAndSignalsNothing() {
        List<Object> signals = new CopyOnWriteArrayList<>();
        Disposable pop = client.reactive().blpop(Duration.ZERO, "jobs").subscribe(signals::add, signals::add);
        awaitBlocked(1);

        pop.dispose();

        awaitBlocked(0);
        redis.rpush("jobs", "job");
        assertThat(redis.llen("jobs")).isEqualTo(1);
        assertThat(signals).isEmpty();
    }

    @Test
    void blockingOnAPublisherOnTheIoThreadThrowsInsteadOfDeadlocking() {
        CompletableFuture<String> outcome = client.reactive()
                .blpop(Duration.ZERO, "jobs")
                .map(job -> client.reactive().ping().block(Duration.ofSeconds(3)))
                .toFuture();

        redis.rpush("jobs", "job");

        assertThat(outcome)
                .failsWithin(LONG)
                .withThrowableThat()
                .withMessageContaining("are blocking, which is not supported");
    }
}
