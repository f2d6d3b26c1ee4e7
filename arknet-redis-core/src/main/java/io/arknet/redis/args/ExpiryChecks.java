package io.arknet.redis.args;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The rules for options that give a new key its expiry. */
final class ExpiryChecks {
    private ExpiryChecks() {}

    static void check(@Nullable Duration ttl, @Nullable Instant expiresAt) {
        // RESTORE would take zero to mean "never".
        if (ttl != null && (ttl.isZero() || ttl.isNegative())) {
            throw new IllegalArgumentException("The time to live must be positive, but is " + ttl);
        }
        if (ttl != null && expiresAt != null) {
            throw new IllegalArgumentException("Give a time to live or a time to expire at, not both");
        }
    }
}
