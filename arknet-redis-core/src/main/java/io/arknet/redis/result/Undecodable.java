package io.arknet.redis.result;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An element of a reply that a codec could not decode: a value, a member, a hash's field with its value, or a whole
 * stream entry. The arrays are the caller's own.
 *
 * @param index its place among the reply's elements, from 0; for {@code mget} and {@code hmget} also that of its argument
 * @param bytes what the codec refused; for a script or custom command whose reply is no string, that reply in RESP
 * @param key its stream, or the key that a pop from several keys took it from
 * @param field the field of a hash or stream entry whose name or value was refused
 * @param id its id, if it is a stream entry
 * @param score its score, if the reply has scores
 * @param fields all of a stream entry's fields, or a hash's one, in order and ready to be written elsewhere
 * @param cause what the codec threw; kept only for a reply's first 1,000 such elements
 */
@SuppressWarnings("ArrayRecordComponent") // Each one stands for an occurrence, and is not compared.
public record Undecodable(
        int index,
        byte[] bytes,
        byte @Nullable [] key,
        byte @Nullable [] field,
        @Nullable StreamId id,
        @Nullable Double score,
        Map<byte[], byte[]> fields,
        @Nullable Throwable cause) {

    /** Leaves out the stored bytes, which may be secret. */
    @Override
    public String toString() {
        return "Undecodable[index=" + index + (id == null ? "" : ", id=" + id) + ", " + bytes.length + " bytes]";
    }
}
