package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CANCELLED;
import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.RESPONSE_LIMIT;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ClientLog;
import io.arknet.redis.support.DirectCalls;
import io.arknet.redis.support.Gate;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import io.arknet.redis.testkit.TestCertificates;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Blocking callers who read their own replies. */
class DirectSocketsTest extends FaultScenario {
    @RegisterExtension
    final ClientLog log = new ClientLog();

    private RedisClient client;
    private RedisCommands<String, String> redis;
    private DirectCalls direct;

    private void warmUp(RedisClient connected) {
        client = connected;
        redis = client.sync();
        direct = new DirectCalls(client);
        direct.repeatUntilCarried(() -> redis.exists("k"));
    }

    /** Starts a call that the server holds on a direct socket, until {@link #resumeWrites}. */
    private <T> OtherThread<T> heldWrite(Callable<T> write) {
        server().command("CLIENT", "PAUSE", "60000", "WRITE");
        OtherThread<T> caller = OtherThread.calls(() -> {
            direct.repeatUntilCarried(() -> redis.exists("k"));
            return write.call();
        });
        awaitBlockedClients(1);
        return caller;
    }

    private void resumeWrites() {
        server().command("CLIENT", "UNPAUSE");
    }

    private void killDirectSockets() {
        server().command("CLIENT", "KILL", "ID", Long.toString(idOfLatestWith("exists")));
    }

    private long idOfLatestWith(String command) {
        return ((String) server().command("CLIENT", "LIST"))
                .lines()
                .filter(line -> line.contains(" cmd=" + command + " "))
                .mapToLong(line -> Long.parseLong(line.substring("id=".length(), line.indexOf(' '))))
                .max()
                .orElseThrow();
    }

