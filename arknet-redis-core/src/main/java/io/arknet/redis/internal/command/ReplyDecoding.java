package io.arknet.redis.internal.command;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/** Runs a command's decoder, and turns whatever it throws into that one call's failure. */
final class ReplyDecoding {
    private ReplyDecoding() {}

    static <T extends @Nullable Object> @Nullable T decode(
            Decoder<T> decoder, ReplyReader in, String name, String endpoint) {
        try {
            return decoder.decode(in);
        } catch (OutOfMemoryError noRoom) {
            String message = name + " on " + endpoint + " ran, but its decoded reply exceeds the free heap (-Xmx); "
                    + "read less at once or raise the limit. The connection is unharmed.";
            throw new RedisException(ErrorCode.RESPONSE_LIMIT, true, message, noRoom);
        } catch (Throwable thrown) {
            String message = name + " on " + endpoint + " ran, but its reply could not be decoded; "
                    + "check that the codec suits the stored value. The connection is unharmed.";
            throw new RedisException(ErrorCode.PROTOCOL_ERROR, true, message, thrown);
        }
    }
}
