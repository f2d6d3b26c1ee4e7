package io.arknet.redis.data;

import static io.arknet.redis.data.ReactiveCases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import kotlin.coroutines.Continuation;
import kotlin.coroutines.EmptyCoroutineContext;
import kotlinx.coroutines.BuildersKt;
import kotlinx.coroutines.flow.FlowKt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.ExpirationOptions;
import org.springframework.data.redis.connection.ReactiveListCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveSubscription;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.core.ReactiveListOperationsExtensionsKt;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.ReactiveValueOperationsExtensionsKt;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.data.redis.core.types.Expiration;
import org.springframework.data.redis.listener.ChannelTopic;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.ReactiveRedisMessageListenerContainer;
import org.springframework.data.redis.serializer.RedisSerializationContext;
import org.springframework.data.redis.stream.StreamReceiver;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The reactive template's demand, cancellation, order and threads. */
class ReactiveTemplateTest extends DriverTestBase {
    private ReactiveStringRedisTemplate reactive;

    @BeforeEach
    void createTemplate() {
        reactive = new ReactiveStringRedisTemplate(factory);
    }

    @Test
    void manyCallsInFlightGetTheirOwnRepliesOnOneConnection() {
        long opened = connectionsEverOpened();
        List<String> values = Flux.range(0, 5000)
                .flatMapSequential(
                        i -> reactive.opsForValue()
                                .set("k" + i, "v" + i)
                                .then(reactive.opsForValue().get("k" + i)),
                        512)
                .collectList()
                .block();

        assertThat(values)
                .isEqualTo(Flux.range(0, 5000).map(i -> "v" + i).collectList().block());
        assertThat(leased()).isZero();
        assertThat(connectionsEverOpened()).isEqualTo(opened);
    }

    @Test
    void nothingIsSentWithoutDemand() {
        server.version().assume("Redis 6.2", "LPOP with a count");
        template.opsForList().rightPushAll("jobs", "a", "b", "c");
        var lists = factory.getReactiveConnection().listCommands();
        Taker<ByteBuffer> one = Taker.of(lists.lPop(b("jobs")), 0);
        Taker<ByteBuffer> two = Taker.of(
                lists.popList(Mono.just(ReactiveListCommands.PopCommand.left()
                                .from(b("jobs"))
                                .count(2)))
                        .blockLast()
                        .getOutput(),
                0);
        assertThat(reactive.opsForList().size("jobs").block()).isEqualTo(3);

        one.request(1);
        one.awaitCount(1);
        two.request(1);
        two.awaitCount(1);
        assertThat(reactive.opsForList().size("jobs").block()).isZero();
        assertThat(two.received).containsExactly(b("b"));
        two.request(1);
        two.awaitCount(2);
    }

    @Test
    void aPublishersCommandsRunInTurnAndOnlyAsFarAsDemanded() {
        var increments = factory.getReactiveConnection()
                .numberCommands()
                .incr(Flux.just(new KeyCommand(b("n"))).repeat());
        Taker<Long> taker = Taker.of(increments.map(CommandResponse::getOutput), 3);
        taker.awaitCount(3);

        assertThat(taker.received).containsExactly(1L, 2L, 3L);
        assertThat(reactive.opsForValue().get("n").block()).isEqualTo("3");
    }

    @Test
    void aPublishersCommandsStopAtTheFirstError() {
        template.opsForValue().set("text", "x");
        var increments = factory.getReactiveConnection()
                .numberCommands()
                .incr(Flux.just("a", "text", "b").map(key -> new KeyCommand(b(key))));

        assertThatThrownBy(increments::blockLast).isInstanceOf(RedisSystemException.class);
        assertThat(template.keys("*")).containsExactlyInAnyOrder("a", "text");
    }

    @Test
    void callsRunInTheOrderThatTheyWereSubscribedTo() {
        Flux.range(0, 2000)
                .flatMap(i -> reactive.opsForList().rightPush("log", i.toString()), 2000)
                .blockLast();

        assertThat(template.opsForList().range("log", 0, -1))
                .isEqualTo(
                        Flux.range(0, 2000).map(Object::toString).collectList().block());
    }

    @Test
    void aScanFetchesPagesAsTheyAreNeeded() {
        Flux.range(0, 2000)
                .flatMap(i -> reactive.opsForValue().set("k" + i, "v"))
                .blockLast();
        Flux<String> keys = reactive.scan(ScanOptions.scanOptions().count(10).build());
        Taker<String> taker = Taker.of(keys, 1);
        taker.awaitCount(1);
        Flux.range(0, 20).concatMap(roundTrip -> reactive.hasKey("k")).blockLast();

        assertThat(factory.client().sync().info("commandstats").get("cmdstat_scan"))
                .matches("calls=[123],.*");
        assertThat(keys.distinct().count().block()).isEqualTo(2000);
    }

