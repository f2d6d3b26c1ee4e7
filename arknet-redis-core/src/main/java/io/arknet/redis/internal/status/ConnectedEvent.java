package io.arknet.redis.internal.status;

import io.arknet.redis.ConnectionEvent;

/** The implementation of {@link ConnectionEvent.Connected}. */
public record ConnectedEvent(String endpoint) implements ConnectionEvent.Connected {}
