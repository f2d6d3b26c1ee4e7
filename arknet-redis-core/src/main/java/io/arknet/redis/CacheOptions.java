package io.arknet.redis;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The bounds of a {@linkplain CachedClient local cache}. Immutable; equal options give the same cache. */
public final class CacheOptions {
    private final long maxBytes;
    private final Duration maxAge;

    /**
     * These two bounds, with any other option at its default.
     *
     * @throws InvalidOptionException if either is not positive
     */
    public CacheOptions(long maxBytes, Duration maxAge) {
        this.maxBytes = OptionChecks.positive("max_bytes", maxBytes, Long.MAX_VALUE);
        this.maxAge = OptionChecks.timeout("max_age", maxAge);
    }

    /** 32 MiB and one minute. */
    public static CacheOptions defaults() {
        return new CacheOptions(32L << 20, Duration.ofMinutes(1));
    }

    /** The memory that the cache's commands and replies may take, object overhead included. */
    public long maxBytes() {
        return maxBytes;
    }

    /**
     * How long a reply may be served, which bounds the staleness from changes that the server does not announce, such
     * as another client's {@code SWAPDB} when this one's user may not run {@code INFO}.
     */
    public Duration maxAge() {
        return maxAge;
    }

    public CacheOptions withMaxBytes(long bytes) {
        return new CacheOptions(bytes, maxAge);
    }

    public CacheOptions withMaxAge(Duration age) {
        return new CacheOptions(maxBytes, age);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CacheOptions that && maxBytes == that.maxBytes && maxAge.equals(that.maxAge);
    }

    @Override
    public int hashCode() {
        return Objects.hash(maxBytes, maxAge);
    }

    @Override
    public String toString() {
        return "CacheOptions[maxBytes=" + maxBytes + ", maxAge=" + maxAge + "]";
    }
}