    @Test
    void aCancelledBlockingPopHoldsUpNobodyAndLosesNoElement() {
        Taker<String> pop = Taker.of(reactive.opsForList().leftPop("jobs", Duration.ZERO), 1);
        await().until(() -> blockedClients() == 1);
        assertThat(reactive.opsForValue().increment("n").block()).isOne();

        pop.cancel();
        await().until(() -> blockedClients() == 0);
        template.opsForList().rightPush("jobs", "a");
        assertThat(reactive.opsForList().leftPop("jobs", Duration.ofSeconds(1)).block())
                .isEqualTo("a");
        assertThat(pop.received).isEmpty();
    }

    @Test
    void aCallCancelledBeforeItWasWrittenNeverRuns() {
        server.stop();
        await().until(() -> !factory.client().status().connected());
        Taker.of(reactive.opsForValue().increment("n"), 1).cancel();
        server.start();

        assertThat(reactive.opsForValue().increment("n").block()).isOne();
    }

    @Test
    void aScriptIsSentWhenTheServerLacksIt() {
        RedisScript<Long> script = RedisScript.of("return redis.call('INCRBY', KEYS[1], ARGV[1])", Long.class);

        assertThat(reactive.execute(script, List.of("n"), List.of("2"))
                        .repeat(1)
                        .collectList()
                        .block())
                .containsExactly(2L, 4L);
    }

    @Test
    void aNamedConnectionHoldsALeaseUntilItIsClosed() {
        String name = reactive.execute(connection -> connection
                        .serverCommands()
                        .setClientName("named")
                        .then(connection.serverCommands().getClientName()))
                .blockLast();

        assertThat(name).isEqualTo("named");
        assertThat(reactive.execute(connection -> connection.serverCommands().getClientName())
                        .blockLast())
                .isNull();
        await().until(() -> leased() == 0);
    }

    @Test
    void aClosedConnectionTakesNoLease() {
        ReactiveRedisConnection connection = factory.getReactiveConnection();
        connection.close();

        assertThatThrownBy(connection.serverCommands().setClientName("late")::block)
                .isInstanceOf(RedisSystemException.class);
        assertThat(leased()).isZero();
    }

    @Test
    void aConnectionThatGotNoLeaseStaysUsable() {
        server.command("CONFIG", "SET", "maxclients", "1");
        ReactiveRedisConnection connection = factory.getReactiveConnection();
        assertThatThrownBy(connection.serverCommands().setClientName("refused")::block)
                .isInstanceOf(DataAccessException.class);

        assertThat(connection.ping().block()).isEqualTo("PONG");
    }

    @Test
    void closingTheConnectionEndsTheReceiversOfARefusedSubscription() {
        ReactiveRedisConnection connection = factory.getReactiveConnection();
        ReactiveSubscription subscription =
                connection.pubSubCommands().createSubscription().block();
        var receiver = Taker.of(subscription.receive(), 1);
        server.command("ACL", "SETUSER", "default", "-subscribe");
        assertThatThrownBy(subscription.subscribe(b("a"))::block).hasMessageContaining("NOPERM");

        connection.close();

        await().until(() -> receiver.failure instanceof CancellationException);
    }

    @Test
    void aConnectionCanBeClosedOnTheIoThread() {
        ReactiveRedisConnection connection = factory.getReactiveConnection();

        assertThat(connection.ping().doOnNext(pong -> connection.close()).block())
                .isEqualTo("PONG");
    }

    @Test
    void anExpiryInMillisecondsIsNotTakenForSeconds() {
        template.opsForValue().set("k", "v");
        factory.getConnection()
                .keyCommands()
                .applyExpiration(Cases.b("k"), Expiration.milliseconds(90_500), ExpirationOptions.none());

        assertThat(template.getExpire("k")).isBetween(60L, 91L);
    }

    @Test
    void messagesWaitForDemandAndKeepTheirOrderAcrossTopics() {
        var container = new ReactiveRedisMessageListenerContainer(factory);
        var pair = RedisSerializationContext.string().getValueSerializationPair();
        var messages = container
                .receiveLater(List.of(ChannelTopic.of("a"), PatternTopic.of("p*")), pair, pair)
                .block();
        Taker<Integer> taker = Taker.of(messages.map(message -> Integer.valueOf(message.getMessage())), 2);
        Flux.range(0, 500)
                .concatMap(i -> reactive.convertAndSend(i % 2 == 0 ? "a" : "p1", i.toString()))
                .blockLast();

        taker.awaitCount(2);
        taker.request(498);
        taker.awaitCount(500);
        assertThat(taker.received).isSorted();

        taker.cancel();
        await().until(() -> reactive.convertAndSend("a", "").block()
                        + reactive.convertAndSend("p1", "").block()
                == 0);
    }

