package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.CLOSED;
import static io.arknet.redis.ErrorCode.QUEUE_FULL;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.CachedClient;
import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisException;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalCacheTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder()
            .user("untracked", "pw", "+@all", "-client", "~*")
            .build();

    @RegisterExtension
    final Clients clients = new Clients();

    RedisClient client;
    CachedClient cached;
    RedisCommands<String, String> redis;

    @BeforeEach
    void connect() {
        client = clients.connect(server.url());
        cached = client.cached();
        redis = cached.sync();
        server.command("SET", "k", "1");
    }

    @Test
    void aRefusalToTrackIsRemembered() {
        var untracked = clients.connect(server.url().replace("//", "//untracked:pw@"))
                .cached()
                .sync();
        untracked.get("k");
        server.command("CONFIG", "RESETSTAT");

        assertThat(untracked.get("k")).isEqualTo("1");
        assertThat(untracked.get("other")).isNull();

        assertThat((String) server.command("INFO", "errorstats")).doesNotContain("NOPERM");
        assertThat(calls("pttl")).isZero();
    }

    @Test
    void aRepeatedReadIsServedFromMemoryAndSoIsAMissingKey() {
        for (int i = 0; i < 5; i++) {
            assertThat(redis.get("k")).isEqualTo("1");
            assertThat(cached.async().get("absent").join()).isNull();
        }

        assertThat(calls("get")).isEqualTo(2);
        assertThat(cached.stats().hits()).isEqualTo(8);
        assertThat(cached.stats().misses()).isEqualTo(2);
        assertThat(client.cached().sync().get("k")).isEqualTo("1");
        assertThat(calls("get")).as("equal options share a cache").isEqualTo(2);
    }

    @Test
    void differentReadsOfOneKeyHaveTheirOwnRepliesAndGoTogether() {
        server.command("HSET", "h", "a", "1", "b", "2");
        assertThat(List.of(redis.hget("h", "a"), redis.hget("h", "b"), redis.hget("h", "a")))
                .containsExactly("1", "2", "1");
        redis.hgetall("h").clear();
        assertThat(redis.hgetall("h")).isEqualTo(Map.of("a", "1", "b", "2"));

        server.command("HSET", "h", "a", "3");

        await().until(() -> cached.stats().invalidations() == 1);
        assertThat(redis.hget("h", "a")).isEqualTo("3");
        assertThat(redis.hgetall("h")).containsEntry("a", "3");
    }

    @Test
    void callersNeverShareAnArray() {
        cached.sync(Codec.bytes()).get("k")[0] = 'x';

        assertThat(cached.sync(Codec.bytes()).get("k")).containsExactly('1');
    }

    @Test
    void anothersFlushEmptiesIt() {
        redis.get("k");

        server.command("FLUSHALL");

        await().until(() -> redis.get("k") == null);
    }

    @Test
    void aClientReadsItsOwnWritesHoweverItMakesThem() {
        // The relay holds back what follows a reply, as a network may.
        try (FaultRelay relay = FaultRelay.to(server)) {
            relay.fragment(1);
            RedisClient writer = clients.connect(relay.url());
            CachedClient reader = writer.cached();
            for (int i = 0; i < 300; i++) {
                String value = "v" + i;
                reader.sync().get("k");
                switch (i % 7) {
                    case 0 -> writer.sync().set("k", value);
                    case 1 -> reader.sync().set("k", value);
                    case 2 -> writer.call("SET", "k", value);
                    case 3 ->
                        assertThat(writer.async().set("k", value).isCancelled()).isFalse();
                    case 6 ->
                        writer.call(Command.builder("SET").arg("k").arg(value).build(reply -> true));
                    default -> {
                        var batch = i % 7 == 4 ? writer.pipeline() : writer.transaction();
                        batch.set("k", value);
                        batch.execute();
                    }
                }
                assertThat(reader.sync().get("k")).isEqualTo(value);
            }
            writer.call("SWAPDB", "0", "1");
            assertThat(reader.sync().get("k")).isNull();
            writer.closeAndWait();
        }
    }

    @Test
    void aReplyIsNotKeptPastItsKeysTimeToLiveThoughTheServerHasNotReapedIt() {
        server.command("DEBUG", "SET-ACTIVE-EXPIRE", "0");
        server.command("PEXPIRE", "k", "300");
        redis.get("k");

        await().until(() -> redis.get("k") == null);
    }

    @Test
    void aReplyIsNotKeptPastTheMaximumAge() {
        var brief =
                client.cached(CacheOptions.defaults().withMaxAge(ofMillis(200))).sync();
        brief.get("k");

        server.command("SWAPDB", "0", "1"); // Announced to nobody.

        await().until(() -> brief.get("k") == null);
    }

    @Test
    void itStaysWithinItsBytes() {
        CachedClient small = client.cached(CacheOptions.defaults().withMaxBytes(100_000));
        for (int i = 0; i < 200; i++) {
            client.sync().set("big" + i, "x".repeat(5000));
            assertThat(small.sync().get("big" + i)).hasSize(5000);
        }

        assertThat(small.stats().bytes()).isBetween(50_000L, 100_000L);
    }

    @Test
    void concurrentMissesMakeOneRequestAndOnesCancellationOrTimeoutSparesTheOthers() {
        server.freeze();
        var hasty = cached.async().withTimeout(ofMillis(20)).get("k");
        var reads =
                IntStream.range(0, 50).mapToObj(i -> cached.async().get("k")).toList();
        reads.get(0).cancel(false);
        notRun(TIMEOUT, hasty);
        server.thaw();

        assertThat(reads.subList(1, 50)).allMatch(read -> read.join().equals("1"));
        assertThat(calls("get")).isEqualTo(1);
    }

    @Test
    void aBlockingMissIsAnsweredEvenIfTrackingHasNoRoomInTheBudget() {
        var tight = clients.connect(server.url(), options -> options.maxPendingCommands(1));

        assertThat(tight.cached().sync().get("k")).isEqualTo("1");
    }

    @Test
    void aMissThatTheServerRefusesForNowIsTriedAgainLikeAnyRead() {
        server.command("CONFIG", "SET", "replica-serve-stale-data", "no");
        server.command("REPLICAOF", "127.0.0.1", Integer.toString(server.port()));
        var read = cached.async().get("k");
        await().until(() -> ((String) server.command("INFO", "errorstats")).contains("MASTERDOWN"));

        server.command("REPLICAOF", "NO", "ONE");

        assertThat(read.join()).isEqualTo("1");
    }

    @Test
    void asyncReadsThatWaitForOthersRequestsAreBounded() {
        var tight = clients.connect(
                        server.url(), options -> options.maxPendingCommands(8).maxQueuedBytes(0))
                .cached()
                .async();
        server.freeze();
        var reads = IntStream.range(0, 40).mapToObj(i -> tight.get("k")).toList();

        notRun(QUEUE_FULL, reads.get(39));
        server.thaw();
        assertThat(reads.get(0).join()).isEqualTo("1");
    }

    @Test
    void itEmptiesWhenTheConnectionIsLost() {
        redis.get("k");

        server.restart();

        await().ignoreExceptionsInstanceOf(RedisException.class).until(() -> redis.get("k") == null);
    }

    @Test
    void itEmptiesWhenTheConnectionGoesSilent() {
        try (FaultRelay relay = FaultRelay.to(server)) {
            RedisClient far = clients.connect(
                    relay.url(),
                    options -> options.heartbeatInterval(ofMillis(100)).commandTimeout(ofMillis(1000)));
            far.cached().sync().get("k");

            relay.silence();
            server.command("SET", "k", "2");

            await().ignoreExceptionsInstanceOf(RedisException.class)
                    .until(() -> far.cached().sync().get("k").equals("2"));
            far.closeAndWait();
        }
    }

    @Test
    void itEmptiesOnSilenceEvenIfTheConnectionMayNotBeReplaced() {
        try (FaultRelay relay = FaultRelay.to(server)) {
            RedisClient far = clients.connect(
                    relay.url(),
                    options -> options.reconnect(false)
                            .heartbeatInterval(ofMillis(100))
                            .commandTimeout(ofMillis(1000))
                            .drainTimeout(Duration.ofMinutes(1)));
            far.cached().sync().get("k");
            assertThat(far.cached().stats().bytes()).isPositive();

            relay.silence();

            await().until(() -> far.cached().stats().bytes() == 0);
            assertThat(far.status().connected()).isTrue();
            far.closeAndWait(Duration.ZERO);
        }
    }

    @Test
    void errorsRandomReadsAndReadsOfSeveralKeysAreNotCached() {
        for (int i = 0; i < 2; i++) {
            mayHaveRun(SERVER_ERROR, () -> redis.llen("k"));
            redis.mget("k", "other");
            redis.srandmember("set");
        }

        assertThat(List.of(calls("llen"), calls("mget"), calls("srandmember"))).containsOnly(2L);
    }

    @Test
    void withoutTheRightToTrackEveryReadGoesToTheServer() {
        var untracked = clients.connect("redis://untracked:pw@127.0.0.1:" + server.port())
                .cached()
                .sync();
        untracked.get("k");

        server.command("SET", "k", "2");

        assertThat(untracked.get("k")).isEqualTo("2");
    }

    @Test
    void itNeedsResp3AndEndsWithItsClient() {
        assertThatIllegalStateException()
                .isThrownBy(clients.connect(server.url() + "?protocol=resp2")::cached)
                .withMessageContaining("resp3");
        redis.get("k");

        client.close();

        notRun(CLOSED, () -> redis.get("k"));
    }

    @Test
    void readsRacingWithWritesFlushesAndKilledConnectionsLeaveNoStaleEntry() throws Exception {
        RedisClient other = clients.connect(server.url());
        Random random = new Random(6);
        AtomicBoolean stop = new AtomicBoolean();
        ExecutorService threads = Executors.newFixedThreadPool(3);
        List<Future<?>> readers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            readers.add(threads.submit(() -> readUntil(stop)));
        }
        try {
            for (int round = 0; round < 400; round++) {
                for (int writes = 1 + random.nextInt(6); writes > 0; writes--) {
                    other.sync().incr("race" + random.nextInt(4));
                    if (random.nextInt(25) == 0) {
                        other.call("FLUSHALL");
                    } else if (random.nextInt(100) == 0) {
                        other.call("CLIENT", "KILL", "TYPE", "normal");
                    }
                }
                // An invalidation is ahead of this reply on the wire, so from here on nothing may be stale.
                await().ignoreExceptionsInstanceOf(RedisException.class)
                        .until(() -> client.sync().dbsize() >= 0);
                for (int key = 0; key < 4; key++) {
                    assertThat(redis.get("race" + key)).isEqualTo(other.sync().get("race" + key));
                }
            }
        } finally {
            stop.set(true);
            threads.shutdown();
        }
        for (Future<?> reader : readers) {
            reader.get();
        }
        assertThat(cached.stats().hits()).isGreaterThan(1000);
    }

    private void readUntil(AtomicBoolean stop) {
        for (int i = 0; !stop.get(); i++) {
            CompletableFuture<String> read = cached.async().get("race" + i % 4);
            if (i % 16 == 0) {
                read = client.async().ping(); // Lets the IO thread have the processor.
            }
            read.exceptionally(lost -> null).join();
        }
    }

    private long calls(String command) {
        String stats = (String) server.command("INFO", "commandstats");
        Matcher calls = Pattern.compile("cmdstat_" + command + ":calls=(\\d+)").matcher(stats);
        return calls.find() ? Long.parseLong(calls.group(1)) : 0;
    }
}
