package io.arknet.redis.data.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.LONG;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.arknet.redis.data.autoconfigure.Applications;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.cache.CacheStatistics;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.cache.ResetStrategy;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;
import org.springframework.util.ClassUtils;

class CacheManagerTest extends CachingTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteIsOnTheServerAndReadableWhenItReturns(boolean local) {
        application("arknet.redis.cache.local.enabled=" + local).run(context -> {
            Items items = context.getBean(Items.class);
            for (int i = 0; i < 20; i++) {
                items.put("k", "v" + i);
                assertThat(redis.command("EXISTS", "items::k")).isEqualTo(1L);
                assertThat(items.get("k", notLoaded())).isEqualTo("v" + i);
                items.evict("k");
                assertThat(redis.command("EXISTS", "items::k")).isEqualTo(0L);
                assertThat(cache(context, "items").get("k")).isNull();
            }
        });
    }

    @Test
    void bootsCachePropertiesApply() {
        application(
                        "spring.cache.cache-names=declared",
                        "spring.cache.redis.time-to-live=10m",
                        "spring.cache.redis.key-prefix=shop:",
                        "spring.cache.redis.cache-null-values=false",
                        "spring.cache.redis.enable-statistics=true")
                .run(context -> {
                    assertThat(context.getBean(RedisCacheManager.class).getCacheConfigurations())
                            .containsOnlyKeys("declared");
                    RedisCache cache = (RedisCache) cache(context, "items");
                    assertThat(cache.getNativeCache()).isInstanceOf(ArknetCacheWriter.class);

                    assertThat(cache.get("a", () -> "loaded")).isEqualTo("loaded");
                    assertThat(cache.retrieve("a").join().get()).isEqualTo("loaded");
                    assertThat(cache.putIfAbsent("b", "first")).isNull();
                    assertThat(cache.putIfAbsent("b", "second").get()).isEqualTo("first");
                    assertThat(redis.command("TTL", "shop:items::a"))
                            .asInstanceOf(LONG)
                            .isBetween(500L, 600L);
                    assertThat(redis.command("TTL", "shop:items::b"))
                            .asInstanceOf(LONG)
                            .isBetween(500L, 600L);
                    assertThatIllegalArgumentException().isThrownBy(() -> cache.put("c", null));
                    assertThat(cache.evictIfPresent("a")).isTrue();
                    assertThat(cache.invalidate()).isTrue();

                    CacheStatistics counts = cache.getStatistics();
                    assertThat(new long[] {
                                counts.getGets(),
                                counts.getHits(),
                                counts.getMisses(),
                                counts.getPuts(),
                                counts.getDeletes()
                            })
                            .containsExactly(2, 1, 1, 2, 2);
                    assertThat(cache.evictIfPresent("a")).isFalse();
                    assertThat(cache.invalidate()).isFalse();
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfReadRenewsTimeToIdle(boolean local) {
        redis.version().assume("Redis 6.2", "GETEX");
        RedisCacheConfiguration idle = RedisCacheConfiguration.defaultCacheConfig()
                .entryTtl(Duration.ofHours(1))
                .enableTimeToIdle();
        application("arknet.redis.cache.local.enabled=" + local)
                .withBean(RedisCacheConfiguration.class, () -> idle)
                .run(context -> {
                    Items items = context.getBean(Items.class);
                    items.put("k", "v");
                    for (Runnable read : new Runnable[] {
                        () -> items.get("k", notLoaded()),
                        () -> items.getOnce("k", notLoaded()),
                        () -> items.future("k", notLoaded()).join(),
                        () -> items.futureOnce("k", notLoaded()).join()
                    }) {
                        redis.command("EXPIRE", "items::k", "100");
                        read.run();
                        assertThat(redis.command("TTL", "items::k"))
                                .asInstanceOf(LONG)
                                .isGreaterThan(3000L);
                    }
                });
    }

    @Test
    void aTransactionAwareManagerWritesAtCommit() {
        customized(builder -> builder.transactionAware()).run(context -> {
            TransactionSynchronizationManager.initSynchronization();
            try {
                context.getBean(Items.class).put("k", "v");
                assertThat(redis.command("DBSIZE")).isEqualTo(0L);
                TransactionSynchronizationUtils.triggerAfterCommit();
                assertThat(redis.command("DBSIZE")).isEqualTo(1L);
            } finally {
                TransactionSynchronizationManager.clear();
            }
            assertThat(cache(context, "items").getNativeCache()).isInstanceOf(ArknetCacheWriter.class);
        });
    }

    @Test
    void aCustomizersCachesAndResetStrategyApply() {
        assumeTrue(ClassUtils.isPresent("org.springframework.data.redis.cache.ResetStrategy", null), "new in Boot 4.1");

        customized(builder -> builder.disableCreateOnMissingCache()
                        .withResetCachesStrategy(ResetStrategy.flushDb())
                        .withCacheConfiguration("bare", builder.cacheDefaults().disableKeyPrefix()))
                .run(context -> {
                    assertThat(cache(context, "undeclared")).isNull();
                    cache(context, "bare").put("k", "v");
                    assertThat(redis.command("TTL", "k")).isEqualTo(-1L);

                    context.getBean(CacheManager.class).resetCaches();

                    assertThat(commandStats()).contains("cmdstat_flushdb");
                });
    }

    @ParameterizedTest
    @CsvSource({"'', a*, ab", "'', a?, ab", "'', [ab], a", "'', a\\b, ab", "[é]*:, a, b"})
    void clearingTakesNameAndPrefixLiterally(String prefix, String name, String neighbour) {
        application("spring.cache.redis.key-prefix=" + prefix).run(context -> {
            RedisCache cache = (RedisCache) cache(context, name);
            cache(context, neighbour).put("k", "v");
            redis.command("SET", "é:a::k", "not a cache's");
            for (Runnable clear : new Runnable[] {cache::clear, cache::invalidate, () -> cache.clear("?*")}) {
                cache.put("k", "v");
                clear.run();
                assertThat(redis.command("KEYS", "*"))
                        .asInstanceOf(LIST)
                        .containsExactlyInAnyOrder(prefix + neighbour + "::k", "é:a::k");
            }
        });
    }

    @Test
    void clearingScansPageByPageAndUnlinks() {
        redis.command("DEBUG", "POPULATE", "5000", "items:");
        redis.command("DEBUG", "POPULATE", "5000", "other:");
        application()
                .run(context ->
                        context.getBean(CacheManager.class).getCache("items").clear());

        assertThat(redis.command("DBSIZE")).isEqualTo(5000L);
        assertThat(commandStats())
                .contains("cmdstat_scan", "cmdstat_unlink")
                .doesNotContain("cmdstat_keys", "cmdstat_del");
    }

    static class OwnManager {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory factory) {
            return RedisCacheManager.builder(factory).build();
        }
    }

    static class LockingManager {
        @Bean
        CacheManager cacheManager(RedisConnectionFactory factory) {
            return RedisCacheManager.builder(RedisCacheWriter.lockingRedisCacheWriter(factory))
                    .build();
        }
    }

    @Test
    void theApplicationsOwnManagerKeepsItsFutures() {
        application().withUserConfiguration(OwnManager.class).run(context -> {
            Items items = context.getBean(Items.class);
            items.put("k", "v");
            assertThat(items.future("k", notLoaded()).join()).isEqualTo("v");
        });
    }

    @Test
    void aLockingWriterIsLeftInPlace() {
        application().withUserConfiguration(LockingManager.class).run(context -> {
            Cache cache = cache(context, "items");
            assertThat(cache.getNativeCache()).isNotInstanceOf(ArknetCacheWriter.class);
            assertThat(cache.get("k", () -> "v")).isEqualTo("v");
        });
    }

    @Test
    void eachDriverReadsWhatTheOtherWrote() {
        Applications.onLettuce(redis)
                .withUserConfiguration(Application.class)
                .run(before -> application().run(after -> {
                    Items lettuce = before.getBean(Items.class);
                    Items ours = after.getBean(Items.class);
                    lettuce.put("old", "grüß");
                    lettuce.put("old null", null);
                    await().until(() -> redis.command("DBSIZE").equals(2L));
                    ours.put("new", "世界");
                    ours.futureOnce("new null", () -> CompletableFuture.completedFuture(null))
                            .join();

                    assertThat(ours.get("old", notLoaded())).isEqualTo("grüß");
                    assertThat(ours.futureOnce("old null", notLoaded()).join()).isNull();
                    assertThat(lettuce.get("new", notLoaded())).isEqualTo("世界");
                    assertThat(lettuce.get("new null", notLoaded())).isNull();
                }));
    }

    @Test
    void failuresAreSpringsExceptions() {
        redis.command("RPUSH", "items::list", "v");
        application().run(context -> {
            Cache cache = cache(context, "items");
            assertThatThrownBy(() -> cache.get("list")).isInstanceOf(RedisSystemException.class);
            assertThatThrownBy(() -> cache.retrieve("list").join()).hasCauseInstanceOf(RedisSystemException.class);
        });
        application("spring.data.redis.timeout=300ms").run(context -> {
            Cache cache = cache(context, "items");
            redis.freeze();
            try {
                assertThatThrownBy(() -> cache.put("k", "v")).isInstanceOf(QueryTimeoutException.class);
            } finally {
                redis.thaw();
            }
        });
    }

    private static ApplicationContextRunner customized(RedisCacheManagerBuilderCustomizer customizer) {
        return application().withBean(RedisCacheManagerBuilderCustomizer.class, () -> customizer);
    }
}
