package io.arknet.redis;

import org.slf4j.LoggerFactory;

/**
 * Receives one subscription's messages, one at a time and in order. It runs off the IO thread, so it may block and may
 * call Redis. What it throws is logged, and delivery goes on.
 */
@FunctionalInterface
public interface MessageListener<K, V> {
    /** Gets the next message. */
    void onMessage(Message<K, V> message);

    /** Tells of missed messages, in their place among the others. Unless overridden, it logs a warning. */
    default void onGap(Gap gap) {
        LoggerFactory.getLogger(MessageListener.class)
                .warn("A subscription missed messages: {}, {} counted", gap.reason(), gap.dropped(), gap.cause());
    }
}
