package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Message;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPubSub;
import io.arknet.redis.RedisReactivePubSub;
import io.arknet.redis.Subscription;
import io.arknet.redis.support.Heard;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.publisher.Flux;

class ReactivePubSubTest extends FeatureTest {
    private final CompletableFuture<Subscription<String>> subscribed = new CompletableFuture<>();
    private final List<String> signals = new CopyOnWriteArrayList<>();

    private RedisReactivePubSub<String, String> recording(RedisPubSub<String, String> view) {
        return view.reactive()
                .onSubscribed(subscribed::complete)
                .onGap(gap -> signals.add(gap.reason() + " " + gap.dropped()));
    }

    private CompletableFuture<List<String>> payloadsOnceSubscribed(Flux<Message<String, String>> messages) {
        var payloads = messages.map(Message::payload).collectList().toFuture();
        subscribed.join();
        return payloads;
    }

    @Test
    void itTakesMoreChannelsAndCompletesAfterWhatWasPublishedBeforeUnsubscribing() {
        var payloads = payloadsOnceSubscribed(recording(client.pubSub()).psubscribe("p*"));
        subscribed.join().add("plain").addShardChannels("shard");

        redis.publish("plain", "twice");
        redis.spublish("shard", "once");
        subscribed.join().unsubscribe().join();

        assertThat(payloads).succeedsWithin(LONG).isEqualTo(List.of("twice", "twice", "once"));
    }

    @Test
    void itEmitsOnlyWhatIsRequestedAndReportsOverflowInItsPlace() {
        Heard<String> witness = new Heard<>();
        var consumer = new BaseSubscriber<Message<String, String>>() {
            @Override
            protected void hookOnSubscribe(org.reactivestreams.Subscription demand) {}

            @Override
            protected void hookOnNext(Message<String, String> message) {
                signals.add(message.payload());
            }
        };
        recording(client.pubSub().withBufferBytes(350)).subscribe("news").subscribe(consumer);
        subscribed.join();
        client.pubSub().subscribe(witness, "news");
        IntStream.range(0, 10).forEach(i -> redis.publish("news", "" + i));
        IntStream.range(0, 10).forEach(i -> witness.expect("" + i));
        assertThat(signals).isEmpty();

        consumer.request(2);
        await().until(() -> signals.equals(List.of("0", "1")));
        consumer.request(2);
        redis.publish("news", "later");

        await().untilAsserted(() -> assertThat(signals).containsExactly("0", "1", "2", "OVERFLOW 7", "later"));
    }

    @Test
    void itSubscribesOnlyWhenSubscribedToAndCancellingLeavesTheServer() {
        Flux<Message<String, String>> news = recording(client.pubSub()).ssubscribe("news");
        assertThat(redis.spublish("news", "unheard")).isZero();
        var payloads = payloadsOnceSubscribed(news.take(1));

        redis.spublish("news", "first");

        assertThat(payloads).succeedsWithin(LONG).isEqualTo(List.of("first"));
        await().until(() -> redis.spublish("news", "") == 0);
    }

    @Test
    void cancellingBeforeTheConfirmationLeavesNothingSubscribed() {
        client.pubSub().subscribe(new Heard<>(), "kept");

        whileFrozen(
                () -> recording(client.pubSub()).subscribe("news").subscribe().dispose());

        client.pubSub().subscribe(new Heard<>(), "kept");
        assertThat(redis.pubsubChannels("*")).containsExactly("kept");
    }

    @Test
    void itGoesOnAfterAReconnectAndCompletesWithTheClient() {
        var payloads = payloadsOnceSubscribed(
                recording(client.pubSub()).subscribe("news").doOnNext(message -> signals.add(message.payload())));

        server.command("CLIENT", "KILL", "TYPE", "pubsub");
        await().until(() -> signals.contains("RECONNECTED 0"));
        redis.publish("news", "after");
        await().until(() -> signals.contains("after"));
        client.closeAndWait();

        assertThat(payloads).succeedsWithin(LONG).isEqualTo(List.of("after"));
    }

    @Test
    void aGapHandlerThatThrowsFailsItAndEndsTheSubscription() {
        var payloads = payloadsOnceSubscribed(recording(client.pubSub())
                .onGap(gap -> {
                    throw new IllegalStateException("missed");
                })
                .subscribe("news"));

        server.command("CLIENT", "KILL", "TYPE", "pubsub");

        assertThatThrownBy(payloads::join).hasRootCauseMessage("missed");
        await().until(() -> redis.publish("news", "") == 0);
    }

    @Test
    void aRefusalOrALossForGoodFailsIt() {
        notRun(
                SERVER_ERROR,
                () -> connectRestrictedBy("resetchannels")
                        .pubSub()
                        .reactive()
                        .subscribe("news")
                        .blockFirst(LONG));
        RedisClient once = connect(options -> options.reconnect(false));
        var payloads = payloadsOnceSubscribed(recording(once.pubSub()).subscribe("news"));

        server.command("CLIENT", "KILL", "TYPE", "pubsub");

        assertThatThrownBy(payloads::join)
                .hasCauseInstanceOf(RedisException.class)
                .hasMessageContaining("was lost");
    }
}
