package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import io.arknet.redis.support.SteeredIoThread;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** No way of ending a blocking pop loses an element, even one that the server has already taken for it. */
@ParameterizedClass(name = "{0}, on a lease: {1}, may unblock: {2}")
@CsvSource({
    "RESP3, false, true",
    "RESP3, false, false",
    "RESP3, true, true",
    "RESP3, true, false",
    "RESP2, false, true",
    "RESP2, false, false",
    "RESP2, true, true",
    "RESP2, true, false"
})
class AbandonedPopsTest extends FaultScenario {
    private static final Duration POP_TIMEOUT = ofSeconds(1000);

    private static final List<String> POPS = List.of(
            "BLPOP jobs 0",
            "BRPOP jobs 0",
            "BLMPOP 0 1 jobs LEFT COUNT 2",
            "BLMPOP 0 1 jobs RIGHT COUNT 2",
            "BZPOPMIN jobs 0",
            "BZPOPMAX jobs 0",
            "BZMPOP 0 1 jobs MIN COUNT 2",
            "BZMPOP 0 1 jobs MAX COUNT 2");

    private enum Ending {
        CANCEL,
        INTERRUPT,
        TIME_OUT
    }

    private final Protocol protocol;
    private final boolean onLease;
    private final boolean mayUnblock;
    private final List<Channel> sockets = new CopyOnWriteArrayList<>();
    private RedisClient client;
    private RedisPool pool;

    AbandonedPopsTest(Protocol protocol, boolean onLease, boolean mayUnblock) {
        this.protocol = protocol;
        this.onLease = onLease;
        this.mayUnblock = mayUnblock;
    }

    @BeforeEach
    void open() {
        server().command("ACL", "SETUSER", "default", mayUnblock ? "+client|unblock" : "-client|unblock");
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
                sockets.add(context.channel());
                context.fireChannelActive();
            }
        };
        if (onLease) {
            io = new SteeredIoThread(tap);
            pool = clients.track(OnIoThread.createPool(
                    io,
                    target().protocol(protocol).build(),
                    unhurried().build(),
                    poolOptions().build()));
        } else {
            client = connect(target().protocol(protocol), unhurried());
        }
    }

    @Test
    void anElementTakenForACallerWhoHasGoneIsPutBackWhereItWas() {
        for (String pop : POPS) {
            for (Ending ending : Ending.values()) {
                CommandRunner runner = runner();
                Runnable end = block(runner, pop, ending);
                stopReading();
                fill(pop);

                end.run();
                resumeReading();

                await().untilAsserted(() ->
                        assertThat(contents(pop)).as("%s after %s", pop, ending).isEqualTo(filled(pop)));
                server().command("DEL", "jobs");
                release(runner);
            }
        }
    }

    @Test
    void oneThatHasTakenNothingStopsBlockingAndLeavesItsLeaseUsableWhereItCanBeUnblocked() {
        for (Ending ending : Ending.values()) {
            CommandRunner runner = runner();

            block(runner, "BLPOP jobs 0", ending).run();

            awaitBlockedClients(0);
            if (!onLease || canUnblock()) {
                assertThat(runner.callAll(commands("RPUSH jobs a", "LPOP jobs")))
                        .containsExactly(integer(1), bulk("a"));
            }
            release(runner);
        }
    }

    @Test
    void aGracefulCloseDeliversWhatWasTakenAndEndsTheOtherPops() throws Exception {
        List<RedisFuture<Reply>> served = IntStream.range(0, 4)
                .mapToObj(i -> runner().callAsync(i % 2 == 0 ? "BLPOP" : "BZPOPMIN", "jobs" + i, "0"))
                .toList();
        var idle = runner().callAsync("BLPOP", "empty", "0");
        awaitBlockedClients(5);
        stopReading();
        for (int i = 0; i < 4; i += 2) {
            server().command("RPUSH", "jobs" + i, "job");
            server().command("ZADD", "jobs" + (i + 1), "1", "job");
        }

        var closing =
                OtherThread.runs(onLease ? () -> pool.closeAndWait(LONG_WAIT) : () -> client.closeAndWait(LONG_WAIT));
        awaitBlockedClients(0);
        resumeReading();
        closing.get();

        assertThat(served).allSatisfy(pop -> assertThat(pop.join().asList()).contains(bulk("job")));
        if (canUnblock()) {
            notRun(CLOSED, idle);
        } else {
            mayHaveRun(CLOSED, idle);
        }
    }

    private static ClientOptions.Builder unhurried() {
        return options().heartbeatInterval(LONG_WAIT).drainTimeout(LONG_WAIT);
    }

    /** A RESP2 lease does not know its client id. */
    private boolean canUnblock() {
        return mayUnblock && !(onLease && protocol == Protocol.RESP2);
    }

    private CommandRunner runner() {
        return onLease ? clients.acquire(pool) : client;
    }

    private static void release(CommandRunner runner) {
        if (runner instanceof Lease lease) {
            lease.release();
        }
    }

    /** Returns once the server holds the pop, with what ends it. */
    private Runnable block(CommandRunner runner, String pop, Ending ending) {
        Future<Reply> call = ending == Ending.INTERRUPT
                ? OtherThread.calls(() -> runner.call(command(pop)))
                : runner.callAsync(command(pop), POP_TIMEOUT);
        awaitBlockedClients(1);
        return () -> {
            switch (ending) {
                case CANCEL -> call.cancel(false);
                case INTERRUPT -> ((OtherThread<?>) call).interrupt();
                case TIME_OUT -> io.skip(POP_TIMEOUT);
            }
            mayHaveRun(ending == Ending.TIME_OUT ? TIMEOUT : CANCELLED, call);
            io.skip(Duration.ZERO);
        };
    }

    /** Keeps replies on their way, on the sockets that are open now. */
    private void stopReading() {
        CompletableFuture.runAsync(
                        () -> sockets.forEach(socket -> socket.config().setAutoRead(false)), io::execute)
                .join();
    }

    /** Epoll reads a socket to its end anyway once the server closes it, so a shutdown may already be over. */
    private void resumeReading() {
        io.executeUnlessStopped(() -> sockets.forEach(socket -> socket.config().setAutoRead(true)));
    }

    private void fill(String pop) {
        server().command(
                        pop.startsWith("BZ")
                                ? new String[] {"ZADD", "jobs", "-inf", "a", "1.5", "b", "3", "c"}
                                : new String[] {"RPUSH", "jobs", "a", "b", "c"});
        assertThat(contents(pop)).isNotEqualTo(filled(pop));
    }

    private static List<String> filled(String pop) {
        return pop.startsWith("BZ") ? List.of("a", "-inf", "b", "1.5", "c", "3") : List.of("a", "b", "c");
    }

    private Object contents(String pop) {
        return pop.startsWith("BZ")
                ? server().command("ZRANGE", "jobs", "0", "-1", "WITHSCORES")
                : server().command("LRANGE", "jobs", "0", "-1");
    }
}
