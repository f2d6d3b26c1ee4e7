package io.arknet.redis;

/**
 * A change in a client's shared connection; on a cluster, in the one to any node. Listeners hear of it on the IO thread
 * and must not block.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public sealed interface ConnectionEvent {
    /** The server's host and port. */
    String endpoint();

    /** A connection has completed its handshake. */
    non-sealed interface Connected extends ConnectionEvent {}

    /** The connection has closed, other than by closing the client, and what was written on it has failed. */
    non-sealed interface Lost extends ConnectionEvent {
        RedisException cause();
    }

    /** The client has ended: it was closed, or lost a connection that it may not replace. No event follows. */
    non-sealed interface Ended extends ConnectionEvent {}
}
