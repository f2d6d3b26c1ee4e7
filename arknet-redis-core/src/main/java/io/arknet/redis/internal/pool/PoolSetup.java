package io.arknet.redis.internal.pool;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.loop.Loop;

/**
 * What a pool is made with.
 *
 * @param client the options in force for its connections
 */
public record PoolSetup(Loop loop, Dialer dialer, String endpoint, PoolOptions pool, ClientOptions client) {}
