package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisListener;
import io.arknet.redis.testkit.FaultRelay;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;
import org.springframework.data.redis.stream.Subscription;

/** A container that cancels at its first error, as by default. Times are scaled: 200 ms here is 5 s on the defaults. */
class StreamContainerTest extends DriverTestBase {
    private static final Duration TIMEOUT = Duration.ofMillis(200);
    private static final Duration TWO_MINUTES = TIMEOUT.multipliedBy(24);

    private final List<String> received = new CopyOnWriteArrayList<>();
    private final List<Throwable> errors = new CopyOnWriteArrayList<>();
    private final AtomicInteger calls = new AtomicInteger();
    private FaultRelay relay;
    private ArknetConnectionFactory relayed;
    private StreamMessageListenerContainer<String, MapRecord<String, String, String>> container;
    private Subscription subscription;

    @BeforeEach
    void createGroup() {
        template.opsForStream().createGroup("s", "g");
        relay = FaultRelay.to(server);
        relayed = factory(
                relay.url(), ClientOptions.builder().commandTimeout(TIMEOUT).build());
        relayed.client().addListener(new RedisListener() {
            @Override
            public java.util.function.Consumer<Outcome> onCall(Call call) {
                calls.incrementAndGet();
                return null;
            }
        });
    }

    @AfterEach
    void stop() {
        if (container != null) {
            container.stop();
        }
        relay.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {80, 0})
    void itRidesOutLostConnections(int pollMillis) {
        consume(pollMillis, () -> {});

        for (int i = 0; i < 3; i++) {
            int before = calls.get();
            relay.cut();
            await().until(() -> calls.get() > before + 2);
        }

        assertStillConsuming();
    }

    @Test
    void itRidesOutALongOutageAndARestartWithoutSpinning() {
        consume(80, () -> {});
        server.stop();
        calls.set(0);

        staysActiveFor(TWO_MINUTES);
        assertThat(calls).hasValueLessThan(25);
        // The server comes back empty, so it gets its group before the container can reach it.
        relay.blackhole();
        server.start();
        server.command("XGROUP", "CREATE", "s", "g", "$", "MKSTREAM");
        relay.restore();
        relay.cut();

        assertStillConsuming();
    }

    @Test
    void aStallLongerThanTheCommandTimeoutLosesNoEntry() {
        consume(80, () -> {});
        server.freeze();
        var added = factory.client().callAsync("XADD", "s", "*", "n", "during");

        staysActiveFor(TIMEOUT.multipliedBy(4));
        server.thaw();

        assertThat(added).succeedsWithin(Duration.ofSeconds(10));
        await().until(() -> received.contains("during"));
        assertStillConsuming();
    }

    @Test
    void itRidesOutAScriptThatKeepsTheServerBusy() {
        server.version().assume("Redis 6.2", "INFO errorstats");
        consume(80, () -> {});
        server.command("CONFIG", "SET", "lua-time-limit", "10");

        String halfASecond = """
                local function now() local t = redis.call('TIME') return t[1] + t[2] / 1e6 end
                local last = now() + 0.5
                while now() < last do end""";

        await().until(() -> {
            var script = factory.client().callAsync("EVAL", halfASecond, "0");
            relay.cut(); // A busy server ends no block, so only a new poll meets the script.
            script.join();
            return ((String) server.command("INFO", "errorstats")).contains("errorstat_BUSY");
        });

        assertStillConsuming();
    }

    @Test
    void aListenersAcknowledgementOutlivesALostConnection() {
        AtomicBoolean armed = new AtomicBoolean(true);
        consume(80, () -> {
            if (armed.getAndSet(false)) {
                relay.cutRequestsAfter(1);
            }
        });

        await().until(() -> template.opsForStream().pending("s", "g").getTotalPendingMessages() == 0);
        assertStillConsuming();
    }

    @Test
    void itCanBeStoppedInAnOutage() {
        consume(80, () -> {});
        server.stop();

        container.stop();

        await().until(() -> !subscription.isActive());
    }

    @Test
    void aMissingGroupStillReachesItsErrorHandler() {
        consume(80, () -> {});

        template.opsForStream().destroyGroup("s", "g");

        await().until(() -> !subscription.isActive());
        assertThat(errors.get(0)).rootCause().hasMessageStartingWith("NOGROUP");
    }

    @Test
    @SuppressWarnings("unchecked") // Spring's varargs.
    void theApplicationsOwnReadStillLearnsOfALostReply() {
        StringRedisTemplate patient = new StringRedisTemplate(factory(relay.url(), ClientOptions.defaults()));
        relay.cutRepliesAfter(1);

        assertThatThrownBy(() -> patient.opsForStream()
                        .read(
                                Consumer.from("g", "c"),
                                StreamReadOptions.empty(),
                                StreamOffset.create("s", ReadOffset.lastConsumed())))
                .isInstanceOf(RedisConnectionFailureException.class);
    }

    private void consume(int pollMillis, Runnable beforeAcknowledging) {
        container = StreamMessageListenerContainer.create(
                relayed,
                StreamMessageListenerContainerOptions.builder()
                        .pollTimeout(Duration.ofMillis(pollMillis))
                        .errorHandler(errors::add)
                        .build());
        subscription = container.receive(
                Consumer.from("g", "c"), StreamOffset.create("s", ReadOffset.lastConsumed()), entry -> {
                    beforeAcknowledging.run();
                    new StringRedisTemplate(relayed).opsForStream().acknowledge("g", entry);
                    received.add(entry.getValue().get("n"));
                });
        container.start();
        template.opsForStream().add("s", Map.of("n", "first"));
        await().until(() -> received.contains("first"));
    }

    private void staysActiveFor(Duration time) {
        await().during(time).atMost(time.plusSeconds(10)).until(subscription::isActive);
    }

    private void assertStillConsuming() {
        server.command("XADD", "s", "*", "n", "after");
        await().until(() -> received.contains("after"));
        assertThat(errors).isEmpty();
    }
}
