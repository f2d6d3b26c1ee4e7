package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisListener;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.ReactiveSubscription;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.ReactiveRedisMessageListenerContainer;
import org.springframework.data.redis.stream.StreamReceiver;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** The reactive template, stream receiver and listener container through each fault, on their defaults. */
class ReactiveFaultsTest extends DriverTestBase {
    private static final Duration TIMEOUT = Duration.ofMillis(500);

    enum Fault {
        KILL,
        RESTART,
        STALL
    }

    private FaultRelay relay;
    private ArknetConnectionFactory relayed;
    private ReactiveStringRedisTemplate reactive;

    @BeforeEach
    void connectThroughRelay() {
        relay = FaultRelay.to(server);
        relayed = factory(
                relay.url(), ClientOptions.builder().commandTimeout(TIMEOUT).build());
        reactive = new ReactiveStringRedisTemplate(relayed);
    }

    @AfterEach
    void closeRelay() {
        relay.close();
    }

    @ParameterizedTest
    @EnumSource
    void theTemplateGivesOnlyRightAnswersOrSpringsExceptionsAndRecovers(Fault fault) {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        AtomicInteger answered = new AtomicInteger();
        RedisScript<String> echo = RedisScript.of("return ARGV[1]", String.class);
        Disposable load = Flux.range(0, Integer.MAX_VALUE)
                .map(Object::toString)
                .flatMap(
                        sent -> reactive.execute(echo, List.of(), List.of(sent))
                                .single()
                                .doOnNext(reply -> assertThat(reply).isEqualTo(sent))
                                .doOnNext(reply -> answered.incrementAndGet())
                                .doOnError(failures::add)
                                .onErrorComplete()
                                .delayUntil(reply -> Mono.delay(Duration.ofMillis(1)))
                                .switchIfEmpty(Mono.delay(Duration.ofMillis(20)).thenReturn("")),
                        16)
                .subscribe();
        try {
            await().until(() -> answered.get() > 100);
            inject(fault, () -> {});
            int before = answered.get();
            await().until(() -> answered.get() > before + 100);
        } finally {
            load.dispose();
        }

        assertThat(failures)
                .allMatch(failure ->
                        failure instanceof RedisConnectionFailureException || failure instanceof QueryTimeoutException);
    }

    @Test
    void aWriteWhoseReplyIsLostFailsAndIsNotSentAgain() {
        ReactiveStringRedisTemplate patient = patientTemplate();
        relay.cutRepliesAfter(0);

        assertThatThrownBy(patient.opsForValue().increment("n")::block)
                .isInstanceOfSatisfying(
                        RedisConnectionFailureException.class,
                        lost -> assertThat(clientFailureIn(lost).mayHaveRun()).isTrue());
        assertThat(patient.opsForValue().get("n").block()).isEqualTo("1");
    }

    @ParameterizedTest
    @EnumSource
    void aStreamReceiverRidesItOut(Fault fault) {
        Runnable createGroup = () -> server.command("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM");
        createGroup.run();
        var options = StreamReceiver.StreamReceiverOptions.builder()
                .pollTimeout(Duration.ofMillis(100))
                .build();
        var entries = Taker.of(
                StreamReceiver.create(relayed, options)
                        .receive(Consumer.from("g", "c"), StreamOffset.create("s", ReadOffset.lastConsumed()))
                        .map(entry -> entry.getValue().get("n")),
                9);
        server.command("XADD", "s", "*", "n", "before");
        entries.awaitCount(1);

        inject(fault, createGroup);
        // The server must have dropped the lost poll, or it would hand that one the entry.
        await().until(() -> reactive.hasKey("s").onErrorReturn(false).block());
        server.command("XADD", "s", "*", "n", "after");
        entries.awaitCount(2);
        assertThat(entries.received).containsExactly("before", "after");

        server.command("XGROUP", "DESTROY", "s", "g");
        await().untilAsserted(() -> assertThat(entries.failure)
                .isInstanceOf(RedisSystemException.class)
                .hasMessageContaining("NOGROUP"));
    }

    @ParameterizedTest
    @EnumSource
    void aStreamReceiversAcknowledgementRidesItOut(Fault fault) {
        server.command("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM");
        server.command("XADD", "s", "*", "n", "1");
        var entry = StreamReceiver.create(relayed)
                .receive(Consumer.from("g", "c"), StreamOffset.create("s", ReadOffset.lastConsumed()))
                .take(1)
                .blockLast();
        // Until the fault, the acknowledgement is written and not answered.
        server.freeze();
        var acknowledged = Taker.of(reactive.opsForStream().acknowledge("g", entry), 1);
        await().until(() -> relayed.client().status().pendingCommands() > 0);

        if (fault == Fault.KILL) {
            relay.cut();
            server.thaw();
        } else {
            inject(fault, () -> {});
        }

        acknowledged.awaitCount(1);
    }

