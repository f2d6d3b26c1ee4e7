package io.arknet.redis.internal.command;

import io.arknet.redis.Codec;

/**
 * Stands in for a key or value in a result that {@link PartialDecoding} is yet to decode. Equal only to itself, so a
 * set or map keeps every one.
 */
final class Encoded {
    final byte[] bytes;
    final Codec<?> codec;

    /** Whether its place in a list says which argument it answers. */
    final boolean positional;

    private Encoded(byte[] bytes, Codec<?> codec, boolean positional) {
        this.bytes = bytes;
        this.codec = codec;
        this.positional = positional;
    }

    @SuppressWarnings("unchecked") // Decoders are generic in their keys and values, and never look into one.
    static <T> T inPlaceOf(byte[] bytes, Codec<T> codec, boolean positional) {
        return (T) new Encoded(bytes, codec, positional);
    }
}
