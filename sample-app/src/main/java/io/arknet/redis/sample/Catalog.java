package io.arknet.redis.sample;

import java.time.Instant;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Stands for a slow database. */
@Service
class Catalog {
    static final String CACHE = "products";

    private static final long LOOKUP_MILLIS = 500;

    /** @param lookedUpAt stays the same for as long as the product comes from the cache */
    record Product(long id, String name, Instant lookedUpAt) {}

    @Cacheable(cacheNames = CACHE, sync = true)
    Product find(long id) throws InterruptedException {
        Thread.sleep(LOOKUP_MILLIS);
        return new Product(id, "Product " + id, Instant.now());
    }
}
