package io.arknet.redis;

import io.arknet.redis.internal.resp.BuiltInCodecs;
import java.util.Arrays;
import java.util.function.Function;

/**
 * Turns keys or values into bytes and back. A codec must be thread-safe, and never sees null.
 *
 * <p>Encoding runs on the caller's thread, and what it throws reaches the caller before anything is sent. Decoding
 * runs on the caller's thread for a blocking call or batch, and otherwise on the IO thread, where it must not block;
 * what it throws fails that one call with a {@link CodecException}, which still holds every element of the reply. To
 * sort those, the reply is decoded a second time.
 */
public interface Codec<T> {
    /** The bytes to store. The client keeps the array until the call ends, so it must not change. */
    byte[] encode(T value);

    /** The value for stored bytes. The array is the codec's to keep. */
    T decode(byte[] bytes);

    /** Decodes from the client's read buffer. Override it to save a copy; do not keep or change the array. */
    default T decode(byte[] buffer, int offset, int length) {
        return decode(Arrays.copyOfRange(buffer, offset, offset + length));
    }

    /** Text as UTF-8. */
    static Codec<String> utf8() {
        return BuiltInCodecs.UTF8;
    }

    /** Bytes as they are. Arrays are copied when a command is made, so the caller may reuse them. */
    static Codec<byte[]> bytes() {
        return BuiltInCodecs.BYTES;
    }

    /** A codec from two functions. */
    static <T> Codec<T> of(Function<? super T, byte[]> encoder, Function<byte[], ? extends T> decoder) {
        return new Codec<>() {
            @Override
            public byte[] encode(T value) {
                return encoder.apply(value);
            }

            @Override
            public T decode(byte[] bytes) {
                return decoder.apply(bytes);
            }
        };
    }
}
