package io.arknet.redis.sample;

import io.arknet.redis.sample.Catalog.Product;
import org.springframework.boot.cache.autoconfigure.RedisCacheManagerBuilderCustomizer;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import tools.jackson.databind.json.JsonMapper;

/** Nothing here is particular to this client. The time to live and the local cache are in {@code application.yml}. */
@Configuration(proxyBeanMethods = false)
@EnableCaching
class Caching {
    @Bean
    RedisCacheManagerBuilderCustomizer productsAsJson(JsonMapper mapper) {
        var json = SerializationPair.fromSerializer(new JacksonJsonRedisSerializer<>(mapper, Product.class));
        return caches -> caches.withCacheConfiguration(
                Catalog.CACHE, caches.cacheDefaults().serializeValuesWith(json));
    }
}
