package io.arknet.redis.result;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a key or hash field expires, on the server's clock.
 *
 * @param instant null if it does not exist or never expires
 */
public record ExpiryTime(boolean exists, @Nullable Instant instant) {
    /** It does not exist. */
    public static final ExpiryTime MISSING = new ExpiryTime(false, null);

    /** It exists and never expires. */
    public static final ExpiryTime PERSISTENT = new ExpiryTime(true, null);
}
