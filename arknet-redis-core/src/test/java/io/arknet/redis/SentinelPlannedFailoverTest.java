package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** {@code SENTINEL FAILOVER} under steady writers, on default options and with Redis's own gossip periods. */
class SentinelPlannedFailoverTest extends SentinelScenario {
    private final Map<String, Writer> writers = new LinkedHashMap<>();
    private final SentinelGroup group = own(SentinelGroup.builder()
            .sentinelUser("poller", "secret", "+ping", "+sentinel|master", "+sentinel|get-master-addr-by-name")
            .start());
    private final RedisServer leader = group.sentinels().get(0);
    private volatile boolean stopped;

    @AfterEach
    void stopWriters() {
        stopped = true;
    }

    @Test
    void noKindOfCallLosesAnAcknowledgedWrite() throws Exception {
        ConnectOptions target = through(sentinelsOf(group)).build();
        RedisClient client = clients.track(RedisClient.connect(target));
        RedisPool pool = poolOf(target);
        RedisPool unused = poolOf(target);
        write("sync", key -> client.sync().rpush(key, "x"));
        write("async", key -> client.async().rpush(key, "x").join());
        write("transaction", key -> {
            var transaction = client.transaction();
            transaction.rpush(key, "x");
            transaction.execute();
        });
        write("blocking", key -> {
            client.sync().rpush("jobs", "x");
            client.sync().brpoplpush(Duration.ofSeconds(1), "jobs", key);
        });
        write("lease", key -> appendOnLease(pool, key));

        failOverAndCompare(() -> {
            RedisClient late = clients.track(RedisClient.connect(target));
            write("late client", key -> late.sync().rpush(key, "x"));
            write("late pool", key -> appendOnLease(unused, key));
        });
    }

    @Test
    void nothingIsLostWithoutTheRightToSubscribeOrWithTheLeaderUnlisted() throws Exception {
        group.version().assume("Redis 6.2", "A user on a sentinel");
        var poller = sentinelsOf(group).username("poller").password("secret");
        var partial = sentinelsOf(group).nodes(List.of(group.sentinelAddresses().get(1)));
        RedisClient polling = clients.track(RedisClient.connect(through(poller).build()));
        RedisClient discovering =
                clients.track(RedisClient.connect(through(partial).build()));
        write("polling", key -> polling.sync().rpush(key, "x"));
        write("discovering", key -> discovering.sync().rpush(key, "x"));

        failOverAndCompare(() -> {});

        assertThat(log.lines())
                .filteredOn(line -> line.startsWith("WARN The sentinel " + addressOf(leader)))
                .singleElement()
                .asString()
                .contains("+subscribe &+try-failover");
    }

    @Test
    void aWriteThatTheOldPrimaryRunsAfterThePromotionIsNotAcknowledged() {
        group.version().assume("Redis 6.2", "CLIENT PAUSE WRITE");
        RedisClient client =
                clients.track(RedisClient.connect(through(sentinelsOf(group)).build()));
        RedisServer old = group.primary();
        List<RedisServer> replicas = group.replicas();
        group.awaitReplication();
        old.command("CLIENT", "PAUSE", "60000", "WRITE");
        var late = client.async().incr("n");
        await().until(late::mayHaveRun);

        leader.command("SENTINEL", "FAILOVER", group.masterName());
        // The promotion closes the replica's connections.
        await().ignoreExceptions()
                .until(() -> replicas.stream()
                        .anyMatch(replica -> replica.command("ROLE").toString().contains("master")));
        old.command("CLIENT", "UNPAUSE");

        assertThat(late.handle((value, thrown) -> thrown).join())
                .isInstanceOfSatisfying(
                        RedisException.class,
                        failure -> assertThat(failure.mayHaveRun()).isTrue());
    }

    private void failOverAndCompare(Runnable meanwhile) throws Exception {
        RedisServer old = group.primary();
        if (group.version().isAtLeast("Redis 7.0")) {
            group.sentinels()
                    .forEach(one -> one.command("SENTINEL", "DEBUG", "publish-period", "2000", "info-period", "10000"));
        }
        awaitProgress();
        group.awaitReplication(); // A new replica gets nothing for up to a second.

        assertThat(leader.command("SENTINEL", "FAILOVER", group.masterName())).isEqualTo("OK");
        RedisServer heir = group.awaitPromotion(old);
        meanwhile.run();
        await().until(() -> writers.keySet().stream().allMatch(key -> hasGrownOn(heir, key)));
        stopped = true;

        for (var entry : writers.entrySet()) {
            entry.getValue().thread.get();
            assertThat(heir.command("LLEN", entry.getKey()))
                    .as("writes of %s on the new primary", entry.getKey())
                    .isEqualTo(entry.getValue().acknowledged.get());
        }
    }

    /** The heir has stopped replicating, so its list grows only once the writer has moved. */
    private boolean hasGrownOn(RedisServer heir, String key) {
        Writer writer = writers.get(key);
        try {
            long length = (Long) heir.command("LLEN", key);
            writer.lengthAtPromotion = Math.min(writer.lengthAtPromotion, length);
            return length > writer.lengthAtPromotion || writer.thread.isDone();
        } catch (RuntimeException killedByTheSentinel) {
            return false;
        }
    }

    private void awaitProgress() {
        await().until(() -> writers.values().stream().allMatch(writer -> writer.acknowledged.get() > 20));
    }

    private RedisPool poolOf(ConnectOptions target) {
        return clients.track(RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults()));
    }

    /** A lease ends with its connection, so its held write fails as not run and may be repeated on another. */
    private static void appendOnLease(RedisPool pool, String key) {
        try (Lease lease = pool.acquire()) {
            lease.sync().rpush(key, "x");
        } catch (RedisException ended) {
            assertThat(ended.mayHaveRun()).as("%s", ended).isFalse();
            try (Lease next = pool.acquire()) {
                next.sync().rpush(key, "x");
            }
        }
    }

    private void write(String key, Consumer<String> append) {
        writers.put(key, new Writer(() -> append.accept(key)));
    }

    /** Appends to its list until it is stopped. Any failure ends it, and fails the test. */
    private final class Writer {
        final AtomicLong acknowledged = new AtomicLong();
        final OtherThread<Object> thread;
        long lengthAtPromotion = Long.MAX_VALUE;

        Writer(Runnable append) {
            thread = OtherThread.runs(() -> {
                while (!stopped) {
                    append.run();
                    acknowledged.incrementAndGet();
                    LockSupport.parkNanos(1_000_000);
                }
            });
        }
    }
}
