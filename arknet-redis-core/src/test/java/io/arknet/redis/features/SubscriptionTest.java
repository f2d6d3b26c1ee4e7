package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.NOT_CONNECTED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.Gap.Reason.ENDED;
import static io.arknet.redis.Gap.Reason.RECONNECTED;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Subscription;
import io.arknet.redis.support.Heard;
import io.arknet.redis.testkit.ScriptedServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How subscriptions begin and end when things go wrong. */
class SubscriptionTest extends FeatureTest {
    private final Heard<String> heard = new Heard<>();
    private final Heard<String> other = new Heard<>();

    @Test
    void aCallThatIsCancelledOrTimesOutLeavesNothingSubscribed() {
        client.pubSub().subscribe(other, "warm-up");

        whileFrozen(() -> {
            RedisFuture<Subscription<String>> call = client.pubSub().subscribeAsync(heard, "a");
            await().until(call::mayHaveRun);
            call.cancel(false);
            assertThatThrownBy(() -> client.pubSub().withTimeout(SHORT).subscribe(heard, "b"))
                    .isInstanceOfSatisfying(
                            RedisException.class, e -> assertThat(e.code()).isEqualTo(TIMEOUT));
        });

        client.pubSub().subscribe(other, "later");
        await().untilAsserted(
                        () -> assertThat(redis.pubsubChannels("*")).containsExactlyInAnyOrder("warm-up", "later"));
    }

    @Test
    void unsubscribingAfterCloseStillWaitsForTheServer() {
        Subscription<String> subscription = client.pubSub().subscribe(heard, "news");
        List<CompletableFuture<Void>> left = new ArrayList<>();

        whileFrozen(() -> {
            subscription.close();
            left.add(subscription.unsubscribe());
            // Once this has been written, the IO thread has seen both.
            await().until(client.async().ping()::mayHaveRun);
            assertThat(left.get(0)).isNotDone();
        });

        assertThat(left.get(0)).succeedsWithin(LONG);
        assertThat(redis.publish("news", "")).isZero();
    }

    @Test
    void duringAnOutageSubscribingWaitsAndUnsubscribingDoesNot() {
        Subscription<String> old = client.pubSub().subscribe(other, "old");
        server.stop();
        RedisFuture<Subscription<String>> call;
        try {
            assertThat(old.unsubscribe()).succeedsWithin(LONG);
            call = client.pubSub().withTimeout(LONG).subscribeAsync(heard, "new");
        } finally {
            server.start();
        }

        call.join();

        assertThat(server.command("PUBSUB", "CHANNELS")).isEqualTo(List.of("new"));
        heard.expectNothingMoreFrom(client);
    }

    @Test
    void withoutReconnectALossEndsTheSubscriptions() {
        RedisClient once = connect(options -> options.reconnect(false));
        once.pubSub().subscribe(heard, "news");

        server.command("CLIENT", "KILL", "TYPE", "pubsub");

        assertThat(heard.expectGap(ENDED).cause()).hasMessageContaining("was lost");
        notRun(NOT_CONNECTED, () -> once.pubSub().subscribe(heard, "news"));
        heard.expectNothingMoreFrom(once);
    }

    @Test
    void afterShutdownSubscribingFailsAndUnsubscribingIsDone() {
        Subscription<String> subscription = client.pubSub().subscribe(heard, "news");

        heard.expectNothingMoreFrom(client);

        notRun(CLOSED, () -> client.pubSub().subscribe(heard, "news"));
        assertThat(subscription.unsubscribe()).isCompleted();
        awaitConnections(0);
    }

    @Test
    void oneCallMayNameMoreChannelsThanTheBudgetHasCommands() {
        String[] channels = IntStream.range(0, 2000).mapToObj(i -> "c" + i).toArray(String[]::new);

        client.pubSub().subscribe(heard, channels);

        assertThat(redis.pubsubChannels("*")).hasSize(2000);
    }

