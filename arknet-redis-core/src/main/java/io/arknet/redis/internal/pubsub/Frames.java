package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Tells replies from messages on a subscribed connection, where the RESP type does not: RESP2 sends both as arrays, and
 * RESP3 sends confirmations as pushes.
 */
final class Frames {
    private Frames() {}

    static boolean isReply(ReplyReader frame, @Nullable CommandSpec<?> due) {
        if (!frame.isAggregate()) {
            return true;
        }
        if (due == null || frame.count() < 2) {
            return false;
        }
        String kind = frame.text();
        if (due.name().equals("PING")) {
            return kind.equals("pong");
        }
        // The name too, because the server also confirms unsubscriptions that nobody asked for.
        return kind.equalsIgnoreCase(due.name())
                && Arrays.equals(frame.bulk(Codec.bytes()), due.arguments().get(1));
    }
}
