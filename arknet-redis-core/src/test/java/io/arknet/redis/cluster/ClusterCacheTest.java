package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CachedClient;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisListener;
import io.arknet.redis.Script;
import io.arknet.redis.support.OtherThread;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.SlotMove;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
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

    @Test
    void aReadStaysBehindItsThreadsPipelineWhichHoldsUpNeitherOtherThreadsNorOlderEntries() throws Exception {
        RedisClient client = connect(options -> options.maxPendingCommands(16));
        CachedClient cached = client.cached();
        client.sync().mset(Map.of("a", "old", "{a}cached", "1", "{a}uncached", "2"));
        cached.sync().get("{a}cached");
        var pipeline = client.pipeline();
        IntStream.range(0, 100).forEach(i -> pipeline.incr("b"));
        pipeline.set("a", "new");
        primaries.get(0).freeze();

        var load = pipeline.executeAsync();
        var uncached = cached.async().get("{a}uncached");

        assertThat(OtherThread.calls(() -> cached.sync().get("{a}uncached")).get())
                .isEqualTo("2");
        assertThat(OtherThread.calls(() -> cached.sync().get("a")).get()).isEqualTo("old");
        assertThat(cached.async().get("{a}cached")).isCompletedWithValue("1");
        var own = cached.async().get("a");
        assertThat(load).isNotDone();
        primaries.get(0).thaw();
        assertThat(own.join()).isEqualTo("new");
        assertThat(uncached.join()).isEqualTo("2");
    }

    @Test
    void aThreadWithAWriteOpenStillFillsTheCacheAndHits() {
        RedisClient client = connect();
        CachedClient cached = client.cached();
        client.sync().mset(onEveryPrimary("1"));
        primaries.get(0).freeze();

        var write = client.async().set("b", "2");
        cached.sync().get("a");

        assertThat(cached.async().get("a")).isCompletedWithValue("1");
        assertThat(write).isNotDone();
    }

    @Test
    void aScriptWaitsOutTheMoveOfItsSlotThoughTheClientHasACache() throws Exception {
        RedisClient client = connect();
        client.cached();
        client.sync().mset(Map.of("{b}1", "1", "{b}2", "2"));
        Script<?> set = Script.of("return redis.call('SET', KEYS[1], 'scripted')");
        AtomicInteger refusals = new AtomicInteger();
        client.addListener(new RedisListener() {
            @Override
            public void onRedirect(String kind) {
                refusals.incrementAndGet();
            }
        });
        SlotMove move = cluster.beginMove(RedisCluster.slot("b"), primaries.get(1));
        try {
            move.moveKey("{b}2");

            var script = client.async().eval(set, List.of("{b}1", "{b}2"));
            await().until(() -> script.isDone() || refusals.get() >= 2);
            move.finish();

            script.join();
            assertThat(client.sync().get("{b}1")).isEqualTo("scripted");
        } finally {
            cluster.moveSlot(RedisCluster.slot("b"), primaries.get(0));
        }
    }
}
