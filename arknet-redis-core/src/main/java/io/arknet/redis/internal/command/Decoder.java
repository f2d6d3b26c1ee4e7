package io.arknet.redis.internal.command;

import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/** Reads exactly one value, with all that is nested in it. */
@FunctionalInterface
public interface Decoder<T extends @Nullable Object> {
    @Nullable
    T decode(ReplyReader in);
}