    @Test
    void badArgumentsAreRefusedAtOnce() {
        assertThatIllegalArgumentException().isThrownBy(() -> client.pubSub().subscribe(heard));
        assertThatIllegalArgumentException().isThrownBy(() -> client.pubSub().withBufferBytes(0));
        assertThatThrownBy(() -> client.pubSub().subscribe(heard, "a", null)).hasMessage("A channel is null");
    }

    @Test
    void noMessageFromAfterAReconnectComesBeforeTheGap() {
        withSubscribingConnections(
                List.of(
                        session -> {
                            confirm(session);
                            confirm(session);
                        },
                        session -> {
                            confirm(session);
                            session.write(push("message", "a", "early"));
                            confirm(session);
                            session.write(push("message", "a", "late"));
                            session.awaitClose();
                        }),
                fake -> {
                    fake.pubSub().subscribe(heard, "a", "b");
                    heard.expectGap(RECONNECTED);
                    heard.expect("late");
                });
    }

    @Test
    void aCallThatFailsDeliversNothing() {
        withSubscribingConnections(
                List.of(session -> {
                    confirm(session);
                    session.write(push("message", "a", "early"));
                    session.readCommand();
                    await().pollDelay(SHORT).until(() -> true); // Time for a wrong delivery to happen.
                    session.write("-NOPERM no\r\n");
                    session.awaitClose();
                }),
                fake -> {
                    notRun(SERVER_ERROR, () -> fake.pubSub().subscribe(heard, "a", "b"));
                    heard.expectNothingMoreFrom(fake);
                });
    }

    @Test
    void anUnaskedSunsubscribeEndsThatSubscriptionAndConfirmsNothingElse() {
        withSubscribingConnections(
                List.of(session -> {
                    confirm(session);
                    confirm(session);
                    session.readCommand();
                    session.write(push("sunsubscribe", "moved", 1) + push("sunsubscribe", "left", 0));
                    confirm(session);
                    confirm(session);
                    session.awaitClose();
                }),
                fake -> {
                    fake.pubSub().ssubscribe(heard, "moved");
                    fake.pubSub().ssubscribe(other, "left").unsubscribe().join();
                    heard.expectGap(ENDED);
                    fake.pubSub().subscribe(other, "still in step");
                    other.expectNothingMoreFrom(fake);
                });
    }

    @Test
    void aPassingRefusalToRestoreIsTriedAgainAndALastingOneEndsTheSubscription() {
        withSubscribingConnections(
                List.of(SubscriptionTest::confirm, refusing("BUSY running a script", "MOVED 1 127.0.0.1:1")), fake -> {
                    fake.pubSub().ssubscribe(heard, "a");
                    assertThat(heard.expectGap(ENDED).cause()).hasMessageContaining("MOVED");
                });
    }

    /** Gives a client whose subscribing connections, one after another, follow these scripts. */
    private void withSubscribingConnections(List<ScriptedServer.Script> scripts, Consumer<RedisClient> test) {
        AtomicInteger connections = new AtomicInteger();
        try (ScriptedServer fake = ScriptedServer.start(session -> {
            int index = connections.getAndIncrement() - 1; // The first is the shared one.
            session.answerHello();
            if (index >= 0 && index < scripts.size()) {
                scripts.get(index).run(session);
            } else {
                session.awaitClose();
            }
        })) {
            RedisClient subscriber = clients.connect(fake.url());
            test.accept(subscriber);
            subscriber.closeAndWait();
        }
    }

    private static ScriptedServer.Script refusing(String... errors) {
        return session -> {
            for (String error : errors) {
                while (!session.readCommand().get(0).equals("SSUBSCRIBE")) {
                    session.write("-" + error + "\r\n");
                }
                session.write("-" + error + "\r\n");
            }
            session.awaitClose();
        };
    }

    private static void confirm(ScriptedServer.Session session) throws IOException {
        List<String> command = session.readCommand();
        session.write(push(command.get(0).toLowerCase(Locale.ROOT), command.get(1), 1));
    }

    private static String push(String kind, String channel, Object last) {
        return ">3\r\n" + bulk(kind) + bulk(channel) + (last instanceof String text ? bulk(text) : ":" + last + "\r\n");
    }

    private static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text + "\r\n";
    }
}
