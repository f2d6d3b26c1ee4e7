package io.arknet.redis.internal.status;

import io.arknet.redis.ConnectionEvent;
import io.arknet.redis.RedisException;

/** The implementation of {@link ConnectionEvent.Lost}. */
public record LostEvent(String endpoint, RedisException cause) implements ConnectionEvent.Lost {}
