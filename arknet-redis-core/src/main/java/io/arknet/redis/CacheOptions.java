package io.arknet.redis;

import java.time.Duration;

/**
 * The bounds of a {@linkplain CachedClient local cache}.
 *
 * @param maxBytes the memory that its commands and replies may take, object overhead included
 * @param maxAge how long a reply may be served, which bounds the staleness from changes that the server does not
 *     announce, such as another client's {@code SWAPDB} when this one's user may not run {@code INFO}
 */
public record CacheOptions(long maxBytes, Duration maxAge) {
    public CacheOptions {
        OptionChecks.positive("max_bytes", maxBytes, Long.MAX_VALUE);
        OptionChecks.timeout("max_age", maxAge);
    }

    /** 32 MiB and one minute. */
    public static CacheOptions defaults() {
        return new CacheOptions(32L << 20, Duration.ofMinutes(1));
    }

    public CacheOptions withMaxBytes(long bytes) {
        return new CacheOptions(bytes, maxAge);
    }

    public CacheOptions withMaxAge(Duration age) {
        return new CacheOptions(maxBytes, age);
    }
}
