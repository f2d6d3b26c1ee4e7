/** Puts Spring Boot's Redis support on the client, configured by {@code spring.data.redis}. */
@NullMarked
package io.arknet.redis.data.autoconfigure;

import org.jspecify.annotations.NullMarked;
