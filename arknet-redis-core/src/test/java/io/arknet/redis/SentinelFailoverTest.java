package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.HandshakeException.Reason.SENTINEL;
import static io.arknet.redis.HandshakeException.Reason.TLS;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real sentinels replace a real primary. */
class SentinelFailoverTest extends SentinelScenario {
    @ParameterizedTest
    @CsvSource({"killed, RESP3", "frozen, RESP3", "frozen, RESP2"})
    void everythingComesBackAndNothingRunsTwiceOnDefaultOptions(String fault, Protocol protocol) throws Exception {
        SentinelGroup group = own(SentinelGroup.builder().start());
        RedisServer old = group.primary();
        RedisServer next = group.replica();
        ConnectOptions target = through(sentinelsOf(group)).protocol(protocol).build();
        RedisClient client = clients.track(RedisClient.connect(target));
        RedisPool pool = clients.track(RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults()));
        Lease held = clients.acquire(pool);
        clients.acquire(pool).release();
        List<String> heard = new CopyOnWriteArrayList<>();
        client.pubSub().subscribe(message -> heard.add(message.payload()), "news");
        var pop = written(client.async().blpop(Duration.ZERO, "jobs"));
        AtomicBoolean broken = new AtomicBoolean();
        var traffic = OtherThread.calls(() -> incrementUntilRecovered(client, broken));
        await().until(() -> (Long) next.command("DBSIZE") > 20);

        RedisFuture<Long> stuck = null;
        if (fault.equals("frozen")) {
            old.freeze();
            stuck = written(client.async().withTimeout(PATIENCE).incr("stuck"));
        } else {
            old.stop();
        }
        broken.set(true);
        await().atMost(ofSeconds(40))
                .pollInterval(ofMillis(10))
                .until(() -> next.log().contains(" MODE enabled"));
        long promotion = System.nanoTime();

        Traffic seen = traffic.get();
        System.out.printf(
                "Primary %s, %s: first write %d ms after the promotion%n",
                fault, protocol, ofNanos(seen.recoveredAt() - promotion).toMillis());
        assertThat(seen.replies()).containsOnly(1L);
        assertThat(client.sync().mget(seen.keys().toArray(String[]::new))).isSubsetOf("1", null);
        if (stuck != null) {
            mayHaveRun(DISCONNECTED, stuck);
            assertThat(next.command("GET", "stuck")).isNull();
        }
        mayHaveRun(DISCONNECTED, pop);
        client.sync().rpush("jobs", "one");
        assertThat(client.sync().blpop(Duration.ZERO, "jobs").value()).isEqualTo("one");
        await().until(() -> next.command("PUBLISH", "news", "back").equals(1L));
        await().until(() -> heard.equals(List.of("back")));
        await().until(() ->
                held.async().ping().handle((pong, lost) -> lost != null).join());
        assertThat(isOn(next, clients.acquire(pool))).isTrue();
    }

    private record Traffic(List<String> keys, List<Long> replies, long recoveredAt) {}

    /** Each call has a key of its own, so that a write lost with the primary cannot hide one that ran twice. */
    private static Traffic incrementUntilRecovered(RedisClient client, AtomicBoolean broken) {
        List<String> keys = new ArrayList<>();
        List<Long> replies = new ArrayList<>();
        while (true) {
            boolean afterFault = broken.get();
            String key = "n" + keys.size();
            keys.add(key);
            try {
                replies.add(client.sync().incr(key));
                if (afterFault) {
                    return new Traffic(keys, replies, System.nanoTime());
                }
            } catch (RedisException e) {
                assertThat(e.code()).isIn(DISCONNECTED, ErrorCode.TIMEOUT);
            }
            LockSupport.parkNanos(100_000);
        }
    }

    @Test
    void aUserWhoMayNotSubscribeFollowsByPollingAndItsCacheIsEmptied() {
        SentinelGroup group = own(SentinelGroup.builder()
                .sentinelUser("poller", "secret", "+sentinel|master", "+sentinel|get-master-addr-by-name")
                .start());
        RedisClient client =
                connect(through(sentinelsOf(group).username("poller").password("secret")));
        client.sync().set("k", "old");
        CachedClient cached = client.cached();
        assertThat(cached.sync().get("k")).isEqualTo("old");
        assertThat(cached.stats().bytes()).isPositive();

        RedisServer next = group.failover();
        next.command("SET", "k", "new");

        awaitOn(next, client);
        assertThat(cached.sync().get("k")).isEqualTo("new");
    }

    @Test
    void tlsAndAclsHoldOnBothHopsAndEachHopsDistrustIsNamed() {
        SentinelGroup group = own(SentinelGroup.builder()
                .tls()
                .password("unused")
                .sentinelPassword("unused")
                .user("app", "app-secret", "~*", "+@all")
                .sentinelUser(
                        "watcher",
                        "watch-secret",
                        "+ping +subscribe +sentinel|master +sentinel|get-master-addr-by-name",
                        "&+switch-master &+promoted-slave")
                .start());
        Path authority = group.certificates().certificateAuthority();
        var sentinels = sentinelsOf(group).username("watcher").password("watch-secret");
        var target = through(sentinels).username("app").password("app-secret");
        RedisClient client = connect(target, options().tlsCertificateAuthority(authority));

        assertThat(refusalOf(SENTINEL, target, options().tls(true))).hasMessageContaining("TLS failed");
        target.sentinel(sentinels.tlsCertificateAuthority(authority).build());
        assertThat(refusalOf(TLS, target, options().tls(true))).hasMessageContaining(addressOf(group.primary()));

        await().until(() -> ((String) group.sentinels().get(0).command("CLIENT", "LIST")).contains(" sub=2 "));
        awaitOn(group.failover(), client);
        assertThat(client.call("ACL", "WHOAMI").asString()).isEqualTo("app");
    }
}
