package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.status.ConnectedEvent;
import io.arknet.redis.internal.status.LostEvent;
import io.arknet.redis.support.OtherThread;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeadPeerTest extends FaultScenario {
    private final Set<Channel> answered = ConcurrentHashMap.newKeySet();
    private final List<Channel> sockets = new CopyOnWriteArrayList<>();

    @BeforeEach
    void watchSockets() {
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                sockets.add(context.channel());
                context.fireChannelActive();
            }

            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                answered.add(context.channel());
                context.fireChannelRead(input);
            }
        };
    }

    @ParameterizedTest
    @EnumSource
    void aSilentConnectionIsReplacedAndWhatWasWrittenOnItIsNotSentAgain(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        List<ConnectionEvent> events = new CopyOnWriteArrayList<>();
        client.addConnectionListener(events::add);
        relay().silence();
        var stuck = written(client.async().incr("n"));

        io.skip(PATIENCE);

        mayHaveRun(TIMEOUT, stuck);
        assertThat(client.sync().incr("n")).isOne();
        assertThat(events).hasExactlyElementsOfTypes(LostEvent.class, ConnectedEvent.class);
        await().until(() -> relay().openConnections() == 1);
    }

    @Test
    void theReplacementIsInUseJustBeforeTheFirstCallOnTheSilentConnectionTimesOut() throws Exception {
        RedisClient client = connectRelayed();
        relay().silence();
        var stuck = written(client.async().incr("n"));

        io.skip(PATIENCE.minusSeconds(11));

        assertThat(OtherThread.calls(() -> client.sync().incr("n")).get()).isOne();
        assertThat(stuck).isNotDone();
    }

    @Test
    void aSilentConnectionStillDeliversWhatItOwesAndThenCloses() throws Exception {
        RedisClient client = connectRelayed();
        long first = connectionId(client);
        server().command("CLIENT", "PAUSE", "600000", "WRITE");
        var slow = written(client.async().withTimeout(LONG_WAIT).incr("n"));

        io.skip(PATIENCE);
        assertThat(OtherThread.calls(() -> connectionId(client)).get()).isNotEqualTo(first);
        server().command("CLIENT", "UNPAUSE");
        assertThat(slow.join()).isOne();
        await().until(() -> relay().openConnections() == 1);
    }

    @Test
    void aCallWithAShortTimeoutOfItsOwnDoesNotCondemnTheConnection() {
        RedisClient client = connectRelayed();
        long first = connectionId(client);
        server().freeze();
        var hasty = written(client.async().withTimeout(ofMinutes(1)).incr("n"));

        io.skip(ofMinutes(9));
        server().thaw();

        mayHaveRun(TIMEOUT, hasty);
        assertThat(connectionId(client)).isEqualTo(first);
    }

    @Test
    void abandonedCallsOnASilentConnectionLeaveTheBudgetToItsReplacement() throws Exception {
        RedisClient client = connect(relayed(), patient().maxPendingCommands(2));
        relay().silence();
        var abandoned = written(client.async().incr("n"));
        var awaited = written(client.async().withTimeout(LONG_WAIT).incr("n"));

        io.skip(PATIENCE);

        mayHaveRun(TIMEOUT, abandoned);
        assertThat(OtherThread.calls(() -> client.sync().incr("n")).get()).isOne();
        assertThat(awaited).isNotDone();
    }

    @Test
    void aSilentConnectionClosesOnceItsLastCallIsCancelled() throws Exception {
        RedisClient client = connectRelayed();
        relay().silence();
        var stuck = written(client.async().withTimeout(LONG_WAIT).incr("n"));
        io.skip(PATIENCE);
        OtherThread.calls(client.sync()::ping).get();

        stuck.cancel(false);
        io.skip(PATIENCE);

        awaitEmptyBudget(client);
        await().until(() -> relay().openConnections() == 1);
    }

    @ParameterizedTest
    @EnumSource
    void anIdleConnectionThatWentSilentIsReplacedBeforeACallerNeedsIt(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);

        silenceUntilNoticed();

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void anIdleConnectionThatTheServerClosedIsReplacedBeforeACallerNeedsIt() {
        RedisClient client = connectRelayed();

        server().command("CLIENT", "KILL", "USER", "default");

        await().until(() -> relay().connections() == 2);
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void onlyAConnectionThatHasBeenIdleForTheWholeIntervalIsPinged() {
        // Under RESP3 a client in use also asks for the server's role, which takes the place of a heartbeat.
        RedisClient client = connectRelayed(Protocol.RESP2);
        server().command("CONFIG", "RESETSTAT");
        for (int i = 0; i < 3; i++) {
            io.skip(HEARTBEAT.minusMinutes(1));
            client.sync().get("k");
        }
        assertThat(pings()).isZero();

        answerHeartbeats(1);

        assertThat(pings()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void anErrorInReplyToAHeartbeatProvesLife(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        server().command("ACL", "SETUSER", "default", "-ping");

        answerHeartbeats(1);
        answerHeartbeats(1);

        assertThat(errors("NOPERM")).isEqualTo(2);
        assertThat(client.sync().incr("n")).isOne();
        assertThat(relay().connections()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void aQuietSubscriberIsPingedAndItsListenerHearsNothingOfIt(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        List<Object> heard = subscribe(client, "news");

        answerHeartbeats(2);
        client.sync().ping(); // Behind the question for the role, which must not be unanswered for the next hour.
        answerHeartbeats(2);

        server().command("PUBLISH", "news", "hello");
        await().untilAsserted(() -> assertThat(heard).containsExactly("hello"));
        assertThat(relay().connections()).isEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource
    void aSilentSubscriberSubscribesAgainAndIsToldOfTheGap(Protocol protocol) {
        List<Object> heard = subscribe(connectRelayed(protocol), "news");

        silenceUntilNoticed();

        await().until(() -> heard.contains(Gap.Reason.RECONNECTED));
        server().command("PUBLISH", "news", "hello");
        await().untilAsserted(() -> assertThat(heard).containsExactly(Gap.Reason.RECONNECTED, "hello"));
    }

    @Test
    void aBlockedConnectionMayBeQuietForAsLongAsItLikes() {
        RedisClient client = connectRelayed();
        var pop = written(client.async().blpop(Duration.ZERO, "jobs"));

        answerHeartbeats(1);
        answerHeartbeats(1);

        client.sync().rpush("jobs", "job");
        assertThat(pop.join().value()).isEqualTo("job");
    }

    @ParameterizedTest
    @EnumSource
    void aBlockedCallFailsWhenTheServerThatAnswersAfterASilenceDoesNotKnowIt(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        var pop = client.async().blpop(Duration.ZERO, "jobs");
        awaitBlockedClients(1);
        relay().silence();
        server().command("CLIENT", "KILL", "USER", "default");

        silenceUntilNoticed();

        mayHaveRun(DISCONNECTED, pop);
    }

    @Test
    void aConsumerThatCallsAgainAtOnceIsNotGivenAnotherDeadConnection() {
        // Shorter than an idle connection's life.
        Duration timeout = ofSeconds(20);
        RedisClient client = connect(relayed(), patient().commandTimeout(timeout));
        var pop = client.async().blpop(Duration.ZERO, "jobs");
        var other = client.async().blpop(Duration.ZERO, "other");
        awaitBlockedClients(2);
        client.sync().rpush("other", "leaves an idle connection");
        other.join();
        var next = pop.exceptionallyCompose(lost -> client.async().blpop(Duration.ZERO, "next"));
        server().command("RPUSH", "next", "job");
        relay().silence();
        server().command("CLIENT", "KILL", "USER", "default");
        var unused = written(client.async().ping());

        io.skip(timeout);

        assertThat(next.join().value()).isEqualTo("job");
    }

    @Test
    void anIdleConnectionForBlockingCommandsIsCheckedToo() {
        RedisClient client =
                connect(relayed().protocol(Protocol.RESP2), options().heartbeatInterval(ofSeconds(10)));
        server().command("RPUSH", "jobs", "job");
        client.sync().blpop(Duration.ZERO, "jobs");
        server().command("CONFIG", "RESETSTAT");

        io.skip(ofSeconds(10));

        await().atMost(ofSeconds(9)).until(() -> pings() == 2);
    }

    @Test
    void theKernelProbesEachSocketOnTheHeartbeatsTiming() {
        RedisClient client = connect(options().heartbeatInterval(ofSeconds(70)).commandTimeout(ofSeconds(90)));
        var unused = written(client.async().blpop(Duration.ZERO, "jobs"));

        assertThat(sockets).hasSize(2).allSatisfy(socket -> {
            // Each of these asks the kernel.
            assertThat(socket.config().getOption(ChannelOption.SO_KEEPALIVE)).isTrue();
            if (socket instanceof EpollSocketChannel epoll) {
                var config = epoll.config();
                assertThat(List.of(config.getTcpKeepIdle(), config.getTcpKeepIntvl(), config.getTcpKeepCnt()))
                        .containsExactly(70, 30, 3);
            } else if (socket instanceof NioSocketChannel) {
                assertThat(Stream.of(
                                        ExtendedSocketOptions.TCP_KEEPIDLE,
                                        ExtendedSocketOptions.TCP_KEEPINTERVAL,
                                        ExtendedSocketOptions.TCP_KEEPCOUNT)
                                .map(option -> socket.config().getOption(NioChannelOption.of(option))))
                        .containsExactly(70, 30, 3);
            }
        });
    }

    @Test
    void anIdlePooledConnectionThatAnswersItsHeartbeatIsKept() {
        RedisPool pool = pool(relayed(), poolOptions().maxConnections(1));
        long id = idOfIdleConnection(pool);

        answerHeartbeats(1);

        assertThat(pings()).isOne();
        assertThat(connectionId(clients.acquire(pool))).isEqualTo(id);
    }

    @Test
    void aPooledConnectionThatOwesAHeartbeatIsNotLentAndIsDroppedIfNoneComes() {
        RedisPool pool = pool(relayed(), poolOptions().maxConnections(1));
        idOfIdleConnection(pool);
        relay().silence();
        io.skip(HEARTBEAT);
        var waiter = pool.acquireAsync();
        await().until(() -> pool.diagnostics().waiters() == 1);

        io.skip(PATIENCE);

        assertThat(clients.track(waiter.join()).sync().incr("n")).isOne();
    }

    @Test
    void aLeaseGetsNoHeartbeatWhichWouldJoinItsTransaction() {
        Lease lease = clients.acquire(pool(relayed(), poolOptions()));
        lease.call("MULTI");
        lease.call("INCR", "n");

        io.skip(HEARTBEAT.multipliedBy(2));

        assertThat(lease.call("EXEC").asList()).hasSize(1);
        assertThat(pings()).isZero();
    }

    @Test
    void aLeasedConnectionThatWasSilentIsNotLentAgain() {
        RedisPool pool = pool(relayed(), poolOptions().maxConnections(1));
        Lease lease = clients.acquire(pool);
        long first = connectionId(lease);
        server().freeze();
        var slow = written(lease.async().withTimeout(LONG_WAIT).incr("n"));

        io.skip(PATIENCE);
        server().thaw();

        assertThat(slow.join()).isOne();
        lease.release();
        assertThat(connectionId(clients.acquire(pool))).isNotEqualTo(first);
    }

    @Test
    void aThreadsAsyncWritesKeepTheirOrderWhenASilentConnectionRevives() throws Exception {
        RedisClient client = connectRelayed();
        server().command("CLIENT", "PAUSE", "600000", "WRITE");
        var first = written(client.async().withTimeout(LONG_WAIT).rpush("log", "first"));
        io.skip(PATIENCE);

        var second = client.async().rpush("log", "second");
        OtherThread.calls(client.sync()::ping).get();

        assertThat(second.mayHaveRun()).as("written on the replacement").isFalse();
        server().command("CLIENT", "UNPAUSE");
        assertThat(List.of(first.join(), second.join())).containsExactly(1L, 2L);
    }

    @Test
    void aConnectionThatIsClosedWithAnUnansweredWriteIsResetSoThatTheKernelDropsIt() {
        CompletableFuture<Integer> linger = new CompletableFuture<>();
        tap = () -> new ChannelOutboundHandlerAdapter() {
            @Override
            public void close(ChannelHandlerContext context, ChannelPromise promise) {
                linger.complete(context.channel().config().getOption(ChannelOption.SO_LINGER));
                var unused = context.close(promise);
            }
        };
        RedisClient client = connectRelayed();
        relay().silence();
        var unused = written(client.async().incr("n"));

        io.skip(PATIENCE);

        assertThat(linger.join()).isZero();
    }

    @Test
    void aBlockedCallThatTheServerStillListsOutlivesASilenceOfTheSharedConnection() {
        RedisClient client = connectRelayed();
        var pop = client.async().blpop(Duration.ZERO, "jobs");
        awaitBlockedClients(1);

        silenceUntilNoticed();
        await().until(() -> figure("commandstats", "cmdstat_client.list:calls=") == 1);
        client.sync().ping();
        io.skip(Duration.ZERO);

        assertThat(pop).isNotDone();
    }

    private void silenceUntilNoticed() {
        relay().silence();
        io.skip(HEARTBEAT);
        io.skip(PATIENCE);
    }

    private void answerHeartbeats(int connections) {
        answered.clear();
        io.skip(HEARTBEAT);
        await().until(() -> answered.size() >= connections);
    }

    private int pings() {
        return figure("commandstats", "cmdstat_ping:calls=");
    }
}
