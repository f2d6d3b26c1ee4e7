package io.arknet.redis.sample;

import io.arknet.redis.sample.Catalog.Product;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The first request for a product is slow. Later ones are served from this instance's memory, or else from Redis. */
@RestController
class ProductController {
    private final Catalog catalog;

    ProductController(Catalog catalog) {
        this.catalog = catalog;
    }

    @GetMapping("/products/{id}")
    Product get(@PathVariable long id) throws InterruptedException {
        return catalog.find(id);
    }
}
