package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Codec;

/** The codecs that are cheap enough to always run on the IO thread. */
public final class BuiltInCodecs {
    public static final Codec<String> UTF8 = new Codec<>() {
        @Override
        public byte[] encode(String value) {
            return value.getBytes(UTF_8);
        }

        @Override
        public String decode(byte[] bytes) {
            return new String(bytes, UTF_8);
        }

        @Override
        public String decode(byte[] buffer, int offset, int length) {
            return new String(buffer, offset, length, UTF_8);
        }
    };

    public static final Codec<byte[]> BYTES = new Codec<>() {
        @Override
        public byte[] encode(byte[] value) {
            return value.clone();
        }

        @Override
        public byte[] decode(byte[] bytes) {
            return bytes;
        }
    };

    private BuiltInCodecs() {}

    public static boolean includes(Codec<?> codec) {
        return codec == UTF8 || codec == BYTES;
    }
}
