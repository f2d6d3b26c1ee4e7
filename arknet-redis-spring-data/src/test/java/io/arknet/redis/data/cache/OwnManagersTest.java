package io.arknet.redis.data.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.netty.channel.DefaultEventLoop;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Futures and Monos on the cache managers that applications build for themselves. */
class OwnManagersTest extends CachingTest {
    private static final ThreadLocal<String> TENANT = ThreadLocal.withInitial(() -> "");
    private static final RedisCacheConfiguration BY_TENANT =
            RedisCacheConfiguration.defaultCacheConfig().computePrefixWith(name -> TENANT.get() + name + "::");

    static class HourlyManager extends RedisCacheManager {
        HourlyManager(RedisConnectionFactory factory) {
            super(RedisCacheWriter.nonLockingRedisCacheWriter(factory), BY_TENANT);
        }

        @Override
        protected RedisCache createRedisCache(String name, RedisCacheConfiguration configuration) {
            return super.createRedisCache(name, configuration.entryTtl(Duration.ofHours(1)));
        }
    }

    enum Kind {
        BOOTS,
        PLAIN,
        TRANSACTION_AWARE,
        LOCKING,
        IMMEDIATE,
        SUBCLASS,
        COMPOSITE;

        CacheManager build(RedisConnectionFactory factory) {
            var plain = RedisCacheManager.builder(factory).cacheDefaults(BY_TENANT);
            return switch (this) {
                case TRANSACTION_AWARE -> plain.transactionAware().build();
                case LOCKING ->
                    plain.cacheWriter(RedisCacheWriter.lockingRedisCacheWriter(factory))
                            .build();
                case IMMEDIATE ->
                    plain.cacheWriter(RedisCacheWriter.create(factory, writer -> writer.immediateWrites()))
                            .build();
                case SUBCLASS -> new HourlyManager(factory);
                case COMPOSITE -> new CompositeCacheManager(plain.build());
                default -> plain.build();
            };
        }

