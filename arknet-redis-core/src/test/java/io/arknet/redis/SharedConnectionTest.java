package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CODEC_ERROR;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.PROTOCOL_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Replies.array;
import static io.arknet.redis.support.Replies.bulk;
import static io.arknet.redis.support.Replies.integer;
import static io.arknet.redis.support.Replies.push;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.ScriptedServer;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replies are matched by order alone, so nothing may shift the queue. */
class SharedConnectionTest extends ClientScenario {
    private final AtomicReference<Error> sabotage = new AtomicReference<>();

    @Test
    void manyThreadsShareOneConnectionAndEachGetsItsOwnReplies() {
        RedisClient client = connect(options().maxDirectSockets(0));

        inParallel(16, thread -> {
            for (int i = 0; i < 100; i++) {
                String text = thread + ":" + i;
                var later = client.callAsync("ECHO", "async" + text);
                assertThat(client.callAll(commands("ECHO a" + text, "ECHO b" + text)))
                        .containsExactly(bulk("a" + text), bulk("b" + text));
                assertThat(later.join()).isEqualTo(bulk("async" + text));
            }
        });

        assertThat(server().connectedClients()).isOne();
    }

    @Test
    void underCancellationTimeoutsAndLossesNoReplyGoesAstrayAndMayHaveRunNeverLies() {
        RedisClient client = connect(options().maxPendingCommands(16));
        Map<String, RedisFuture<Reply>> calls = new ConcurrentHashMap<>();

        inParallel(4, thread -> {
            Random random = new Random(thread);
            for (int i = 0; i < 1500; i++) {
                String id = thread + ":" + i;
                var call = client.callAsync(
                        Command.of("EVAL", "redis.call('HINCRBY', 'runs', ARGV[1], 1) return ARGV[1]", "0", id),
                        i % 5 == 0 ? Duration.ofNanos(1 + random.nextInt(300_000)) : PATIENCE);
                calls.put(id, call);
                if (thread == 0 && i % 150 == 75) {
                    server().command("CLIENT", "KILL", "TYPE", "normal");
                } else if (random.nextInt(4) == 0) {
                    call.cancel(false);
                } else if (random.nextInt(3) == 0) {
                    call.exceptionally(failure -> null).join();
                }
            }
        });
        awaitEmptyBudget(client);
        await().until(() -> calls.values().stream().allMatch(Future::isDone));

        List<?> flat = (List<?>) server().command("HGETALL", "runs");
        Map<Object, Object> runs = new HashMap<>();
        IntStream.range(0, flat.size() / 2).forEach(i -> runs.put(flat.get(2 * i), flat.get(2 * i + 1)));
        assertThat(Set.copyOf(runs.values())).containsExactly("1");
        calls.forEach((id, call) -> {
            if (!call.isCompletedExceptionally()) {
                assertThat(call.join()).isEqualTo(bulk(id));
            } else if (runs.containsKey(id)) {
                assertThat(call.mayHaveRun()).as(id).isTrue();
            }
        });
    }

    @Test
    void pushesGoToTheHandlerAndNeverTakeThePlaceOfAReply() {
        RedisClient client = connect();
        List<Reply.Push> pushes = new CopyOnWriteArrayList<>();
        client.setPushHandler(pushes::add);

        List<Reply> replies = client.callAll(commands("DEBUG PROTOCOL push", "ECHO next"));

        assertThat(replies).containsExactly(bulk("Some real reply following the push reply"), bulk("next"));
        assertThat(pushes).containsExactly(push(bulk("server-cpu-usage"), integer(42)));
    }

    @Test
    void pushesGoNowhereWithoutAHandlerAndOneThatThrowsHarmsNothing() {
        RedisClient client = connect(answering(">1\r\n:9\r\n:1\r\n", "*1\r\n>1\r\n:9\r\n:2\r\n"));
        assertThat(client.call("A")).isEqualTo(integer(1));
        AtomicInteger pushes = new AtomicInteger();

        client.setPushHandler(push -> {
            throw new AssertionError("push " + pushes.incrementAndGet());
        });

        assertThat(client.call("B")).isEqualTo(array(integer(2)));
        assertThat(pushes).hasValue(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"$1\r\nab\r\n", "$?\r\n;1\r\na\r\n;0\r\n"})
    void aProtocolErrorClosesTheConnectionAndFailsAllThatIsPending(String bad) {
        ScriptedServer fake = answering("", bad + "+OK\r\n");
        RedisClient client = connect(fake);

        Stream.of(client.callAsync("A"), client.callAsync("B")).forEach(call -> mayHaveRun(PROTOCOL_ERROR, call));

        await().until(() -> fake.connections() == 2);
    }

