package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CachedClient;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Script;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterCacheTest extends ClusterScenario {
    @Test
    void onlyASilentNodesEntriesStopBeingServed() {
        RedisClient client = connect();
        CachedClient cached = client.cached();
        client.sync().mset(onEveryPrimary("1"));
        keys.forEach(cached.sync()::get);

        primaries.get(0).freeze();
        long silentSince = System.nanoTime();
        await().until(() ->
                System.nanoTime() - silentSince > Duration.ofSeconds(2).toNanos());

        assertThat(cached.async().get(keys.get(0))).isNotDone();
        assertThat(cached.async().get(keys.get(1))).isCompletedWithValue("1");
        assertThat(cached.stats().hits()).isEqualTo(1);
    }

    @Test
    void aLeasesWriteAndAScriptsShowAtOnce() {
        RedisClient client = connect();
        var cached = client.cached().sync();
        Script<?> setNeighbour = Script.of("return redis.call('SET', '{a}k', ARGV[1])");
        try (Lease lease = client.pool().acquire("a")) {
            for (int i = 0; i < 200; i++) {
                lease.sync().set("{a}k", "leased" + i);
                assertThat(cached.get("{a}k")).isEqualTo("leased" + i);
                client.sync().eval(setNeighbour, List.of("a"), "scripted" + i);
                assertThat(cached.get("{a}k")).isEqualTo("scripted" + i);
            }
        }
    }
}
