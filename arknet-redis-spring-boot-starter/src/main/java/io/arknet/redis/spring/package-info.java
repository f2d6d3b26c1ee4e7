/** The Spring Boot starter: a client, a pool and their health checks, configured under {@code arknet.redis}. */
@NullMarked
package io.arknet.redis.spring;

import org.jspecify.annotations.NullMarked;