    @Test
    void aReplyTooManyClosesTheConnectionInsteadOfGoingToTheNextCaller() {
        ScriptedServer fake = answering(":1\r\n:2\r\n");
        RedisClient client = connect(fake);

        assertThat(client.call("A")).isEqualTo(integer(1));
        assertThat(client.call("B")).as("the first reply on a new connection").isEqualTo(integer(1));
    }

    @Test
    void aFailedWriteClosesTheConnectionAndFailsAllThatIsPending() {
        tap = () -> new ChannelOutboundHandlerAdapter() {
            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // The promise carries the outcome.
            public void write(ChannelHandlerContext context, Object bytes, ChannelPromise promise) {
                Error error = sabotage.getAndSet(null);
                if (error == null) {
                    context.write(bytes, promise);
                } else {
                    ReferenceCountUtil.release(bytes);
                    throw error;
                }
            }
        };

        assertThatSabotageCostsTheConnection();
    }

    @Test
    void anErrorWhileReadingClosesTheConnectionAndFailsAllThatIsPending() {
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object bytes) {
                Error error = sabotage.getAndSet(null);
                if (error != null) {
                    ReferenceCountUtil.release(bytes);
                    throw error;
                }
                context.fireChannelRead(bytes);
            }
        };

        assertThatSabotageCostsTheConnection();
    }

    @Test
    void aDecoderThatThrowsHarmsOnlyItsOwnCall() {
        RedisClient client = connect();
        client.sync().set("k", "v");
        long id = connectionId(client);
        Error error = new StackOverflowError();
        Codec<String> broken = Codec.of(Codec.utf8()::encode, bytes -> {
            throw error;
        });
        var batch = client.pipeline(broken);
        Queued<String> undecodable = batch.get("k");
        Queued<Long> next = batch.incr("n");

        assertThat(mayHaveRun(CODEC_ERROR, client.async(broken).get("k"))).hasCause(error);
        assertThat(mayHaveRun(CODEC_ERROR, () -> client.sync(broken).get("k"))).hasCause(error);
        assertThat(batch.execute().errors()).hasSize(1);

        mayHaveRun(CODEC_ERROR, undecodable::get);
        assertThat(next.get()).isOne();
        assertThat(connectionId(client)).isEqualTo(id);
    }

    @Test
    void anEncoderThatThrowsSendsNothing() {
        RedisClient client = connect();
        Codec<String> broken = Codec.of(
                text -> {
                    throw new IllegalStateException("cannot encode");
                },
                Codec.utf8()::decode);

        assertThatIllegalStateException().isThrownBy(() -> client.sync(broken).set("k", "v"));

        assertThat(client.sync().get("k")).isNull();
    }

    @Test
    void aCallbackThatThrowsHarmsOnlyItsOwnStage() {
        RedisClient client = connect();
        server().freeze();
        var stage = client.async().incr("n").thenRun(() -> {
            throw new OutOfMemoryError("pretend");
        });
        var next = client.async().incr("n");

        server().thaw();

        assertThat(next.join()).isEqualTo(2);
        assertThat(stage).isCompletedExceptionally();
    }

    private void assertThatSabotageCostsTheConnection() {
        RedisClient client = connect();
        long id = connectionId(client);
        List<RedisFuture<Reply>> calls = new ArrayList<>();
        Error error = new OutOfMemoryError("pretend");

        io.whileHeld(() -> {
            sabotage.set(error);
            calls.addAll(List.of(client.callAsync("INCR", "a"), client.callAsync("INCR", "b")));
        });

        calls.forEach(call -> assertThat(mayHaveRun(DISCONNECTED, call)).hasCause(error));
        assertThat(connectionId(client)).isNotEqualTo(id);
    }

    private static void inParallel(int threads, Consumer<Integer> work) {
        IntStream.range(0, threads)
                .mapToObj(i -> CompletableFuture.runAsync(() -> work.accept(i), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
