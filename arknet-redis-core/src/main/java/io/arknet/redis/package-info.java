/** The client's API. Start with {@link io.arknet.redis.RedisClient} and {@link io.arknet.redis.RedisPool}. */
@NullMarked
package io.arknet.redis;

import org.jspecify.annotations.NullMarked;
