package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.Gap.Reason.ENDED;
import static io.arknet.redis.Gap.Reason.RECONNECTED;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.Message;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.ServerException;
import io.arknet.redis.Subscription;
import io.arknet.redis.support.Heard;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PubSubTest extends EveryServerTest {
    private final Heard<String> heard = new Heard<>();
    private final Heard<String> other = new Heard<>();

    @Test
    void channelsPatternsAndShardChannelsEachHaveTheirOwnMessages() {
        Heard<String> shard = new Heard<>();
        client.pubSub().subscribe(heard, "news", "größe");
        client.pubSub().psubscribe(other, "n*");
        client.pubSub().ssubscribe(shard, "news");

        redis.spublish("news", "sharded");
        redis.publish("news", "plain");
        redis.publish("größe", "");

        assertThat(heard.next()).isEqualTo(new Message<>("news", "plain", null));
        assertThat(heard.next()).isEqualTo(new Message<>("größe", "", null));
        assertThat(other.next()).isEqualTo(new Message<>("news", "plain", "n*"));
        assertThat(shard.next()).isEqualTo(new Message<>("news", "sharded", null));
        awaitConnections(2);
        shard.expectNothingMoreFrom(client);
    }

    @Test
    void binaryChannelsAndPayloadsArriveAsTheyAre() {
        byte[] bytes = {0, -1, '\r', '\n', -128};
        CompletableFuture<Message<byte[], byte[]>> message = new CompletableFuture<>();
        client.pubSub(Codec.bytes(), Codec.bytes()).subscribe(message::complete, bytes);

        client.sync(Codec.bytes(), Codec.bytes()).publish(bytes, bytes);

        assertThat(message.join().channel()).isEqualTo(bytes);
        assertThat(message.join().payload()).isEqualTo(bytes);
    }

    @Test
    void subscribingCompletesOnlyWhenTheServerHasConfirmedEveryChannel() {
        client.pubSub().subscribe(other, "warm-up");
        List<RedisFuture<Subscription<String>>> calls = new ArrayList<>();

        whileFrozen(() -> {
            calls.add(client.pubSub().subscribeAsync(heard, "a", "b", "a"));
            calls.add(client.pubSub().psubscribeAsync(heard, "c*"));
            calls.add(client.pubSub().ssubscribeAsync(heard, "d"));
            await().until(() -> calls.stream().allMatch(RedisFuture::mayHaveRun));
            assertThat(calls).noneMatch(Future::isDone);
        });
        calls.forEach(RedisFuture::join);

        assertThat(List.of(
                        redis.publish("a", ""),
                        redis.publish("b", ""),
                        redis.publish("c", ""),
                        redis.spublish("d", "")))
                .containsOnly(1L);
    }

    @Test
    void messagesThatLookLikeConfirmationsAreMessages() {
        client.pubSub().subscribe(heard, "subscribe", "pong");

        for (int i = 0; i < 20; i++) {
            RedisFuture<Long> published = client.async().publish(i % 2 == 0 ? "subscribe" : "pong", "subscribe" + i);
            client.pubSub().subscribe(other, "subscribe").close();
            assertThat(published.join()).isEqualTo(1);
        }

        IntStream.range(0, 20).forEach(i -> heard.expect("subscribe" + i));
    }

    @Test
    void aChannelIsLeftOnlyWithItsLastListenerWhateverPatternsRemain() {
        client.pubSub().psubscribe(new Heard<>(), "unrelated*");
        Subscription<String> first = client.pubSub().subscribe(heard, "news");
        Subscription<String> second = client.pubSub().subscribe(other, "news");

        first.unsubscribe().join();
        assertThat(redis.publish("news", "for the second")).isEqualTo(1);
        other.expect("for the second");
        second.unsubscribe().join();

        assertThat(redis.publish("news", "for nobody")).isZero();
        heard.expectNothingMoreFrom(client);
    }

    @Test
    void aSubscriptionKeepsItsOrderAcrossWhatItAddsAndLosesOnlyWhatItRemoves() {
        Subscription<String> all =
                client.pubSub().subscribe(heard, "a").addPatterns("b*").addShardChannels("c");
        var pipeline = client.pipeline();
        for (int i = 0; i < 300; i += 3) {
            pipeline.publish("a", "" + i);
            pipeline.publish("b", "" + (i + 1));
            pipeline.spublish("c", "" + (i + 2));
        }
        pipeline.execute();

        all.remove("a").join();
        all.removePatterns("b*").join();
        all.removeShardChannels("c").join();
        assertThat(redis.publish("a", "") + redis.publish("b", "") + redis.spublish("c", ""))
                .isZero();
        all.add("d");
        redis.publish("d", "300");

        IntStream.rangeClosed(0, 300).forEach(i -> heard.expect("" + i));
        heard.expectNothingMoreFrom(client);
    }

    @Test
    void unsubscribingFirstDeliversWhatWasPublishedWhetherOrNotTheChannelIsShared() {
        for (int round = 0; round < 100; round++) {
            if (round == 50) {
                client.pubSub().subscribe(other, "news");
            }
            AtomicInteger delivered = new AtomicInteger();
            Subscription<String> subscription =
                    client.pubSub().subscribe(message -> delivered.incrementAndGet(), "news");
            redis.publish("news", "last");

            subscription.unsubscribe().join();

            assertThat(delivered).hasValue(1);
        }
    }

    @Test
    void everyKindCanBeLeftAndJoinedAgain() {
        for (int round = 0; round < 2; round++) {
            var pubSub = client.pubSub();
            var all = List.of(
                    pubSub.subscribe(heard, "a"), pubSub.psubscribe(heard, "a*"), pubSub.ssubscribe(heard, "a"));
            assertThat(redis.publish("a", "") + redis.spublish("a", "")).isEqualTo(3);

            all.forEach(subscription -> subscription.unsubscribe().join());

            assertThat(redis.publish("a", "") + redis.spublish("a", "")).isZero();
        }
    }

    @Test
    void oneListenersLeavingNeverUndoesAnothersArrival() throws Exception {
        AtomicInteger ids = new AtomicInteger();

        onThreads(4, () -> {
            for (int i = 0; i < 20; i++) {
                String id = "" + ids.incrementAndGet();
                CompletableFuture<Message<String, String>> own = new CompletableFuture<>();
                Subscription<String> subscription = client.pubSub()
                        .subscribe(
                                message -> {
                                    if (message.payload().equals(id)) {
                                        own.complete(message);
                                    }
                                },
                                "news");
                redis.publish("news", id);
                assertThat(own).succeedsWithin(LONG);
                subscription.close();
            }
        });

        await().until(() -> redis.publish("news", "") == 0);
    }

    @Test
    void ifTheServerRefusesOneChannelNoneIsSubscribedAndOthersAreUnharmed() {
        RedisClient restricted = connectRestrictedBy("resetchannels", "&open*");
        restricted.pubSub().subscribe(other, "open1");

        RedisException refusal =
                notRun(SERVER_ERROR, () -> restricted.pubSub().subscribe(heard, "open1", "closed", "open2"));

        assertThat(((ServerException) refusal).prefix()).isEqualTo("NOPERM");
        await().until(() -> redis.publish("open2", "") == 0);
        redis.publish("open1", "still here");
        other.expect("still here");
        heard.expectNothingMoreFrom(restricted);
    }

    @Test
    void afterARestartEverySubscriptionIsRestoredAndItsListenerToldOfTheGap() {
        Heard<String> shard = new Heard<>();
        client.pubSub().subscribe(heard, "a", "b");
        client.pubSub().psubscribe(other, "b*");
        client.pubSub().ssubscribe(shard, "s");
        client.pubSub().subscribe(new Heard<>(), "left").close();
        redis.publish("a", "before");
        heard.expect("before");

        restartServer();

        List.of(heard, other, shard).forEach(listener -> listener.expectGap(RECONNECTED));
        redis.publish("b", "after");
        redis.spublish("s", "after");
        List.of(heard, other, shard).forEach(listener -> listener.expect("after"));
        assertThat(redis.publish("left", "")).isZero();
        heard.expectNothingMoreFrom(client);
    }

    @Test
    void aSubscriptionWhoseRightIsRevokedEndsAndTheOthersAreRestored() {
        RedisClient restricted = connectRestrictedBy();
        restricted.pubSub().subscribe(heard, "open", "closed");
        restricted.pubSub().subscribe(other, "open");

        server.command("ACL", "SETUSER", "app", "resetchannels", "&open");

        assertThat(heard.expectGap(ENDED).cause()).hasMessageContaining("NOPERM");
        other.expectGap(RECONNECTED);
        redis.publish("open", "after");
        other.expect("after");
        heard.expectNothingMoreFrom(restricted);
    }

    @Test
    void aMessagePastTheResponseLimitsIsAGap() {
        connect(options -> options.responseLimits(limits -> limits.maxBulkBytes(1000)))
                .pubSub()
                .subscribe(heard, "news");

        redis.publish("news", "x".repeat(2000));

        heard.expectGap(RECONNECTED);
        redis.publish("news", "small");
        heard.expect("small");
    }
}
