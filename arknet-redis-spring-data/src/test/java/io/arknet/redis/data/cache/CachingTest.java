package io.arknet.redis.data.cache;

import io.arknet.redis.data.autoconfigure.Applications;
import io.arknet.redis.testkit.RedisServer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An application with a cached method of each kind, whose body each test supplies. */
@Timeout(30)
abstract class CachingTest {
    @RegisterExtension
    static RedisServer redis = RedisServer.builder().build();

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @Import(Items.class)
    static class Application {}

    static class Items {
        @Cacheable(cacheNames = "items", key = "#key")
        String get(String key, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "items", key = "#key", sync = true)
        String getOnce(String key, Supplier<String> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "items", key = "#key")
        CompletableFuture<String> future(String key, Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "items", key = "#key", sync = true)
        CompletableFuture<String> futureOnce(String key, Supplier<CompletableFuture<String>> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "items", key = "#key")
        Mono<String> mono(String key, Mono<String> body) {
            return body;
        }

        @Cacheable(cacheNames = "items", key = "#key", sync = true)
        Mono<String> monoOnce(String key, Mono<String> body) {
            return body;
        }

        @Cacheable(cacheNames = "items", key = "#key")
        Flux<String> flux(String key, Flux<String> body) {
            return body;
        }

        @Cacheable(cacheNames = "items", key = "#key", sync = true)
        Flux<String> fluxOnce(String key, Flux<String> body) {
            return body;
        }

        @CachePut(cacheNames = "items", key = "#key")
        String put(String key, String value) {
            return value;
        }

        @CacheEvict("items")
        void evict(String key) {}

        @CacheEvict(cacheNames = "items", beforeInvocation = true)
        Mono<String> evictFirst(String key) {
            return Mono.just(key);
        }

        @CacheEvict(cacheNames = "items", beforeInvocation = true, allEntries = true)
        Mono<String> clearFirst() {
            return Mono.just("");
        }
    }

    @BeforeEach
    void startEmpty() {
        redis.command("FLUSHALL");
        redis.command("CONFIG", "RESETSTAT");
    }

    static ApplicationContextRunner application(String... properties) {
        return Applications.swapped(redis)
                .withUserConfiguration(Application.class)
                .withPropertyValues(properties);
    }

    static Cache cache(ApplicationContext context, String name) {
        return context.getBean(CacheManager.class).getCache(name);
    }

    static String commandStats() {
        return (String) redis.command("INFO", "commandstats");
    }

    /** The body of a call that must be a hit. */
    static <T> Supplier<T> notLoaded() {
        return () -> {
            throw new AssertionError("The cached method ran");
        };
    }
}
