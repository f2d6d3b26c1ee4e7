package io.arknet.redis.data.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisPool;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.cache.Cache;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

class LocalHitsTest extends CachingTest {
    private static final String LOCAL = "arknet.redis.cache.local.enabled=true";

    @Test
    void hitsAskTheServerUnlessTheLocalCacheIsOn() {
        application().run(context -> readThreeWays(context.getBean(Items.class)));

        assertThat(commandStats()).contains("cmdstat_get:calls=3,");
    }

    @Test
    void localHitsAskNothingOfTheServer() {
        application(LOCAL, "arknet.redis.cache.local.max_bytes=1 MiB", "arknet.redis.cache.local.max_age=5m")
                .run(context -> {
                    readThreeWays(context.getBean(Items.class));

                    CacheOptions bounds = new CacheOptions(1 << 20, Duration.ofMinutes(5));
                    assertThat(context.getBean(RedisClient.class)
                                    .cached(bounds)
                                    .stats()
                                    .hits())
                            .isEqualTo(2);
                });

        assertThat(commandStats()).contains("cmdstat_get:calls=1,");
    }

    @Test
    void oneInstancesUpdatesEvictionsAndClearsReachTheOthersLocalCache() {
        application(LOCAL)
                .run(first -> application(LOCAL).run(second -> {
                    Cache writer = cache(first, "items");
                    Cache reader = cache(second, "items");
                    for (int i = 0; i < 50; i++) {
                        String value = "v" + i;
                        writer.put("k", value);
                        awaitValue(reader, value);
                        if (i % 2 == 0) {
                            continue;
                        }
                        if (i % 4 == 1) {
                            writer.evict("k");
                        } else {
                            writer.clear();
                        }
                        awaitValue(reader, null);
                    }

                    assertThat(second.getBean(RedisClient.class)
                                    .cached()
                                    .stats()
                                    .invalidations())
                            .isEqualTo(74);
                }));
    }

    @Test
    void aWriteOnALeaseOrInAWatchedTransactionShowsAtOnce() {
        application(LOCAL).run(context -> {
            RedisCommands<String, String> cached =
                    context.getBean(RedisClient.class).cached().sync();
            RedisConnectionFactory factory = context.getBean(RedisConnectionFactory.class);
            byte[] key = {'n'};
            for (int i = 0; i < 200; i++) {
                try (Lease lease = context.getBean(RedisPool.class).acquire()) {
                    long written = lease.sync().incr("n");
                    assertThat(cached.get("n")).isEqualTo("" + written);
                }
                try (RedisConnection connection = factory.getConnection()) {
                    connection.watch(key);
                    connection.multi();
                    connection.stringCommands().incr(key);
                    Object written = connection.exec().get(0);
                    assertThat(cached.get("n")).isEqualTo("" + written);
                }
            }
        });
    }

    private static void readThreeWays(Items items) {
        items.put("k", "v");
        assertThat(items.get("k", notLoaded())).isEqualTo("v");
        assertThat(items.getOnce("k", notLoaded())).isEqualTo("v");
        assertThat(items.future("k", notLoaded()).join()).isEqualTo("v");
    }

    private static void awaitValue(Cache cache, String value) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .untilAsserted(() -> assertThat(cache.get("k", String.class)).isEqualTo(value));
    }
}
