package io.arknet.redis.data.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisListener;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.Cache;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.cache.RedisCache;
import reactor.core.publisher.Mono;

class LoadingTest extends CachingTest {
    private static final String STATISTICS = "spring.cache.redis.enable-statistics=true";
    private static final int CALLERS = 16;

    /** The three kinds of method that have {@code sync = true}, behind one signature. */
    enum Kind {
        PLAIN,
        FUTURE,
        MONO;

        CompletableFuture<String> call(
                ApplicationContext context, String key, Supplier<CompletableFuture<String>> body) {
            Items items = context.getBean(Items.class);
            return switch (this) {
                case PLAIN ->
                    CompletableFuture.supplyAsync(
                            () -> items.getOnce(key, () -> body.get().join()), task -> new Thread(task).start());
                case FUTURE -> items.futureOnce(key, body);
                case MONO -> items.monoOnce(key, Mono.fromFuture(body)).toFuture();
            };
        }
    }

    private final AtomicInteger loads = new AtomicInteger();
    private final CompletableFuture<String> slowValue = new CompletableFuture<>();

    private CompletableFuture<String> load() {
        loads.incrementAndGet();
        return slowValue;
    }

    @ParameterizedTest
    @EnumSource
    void concurrentMissesOfOneKeyLoadOnce(Kind kind) {
        application(STATISTICS).run(context -> {
            var calls = start(i -> kind.call(context, "k", this::load));
            RedisCache cache = (RedisCache) cache(context, "items");
            await().until(() -> cache.getStatistics().getMisses() == CALLERS);

            slowValue.complete("v");

            assertThat(calls).map(CompletableFuture::join).containsOnly("v");
            assertThat(loads).hasValue(1);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aLoadFromBeforeAnEvictOrAClearIsNeitherJoinedNorStored(Kind kind) {
        application().run(context -> {
            Cache cache = cache(context, "items");
            for (Runnable change : List.<Runnable>of(() -> cache.evict("k"), cache::clear)) {
                cache.clear();
                loads.set(0);
                CompletableFuture<String> oldRow = new CompletableFuture<>();
                var early = kind.call(context, "k", () -> load().applyToEither(oldRow, row -> row));
                await().until(() -> loads.get() == 1);

                change.run();
                var late = kind.call(context, "k", () -> CompletableFuture.completedFuture("new"));

                assertThat(late.get(10, TimeUnit.SECONDS)).isEqualTo("new");
                oldRow.complete("old");
                assertThat(early.join()).isEqualTo("old");
                assertThat(cache.get("k", String.class)).isEqualTo("new");
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aLoadThatIsEvictedOnItsWayToTheServerDoesNotStay(Kind kind) {
        application().run(context -> {
            context.getBean(RedisClient.class).addListener(new RedisListener() {
                @Override
                public Consumer<Outcome> onCall(Call call) {
                    if (call.operation().equals("SET")) {
                        cache(context, "items").evict("k");
                    }
                    return null;
                }
            });

            assertThat(kind.call(context, "k", () -> completedFuture("old")).join())
                    .isEqualTo("old");

            assertThat(cache(context, "items").get("k")).isNull();
        });
    }

    @Test
    void aLoadThatNeverEndsDoesNotHoldUpItsKeyForGood() {
        SharedLoads shared = new SharedLoads(Duration.ofMillis(20));
        byte[] key = {1};
        AtomicReference<BooleanSupplier> slowIsCurrent = new AtomicReference<>();
        var slow = shared.share("items", key, false, isCurrent -> {
            slowIsCurrent.set(isCurrent);
            return new CompletableFuture<>();
        });

        await().until(() -> shared.share("items", key, false, isCurrent -> new CompletableFuture<>()) != slow);

        // Otherwise a key whose every load is slow would never be stored.
        assertThat(slowIsCurrent.get().getAsBoolean()).isTrue();
        shared.outdate(key);
        assertThat(slowIsCurrent.get().getAsBoolean()).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void differentKeysLoadInParallel(Kind kind) {
        application().run(context -> {
            var calls = start(i -> kind.call(context, "k" + i, this::load));
            await().until(() -> loads.get() == CALLERS);

            slowValue.complete("v");

            assertThat(calls).map(CompletableFuture::join).containsOnly("v");
            assertThat(redis.command("DBSIZE")).isEqualTo((long) CALLERS);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aFailedLoadReachesItsCallersAndIsNotKept(Kind kind) {
        application().run(context -> {
            Exception failure = new IllegalStateException("no database");
            var calls = start(i -> kind.call(context, "k", () -> slowValue));
            slowValue.completeExceptionally(failure);

            calls.forEach(call -> assertThatThrownBy(call::join).hasRootCause(failure));
            assertThatThrownBy(kind.call(context, "k", notLoaded())::join).hasRootCauseInstanceOf(AssertionError.class);
            assertThatThrownBy(kind.call(context, "k", () -> failedFuture(failure))::join)
                    .hasRootCause(failure);
            assertThat(kind.call(context, "k", () -> completedFuture("v")).join())
                    .isEqualTo("v");
        });
    }

    @Test
    void oneCallerCancellingLeavesTheLoadToTheOthers() {
        application().run(context -> {
            var first = Kind.FUTURE.call(context, "k", this::load);
            await().until(() -> loads.get() == 1);
            var second = Kind.FUTURE.call(context, "k", this::load);

            first.cancel(true);
            slowValue.complete("v");

            assertThat(second.join()).isEqualTo("v");
            assertThat(loads).hasValue(1);
        });
    }

    @Test
    void aLoaderMayAskForItsOwnKey() {
        application().run(context -> {
            Items items = context.getBean(Items.class);

            assertThat(items.getOnce("a", () -> items.getOnce("a", () -> "v"))).isEqualTo("v");
            assertThat(items.futureOnce("b", () -> items.futureOnce("b", () -> completedFuture("v"))))
                    .succeedsWithin(Duration.ofSeconds(10))
                    .isEqualTo("v");
        });
    }

    @Test
    void theBodyAndContinuationsOfAnAsyncMethodMayBlockOnRedis() {
        application().run(context -> {
            Items items = context.getBean(Items.class);
            var sync = context.getBean(RedisClient.class).sync();

            var calls = start(i -> items.future(
                            "outer" + i,
                            () -> completedFuture(items.mono("inner" + i, Mono.fromSupplier(sync::ping))
                                    .block()))
                    .thenApply(sync::echo));

            assertThat(calls).map(CompletableFuture::join).containsOnly("PONG");
            assertThat(items.future("inner0", notLoaded()).thenApply(sync::echo).join())
                    .isEqualTo("PONG");
            assertThat(items.mono("outer0", Mono.just("loaded again")).block()).isEqualTo("PONG");
        });
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("arknet-redis-cache-")));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void writesWorkOnTheIoThreadWhereTheClientsOwnFuturesComplete(boolean local) {
        application("arknet.redis.cache.local.enabled=" + local).run(context -> {
            RedisClient client = context.getBean(RedisClient.class);
            Items items = context.getBean(Items.class);
            Cache cache = cache(context, "items");
            // The pop cannot complete before the push, so the action is certain to run on the IO thread.
            Function<Runnable, String> onIoThread = action -> {
                var done = client.async().blpop(Duration.ofSeconds(10), "go").thenApply(popped -> {
                    action.run();
                    return Thread.currentThread().getName();
                });
                redis.command("RPUSH", "go", "now");
                await().until(done::isDone);
                return done.join();
            };
            var call = items.future("k", this::load);
            await().until(() -> slowValue.getNumberOfDependents() > 0);

            assertThat(onIoThread.apply(() -> slowValue.complete("v"))).startsWith("arknet-redis-client");
            assertThat(call.join()).isEqualTo("v");
            assertThat(cache.get("k", String.class)).isEqualTo("v");

            assertThat(onIoThread.apply(() -> cache.evict("k"))).startsWith("arknet-redis-client");
            assertThat(cache.get("k")).isNull();

            cache.put("k", "v");
            assertThat(onIoThread.apply(cache::clear)).startsWith("arknet-redis-client");
            await().until(() -> cache.get("k") == null);
        });
    }

    private static List<CompletableFuture<String>> start(IntFunction<CompletableFuture<String>> call) {
        return IntStream.range(0, CALLERS).mapToObj(call).toList();
    }
}