    @Test
    void oneListenerLeavingAChannelDoesNotSilenceAnother() {
        var container = new ReactiveRedisMessageListenerContainer(factory);
        var staying = Taker.of(container.receiveLater(ChannelTopic.of("a")).block(), 9);
        Taker.of(container.receiveLater(ChannelTopic.of("a")).block(), 9).cancel();
        template.convertAndSend("a", "still");
        staying.awaitCount(1);

        container.destroy();
        await().until(() -> staying.failure instanceof CancellationException);
        assertThat(template.convertAndSend("a", "")).isZero();
    }

    @Test
    void messagesAreDroppedBetweenReceivers() {
        ReactiveSubscription subscription = factory.getReactiveConnection()
                .pubSubCommands()
                .createSubscription()
                .block();
        subscription.subscribe(b("a"), b("other")).block();
        Taker.of(subscription.receive(), 1).cancel();
        template.convertAndSend("a", "unheard");
        subscription.unsubscribe(b("other")).block(); // It waits for the messages before it.

        var later = Taker.of(subscription.receive().map(ReactiveSubscription.Message::getMessage), 9);
        template.convertAndSend("a", "heard");
        later.awaitCount(1);
        assertThat(later.received).containsExactly(b("heard"));
    }

    @Test
    void aRefusedSubscriptionCanBeTriedAgain() {
        server.version().assume("Redis 6.2", "An ACL rule for channels");
        ReactiveSubscription subscription = factory.getReactiveConnection()
                .pubSubCommands()
                .createSubscription()
                .block();
        var receiver = Taker.of(subscription.receive(), 9);
        server.command("ACL", "SETUSER", "default", "resetchannels", "&allowed");

        assertThatThrownBy(subscription.subscribe(b("secret"))::block)
                .isInstanceOf(RedisSystemException.class)
                .hasMessageContaining("NOPERM");
        subscription
                .subscribe(b("secret"))
                .onErrorResume(refused -> subscription.subscribe(b("allowed")))
                .block();
        template.convertAndSend("allowed", "hello");
        receiver.awaitCount(1);
    }

    @Test
    void closingTheConnectionEndsItsSubscriptions() {
        ReactiveRedisConnection connection = factory.getReactiveConnection();
        connection.pubSubCommands().subscribe(b("a")).block();
        assertThat(template.convertAndSend("a", "")).isOne();

        connection.closeLater().block();
        await().until(() -> template.convertAndSend("a", "") == 0);
    }

    @Test
    void aStreamReceiverPollsOnlyWhileThereIsDemand() {
        template.opsForStream().createGroup("s", "g");
        for (int i = 0; i < 5; i++) {
            template.opsForStream().add("s", Map.of("n", "" + i));
        }
        var receiver = StreamReceiver.create(
                factory,
                StreamReceiver.StreamReceiverOptions.builder().batchSize(1).build());
        var taker = Taker.of(
                receiver.receive(Consumer.from("g", "c"), StreamOffset.create("s", ReadOffset.lastConsumed())), 2);
        taker.awaitCount(2);

        assertThat(template.opsForStream().pending("s", "g").getTotalPendingMessages())
                .isEqualTo(2);
        taker.request(3);
        taker.awaitCount(5);
    }

    @Test
    void kotlinsExtensionsSuspendAndFlow() throws InterruptedException {
        Boolean set = suspending(
                next -> ReactiveValueOperationsExtensionsKt.setAndAwait(reactive.opsForValue(), "k", "v", next));
        String value =
                suspending(next -> ReactiveValueOperationsExtensionsKt.getAndAwait(reactive.opsForValue(), "k", next));
        String missing = suspending(
                next -> ReactiveValueOperationsExtensionsKt.getAndAwait(reactive.opsForValue(), "none", next));
        template.opsForList().rightPushAll("list", "a", "b");
        List<? extends String> elements = suspending(next -> FlowKt.toList(
                ReactiveListOperationsExtensionsKt.rangeAsFlow(reactive.opsForList(), "list", 0, -1),
                new ArrayList<>(),
                next));

        assertThat(Arrays.<Object>asList(set, value, missing, elements))
                .containsExactly(true, "v", null, List.of("a", "b"));
    }

    private static <T> T suspending(Function<Continuation<? super T>, Object> call) throws InterruptedException {
        return BuildersKt.<T>runBlocking(EmptyCoroutineContext.INSTANCE, (scope, next) -> call.apply(next));
    }

    private long blockedClients() {
        return factory.client().sync().info("clients").getLong("blocked_clients");
    }
}
