package io.arknet.redis.data;

import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the replies to commands that have no typed method, alike under RESP2 and RESP3. A null collection is an empty one. */
final class Replies {
    private Replies() {}

    static byte @Nullable [] bytes(Reply reply) {
        return reply.isNull() ? null : reply.asBytes();
    }

    static @Nullable Long integer(Reply reply) {
        return reply.isNull() ? null : reply.asLong();
    }

    static boolean isOne(Reply reply) {
        return reply.asLong() == 1;
    }

    static boolean isAggregate(Reply reply) {
        return reply instanceof Reply.Array || reply instanceof Reply.Set || reply instanceof Reply.Map;
    }

    static List<byte @Nullable []> values(Reply reply) {
        return CommandGroup.each(reply.asList(), Replies::bytes);
    }

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // Spring's type; its callers only iterate.
    static Map<byte[], byte[]> fields(Reply reply) {
        Map<byte[], byte[]> fields = new LinkedHashMap<>();
        List<Reply> flat = reply.asList();
        for (int i = 0; i < flat.size(); i += 2) {
            fields.put(flat.get(i).asBytes(), flat.get(i + 1).asBytes());
        }
        return fields;
    }

    /** The values in a reply, however they are nested. A lone value is a list of one. */
    static List<Reply> leaves(Reply reply) {
        return isAggregate(reply)
                ? reply.asList().stream()
                        .flatMap(element -> leaves(element).stream())
                        .toList()
                : List.of(reply);
    }

    /** Any reply as plain Java: strings are bytes, and a map is its keys and values in turn. */
    static @Nullable Object plain(Reply reply) {
        if (reply instanceof Reply.ErrorReply error) {
            String message = "The reply holds an error: " + error.message();
            throw Failures.translate(new ServerException(error.message(), true, message, null));
        } else if (reply instanceof Reply.Int integer) {
            return integer.value();
        } else if (reply instanceof Reply.Real real) {
            return real.value();
        } else if (reply instanceof Reply.Bool bool) {
            return bool.value();
        }
        return isAggregate(reply) ? plainList(reply) : bytes(reply);
    }

    static List<@Nullable Object> plainList(Reply reply) {
        return CommandGroup.each(isAggregate(reply) ? reply.asList() : List.of(reply), Replies::plain);
    }
}
