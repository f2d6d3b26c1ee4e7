package io.arknet.redis.internal.node;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.resp.ReplyReader;

/** Hears of the shared connections of a topology's nodes, on the IO thread. */
public interface NodeListener {
    default void onConnected(Node node) {}

    default void onLost(Node node, RedisException why) {}

    default void onDialFailed(Node node, RedisException why) {}

    /** The connection is lost or silent, so pushes may have been missed. */
    default void onSuspect(Node node) {}

    /** The server has turned a request away for now, and the request is going back to its send queue. */
    default void onRefused(Node node) {}

    /** The server has shown itself to be a replica, and its name is being dialled again. */
    default void onDemoted(Node node) {}

    /** Only one listener may read it. */
    default void onPush(Node node, ReplyReader push) {}
}
