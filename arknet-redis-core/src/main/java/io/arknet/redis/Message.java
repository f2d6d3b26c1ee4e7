package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/**
 * A published message.
 *
 * @param pattern the pattern that matched the channel, if it was subscribed to by one
 */
public record Message<K, V>(K channel, V payload, @Nullable K pattern) {}
