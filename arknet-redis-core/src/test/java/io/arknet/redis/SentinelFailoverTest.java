package io.arknet.redis;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.HandshakeException.Reason.SENTINEL;
import static io.arknet.redis.HandshakeException.Reason.TLS;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import io.arknet.redis.testkit.ServerVersion;
import io.arknet.redis.testkit.TestCertificates;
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
        assertThat(group.awaitPromotion(old)).isEqualTo(next);
        long promotion = System.nanoTime();

        Traffic seen = traffic.get();
        assertThat(ofNanos(seen.recoveredAt() - promotion))
                .as("from the promotion to the first write")
                .isLessThan(ofSeconds(2));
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
        ServerVersion.ofDefault().assume("Redis 6.2", "A user on a sentinel");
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
        ServerVersion.ofDefault().assume("Redis 6.2", "A user on a sentinel");
        // Neither is the address that the sentinels announce.
        TestCertificates certificates = own(TestCertificates.create("data.example", "sentinel.example"));
        SentinelGroup group = own(SentinelGroup.builder()
                .tls(certificates)
                .sentinelMutualTls()
                .password("unused")
                .sentinelPassword("unused")
                .user("app", "app-secret", "~*", "+@all")
                .sentinelUser(
                        "watcher",
                        "watch-secret",
                        "+ping +subscribe +sentinel|master +sentinel|get-master-addr-by-name",
                        "+sentinel|replicas &+try-failover &+switch-master &+promoted-slave &+sdown")
                .start());
        Path authority = certificates.certificateAuthority();
        var sentinels = sentinelsOf(group).username("watcher").password("watch-secret");
        var target = through(sentinels).username("app").password("app-secret").readFrom(ReadFrom.REPLICA);
        var trusting = options().tlsCertificateAuthority(authority).tlsServerName("data.example");

        assertThat(refusalOf(SENTINEL, target, trusting)).hasMessageContaining("certificate");
        sentinels.tlsCertificateFile(certificates.clientCertificate()).tlsPrivateKeyFile(certificates.clientKey());
        target.sentinel(sentinels.build());
        assertThat(connect(target, trusting).sync().incr("n"))
                .as("with the primary's name for both hops")
                .isOne();
        assertThat(refusalOf(SENTINEL, target, options().tlsServerName("data.example")))
                .hasMessageContaining("TLS failed");
        target.sentinel(sentinels
                .tlsCertificateAuthority(authority)
                .tlsServerName("other.example")
                .build());
        assertThat(refusalOf(SENTINEL, target, trusting)).hasMessageContaining("other.example");
        target.sentinel(sentinels.tlsServerName("sentinel.example").build());
        String primary = addressOf(group.primary()) + " as the primary";
        assertThat(refusalOf(TLS, target, options().tlsServerName("data.example")))
                .hasMessageContaining(primary);
        assertThat(refusalOf(TLS, target, options().tlsCertificateAuthority(authority)))
                .hasMessageContaining(primary);

        RedisClient client = connect(target.clientName("last"), trusting);
        group.awaitReplication();
        assertThat(client.sync().get("n")).as("read from the replica").isEqualTo("1");
        await().until(() -> ((String) group.sentinels().get(0).command("CLIENT", "LIST"))
                .matches("(?s).*name=last [^\n]* sub=4 .*"));
        awaitOn(group.failover(), client);
        assertThat(client.call("ACL", "WHOAMI").asString()).isEqualTo("app");
    }
}
