package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.arknet.redis.support.DirectCalls;
import io.arknet.redis.testkit.ScriptedServer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

/** Blocking calls from virtual threads. Before Java 21, platform threads stand in for them. */
class VirtualThreadsTest extends ClientScenario {
    private static final boolean VIRTUAL = Runtime.version().feature() >= 21;

    @Test
    void manyCallersGetTheirOwnRepliesFromTheSharedConnectionAndThePool() throws Exception {
        RedisClient client = connect();
        RedisPool pool = clients.pool(server().url(), settings -> settings.acquireTimeout(PATIENCE));
        List<FutureTask<Void>> callers = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            String name = "caller" + i;
            FutureTask<Void> caller = task(() -> {
                for (int call = 0; call < 20; call++) {
                    assertThat(client.sync().echo(name + call)).isEqualTo(name + call);
                }
                try (Lease lease = pool.acquire()) {
                    assertThat(lease.sync().echo(name)).isEqualTo(name);
                }
            });
            callers.add(caller);
            launch(caller);
        }

        for (FutureTask<Void> caller : callers) {
            caller.get(1, MINUTES);
        }
    }

    /** Waiting in epoll would hold on to a carrier, and a stack overflow while reading would shift the replies. */
    @Test
    void aCallerNeverReadsTheSharedSocketItself() throws Exception {
        Set<Thread> readers = ConcurrentHashMap.newKeySet();
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                readers.add(Thread.currentThread());
                context.fireChannelRead(input);
            }
        };
        RedisClient client = connect();
        FutureTask<Void> calls = task(() -> {
            for (int i = 0; i < 500; i++) {
                client.sync().ping();
            }
        });

        Thread caller = launch(calls);
        calls.get(1, MINUTES);

        assertThat(readers).hasSize(1).doesNotContain(caller);
    }

    @Test
    void aCallerUsesADirectSocket() throws Exception {
        RedisClient client = connect();
        DirectCalls direct = new DirectCalls(client);
        FutureTask<Void> calls = task(() -> {
            direct.repeatUntilCarried(() -> client.sync().set("k", "v"));
            assertThat(client.sync().get("k")).isEqualTo("v");
        });

        launch(calls);

        calls.get(1, MINUTES);
    }

    @Test
    void aCallerParksWithNoTimerAndStillTimesOutBehindABlockedCallback() throws Exception {
        RedisClient client = connect();
        FutureTask<Void> call = task(() -> notRun(TIMEOUT, () -> client.call(command("PING"), ofSeconds(2))));

        io.whileHeld(() -> {
            Thread caller = assertDoesNotThrow(() -> launch(call));
            await().until(() -> caller.getState() == Thread.State.WAITING);
            await().until(call::isDone);
        });

        call.get();
    }

    @Test
    void anInterruptCancelsTheCallAndStaysSet() throws Exception {
        ScriptedServer silent = answering();
        RedisClient client = connect(silent);
        FutureTask<Void> call = task(() -> {
            mayHaveRun(CANCELLED, () -> client.sync().get("k"));
            assertThat(Thread.interrupted()).isTrue();
        });

        Thread caller = launch(call);
        await().until(() -> silent.received().contains(List.of("GET", "k")));
        caller.interrupt();

        call.get(1, MINUTES);
    }

    private static FutureTask<Void> task(Runnable work) {
        return new FutureTask<>(work, null);
    }

    private static Thread launch(Runnable work) throws ReflectiveOperationException {
        if (VIRTUAL) {
            return (Thread)
                    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
        }
        Thread thread = new Thread(work);
        thread.start();
        return thread;
    }
}
