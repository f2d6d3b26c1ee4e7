package io.arknet.redis.internal.status;

import io.arknet.redis.ConnectionEvent;

/** The implementation of {@link ConnectionEvent.Ended}. */
public record EndedEvent(String endpoint) implements ConnectionEvent.Ended {}
