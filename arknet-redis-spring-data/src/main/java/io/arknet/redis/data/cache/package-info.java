/** Spring's cache abstraction, and so {@code @Cacheable}, on the client. */
@NullMarked
package io.arknet.redis.data.cache;

import org.jspecify.annotations.NullMarked;
