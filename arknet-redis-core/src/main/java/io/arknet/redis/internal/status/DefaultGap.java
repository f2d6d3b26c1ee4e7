package io.arknet.redis.internal.status;

import io.arknet.redis.Gap;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Gap}. */
public record DefaultGap(
        Gap.Reason reason, long dropped, @Nullable Throwable cause) implements Gap {}
