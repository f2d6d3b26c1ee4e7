package io.arknet.redis.data.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** A write from a Reactor thread has nobody to throw to, so its failure must not leave the old value in use. */
class UnawaitedWritesTest extends CachingTest {
    enum Write {
        PUT,
        EVICT,
        CLEAR;

        void fromReactor(Cache cache) {
            Consumer<Cache> write = switch (this) {
                case PUT -> it -> it.put("k", "new");
                case EVICT -> it -> it.evict("k");
                case CLEAR -> Cache::clear;
            };
            Mono.just(cache).publishOn(Schedulers.parallel()).doOnNext(write).block();
        }
    }

    @AfterEach
    void allowWrites() {
        redis.command("CONFIG", "SET", "min-replicas-to-write", "0");
    }

    @ParameterizedTest
    @EnumSource
    void theOldValueIsAMissAndGoesWhenTheServerAllows(Write write) {
        assertRepaired(application(), write);
    }

    @ParameterizedTest
    @EnumSource
    void soItIsWithSpringsWriterThatWouldHaveThrown(Write write) {
        assertRepaired(OwnManagersTest.Kind.IMMEDIATE.runner(), write);
    }

    private void assertRepaired(ApplicationContextRunner application, Write write) {
        application.run(context -> {
            Cache cache = cache(context, "items");
            Cache other = cache(context, "other");
            cache.put("k", "old");
            other.put("k", "kept");
            refuseWrites();

            write.fromReactor(cache);

            await().until(() -> cache.get("k") == null);
            assertThat(cache.retrieve("k").join()).isNull();
            assertThat(other.get("k", String.class)).isEqualTo("kept");
            assertThat(redis.command("EXISTS", "items::k")).isEqualTo(1L);

            allowWrites();
            await().until(() -> redis.command("EXISTS", "items::k").equals(0L));
            await().until(() -> {
                cache.put("k", "newer");
                return cache.get("k") != null;
            });
        });
    }

    @Test
    void shutdownMakesALastAttempt() {
        redis.version().assume("Redis 6.2", "Counting refused calls");
        application().run(context -> {
            Cache cache = cache(context, "items");
            cache.put("k", "old");
            refuseWrites();
            Write.EVICT.fromReactor(cache);
            await().until(() -> commandStats().matches("(?s).*cmdstat_unlink:[^\n]*rejected_calls=[2-9].*"));
            allowWrites();
        });

        assertThat(redis.command("EXISTS", "items::k")).isEqualTo(0L);
    }

    private static void refuseWrites() {
        redis.command("CONFIG", "SET", "min-replicas-to-write", "1");
    }
}