    @Test
    void theApplicationsOwnAcknowledgementStillLearnsOfALostReply() {
        ReactiveStringRedisTemplate patient = patientTemplate();
        relay.cutRepliesAfter(0);

        assertThatThrownBy(patient.opsForStream().acknowledge("s", "g", "1-1")::block)
                .isInstanceOf(RedisConnectionFailureException.class);
    }

    @Test
    void aStreamReceiverDoesNotSpinInAnOutage() {
        AtomicInteger polls = new AtomicInteger();
        relayed.client().addListener(new RedisListener() {
            @Override
            public java.util.function.Consumer<Outcome> onCall(Call call) {
                polls.incrementAndGet();
                return null;
            }
        });
        server.stop();
        var entries = Taker.of(
                StreamReceiver.create(
                                relayed,
                                StreamReceiver.StreamReceiverOptions.builder()
                                        .pollTimeout(Duration.ZERO)
                                        .build())
                        .receive(StreamOffset.fromStart("s")),
                1);
        await().during(TIMEOUT.multipliedBy(4)).until(() -> entries.failure == null);
        assertThat(polls).hasValueLessThan(20);

        server.start();
        server.command("XADD", "s", "*", "n", "after");
        entries.awaitCount(1);
    }

    @Test
    @SuppressWarnings("unchecked") // Spring's varargs.
    void theApplicationsOwnStreamReadStillLearnsOfALostReply() {
        ReactiveStringRedisTemplate patient = patientTemplate();
        template.opsForStream().createGroup("s", "g");
        relay.cutRepliesAfter(0);

        assertThatThrownBy(patient.opsForStream()
                        .read(Consumer.from("g", "c"), StreamOffset.create("s", ReadOffset.lastConsumed()))::blockLast)
                .isInstanceOf(RedisConnectionFailureException.class);
    }

    @ParameterizedTest
    @EnumSource
    void aListenerContainerRidesItOut(Fault fault) {
        var container = new ReactiveRedisMessageListenerContainer(relayed);
        var channel = listen(container.receiveLater(ChannelTopic.of("news")));
        var pattern = listen(container.receiveLater(PatternTopic.of("n*")));

        inject(fault, () -> {});
        await().until(() -> {
            server.command("PUBLISH", "news", "after");
            return channel.received.contains("after") && pattern.received.contains("after");
        });
        assertThat(channel.failure).isNull();
    }

    @Test
    void everythingFollowsASentinelFailover() {
        try (SentinelGroup group = SentinelGroup.builder().start()) {
            var sentinels = SentinelOptions.builder()
                    .nodes(group.sentinelAddresses())
                    .master(group.masterName())
                    .build();
            ArknetConnectionFactory followed =
                    factory(ConnectOptions.builder().sentinel(sentinels).build(), ClientOptions.defaults());
            var redis = new ReactiveStringRedisTemplate(followed);
            var news = Taker.of(redis.listenToChannelLater("news").block(), 1);
            var entries = Taker.of(StreamReceiver.create(followed).receive(StreamOffset.fromStart("s")), 1);
            redis.opsForValue().set("k", "before").block();
            group.awaitReplication();

            RedisServer lost = group.primary();
            lost.stop();
            RedisServer promoted = group.awaitPromotion(lost);
            await().atMost(Duration.ofSeconds(30))
                    .ignoreExceptions()
                    .until(() -> redis.opsForValue().set("other", "after").block());

            assertThat(promoted.command("MGET", "k", "other")).isEqualTo(List.of("before", "after"));
            redis.opsForStream().add("s", Map.of("n", "1")).block();
            entries.awaitCount(1);
            await().until(() -> redis.convertAndSend("news", "after").block() > 0);
            news.awaitCount(1);
        }
    }

    /** For calls that must not end by timing out. */
    private ReactiveStringRedisTemplate patientTemplate() {
        return new ReactiveStringRedisTemplate(factory(relay.url(), ClientOptions.defaults()));
    }

    /** The short timeout also has to cover opening the subscribers' connection, which on a busy machine it may not. */
    private static <M extends ReactiveSubscription.Message<String, String>> Taker<String> listen(
            Mono<Flux<M>> subscribing) {
        var messages = subscribing
                .retryWhen(
                        Retry.max(3).filter(failure -> clientFailureIn(failure).code() == ErrorCode.TIMEOUT))
                .block();
        return Taker.of(messages.map(ReactiveSubscription.Message::getMessage), Long.MAX_VALUE);
    }

    /** Restarts and stalls last several command timeouts. {@code refill} runs before the client can reach an emptied server. */
    private void inject(Fault fault, Runnable refill) {
        switch (fault) {
            case KILL -> relay.cut();
            case RESTART -> {
                server.stop();
                outlastTimeouts();
                relay.blackhole();
                server.start();
                refill.run();
                relay.restore();
                relay.cut();
            }
            case STALL -> {
                server.freeze();
                outlastTimeouts();
                server.thaw();
            }
        }
    }

    private void outlastTimeouts() {
        for (int i = 0; i < 3; i++) {
            assertThatThrownBy(reactive.hasKey("k")::block).isInstanceOf(DataAccessException.class);
        }
    }
}
