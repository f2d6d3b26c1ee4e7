package io.arknet.redis;

import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisListener.Call;
import io.arknet.redis.RedisListener.Outcome;
import io.arknet.redis.support.Failures;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedisListenerTest extends FaultScenario {
    private final Recorder recorder = new Recorder();

    /** Writes each outcome down as a line, and counts the calls that have begun and not ended. */
    private static final class Recorder implements RedisListener {
        final List<String> lines = new CopyOnWriteArrayList<>();
        final AtomicInteger open = new AtomicInteger();

        @Override
        public Consumer<Outcome> onCall(Call call) {
            open.incrementAndGet();
            String subject = call.operation() + (call.commands() == 1 ? "" : "*" + call.commands());
            return outcome -> {
                open.decrementAndGet();
                lines.add(subject + " " + describe(outcome));
            };
        }

        @Override
        public void onAcquisition(long waitedNanos, Outcome outcome) {
            lines.add("lease " + describe(outcome));
        }

        private static String describe(Outcome outcome) {
            return outcome.code() == null
                    ? "ok"
                    : Objects.requireNonNullElse(
                                    outcome.serverError(), outcome.code().name())
                            + (outcome.mayHaveRun() ? "" : " not run");
        }
    }

    private RedisClient listenedTo(RedisClient client) {
        client.addListener(recorder);
        return client;
    }

    /** Closes the client first, so that a second report could not still be on its way. */
    private void assertHeard(RedisClient client, String... lines) {
        client.closeAndWait();
        assertThat(recorder.lines).containsExactly(lines);
        assertThat(recorder.open).hasValue(0);
    }

    private static List<Command<Reply>> pings(int count) {
        return Collections.nCopies(count, Command.of("PING"));
    }

    @Test
    void aCodecThatCannotDecodeIsAFailureInEveryView() {
        RedisClient client = listenedTo(connect());
        Codec<Long> numbers =
                Codec.of(number -> number.toString().getBytes(UTF_8), bytes -> Long.valueOf(new String(bytes, UTF_8)));
        client.sync().set("k", "text");

        Failures.mayHaveRun(ErrorCode.CODEC_ERROR, () -> client.sync(numbers).get("k"));
        Failures.mayHaveRun(ErrorCode.CODEC_ERROR, client.async(numbers).get("k"));

        assertHeard(client, "SET ok", "GET CODEC_ERROR", "GET CODEC_ERROR");
    }

    @Test
    void everyListenerHearsHowLongACallTookWhateverAnotherThrows() {
        RedisClient client = connect();
        List<Long> durations = new CopyOnWriteArrayList<>();
        RedisListener timer = new RedisListener() {
            @Override
            public Consumer<Outcome> onCall(Call call) {
                return outcome -> {
                    durations.add(call.elapsedNanos());
                    throw new IllegalStateException("expected by the test");
                };
            }
        };
        client.addListener(timer);
        client.addListener(timer);

        long start = System.nanoTime();
        client.sync().blpop(ofMillis(50), "jobs");
        client.async().blpop(ofMillis(50), "jobs").join();
        long total = System.nanoTime() - start;

        assertThat(durations).hasSize(4).allMatch(nanos -> nanos >= ofMillis(40).toNanos());
        assertThat(durations.get(1) + durations.get(3)).isLessThanOrEqualTo(total);
    }

    @Test
    void eachViewReportsItsCall() {
        RedisClient client = listenedTo(connect());

        client.sync().set("k", "v");
        client.async().get("k").join();
        client.reactive().strlen("k").block();
        client.call("echo", "x");
        client.sync(Codec.of((String text) -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8)))
                .getdel("k");
        client.sync().eval(Script.of("return 1"), List.of());
        client.sync().blpop(ofMillis(1), "jobs");
        subscribe(client, "news");

        assertHeard(
                client, "SET ok", "GET ok", "STRLEN ok", "ECHO ok", "GETDEL ok", "EVAL ok", "BLPOP ok", "SUBSCRIBE ok");
    }

    @Test
    void aCallBeginsOnItsCallersThreadWithItsContextAndEndsBeforeTheCallerHears() {
        RedisClient client = connect();
        List<Object> seen = new CopyOnWriteArrayList<>();
        client.addListener(new RedisListener() {
            @Override
            public Consumer<Outcome> onCall(Call call) {
                seen.add(Thread.currentThread());
                seen.add(String.valueOf(call.context().apply("trace")));
                return seen::add;
            }
        });

        client.reactive()
                .ping()
                .doOnNext(seen::add)
                .contextWrite(context -> context.put("trace", "7"))
                .block();
        client.async().ping().thenAccept(seen::add).join();

        Thread me = Thread.currentThread();
        assertThat(seen).containsExactly(me, "7", Outcome.SUCCESS, "PONG", me, "null", Outcome.SUCCESS, "PONG");
    }

    @Test
    void aBatchIsOneCallWithItsFirstError() {
        RedisClient client = listenedTo(connect());
        client.sync().set("k", "v");

        for (var batch : List.of(client.pipeline(), client.transaction())) {
            batch.get("k");
            batch.llen("k");
            batch.incr("k");
            batch.execute();
        }
        for (var batch : List.of(client.pipeline(), client.transaction())) {
            batch.get("k");
            batch.get("k");
            batch.executeAsync().join();
        }
        var discarded = client.transaction();
        discarded.call(Command.of("NOSUCH"));
        notRun(ErrorCode.SERVER_ERROR, discarded::execute);

        assertHeard(
                client,
                "SET ok",
                "PIPELINE*3 WRONGTYPE",
                "MULTI*3 WRONGTYPE",
                "PIPELINE*2 ok",
                "MULTI*2 ok",
                "MULTI EXECABORT not run");
    }

    @Test
    void anErrorIsReportedWhetherItIsThrownOrReturned() {
        RedisClient client = listenedTo(connect());
        server().command("SET", "k", "v");

        mayHaveRun(
                ErrorCode.SERVER_ERROR,
                () -> client.sync().eval(Script.of("return redis.error_reply('MINE no')"), List.of()));
        client.call("LLEN", "k");
        client.callAll(commands("PING", "INCR k"));

        assertHeard(client, "EVAL MINE", "LLEN WRONGTYPE", "PIPELINE*2 ERR");
    }

    @Test
    void aScriptThatTheServerHasForgottenIsStillOneCall() {
        RedisClient client = listenedTo(connect());
        Script<Reply> script = Script.of("return 1");

        client.sync().eval(script, List.of());
        server().command("SCRIPT", "FLUSH");
        client.sync().eval(script, List.of());

        assertThat(errors("NOSCRIPT")).isEqualTo(1);
        assertHeard(client, "EVAL ok", "EVAL ok");
    }

    @Test
    void aPipelineLargerThanTheBudgetIsOneCallHoweverItEnds() {
        RedisClient client = listenedTo(connect(relayed(), patient().maxPendingCommands(8)));

        client.callAll(pings(100));
        client.callAllAsync(pings(100)).join();
        relay().cutRepliesAfter(100);
        mayHaveRun(ErrorCode.DISCONNECTED, () -> client.callAll(Collections.nCopies(100, command("INCR n"))));

        assertHeard(client, "PIPELINE*100 ok", "PIPELINE*100 ok", "PIPELINE*100 DISCONNECTED");
    }

    @Test
    void aRefusedCallIsReportedAsNotRun() {
        RedisClient client = listenedTo(connect());

        notRun(ErrorCode.UNSUPPORTED_COMMAND, () -> client.call("SELECT", "1"));
        Thread.currentThread().interrupt();
        notRun(ErrorCode.CANCELLED, () -> client.call("BLPOP", "jobs", "0"));
        assertThat(Thread.interrupted()).isTrue();
        client.closeAndWait();
        notRun(ErrorCode.CLOSED, client.async().get("k"));

        assertHeard(client, "SELECT UNSUPPORTED_COMMAND not run", "BLPOP CANCELLED not run", "GET CLOSED not run");
    }

    @Test
    void anAbandonedCallIsNotReportedAgainWhenItsReplyComes() {
        RedisClient client = listenedTo(connect());
        io.whileHeld(() -> client.async().get("k").cancel(false));
        server().freeze();

        written(client.async().incr("n")).cancel(false);
        written(client.async().decr("n")).complete(0L);
        written(client.async().strlen("n")).completeExceptionally(new IllegalStateException());
        RedisFuture<?> late = written(client.async().withTimeout(ofMinutes(1)).ping());
        io.skip(ofMinutes(1));
        mayHaveRun(ErrorCode.TIMEOUT, late);
        io.whileHeld(() -> client.reactive().type("k").subscribe().dispose());
        server().thaw();
        awaitEmptyBudget(client);

        assertHeard(
                client,
                "GET CANCELLED not run",
                "INCR CANCELLED",
                "DECR CANCELLED",
                "STRLEN CANCELLED",
                "PING TIMEOUT",
                "TYPE CANCELLED not run");
    }

    @Test
    void aLostCallIsReportedAndTheNewHandshakeIsNot() {
        RedisClient client = listenedTo(connectRelayed());

        relay().cutRepliesAfter(1);
        mayHaveRun(ErrorCode.DISCONNECTED, () -> client.sync().incr("n"));
        client.sync().get("n");

        assertHeard(client, "INCR DISCONNECTED", "GET ok");
    }

    @Test
    void onlyAMissOfTheLocalCacheIsACall() {
        RedisClient client = listenedTo(connect());
        CachedClient cached = client.cached();

        cached.sync().get("k");
        cached.sync().get("k");
        cached.async().get("k").join();
        cached.reactive().get("k").block();
        cached.sync().set("k", "v");

        assertThat(client.cacheStats().hits()).isEqualTo(3);
        assertHeard(client, "GET ok", "SET ok");
    }

    @Test
    void aPoolReportsWaitsAndItsLeasesCallsButNotItsResets() {
        RedisPool pool = pool(target(), poolOptions().maxConnections(1));
        pool.addListener(recorder);

        Lease lease = pool.acquire();
        await().until(() -> recorder.lines.size() == 1);
        lease.sync().watch("k");
        assertThat(pool.tryAcquire(PATIENCE)).isEmpty();
        pool.acquireAsync().cancel(false);
        notRun(ErrorCode.TIMEOUT, () -> pool.acquire(ofMillis(1)));
        await().until(() -> recorder.lines.size() == 4);
        lease.release();
        notRun(ErrorCode.CLOSED, () -> lease.sync().get("k"));
        await().until(() -> pool.diagnostics().idle() == 1);
        pool.closeAndWait();

        assertThat(recorder.lines)
                .containsExactly(
                        "lease ok",
                        "WATCH ok",
                        "lease CANCELLED not run",
                        "lease TIMEOUT not run",
                        "GET CLOSED not run");
    }

    @Test
    void callsThatRaceWithCancellingEndOnceEach() {
        RedisClient client = listenedTo(connect(options().maxPendingCommands(5000)));

        for (int i = 0; i < 2000; i++) {
            client.async().ping().cancel(false);
        }
        client.closeAndWait();

        assertThat(recorder.lines).hasSize(2000);
        assertThat(recorder.open).hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aListenerThatThrowsHarmsNeitherACallNorAnotherListener(boolean paired) {
        RedisListener broken = new RedisListener() {
            @Override
            public Consumer<Outcome> onCall(Call call) {
                if (call.operation().equals("SET")) {
                    throw new AssertionError("at the start");
                }
                return outcome -> {
                    throw new AssertionError("at the end");
                };
            }

            @Override
            public void onAcquisition(long waitedNanos, Outcome outcome) {
                throw new AssertionError("on acquiring");
            }
        };
        List<RedisListener> listeners = paired ? List.of(broken, recorder, broken) : List.of(broken);
        RedisClient client = connect(options().maxPendingCommands(4));
        long connection = connectionId(client);
        listeners.forEach(client::addListener);
        RedisPool pool = pool(target(), poolOptions());
        listeners.forEach(pool::addListener);

        client.sync().set("k", "v");
        assertThat(client.async().get("k").join()).isEqualTo("v");
        assertThat(client.callAll(pings(5))).hasSize(5);
        pool.acquire().release();
        pool.closeAndWait();

        assertThat(connectionId(client)).isEqualTo(connection);
        assertHeard(
                client,
                paired ? new String[] {"SET ok", "GET ok", "PIPELINE*5 ok", "lease ok", "CLIENT ok"} : new String[0]);
    }
}
