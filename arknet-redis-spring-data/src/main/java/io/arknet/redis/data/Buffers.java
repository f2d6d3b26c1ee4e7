package io.arknet.redis.data;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Between the reactive driver's buffers and the blocking driver's arrays. No buffer's position is moved. */
final class Buffers {
    private Buffers() {}

    /** May be the buffer's own array, which is safe because a command copies its arguments. */
    static byte[] bytes(@Nullable ByteBuffer buffer) {
        Assert.notNull(buffer, "A key or value is null");
        if (buffer.hasArray() && buffer.arrayOffset() == 0 && buffer.remaining() == buffer.array().length) {
            return buffer.array();
        }
        byte[] copy = new byte[buffer.remaining()];
        buffer.get(buffer.position(), copy);
        return copy;
    }

    static byte[][] arrays(Collection<ByteBuffer> buffers) {
        return buffers.stream().map(Buffers::bytes).toArray(byte[][]::new);
    }

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The map is only iterated over.
    static Map<byte[], byte[]> arrays(Map<ByteBuffer, ByteBuffer> entries) {
        Map<byte[], byte[]> converted = new LinkedHashMap<>();
        entries.forEach((name, value) -> converted.put(bytes(name), bytes(value)));
        return converted;
    }

    static @Nullable ByteBuffer wrap(byte @Nullable [] bytes) {
        return bytes == null ? null : ByteBuffer.wrap(bytes);
    }
}
