package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.NOT_CONNECTED;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.status.EndedEvent;
import io.arknet.redis.internal.status.LostEvent;
import io.arknet.redis.support.ClientLog;
import io.arknet.redis.support.NothingLeaks;
import io.arknet.redis.testkit.FaultRelay;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class LostConnectionTest extends ClientScenario {
    @RegisterExtension
    final ClientLog log = new ClientLog();

    private final List<ConnectionEvent> events = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @EnumSource
    void theClientOutlivesItsConnectionAndRepeatsTheHandshake(Protocol protocol) {
        server(s -> s.user("app", "hunter2", "+@all"));
        RedisClient client = connect(target().protocol(protocol)
                .username("app")
                .password("hunter2")
                .clientName("shop")
                .database(4));

        stopServer(client);
        server().start();

        assertThat(client.call("CLIENT", "INFO").asString())
                .contains(" user=app ", " name=shop ", " db=4 ", protocol == Protocol.RESP3 ? " resp=3" : " resp=2");
        assertThat(client.status().connected()).isTrue();
    }

    @Test
    void whatWasWrittenFailsAsMayHaveRunAndIsNeverSentAgain() {
        RedisClient client = connect();
        server().freeze();
        var single = client.async().incr("n");
        var pipeline = written(client.callAllAsync(commands("INCR n", "INCR n")));
        var blocking = blockedAndWritten(() -> client.sync().incr("n"));

        stopServer(client);
        server().start();

        Stream.of(single, pipeline, blocking).forEach(call -> mayHaveRun(DISCONNECTED, call));
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aCommandThatRanAndLostItsReplyRunsOnlyOnce() {
        FaultRelay relay = own(FaultRelay.to(server()));
        RedisClient client = connect(target(relay.url()));
        relay.cutRepliesAfter(1);

        mayHaveRun(DISCONNECTED, () -> client.sync().incr("n"));

        assertThat(client.sync().get("n")).isEqualTo("1");
    }

    @Test
    void aConnectionThatHasGoneSilentIsReplacedAfterATimeoutAndItsDrain() {
        FaultRelay relay = own(FaultRelay.to(server()));
        // The second skip may come while the replacement is being dialled.
        RedisClient client = connect(target(relay.url()), options().connectTimeout(PATIENCE.multipliedBy(9)));
        relay.silence();
        var swallowed = written(client.async().incr("n"));

        io.skip(PATIENCE);
        mayHaveRun(TIMEOUT, swallowed);
        io.skip(PATIENCE);

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void whatIsUnwrittenWaitsForTheNextConnectionAndKeepsItsOrder() throws Exception {
        RedisClient client = connect();
        stopServer(client);
        List<Future<Long>> calls = List.of(
                client.async().incr("n"),
                client.async().incr("n"),
                blocked(() -> client.sync().incr("n")));

        server().start();

        assertThat(calls).map(Future::get).containsExactly(1L, 2L, 3L);
    }

    @Test
    void itWaitsOnlyInsideItsDeadlineAndTheBudget() {
        RedisClient client = connect(options().maxPendingCommands(1).maxQueuedBytes(0));
        stopServer(client);
        var waiting = client.async().withTimeout(ofMinutes(1)).incr("n");
        io.skip(Duration.ZERO);

        notRun(QUEUE_FULL, client.async().incr("n"));
        io.skip(ofMinutes(1));

        assertThat(notRun(TIMEOUT, waiting))
                .hasMessageContaining("no connection")
                .hasCauseInstanceOf(RedisException.class);
        server().start();
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void eachLossAndRecoveryIsLoggedAndReportedOnceHoweverManyAttemptsItTakes() {
        AtomicInteger attempts = countAttempts();
        RedisClient client = connect();
        client.addConnectionListener(event -> {
            throw new IllegalStateException("a listener that throws does not silence the next");
        });
        client.addConnectionListener(events::add);
        String endpoint = client.status().endpoint();

        for (int outage = 0; outage < 2; outage++) {
            stopServer(client);
            int before = attempts.get();
            await().until(() -> attempts.get() >= before + 2);
            server().start();
            client.sync().ping();
        }
        client.closeAndWait();

        assertThat(events)
                .map(event -> event.getClass().getInterfaces()[0].getSimpleName())
                .containsExactly("Lost", "Connected", "Lost", "Connected", "Ended");
        assertThat(events).allMatch(event -> event.endpoint().equals(endpoint));
        assertThat(((ConnectionEvent.Lost) events.get(0)).cause().code()).isEqualTo(DISCONNECTED);
        assertThat(log.lines())
                .filteredOn(line -> line.contains(endpoint))
                .map(line -> line.substring(0, line.indexOf(" to ")))
                .containsExactly("WARN The connection", "INFO Connected", "WARN The connection", "INFO Connected");
    }

    @Test
    void aRemovedListenerHearsNothing() {
        RedisClient client = connect();
        Consumer<ConnectionEvent> listener = events::add;
        client.addConnectionListener(listener);
        client.removeConnectionListener(listener);

        stopServer(client);
        client.closeAndWait();

        assertThat(events).isEmpty();
    }

    @Test
    void aStartedClientKeepsTryingUntilTheServerFirstComesUp() {
        server().stop();
        RedisClient client = start(target(), options());
        var call = client.async().incr("n");
        notRun(CONNECTION_FAILED, client.firstConnection());

        server().start();

        assertThat(call.join()).isOne();
    }

    @Test
    void withoutReconnectTheClientEndsWithItsConnection() {
        AtomicInteger attempts = countAttempts();
        RedisClient client = connect(options().reconnect(false).maxPendingCommands(1));
        client.addConnectionListener(events::add);
        server().freeze();
        var sent = written(client.async().incr("n"));
        var unsent = blocked(() -> client.sync().incr("n"));

        server().restart();

        mayHaveRun(DISCONNECTED, sent);
        notRun(NOT_CONNECTED, unsent);
        await().until(() -> NothingLeaks.libraryThreads().isEmpty());
        assertThat(notRun(NOT_CONNECTED, () -> client.sync().ping())).hasMessageContaining("make a new client");
        notRun(NOT_CONNECTED, client.callAsync("BLPOP", "jobs", "0"));
        assertThat(events).hasExactlyElementsOfTypes(LostEvent.class, EndedEvent.class);
        assertThat(attempts).hasValue(1);
    }

    @Test
    void aLeaseNeverReconnectsSoHalfATransactionCannotLandOnANewConnection() {
        Lease lease = clients.acquire(clients.pool(server().url(), pool -> {}));
        lease.call("MULTI");
        server().freeze();
        var first = written(lease.callAsync("INCR", "a"));

        server().restart();

        mayHaveRun(DISCONNECTED, first);
        notRun(NOT_CONNECTED, () -> lease.call("INCR", "b"));
        assertThat(server().command("DBSIZE")).isEqualTo(0L);
    }

    private void stopServer(RedisClient client) {
        server().stop();
        await().until(() -> !client.status().connected());
    }

    private AtomicInteger countAttempts() {
        AtomicInteger attempts = new AtomicInteger();
        tap = () -> {
            attempts.incrementAndGet();
            return new ChannelInboundHandlerAdapter();
        };
        return attempts;
    }
}
