package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.OPERATION_NOT_SUPPORTED;
import static io.arknet.redis.Gap.Reason.OVERFLOW;
import static io.arknet.redis.Gap.Reason.UNDECODABLE;
import static io.arknet.redis.support.Failures.notRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.Message;
import io.arknet.redis.Subscription;
import io.arknet.redis.internal.status.DefaultGap;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.Heard;
import io.arknet.redis.support.NothingLeaks;
import io.arknet.redis.support.OtherThread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ListenerTest extends FeatureTest {
    private final Heard<String> heard = new Heard<>();
    private final Gate gate = new Gate();

    /** Stays in its first message until the gate opens. */
    private final Heard<String> slow = new Heard<>() {
        @Override
        public void onMessage(Message<String, String> message) {
            gate.pass();
            super.onMessage(message);
        }
    };

    @AfterEach
    void letTheSlowListenerGo() {
        gate.open();
    }

    @Test
    void aListenerGetsEveryMessageOnceInOrderAndOneAtATime() {
        List<Integer> seen = new ArrayList<>();
        CompletableFuture<List<Integer>> all = new CompletableFuture<>();
        client.pubSub()
                .subscribe(
                        message -> {
                            seen.add(Integer.valueOf(message.payload()));
                            if (seen.size() == 10_000) {
                                all.complete(seen);
                            }
                        },
                        "even",
                        "odd");

        var pipeline = client.pipeline().withTimeout(LONG);
        IntStream.range(0, 10_000).forEach(i -> pipeline.publish(i % 2 == 0 ? "even" : "odd", "" + i));
        pipeline.execute();

        assertThat(all)
                .succeedsWithin(LONG)
                .isEqualTo(IntStream.range(0, 10_000).boxed().toList());
    }

    @Test
    void aListenerAndItsCodecRunOffTheIoThreadAndMayCallRedis() {
        CompletableFuture<List<Thread>> threads = new CompletableFuture<>();
        Codec<Thread> decodingThread = Codec.of(unused -> new byte[0], bytes -> Thread.currentThread());
        client.pubSub(decodingThread)
                .subscribe(
                        message -> {
                            client.pubSub().subscribe(heard, "echo");
                            redis.publish("echo", "from the listener");
                            threads.complete(List.of(Thread.currentThread(), message.payload()));
                        },
                        "news");

        redis.publish("news", "");

        heard.expect("from the listener");
        assertThat(threads.join()).noneMatch(FeatureTest::isIoThread);
    }

    @Test
    void aSlowListenerDelaysNobodyAndIsToldInPlaceHowManyMessagesOverflowed() {
        // Room for three messages of about 1100 bytes.
        client.pubSub().withBufferBytes(3500).subscribe(slow, "news");
        List<String> payloads =
                IntStream.range(0, 10).mapToObj(i -> ("" + i).repeat(1000)).toList();

        holdSlowListenerAndBuffer(payloads);
        gate.open();

        slow.expect("first", payloads.get(0), payloads.get(1), payloads.get(2));
        assertThat(slow.next()).isEqualTo(new DefaultGap(OVERFLOW, 7, null));
        redis.publish("news", "caught up");
        slow.expect("caught up");
    }

    @Test
    void aMessageLargerThanTheBufferIsDeliveredToAListenerThatKeepsUp() {
        client.pubSub().withBufferBytes(1).subscribe(heard, "news");

        redis.publish("news", "large");

        heard.expect("large");
    }

    @Test
    void aListenerThatThrowsOrIsInterruptedGetsTheNextMessageAndCanCallRedis() {
        client.pubSub()
                .subscribe(
                        message -> {
                            gate.pass();
                            redis.incr("handled");
                            Thread.currentThread().interrupt();
                            throw new StackOverflowError();
                        },
                        "news");

        holdSlowListenerAndBuffer(List.of("second", "third"));
        gate.open();

        await().until(() -> "3".equals(redis.get("handled")));
    }

    @Test
    void aMessageThatTheCodecCannotReadIsAGapForThatListenerOnly() {
        Heard<Integer> numbers = new Heard<>();
        Codec<Integer> codec = Codec.of(unused -> new byte[0], bytes -> {
            Integer number = Integer.valueOf(new String(bytes, UTF_8));
            Arrays.fill(bytes, (byte) '?');
            return number;
        });
        client.pubSub(codec).subscribe(numbers, "news");
        client.pubSub().subscribe(slow, "news");

        List.of("1", "two", "3").forEach(payload -> redis.publish("news", payload));

        numbers.expect(1);
        assertThat(numbers.expectGap(UNDECODABLE).cause()).isInstanceOf(NumberFormatException.class);
        numbers.expect(3);
        gate.open();
        slow.expect("1", "two", "3");
    }

    @Test
    void closingASubscriptionDropsWhatIsBuffered() {
        Subscription<String> subscription = client.pubSub().subscribe(slow, "news");
        holdSlowListenerAndBuffer(List.of("buffered"));

        subscription.close();
        gate.open();

        slow.expect("first");
        slow.expectNothingMoreFrom(client);
    }

    @Test
    void aGracefulShutdownWaitsForWhatIsBufferedToBeDelivered() throws Exception {
        client.pubSub().subscribe(slow, "news");
        holdSlowListenerAndBuffer(List.of("buffered"));

        var closing = OtherThread.runs(() -> client.closeAndWait(LONG));
        await().until(() -> server.command("PUBSUB", "CHANNELS").equals(List.of()));
        assertThat(closing.isDone()).isFalse();
        gate.open();
        closing.get();

        assertThat(NothingLeaks.libraryThreads()).isEmpty();
        slow.expect("first", "buffered");
    }

    @Test
    void closeDropsWhatIsBuffered() {
        client.pubSub().subscribe(slow, "news");
        holdSlowListenerAndBuffer(List.of("buffered"));

        client.close();
        await().until(() -> Thread.getAllStackTraces().keySet().stream().noneMatch(FeatureTest::isIoThread));
        gate.open();

        slow.expect("first");
        slow.expectNothingMoreFrom(client);
    }

    @Test
    void aListenerCannotWaitForTheShutdownThatWaitsForIt() {
        CompletableFuture<Throwable> thrown = new CompletableFuture<>();
        client.pubSub().subscribe(message -> thrown.complete(catchThrowable(client::closeAndWait)), "news");

        redis.publish("news", "");

        notRun(OPERATION_NOT_SUPPORTED, () -> {
            throw thrown.join();
        });
        assertThat(redis.ping()).isEqualTo("PONG");
    }

    /** A second listener shows when the client has had them all. */
    private void holdSlowListenerAndBuffer(List<String> payloads) {
        client.pubSub().subscribe(heard, "news");
        redis.publish("news", "first");
        gate.awaitReached();
        payloads.forEach(payload -> redis.publish("news", payload));
        heard.expect("first");
        heard.expect(payloads.toArray());
    }
}
