package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/**
 * A client's state at one moment.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public interface ClientStatus {
    String endpoint();

    /** On a cluster, whether every slot has a reachable primary. */
    boolean connected();

    Protocol protocol();

    /** {@code redis} or {@code valkey}; null under RESP2 and before the first connection. */
    @Nullable
    String server();

    /** Null when {@link #server()} is. */
    @Nullable
    String serverVersion();

    /**
     * Commands admitted and not yet answered, abandoned and blocking ones included. It is read without stopping the IO
     * thread, so it can miss a call in the instant that that thread takes it over.
     */
    int pendingCommands();

    /** The encoded size of the pending commands. */
    long pendingBytes();

    /**
     * From 0 to 1, how much of its nearer limit the fullest budget has in use. Blocking commands have a budget of their
     * own, and so has each node.
     */
    double saturation();

    /** Null unless this is the client of a cluster. */
    @Nullable
    ClusterStatus cluster();
}
