package io.arknet.redis.benchmarks;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.data.ArknetConnectionFactory;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.ReactiveValueOperations;
import org.springframework.data.redis.core.StringRedisTemplate;

/** One Boot application, on our driver or on Lettuce's. Auto-configuration makes its Redis beans, as it does a user's. */
final class SpringClient implements Client {
    private static final String CACHE = "values";

    private final ConfigurableApplicationContext context;
    private final StringRedisTemplate template;
    private final Lookup lookup;

    SpringClient(ConfigurableApplicationContext context) {
        this.context = context;
        template = context.getBean(StringRedisTemplate.class);
        lookup = context.getBean(Lookup.class);
    }

    static Client connect(Contender driver, URI server, Style style) {
        ConfigurableApplicationContext context = start(
                driver,
                server,
                new SpringApplicationBuilder()
                        .web(WebApplicationType.NONE)
                        .properties("arknet.redis.cache.local.enabled=" + (style == Style.CACHEABLE)));
        return style == Style.REACTIVE ? new Reactive(context) : new SpringClient(context);
    }

    /** Both drivers are on the class path, so this makes sure that Boot has chosen the one to be measured. */
    static ConfigurableApplicationContext start(Contender driver, URI server, SpringApplicationBuilder application) {
        Class<?> factory = switch (driver) {
            case ARKNET -> ArknetConnectionFactory.class;
            case LETTUCE -> {
                LettuceClient.requireNativeTransport();
                yield LettuceConnectionFactory.class;
            }
            default -> throw new IllegalArgumentException(driver.title() + " is not measured under Spring");
        };
        ConfigurableApplicationContext context = application
                .sources(Application.class)
                .registerShutdownHook(false)
                .properties("spring.main.banner-mode=off", "logging.level.root=warn", "spring.cache.type=redis")
                // Boot would pool Lettuce's connections only because another workload needs commons-pool2.
                .properties("spring.data.redis.lettuce.pool.enabled=false")
                .run("--arknet.redis.enabled=" + (driver == Contender.ARKNET), "--spring.data.redis.url=" + server);
        RedisConnectionFactory chosen = context.getBean(RedisConnectionFactory.class);
        if (!factory.isInstance(chosen)) {
            context.close();
            throw new IllegalStateException("Boot chose " + chosen.getClass() + " for " + driver.title());
        }
        return context;
    }

    @Override
    public @Nullable String get(String key) {
        return template.opsForValue().get(key);
    }

    /** Unlike {@code put}, which Spring's writer sends in the background, this waits for the server. */
    @Override
    public void cacheIfAbsent(String key, Object value) {
        requireNonNull(context.getBean(CacheManager.class).getCache(CACHE)).putIfAbsent(key, value);
    }

    @Override
    public String getCached(String key) {
        return lookup.find(key);
    }

    @Override
    public void close() {
        context.close();
    }

    private static final class Reactive implements Client {
        private final ConfigurableApplicationContext context;
        private final ReactiveValueOperations<String, String> values;

        Reactive(ConfigurableApplicationContext context) {
            this.context = context;
            values = context.getBean(ReactiveStringRedisTemplate.class).opsForValue();
        }

        /** Through a future, so that an empty reply reaches the callback too, and fails its check. */
        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The callback hears of a failure.
        public void getAsync(String key, Load.Callback callback) {
            values.get(key).toFuture().whenComplete(callback);
        }

        @Override
        public void close() {
            context.close();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    @EnableCaching
    static class Application {
        @Bean
        Lookup lookup() {
            return new Lookup();
        }
    }

    static class Lookup {
        /** Every entry is stored before the load starts, so reaching the body means that a call was no hit. */
        @Cacheable(CACHE)
        public String find(String key) {
            throw new IllegalStateException("The @Cacheable method ran for " + key + ", but every call must be a hit");
        }
    }
}
