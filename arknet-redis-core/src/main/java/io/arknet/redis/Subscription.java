package io.arknet.redis;

import java.util.concurrent.CompletableFuture;

/**
 * One listener's subscription to any mix of channels, patterns and shard channels. It lasts, across reconnects and even
 * with no channel left, until it is unsubscribed or closed. Thread-safe; one thread's changes take effect in order.
 *
 * <p>Its messages keep the server's order across all its channels. On a cluster that is each node's order: shard channels
 * and keyspace notifications come from the nodes that they belong to, and all other messages from one node.
 *
 * <p>Only the client implements this, and it may gain methods.
 *
 * @param <K> the type of its channels and patterns
 */
@SuppressWarnings("unchecked") // The arrays of channels are only read.
public interface Subscription<K> extends AutoCloseable {
    /**
     * Adds channels, and waits for the server to confirm. If it fails, none is added and the subscription goes on as it
     * was. A channel that it already has still delivers each message once.
     *
     * @return this subscription
     */
    Subscription<K> add(K... channels);

    /** As {@link #add}, for glob patterns. */
    Subscription<K> addPatterns(K... patterns);

    /** As {@link #add}, for shard channels. */
    Subscription<K> addShardChannels(K... channels);

    /** As {@link #add}, without waiting. */
    RedisFuture<Subscription<K>> addAsync(K... channels);

    /** As {@link #addPatterns}, without waiting. */
    RedisFuture<Subscription<K>> addPatternsAsync(K... patterns);

    /** As {@link #addShardChannels}, without waiting. */
    RedisFuture<Subscription<K>> addShardChannelsAsync(K... channels);

    /** As {@link #unsubscribe}, for these channels only. Those that it does not have are ignored. */
    CompletableFuture<Void> remove(K... channels);

    /** As {@link #remove}, for glob patterns. */
    CompletableFuture<Void> removePatterns(K... patterns);

    /** As {@link #remove}, for shard channels. */
    CompletableFuture<Void> removeShardChannels(K... channels);

    /**
     * Ends the subscription, after delivering what was published before this call and has reached its server.
     *
     * <p>The future completes, never exceptionally, when the server has confirmed and the listener has had those messages.
     * If a listener makes the call, it waits only for the server, so that the listener may wait for it. It does not wait
     * for a lost connection, nor longer than {@code command_timeout} for a silent server.
     */
    CompletableFuture<Void> unsubscribe();

    /** Ends the subscription at once, and drops its messages, apart from one already on its way into the listener. */
    @Override
    void close();
}
