package io.arknet.redis.data.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.data.cache.ArknetCacheWriter;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cache.CacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Runs the two configuration classes that the migration page quotes. */
class RedisConfigTest {
    @RegisterExtension
    static RedisServer redis = RedisServer.builder().build();

    static class Before {
        @Configuration
        static class RedisConfig {
            @Bean
            LettuceConnectionFactory factory(@Value("${cache.host}") String host, @Value("${cache.port}") int port) {
                var client = LettuceClientConfiguration.builder().commandTimeout(Duration.ofSeconds(2));
                return new LettuceConnectionFactory(new RedisStandaloneConfiguration(host, port), client.build());
            }

            @Bean
            StringRedisTemplate orders(LettuceConnectionFactory factory) {
                return new StringRedisTemplate(factory);
            }

            @Bean
            RedisCacheManager cacheManager(LettuceConnectionFactory factory) {
                return RedisCacheManager.builder(factory).build();
            }
        }
    }

    static class After {
        @Configuration
        static class RedisConfig {
            @Bean
            StringRedisTemplate orders(RedisConnectionFactory factory) {
                return new StringRedisTemplate(factory);
            }

            @Bean
            RedisCacheManager cacheManager(ArknetCacheWriter writer) {
                return RedisCacheManager.builder(writer).build();
            }
        }
    }

    @Test
    void theClassAfterTheMoveFindsWhatTheOneBeforeItWrote() {
        String[] own = {"cache.host=" + redis.host(), "cache.port=" + redis.port()};
        Applications.onLettuce(redis)
                .withPropertyValues(own)
                .withUserConfiguration(Before.RedisConfig.class)
                .run(context -> {
                    context.getBean(StringRedisTemplate.class).opsForValue().set("order", "tea");
                    context.getBean(CacheManager.class).getCache("prices").putIfAbsent("tea", 3);
                });

        Applications.swapped()
                .withPropertyValues(own)
                .withPropertyValues(
                        "spring.data.redis.host=${cache.host}",
                        "spring.data.redis.port=${cache.port}",
                        "spring.data.redis.timeout=2s")
                .withUserConfiguration(After.RedisConfig.class)
                .run(context -> {
                    StringRedisTemplate orders = context.getBean(StringRedisTemplate.class);

                    assertThat(orders.getConnectionFactory()).isInstanceOf(ArknetConnectionFactory.class);
                    assertThat(orders.opsForValue().get("order")).isEqualTo("tea");
                    assertThat(context.getBean(CacheManager.class)
                                    .getCache("prices")
                                    .get("tea", Integer.class))
                            .isEqualTo(3);
                });
    }
}
