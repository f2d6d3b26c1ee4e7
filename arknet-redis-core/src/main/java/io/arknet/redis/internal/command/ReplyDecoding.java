package io.arknet.redis.internal.command;

import io.arknet.redis.Codec;
import io.arknet.redis.CodecException;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.Undecodable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command's decoder, and turns whatever it throws into that one call's failure. Only then is the reply read a
 * second time, to tell the elements that decode from those that do not.
 */
final class ReplyDecoding {
    /** A script's or custom command's decoder, which takes the reply whole. */
    record ByUser<T extends @Nullable Object>(Function<Reply, T> function) implements Decoder<T> {
        @Override
        public T decode(ReplyReader in) {
            return function.apply(in.reply());
        }
    }

    private ReplyDecoding() {}

    /** @param in a reader at the start of this command's reply, and over nothing else */
    static <T extends @Nullable Object> @Nullable T decode(
            Decoder<T> decoder, ReplyReader in, String name, String endpoint) {
        try {
            return decoder.decode(in);
        } catch (Throwable thrown) {
            return decodeAfter(thrown, decoder, in, name + " on " + endpoint + " ran, but ");
        }
    }

    @SuppressWarnings("unchecked") // The result keeps its type.
    private static <T extends @Nullable Object> @Nullable T decodeAfter(
            Throwable thrown, Decoder<T> decoder, ReplyReader in, String ranBut) {
        CodecException failure;
        try {
            Object partial = null;
            List<Undecodable> undecodable;
            if (decoder instanceof ByUser) {
                undecodable = List.of(whole(in, thrown));
            } else {
                PartialDecoding elements = new PartialDecoding();
                partial = elements.decode(decoder.decode(in.deferringCodecs()));
                undecodable = elements.undecodable();
            }
            if (undecodable.isEmpty()) {
                return (T) partial; // The failure has passed, as a shortage of heap may.
            }
            String message = ranBut + undecodable.size() + " of its reply's elements could not be decoded; check that "
                    + "the codec suits the stored value. This CodecException holds their bytes and the other elements.";
            failure =
                    new CodecException(message, partial, undecodable, in.share().reply());
        } catch (OutOfMemoryError noRoom) {
            String message = ranBut + "its decoded reply exceeds the free heap (-Xmx); "
                    + "read less at once or raise the limit. The connection is unharmed.";
            throw new RedisException(ErrorCode.RESPONSE_LIMIT, true, message, noRoom);
        } catch (Throwable misshapen) {
            String message = ranBut + "its reply could not be decoded, because it does not have the shape of this "
                    + "command's; run the command raw to see it. The connection is unharmed.";
            throw new RedisException(ErrorCode.PROTOCOL_ERROR, true, message, misshapen);
        }
        throw failure;
    }

    private static Undecodable whole(ReplyReader in, Throwable cause) {
        boolean isString = in.share().reply() instanceof Reply.BulkString;
        byte[] bytes = isString ? in.share().bulk(Codec.bytes()) : in.toBytes();
        return new Undecodable(0, bytes, null, null, null, null, Map.of(), cause);
    }
}
