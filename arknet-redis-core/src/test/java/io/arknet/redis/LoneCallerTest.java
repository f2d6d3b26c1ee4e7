package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.ScriptedServer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.epoll.Epoll;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A thread that calls alone reads its own replies, on epoll. Nothing else about the client may change. */
class LoneCallerTest extends ClientScenario {
    private final Set<Thread> readers = ConcurrentHashMap.newKeySet();
    private volatile Thread lastReader;

    @BeforeEach
    void watchWhoReads() {
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                lastReader = Thread.currentThread();
                readers.add(lastReader);
                context.fireChannelRead(input);
            }
        };
    }

    @Test
    void itReadsItsOwnRepliesAndAnIdleIoThreadThenStopsWaking() {
        RedisClient client = connect();
        for (long expected = 1; expected <= 5000; expected++) {
            assertThat(client.sync().incr("n")).isEqualTo(expected);
        }
        assertThat(readers.contains(Thread.currentThread())).isEqualTo(Epoll.isAvailable());

        long ioThread = CompletableFuture.supplyAsync(
                        () -> Thread.currentThread().getId(), io::execute)
                .join();
        takeOver(client);
        AtomicLong naps = new AtomicLong(-1);
        await().during(ofMillis(100)).until(() -> {
            long sofar =
                    ManagementFactory.getThreadMXBean().getThreadInfo(ioThread).getWaitedCount();
            return naps.getAndSet(sofar) == sofar;
        });
    }

    @Test
    void othersCallbacksNeverRunOnIt() throws Exception {
        RedisClient client = connect();
        Set<Thread> callbackThreads = ConcurrentHashMap.newKeySet();
        CompletableFuture<Void> other = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; i < 100; i++) {
                        await().until(() ->
                                !Epoll.isAvailable() || !lastReader.getName().startsWith("arknet"));
                        String payload = "other" + i;
                        assertThat(client.async()
                                        .echo(payload)
                                        .whenComplete((echo, failure) -> callbackThreads.add(Thread.currentThread()))
                                        .join())
                                .isEqualTo(payload);
                    }
                },
                task -> new Thread(task).start());
        for (int i = 0; !other.isDone(); i++) {
            assertThat(client.sync().echo("own" + i)).isEqualTo("own" + i);
        }
        other.get();

        assertThat(callbackThreads).isNotEmpty().doesNotContain(Thread.currentThread());
    }

    @Test
    void aPushAheadOfItsReplyIsHandledFirstAndOnTheIoThread() {
        RedisClient client =
                connect(target(pongingUnless(">1\r\n+news\r\n+done\r\n").url()));
        List<String> handledOn = new CopyOnWriteArrayList<>();
        client.setPushHandler(push -> handledOn.add(Thread.currentThread().getName()));

        for (int pushes = 1; pushes <= 50; pushes++) {
            takeOver(client);
            assertThat(client.call("SPECIAL").asString()).isEqualTo("done");
            assertThat(handledOn).hasSize(pushes);
        }

        assertThat(handledOn).allMatch(name -> name.startsWith("arknet-redis-"));
    }

    @Test
    void aLossThatItFindsIsReportedOnTheIoThread() {
        RedisClient client = connect(target(pongingUnless("not RESP\r\n").url()));
        List<String> reportedOn = new CopyOnWriteArrayList<>();
        client.addConnectionListener(
                event -> reportedOn.add(Thread.currentThread().getName()));

        for (int losses = 0; losses < 5; losses++) {
            takeOver(client);
            mayHaveRun(ErrorCode.PROTOCOL_ERROR, () -> client.call("SPECIAL"));
        }

        await().until(() -> reportedOn.size() == 10);
        assertThat(reportedOn).allMatch(name -> name.startsWith("arknet-redis-"));
    }

    @Test
    void aSocketThatClosesAfterItsLastCallIsNoticed() {
        RedisClient client = connect();
        CountDownLatch lost = new CountDownLatch(1);
        client.addConnectionListener(event -> lost.countDown());
        takeOver(client);

        server().command("CLIENT", "KILL", "TYPE", "normal");

        await().until(() -> lost.getCount() == 0);
    }

    @Test
    void itsDeadlineAndItsInterruptStillEndASlowCall() {
        ScriptedServer fake = pongingUnless("");
        RedisClient timed = connect(target(fake.url()));
        takeOver(timed);
        mayHaveRun(TIMEOUT, () -> timed.call(Command.of("SPECIAL"), ofMillis(300)));

        RedisClient interrupted = connect(target(fake.url()));
        Thread caller = Thread.currentThread();
        CompletableFuture<Void> interrupter = CompletableFuture.runAsync(
                () -> {
                    await().until(() -> fake.received().stream()
                                    .filter(List.of("SPECIAL")::equals)
                                    .count()
                            == 2);
                    caller.interrupt();
                },
                task -> new Thread(task).start());
        takeOver(interrupted);
        mayHaveRun(CANCELLED, () -> interrupted.call("SPECIAL"));
        assertThat(Thread.interrupted()).isTrue();
        interrupter.join();
    }

    @Test
    void closingFromAnotherThreadEndsItsCalls() {
        for (int round = 0; round < 30; round++) {
            RedisClient client = connect();
            takeOver(client);
            var closing = CompletableFuture.runAsync(client::closeAndWait, task -> new Thread(task).start());

            notRun(ErrorCode.CLOSED, () -> {
                while (true) {
                    client.sync().ping();
                }
            });
            closing.join();
        }
    }

    private void takeOver(RedisClient client) {
        do {
            client.sync().ping();
        } while (Epoll.isAvailable() && lastReader != Thread.currentThread());
    }

    private ScriptedServer pongingUnless(String special) {
        return scripted(session -> {
            session.answerHello();
            while (true) {
                session.write(session.readCommand().equals(List.of("PING")) ? "+PONG\r\n" : special);
            }
        });
    }
}
