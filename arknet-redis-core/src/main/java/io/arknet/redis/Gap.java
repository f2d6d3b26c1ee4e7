package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/**
 * Messages that a listener has missed, or may have, at this point in its stream. Redis does not keep them.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public interface Gap {
    Reason reason();

    /** How many messages the client received and could not deliver; 0 where the number is unknown. */
    long dropped();

    @Nullable
    Throwable cause();

    /** Why messages were missed. */
    enum Reason {
        /** The connection was lost. The subscription is in place again, so now is the time to catch up. */
        RECONNECTED,
        /** The listener fell behind by more than its buffer holds. */
        OVERFLOW,
        /** The codec threw. */
        UNDECODABLE,
        /** The server has revoked the subscription, or the connection is gone for good. Nothing follows. */
        ENDED
    }
}
