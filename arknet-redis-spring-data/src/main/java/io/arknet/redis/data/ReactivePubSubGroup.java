package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactivePubSubCommands;
import org.springframework.data.redis.connection.ReactiveSubscription;
import org.springframework.data.redis.connection.ReactiveSubscription.ChannelMessage;
import org.springframework.data.redis.connection.SubscriptionListener;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive publishing, and the subscriptions that end when their connection is closed. Thread-safe. */
final class ReactivePubSubGroup extends ReactiveGroup<ConnectionGroup> implements ReactivePubSubCommands {
    /** Made by the first subscription, since most connections never have one. */
    private volatile @Nullable Set<ArknetReactiveSubscription> subscriptions;

    private volatile boolean closed;

    ReactivePubSubGroup(ReactiveSession session) {
        super(session, ConnectionGroup::new);
    }

    /** Sends each message without waiting for the one before, as Lettuce does. */
    @Override
    public Flux<Long> publish(Publisher<ChannelMessage<ByteBuffer, ByteBuffer>> messages) {
        Assert.notNull(messages, "The messages are null");
        return Flux.from(messages)
                .flatMapSequential(message -> mono(
                        connection -> connection.publish(bytes(message.getChannel()), bytes(message.getMessage()))));
    }

    @Override
    public Mono<ReactiveSubscription> createSubscription(SubscriptionListener listener) {
        Assert.notNull(listener, "The listener is null");
        return Mono.fromSupplier(() -> new ArknetReactiveSubscription(session.client(), listener, this));
    }

    @Override
    public Mono<Void> subscribe(ByteBuffer... channels) {
        return createSubscription().flatMap(unheard -> unheard.subscribe(channels));
    }

    @Override
    public Mono<Void> pSubscribe(ByteBuffer... patterns) {
        return createSubscription().flatMap(unheard -> unheard.pSubscribe(patterns));
    }

    void track(ArknetReactiveSubscription subscription) {
        tracked().add(subscription);
        if (closed) {
            subscription.close();
        }
    }

    void forget(ArknetReactiveSubscription subscription) {
        tracked().remove(subscription);
    }

    void close() {
        closed = true;
        Set<ArknetReactiveSubscription> open = subscriptions;
        if (open != null) {
            open.forEach(ArknetReactiveSubscription::close);
        }
    }

    private synchronized Set<ArknetReactiveSubscription> tracked() {
        Set<ArknetReactiveSubscription> open = subscriptions;
        if (open == null) {
            open = ConcurrentHashMap.newKeySet();
            subscriptions = open;
        }
        return open;
    }
}
