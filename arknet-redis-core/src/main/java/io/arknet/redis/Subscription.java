package io.arknet.redis;

import java.util.concurrent.CompletableFuture;

/** One listener's subscription to some channels or patterns. It lasts, across reconnects, until it is closed. */
public interface Subscription extends AutoCloseable {
    /**
     * Stops delivery at once, apart from a message already on its way into the listener. The future completes, never
     * exceptionally, when the server has stopped sending what no other listener of this client wants.
     */
    CompletableFuture<Void> unsubscribe();

    /** As {@link #unsubscribe}, for when the moment does not matter. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    default void close() {
        unsubscribe();
    }
}
