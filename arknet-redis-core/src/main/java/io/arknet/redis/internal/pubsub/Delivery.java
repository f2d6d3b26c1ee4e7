package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Codec;
import io.arknet.redis.Message;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A published message, and the topic for which the server has sent it. */
record Delivery(Topic topic, Message<byte[], byte[]> message) {
    /** Null if the push is anything else. */
    static @Nullable Delivery in(ReplyReader push) {
        if (push.count() < 3) {
            return null;
        }
        return switch (push.text()) {
            case "message" -> read(Topic.Kind.CHANNEL, push);
            case "pmessage" -> read(Topic.Kind.PATTERN, push);
            case "smessage" -> read(Topic.Kind.SHARD, push);
            default -> null;
        };
    }

    private static @Nullable Delivery read(Topic.Kind kind, ReplyReader push) {
        byte[] name = push.bulk(Codec.bytes());
        boolean byPattern = kind == Topic.Kind.PATTERN;
        byte[] channel = byPattern ? push.bulk(Codec.bytes()) : name;
        if (push.isAggregate() || push.skipNull()) {
            return null; // A RESP2 cache invalidation.
        }
        return new Delivery(
                new Topic(kind, name), new Message<>(channel, push.bulk(Codec.bytes()), byPattern ? name : null));
    }

    boolean isLike(Delivery other) {
        return topic.equals(other.topic)
                && Arrays.equals(message.channel(), other.message.channel())
                && Arrays.equals(message.payload(), other.message.payload());
    }
}
