package io.arknet.redis.args;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The rules for options that give a new key its expiry. */
final class ExpiryChecks {
    private ExpiryChecks() {}

    static void check(@Nullable Duration ttl) {
        // RESTORE would take zero to mean "never".
        if (ttl != null && (ttl.isZero() || ttl.isNegative())) {
            throw new IllegalArgumentException("The time to live must be positive, but is " + ttl);
        }
    }
}