    @ParameterizedTest
    @EnumSource
    void theyLogInAndCarryCommandsScriptsAndBatches(Protocol protocol) {
        server(s -> s.password("hunter2"));
        warmUp(connect(target().password("hunter2").database(3).protocol(protocol)));
        Script<Long> script = Script.of("return redis.call('incr', KEYS[1])", Reply::asLong);

        redis.set("k", "1");
        assertThat(redis.eval(script, List.of("k"))).isEqualTo(2);
        server().command("SCRIPT", "FLUSH");
        assertThat(redis.eval(script, List.of("k"))).isEqualTo(3);
        for (var batch : List.of(client.pipeline(), client.transaction())) {
            batch.set("other", "41");
            Queued<Long> next = batch.incr("other");
            direct.repeatUntilCarried(() -> redis.exists("k"));
            batch.execute();
            assertThat(next.get()).isEqualTo(42);
        }

        assertThat(info("keyspace")).contains("db3:keys=2").doesNotContain("db0");
        assertThat(client.async().get("k").join()).isEqualTo("3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void theyWorkOverMutualTls(String version) {
        TestCertificates certificates = own(TestCertificates.create());
        server(s -> s.mutualTls(certificates).config("tls-protocols", version));
        warmUp(connect(options()
                .tlsCertificateAuthority(certificates.certificateAuthority())
                .tlsCertificateFile(certificates.clientCertificate())
                .tlsPrivateKeyFile(certificates.clientKey())));
        String part = "0123456789".repeat(13_000);

        direct.repeatUntilCarried(() -> redis.set("k", part));
        IntStream.range(0, 4).forEach(i -> redis.append("k", part));

        direct.repeatUntilCarried(() -> assertThat(redis.get("k")).isEqualTo(part.repeat(5)));
    }

    @Test
    void theyAreFewAndCloseWhenIdle() throws Exception {
        int before = server().connectedClients();
        warmUp(connect(options().maxDirectSockets(1)));
        List<OtherThread<Object>> callers = IntStream.range(0, 3)
                .mapToObj(i -> OtherThread.runs(() -> callFor(ofMillis(700))))
                .toList();
        for (OtherThread<Object> caller : callers) {
            caller.get();
        }
        assertThat(server().connectedClients()).isEqualTo(before + 2);

        io.skip(ofSeconds(6));

        await().until(() -> server().connectedClients() == before + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"turned off", "not reconnecting", "replica"})
    void thereAreNoneWhen(String reason) {
        if (reason.equals("replica")) {
            demote();
        }
        client = connect(options()
                .maxDirectSockets(reason.equals("turned off") ? 0 : 4)
                .reconnect(!reason.equals("not reconnecting")));
        redis = client.sync();
        direct = new DirectCalls(client);

        callFor(ofMillis(700));

        assertThat(direct.any()).isFalse();
    }

    private void callFor(Duration time) {
        for (long end = io.now() + time.toNanos(); io.now() < end; ) {
            redis.exists("k");
        }
    }

    @Test
    void aBlockingCallStaysBehindItsThreadsAsyncCalls() {
        warmUp(connect());

        for (long i = 1; i <= 2000; i++) {
            var unused = client.async().incr("n");
            assertThat(redis.incr("n")).isEqualTo(3 * i - 1);
            assertThat(redis.incr("n")).isEqualTo(3 * i);
        }
    }

    @Test
    void aCachedReadSeesAWriteAtOnce() {
        warmUp(connect());
        var cached = client.cached(CacheOptions.defaults()).sync();
        Script<Long> unnamed = Script.of("return redis.call('incr', ARGV[1])", Reply::asLong);

        for (int i = 0; i < 1000; i += 2) {
            String value = Integer.toString(i);
            direct.repeatUntilCarried(() -> redis.set("k", value));
            assertThat(cached.get("k")).isEqualTo(value);
            redis.eval(unnamed, List.of("other"), "k");
            assertThat(cached.get("k")).isEqualTo(Integer.toString(i + 1));
        }
    }

    @Test
    void aCachedReadDoesNotShareAFetchFromBeforeItsThreadsScript() throws Exception {
        warmUp(connect());
        var cached = client.cached(CacheOptions.defaults()).async();
        Script<Long> unnamed = Script.of("return redis.call('incr', ARGV[1])", Reply::asLong);
        redis.set("n", "1");
        var caller = heldWrite(() -> {
            redis.eval(unnamed, List.of("other"), "n");
            return List.of(cached.get("n"));
        });

        RedisFuture<String> afterScript;
        try (Gate unread = new Gate()) {
            io.execute(() -> {
                var unused = cached.get("n");
                io.execute(unread::pass);
            });
            await().until(() -> figure("commandstats", "cmdstat_get:calls=") == 1);
            resumeWrites();
            afterScript = caller.get().get(0);
        }

        assertThat(afterScript.join()).isEqualTo("2");
    }

    @Test
    void theSharedConnectionOutlastsTheServersIdleTimeoutWhileTheyCarryTheCalls() {
        warmUp(connect());
        long shared = connectionId(client);
        server().command("CONFIG", "SET", "timeout", "1");

        callFor(ofMillis(2300));

        assertThat(connectionId(client)).isEqualTo(shared);
    }

    @Test
    void aLaterWriteIsNotSentUntilTheServerHasReadOneThatWasAbandoned() throws Exception {
        warmUp(connect(patient()));
        var caller = heldWrite(() -> mayHaveRun(CANCELLED, () -> redis.set("k", "abandoned")));
        server().freeze();
        caller.interrupt();
        caller.get();

        RedisFuture<Void> later = client.async().set("k", "later");
        io.skip(Duration.ZERO);
        assertThat(later.mayHaveRun()).isFalse();
        server().thaw();
        await().until(later::mayHaveRun);
        resumeWrites();

        later.join();
        assertThat(redis.get("k")).isEqualTo("later");
        direct.repeatUntilCarried(() -> redis.exists("k"));
    }

    @Test
    void aLaterWriteDoesNotPassAnAbandonedOneThatABusyServerReadsInSeveralTurns() {
        RedisClient neighbour = connect(patient());
        warmUp(connect(patient()));
        String[] elements = Collections.nCopies(900, "x".repeat(100)).toArray(String[]::new);
        server().freeze();
        mayHaveRun(TIMEOUT, () -> redis.withTimeout(ofMillis(300)).rpush("list", elements));

        RedisFuture<Long> later = client.async().rpush("list", "later");
        // Each script fills one of the server's reads, and so slows one turn of its event loop.
        Script<Long> slow = Script.of("for i = 1, 3e6 do end return 1", Reply::asLong);
        List<RedisFuture<Long>> load = IntStream.range(0, 20)
                .mapToObj(i -> neighbour.async().eval(slow, List.of("x".repeat(16_000))))
                .toList();
        await().until(load.get(0)::mayHaveRun);
        server().thaw();

        later.join();
        load.forEach(RedisFuture::join);
        assertThat(redis.lindex("list", -1)).isEqualTo("later");
    }

    @Test
    void theDrainTimeoutRunsOnceTheirCallsHaveEnded() throws Exception {
        warmUp(connect(options().drainTimeout(ofMillis(100))));
        var caller = heldWrite(() -> mayHaveRun(CANCELLED, () -> redis.incr("n")));
        written(client.async().incr("n")).cancel(false);
        io.skip(ofSeconds(1));

        caller.interrupt();

        caller.get();
        awaitEmptyBudget(client);
    }

    @Test
    void noCallFailsOnASocketThatTheServerClosedWhileItWasIdle() {
        warmUp(connect());

        killDirectSockets();
        assertThat(redis.incr("n")).isEqualTo(1);

        direct.repeatUntilCarried(() -> redis.exists("k"));
        killDirectSockets();
        assertThat(redis.get("n")).isEqualTo("1");
    }

    @Test
    void aWriteWhoseReplyIsLostMayHaveRunAndIsNotSentAgain() throws Exception {
        warmUp(connect());
        var caller = heldWrite(() -> mayHaveRun(DISCONNECTED, () -> redis.incr("n")));
        assertThat(client.status().pendingCommands()).isEqualTo(1);

        server().command("CLIENT", "KILL", "ID", Long.toString(idOfLatestWith("incr")));

        caller.get();
        resumeWrites();
        assertThat(redis.get("n")).isNull();
    }

    @Test
    void aCallTimesOutEvenWhileTheIoThreadIsHeld() {
        warmUp(connect());
        var caller = heldWrite(() -> mayHaveRun(TIMEOUT, () -> client.call(command("INCR n"), ofSeconds(1))));

        io.whileHeld(() -> await().until(caller::isDone));

        assertThat(caller).succeedsWithin(Duration.ZERO);
        awaitBlockedClients(0);
    }

    @Test
    void aCallTimesOutEvenWhileTheLogIsBlocked() {
        warmUp(connect());
        var caller = heldWrite(() -> mayHaveRun(TIMEOUT, () -> client.call(command("INCR n"), ofSeconds(2))));

        // An appender takes one entry at a time, under its own monitor.
        synchronized (log) {
            io.whileHeld(() -> await().until(caller::isDone));
        }

        assertThat(caller).succeedsWithin(Duration.ZERO);
    }

    @Test
    void anInterruptCancelsTheCallAndStaysSet() throws Exception {
        warmUp(connect());
        var caller = heldWrite(() -> {
            assertThat(mayHaveRun(CANCELLED, () -> redis.incr("n"))).hasCauseInstanceOf(InterruptedException.class);
            assertThat(redis.exists("k")).isZero();
            return Thread.interrupted();
        });

        caller.interrupt();

        assertThat(caller.get()).isTrue();
    }

    @Test
    void aGracefulCloseWaitsForTheCall() throws Exception {
        warmUp(connect());
        var caller = heldWrite(() -> redis.incr("n"));
        var closer = OtherThread.runs(() -> client.closeAndWait(LONG_WAIT)).untilItWaits();
        io.skip(ofSeconds(1));

        resumeWrites();

        assertThat(caller.get()).isEqualTo(1);
        closer.get();
    }

    @Test
    void closeFailsTheCall() throws Exception {
        warmUp(connect());
        var caller = heldWrite(() -> mayHaveRun(CLOSED, () -> redis.incr("n")));

        client.close();

        caller.get();
    }

    @Test
    void anOversizedReplyFailsOnlyItsOwnCall() {
        warmUp(connect(options()
                .responseLimits(ResponseLimits.builder().maxBulkBytes(100).build())));
        redis.set("k", "x".repeat(101));
        direct.repeatUntilCarried(() -> redis.exists("k"));

        mayHaveRun(RESPONSE_LIMIT, () -> redis.get("k"));

        assertThat(redis.strlen("k")).isEqualTo(101);
    }

    @Test
    void aWriteFollowsTheNameAfterADemotion() {
        warmUp(connectRelayed());
        demote();
        moveName();

        assertThat(redis.incr("n")).isEqualTo(1);

        direct.repeatUntilCarried(() -> redis.set("k", "v"));
        assertThat(successor().command("MGET", "n", "k")).isEqualTo(List.of("1", "v"));
    }

    @Test
    void aSilentServerIsLeftByTheTimeThatACallHasTimedOut() {
        warmUp(connect(relayed(), patient().commandTimeout(ofSeconds(1))));
        long before = connectionId(client);
        direct.repeatUntilCarried(() -> redis.exists("k"));
        relay().silence();

        mayHaveRun(TIMEOUT, () -> redis.incr("n"));

        await().until(() -> relay().connections() >= 3);
        assertThat(connectionId(client)).isNotEqualTo(before);
    }

    @Test
    void noAcknowledgedWriteIsLostInAPlannedFailover() {
        SentinelGroup group = own(SentinelGroup.builder().start());
        RedisServer old = group.primary();
        warmUp(clients.track(RedisClient.connect(
                SentinelScenario.through(SentinelScenario.sentinelsOf(group)).build())));

        group.sentinels().get(0).command("SENTINEL", "FAILOVER", group.masterName());

        for (long acknowledged = 0; SentinelScenario.isOn(old, client); ) {
            try {
                long count = redis.incr("n");
                assertThat(count).isGreaterThan(acknowledged);
                acknowledged = count;
            } catch (RedisException unknown) {
                assertThat(unknown.code()).isEqualTo(DISCONNECTED);
            }
            assertThat(Long.parseLong(redis.get("n"))).isGreaterThanOrEqualTo(acknowledged);
        }
        direct.repeatUntilCarried(() -> redis.incr("n"));
    }

    @Test
    void onAClusterTheyKeepOrderAndFollowAMovedSlot() {
        RedisCluster cluster =
                own(RedisCluster.builder().primaries(3).replicasPerPrimary(0).start());
        warmUp(connect(ConnectOptions.builder()
                .cluster(ClusterOptions.builder().nodes(cluster.nodes()).build())));
        RedisServer other = cluster.primaries().stream()
                .filter(primary -> !primary.equals(cluster.primaryOf("k")))
                .findFirst()
                .orElseThrow();

        for (long i = 1; i <= 1000; i++) {
            var unused = client.async().incr("k");
            assertThat(redis.incr("k")).isEqualTo(3 * i - 1);
            if (i == 500) {
                cluster.moveSlot(RedisCluster.slot("k"), other);
                io.skip(Duration.ZERO);
            }
            assertThat(redis.incr("k")).isEqualTo(3 * i);
        }
        direct.repeatUntilCarried(() -> redis.exists("k"));

        RedisServer next = cluster.primaries().stream()
                .filter(primary -> !primary.equals(other))
                .findFirst()
                .orElseThrow();
        cluster.moveSlot(RedisCluster.slot("k"), next);
        next.command("CLIENT", "PAUSE", "60000", "WRITE");
        var pipeline = client.pipeline().withTimeout(ofMillis(500));
        Queued<Long> unanswered = pipeline.incr("k");
        mayHaveRun(TIMEOUT, pipeline::execute);
        mayHaveRun(TIMEOUT, unanswered::get);
    }
}
