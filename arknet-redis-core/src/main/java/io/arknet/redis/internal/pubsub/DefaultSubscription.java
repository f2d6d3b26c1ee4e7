package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Codec;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Subscription;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.connection.Request;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** What the user holds of a {@link Subscriber}: it encodes the channels, and gives each call its deadline. */
@SuppressWarnings("unchecked") // The arrays of channels are only read.
public final class DefaultSubscription<K> implements Subscription<K> {
    private final CommandExecutor executor;
    private final Subscriber subscriber;
    private final Codec<K> codec;

    public DefaultSubscription(
            CommandExecutor executor, Subscriptions subscriptions, Mailbox<K, ?> mailbox, Codec<K> codec) {
        this.executor = executor;
        this.subscriber = new Subscriber(subscriptions, executor.loop(), mailbox);
        this.codec = codec;
    }

    @Override
    public Subscription<K> add(K... channels) {
        return executor.run(addition(Topic.Kind.CHANNEL, channels));
    }

    @Override
    public Subscription<K> addPatterns(K... patterns) {
        return executor.run(addition(Topic.Kind.PATTERN, patterns));
    }

    @Override
    public Subscription<K> addShardChannels(K... channels) {
        return executor.run(addition(Topic.Kind.SHARD, channels));
    }

    @Override
    public RedisFuture<Subscription<K>> addAsync(K... channels) {
        return executor.submit(addition(Topic.Kind.CHANNEL, channels));
    }

    @Override
    public RedisFuture<Subscription<K>> addPatternsAsync(K... patterns) {
        return executor.submit(addition(Topic.Kind.PATTERN, patterns));
    }

    @Override
    public RedisFuture<Subscription<K>> addShardChannelsAsync(K... channels) {
        return executor.submit(addition(Topic.Kind.SHARD, channels));
    }

    @Override
    public CompletableFuture<Void> remove(K... channels) {
        return subscriber.remove(topics(Topic.Kind.CHANNEL, channels));
    }

    @Override
    public CompletableFuture<Void> removePatterns(K... patterns) {
        return subscriber.remove(topics(Topic.Kind.PATTERN, patterns));
    }

    @Override
    public CompletableFuture<Void> removeShardChannels(K... channels) {
        return subscriber.remove(topics(Topic.Kind.SHARD, channels));
    }

    @Override
    public CompletableFuture<Void> unsubscribe() {
        return subscriber.unsubscribe();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail.
    public void close() {
        subscriber.mailbox.close();
        subscriber.unsubscribe();
    }

    private Request<Subscription<K>> addition(Topic.Kind kind, K[] names) {
        return subscriber.addition(topics(kind, names), executor.endpoint(), this);
    }

    private List<Topic> topics(Topic.Kind kind, K[] names) {
        if (names.length == 0) {
            throw new IllegalArgumentException("Name at least one channel or pattern");
        }
        return Arrays.stream(names)
                .map(name -> new Topic(kind, codec.encode(Objects.requireNonNull(name, "A channel is null"))))
                .distinct()
                .toList();
    }
}
