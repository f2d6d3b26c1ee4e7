package io.arknet.redis.result;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a key or hash field has left.
 *
 * @param remaining null if it does not exist or never expires
 */
public record TimeToLive(boolean exists, @Nullable Duration remaining) {
    /** It does not exist. */
    public static final TimeToLive MISSING = new TimeToLive(false, null);

    /** It exists and never expires. */
    public static final TimeToLive PERSISTENT = new TimeToLive(true, null);
}
