package io.arknet.redis;

import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.pubsub.DefaultSubscription;
import io.arknet.redis.internal.pubsub.Mailbox;
import io.arknet.redis.internal.pubsub.Subscriptions;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * Subscribes to channels, patterns and shard channels. Thread-safe, and cheap to make. To publish, use any view.
 *
 * <p>Subscribing completes when the server has confirmed, so whatever is published afterwards is delivered. If the
 * server refuses any of a call's channels, the call fails and none is subscribed. All of a client's subscriptions share
 * one connection, opened by the first; on a cluster, one to each node that they need.
 */
@SuppressWarnings("varargs") // The arrays of channels are only read.
public final class RedisPubSub<K, V> {
    /** How far a listener may fall behind, unless {@link #withBufferBytes} says otherwise: 32 MiB. */
    public static final long DEFAULT_BUFFER_BYTES = 32L << 20;

    private final CommandExecutor executor;
    private final Subscriptions subscriptions;
    private final Codecs<K, V> codecs;
    private final long bufferBytes;
    private final Executor listenerThreads;

    RedisPubSub(
            CommandExecutor executor,
            Subscriptions subscriptions,
            Codecs<K, V> codecs,
            long bufferBytes,
            Executor listenerThreads) {
        this.executor = executor;
        this.subscriptions = subscriptions;
        this.codecs = codecs;
        this.bufferBytes = bufferBytes;
        this.listenerThreads = listenerThreads;
    }

    /**
     * The same view with another bound on each later subscription's undelivered messages, which count about 100 bytes
     * more than their size. Past it, new messages are dropped and the listener is told by a {@link Gap}.
     */
    public RedisPubSub<K, V> withBufferBytes(long bytes) {
        if (bytes <= 0) {
            throw new IllegalArgumentException("The buffer size must be positive, but is " + bytes);
        }
        return new RedisPubSub<>(executor, subscriptions, codecs, bytes, listenerThreads);
    }

    /**
     * The same view, whose later subscriptions run their listeners on this executor instead of the client's own
     * threads, of which there are at most 128. Each subscription has one task at a time, so its messages keep their
     * order.
     *
     * <p>{@code execute} is called on the IO thread, and must neither block nor silently discard the task. While it
     * throws, messages wait in their buffer; once the executor is shut down, they are dropped. A listener that it runs
     * in place is on the IO thread, and must not block. The client never shuts it down.
     */
    public RedisPubSub<K, V> withExecutor(Executor listenerExecutor) {
        Objects.requireNonNull(listenerExecutor, "The executor is null");
        return new RedisPubSub<>(executor, subscriptions, codecs, bufferBytes, listenerExecutor);
    }

    /** The same view with this deadline for subscribing, in place of {@code command_timeout}. */
    public RedisPubSub<K, V> withTimeout(Duration timeout) {
        return new RedisPubSub<>(executor.withTimeout(timeout), subscriptions, codecs, bufferBytes, listenerThreads);
    }

    /** Subscribes to channels, and waits for the server to confirm. */
    @SafeVarargs
    public final Subscription<K> subscribe(MessageListener<K, V> listener, K... channels) {
        return subscription(listener).add(channels);
    }

    /** Subscribes to the channels that match glob patterns, and waits for the server to confirm. */
    @SafeVarargs
    public final Subscription<K> psubscribe(MessageListener<K, V> listener, K... patterns) {
        return subscription(listener).addPatterns(patterns);
    }

    /** Subscribes to shard channels, and waits for the server to confirm. */
    @SafeVarargs
    public final Subscription<K> ssubscribe(MessageListener<K, V> listener, K... channels) {
        return subscription(listener).addShardChannels(channels);
    }

    /** As {@link #subscribe}, without waiting. */
    @SafeVarargs
    public final RedisFuture<Subscription<K>> subscribeAsync(MessageListener<K, V> listener, K... channels) {
        return subscription(listener).addAsync(channels);
    }

    /** As {@link #psubscribe}, without waiting. */
    @SafeVarargs
    public final RedisFuture<Subscription<K>> psubscribeAsync(MessageListener<K, V> listener, K... patterns) {
        return subscription(listener).addPatternsAsync(patterns);
    }

    /** As {@link #ssubscribe}, without waiting. */
    @SafeVarargs
    public final RedisFuture<Subscription<K>> ssubscribeAsync(MessageListener<K, V> listener, K... channels) {
        return subscription(listener).addShardChannelsAsync(channels);
    }

    /** The same view, whose subscriptions are each a {@code Flux}. It needs Reactor on the class path. */
    public RedisReactivePubSub<K, V> reactive() {
        return new RedisReactivePubSub<>(this, subscription -> {}, null);
    }

    private Subscription<K> subscription(MessageListener<K, V> listener) {
        return subscription(mailbox(Objects.requireNonNull(listener, "The listener is null"), Long.MAX_VALUE));
    }

    Mailbox<K, V> mailbox(MessageListener<K, V> listener, long demand) {
        return new Mailbox<>(listener, codecs, bufferBytes, demand, subscriptions.listeners(), listenerThreads);
    }

    Subscription<K> subscription(Mailbox<K, V> mailbox) {
        return new DefaultSubscription<>(executor, subscriptions, mailbox, codecs.keys());
    }
}
