package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A server that has been unreachable for longer than {@code command_timeout} holds no more threads. */
class LongOutageTest extends FaultScenario {
    @Test
    void newCallsFailAtOnceAsNotRunWhileConsumersWaitAndAllWorksOnceTheServerIsBack() {
        RedisClient client = connect();
        server().stop();
        await().until(() -> !client.status().connected());
        io.skip(PATIENCE.dividedBy(2));
        var early = client.async().withTimeout(LONG_WAIT).incr("n");

        io.skip(PATIENCE.dividedBy(2));
        await().until(() -> client.async().ping().isDone());

        assertThat(notRun(CONNECTION_FAILED, () -> client.sync().incr("n"))).hasCauseInstanceOf(RedisException.class);
        notRun(CONNECTION_FAILED, () -> client.callAll(commands("INCR n", "INCR n")));
        var consumer = client.async().blpop(Duration.ZERO, "jobs");

        server().start();

        assertThat(early.join()).isOne();
        assertThat(client.sync().incr("n")).isEqualTo(2);
        client.sync().rpush("jobs", "job");
        assertThat(consumer.join().value()).isEqualTo("job");
    }

    @Test
    void aPoolWhoseDialsTimeOutLetsOneAcquisitionAtATimeWait() {
        RedisPool pool = pool(relayed(), poolOptions());
        relay().blackhole();
        for (int dial = 1; dial <= 2; dial++) {
            var waiting = pool.acquireAsync();
            int wanted = dial;
            await().until(() -> relay().connections() == wanted);
            io.skip(PATIENCE);
            notRun(TIMEOUT, waiting);
        }

        var probe = pool.acquireAsync();
        notRun(CONNECTION_FAILED, pool::acquire);
        assertThat(probe).isNotDone();

        await().until(() -> relay().connections() == 3);
        relay().restore();
        relay().cut();
        notRun(CONNECTION_FAILED, probe);
        assertThat(clients.acquire(pool).sync().incr("n")).isOne();
        assertThat(clients.acquire(pool).sync().incr("n")).isEqualTo(2);
    }

    @Test
    void eachCallThatFailsAtOnceCutsTheBackoffShort() {
        AtomicInteger dials = new AtomicInteger();
        tap = () -> {
            dials.incrementAndGet();
            return new ChannelInboundHandlerAdapter();
        };
        RedisClient client = connect();
        server().stop();
        await().until(() -> !client.status().connected());
        await().until(() -> {
            io.skip(PATIENCE);
            return dials.get() > 10 && client.async().ping().isDone();
        });
        int before = dials.get();
        long start = io.now();

        await().until(() -> {
            notRun(CONNECTION_FAILED, client.async().ping());
            io.skip(ofMillis(100));
            return dials.get() >= before + 20;
        });

        assertThat(Duration.ofNanos(io.now() - start))
                .as("twenty of the longest pauses take 10 s or more")
                .isLessThan(ofSeconds(9));
    }
}