        ApplicationContextRunner runner() {
            if (this == BOOTS) {
                return application().withBean(RedisCacheConfiguration.class, () -> BY_TENANT);
            }
            return application()
                    .withInitializer(context -> ((GenericApplicationContext) context)
                            .registerBean(
                                    CacheManager.class, () -> build(context.getBean(RedisConnectionFactory.class))));
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfMethodIsCachedUnderSpringsKey(Kind kind) {
        kind.runner().run(context -> {
            Items items = context.getBean(Items.class);
            var onIoThread = context.getBean(RedisClient.class).async();

            items.future("a", () -> onIoThread.ping().thenApply(pong -> "a")).join();
            items.futureOnce("b", () -> CompletableFuture.completedFuture("b")).join();
            items.mono("c", Mono.just("c").publishOn(Schedulers.parallel())).block();
            items.monoOnce("d", Mono.just("d")).block();

            for (String key : new String[] {"a", "b", "c", "d"}) {
                assertThat(items.future(key, notLoaded()).join()).isEqualTo(key);
                assertThat(items.get(key, notLoaded())).isEqualTo(key);
                assertThat(redis.command("EXISTS", "items::" + key)).isEqualTo(1L);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aReactorThreadDoesNotWaitForAFrozenServerAndItsWritesKeepTheirOrder(Kind kind) {
        kind.runner().run(context -> {
            Cache cache = cache(context, "items");
            redis.freeze();
            try {
                Mono.fromRunnable(() -> {
                            for (int i = 0; i < 50; i++) {
                                cache.evict("kept");
                                cache.put("kept", i);
                                cache.put("evicted", i);
                                cache.evict("evicted");
                            }
                        })
                        .subscribeOn(Schedulers.parallel())
                        .block();
            } finally {
                redis.thaw();
            }

            assertThat(cache.retrieve("kept").join()).extracting("value").isEqualTo(49);
            assertThat(cache.get("evicted")).isNull();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aKeysPrefixIsWorkedOutOnTheCallersThread(Kind kind) {
        kind.runner().run(context -> {
            Items items = context.getBean(Items.class);
            items.put("k", "nobody's");
            TENANT.set("acme:");
            try {
                items.put("k", "acme's");
                assertThat(items.future("k", notLoaded()).join()).isEqualTo("acme's");
            } finally {
                TENANT.remove();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aFluxIsCachedWholeOrNotAtAll(Kind kind) {
        kind.runner().run(context -> {
            Items items = context.getBean(Items.class);
            Flux<String> letters = Flux.just("a", "b").publishOn(Schedulers.parallel());
            Flux<String> broken = letters.concatWith(Mono.error(new IllegalStateException("half way")));

            assertThat(items.flux("plain", letters).collectList().block()).containsExactly("a", "b");
            assertThat(items.fluxOnce("once", letters).collectList().block()).containsExactly("a", "b");
            assertThatThrownBy(() -> items.flux("broken", broken).blockLast()).hasMessage("half way");

            await().until(() ->
                    redis.command("EXISTS", "items::plain", "items::once").equals(2L));
            assertThat(items.flux("plain", broken).collectList().block()).containsExactly("a", "b");
            assertThat(items.fluxOnce("once", broken).collectList().block()).containsExactly("a", "b");
            assertThat(cache(context, "items").get("broken")).isNull();
        });
    }

    @ParameterizedTest
    @EnumSource
    void anAsyncMethodMayMakeABlockingCallOnAMiss(Kind kind) {
        kind.runner().run(context -> {
            Items items = context.getBean(Items.class);
            Supplier<String> ping =
                    () -> context.getBean(RedisClient.class).sync().ping();
            Supplier<CompletableFuture<String>> body = () -> CompletableFuture.completedFuture(ping.get());

            // Frozen, so that no lookup is answered before its continuation is attached.
            redis.freeze();
            List<CompletableFuture<String>> misses;
            try {
                misses = List.of(
                        items.future("a", body),
                        items.futureOnce("b", body),
                        items.mono("c", Mono.fromSupplier(ping)).toFuture());
            } finally {
                redis.thaw();
            }

            assertThat(misses).extracting(CompletableFuture::join).containsOnly("PONG");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"BOOTS", "PLAIN", "LOCKING", "IMMEDIATE"})
    void aRemovalBeforeTheMethodDoesNotHoldUpAReactorThread(Kind kind) {
        kind.runner().run(context -> {
            Items items = context.getBean(Items.class);
            Cache cache = cache(context, "items");
            for (Supplier<Mono<String>> method :
                    List.<Supplier<Mono<String>>>of(() -> items.evictFirst("k"), items::clearFirst)) {
                cache.putIfAbsent("k", "old");
                redis.freeze();
                try {
                    Mono.defer(method).subscribeOn(Schedulers.parallel()).block();
                } finally {
                    redis.thaw();
                }

                assertThat(cache.retrieve("k").join()).isNull();
                await().until(() -> redis.command("DBSIZE").equals(0L));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"BOOTS", "PLAIN"})
    void theApplicationsOwnEvictIfPresentGetsItsAnswerOnAReactorThread(Kind kind) {
        kind.runner().run(context -> {
            Cache cache = cache(context, "items");

            var answers = Mono.fromSupplier(() -> {
                cache.evict("k");
                cache.put("k", "v");
                return List.of(cache.evictIfPresent("k"), cache.evictIfPresent("k"));
            });

            assertThat(answers.subscribeOn(Schedulers.parallel()).block()).containsExactly(true, false);
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"BOOTS", "IMMEDIATE"})
    void anotherLibrarysEventLoopDoesNotWaitForAFrozenServer(Kind kind) {
        kind.runner().run(context -> {
            Cache cache = cache(context, "items");
            DefaultEventLoop loop = new DefaultEventLoop();
            redis.freeze();
            try {
                loop.submit(() -> cache.put("k", "v")).get();
            } finally {
                redis.thaw();
                loop.shutdownGracefully(0, 0, TimeUnit.SECONDS).await();
            }

            assertThat(cache.get("k", String.class)).isEqualTo("v");
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSubclassOfRedisCacheKeepsItsOwnKeys(boolean onOurWriter) {
        Function<RedisCacheWriter, CacheManager> manager = writer -> new RedisCacheManager(writer, BY_TENANT) {
            @Override
            protected RedisCache createRedisCache(String name, RedisCacheConfiguration configuration) {
                return new RedisCache(name, writer, configuration) {
                    @Override
                    protected String createCacheKey(Object key) {
                        return "acme/" + key;
                    }
                };
            }
        };
        application()
                .withInitializer(context -> ((GenericApplicationContext) context)
                        .registerBean(
                                CacheManager.class,
                                () -> manager.apply(
                                        onOurWriter
                                                ? context.getBean(ArknetCacheWriter.class)
                                                : RedisCacheWriter.nonLockingRedisCacheWriter(
                                                        context.getBean(RedisConnectionFactory.class)))))
                .run(context -> {
                    context.getBean(Items.class).monoOnce("k", Mono.just("v")).block();

                    assertThat(redis.command("KEYS", "*")).isEqualTo(List.of("acme/k"));
                });
    }

    @Test
    void aWriterThatWaitsStillEvictsFromTheIoThread() {
        Kind.IMMEDIATE.runner().run(context -> {
            Cache cache = cache(context, "items");
            cache.put("k", "v");

            var popped = context.getBean(RedisClient.class).async().blpop(Duration.ofSeconds(20), "go");
            CompletableFuture<?> evicted = popped.thenRun(() -> cache.evict("k"));
            redis.command("RPUSH", "go", "now");
            evicted.join();

            await().until(() -> cache.get("k") == null);
        });
    }

    @Test
    void aSubclassKeepsItsTypeAndItsOwnSettings() {
        Kind.SUBCLASS.runner().run(context -> {
            assertThat(context.getBean(CacheManager.class)).isInstanceOf(HourlyManager.class);

            context.getBean(Items.class).monoOnce("k", Mono.just("v")).block();

            assertThat((Long) redis.command("TTL", "items::k")).isBetween(3000L, 3600L);
        });
    }

    @Test
    void aLockingWritersAsyncReadWaitsForTheLock() {
        Kind.LOCKING.runner().run(context -> {
            Items items = context.getBean(Items.class);
            items.put("k", "v");
            // On a reactive driver Spring's writer does not wait for a put.
            await().until(() -> redis.command("KEYS", "items*").equals(List.of("items::k")));
            redis.command("SET", "items~lock", "");
            redis.command("CONFIG", "RESETSTAT");

            CompletableFuture<String> read = items.future("k", notLoaded());
            await().until(() -> commandStats().contains("cmdstat_exists"));
            assertThat(read).isNotDone();

            redis.command("DEL", "items~lock");
            assertThat(read.join()).isEqualTo("v");
        });
    }

    @Test
    void aFailureIsSpringsException() {
        redis.command("RPUSH", "items::list", "v");
        Kind.PLAIN
                .runner()
                .run(context -> assertThatThrownBy(
                                () -> cache(context, "items").retrieve("list").join())
                        .hasCauseInstanceOf(RedisSystemException.class));
    }
}
