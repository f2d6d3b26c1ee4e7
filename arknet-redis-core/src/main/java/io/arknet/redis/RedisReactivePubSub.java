package io.arknet.redis;

import io.arknet.redis.internal.pubsub.Mailbox;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;

/**
 * Subscriptions as a {@link Flux}. Each subscriber of a flux gets a {@link Subscription} of its own, which cancelling
 * closes. Immutable.
 *
 * <p>Messages are emitted on the listeners' threads, and only as they are requested. The rest wait in the subscription's
 * {@linkplain RedisPubSub#withBufferBytes buffer}; when that is full, new ones are dropped. Like any other {@link Gap},
 * that goes to {@link #onGap} and the flux goes on.
 *
 * <p>The flux fails with a {@link RedisException} if subscribing fails or the subscription is lost for good. It completes
 * when the subscription is unsubscribed or closed, or the client is.
 */
public final class RedisReactivePubSub<K, V> {
    private final RedisPubSub<K, V> view;
    private final Consumer<? super Subscription<K>> onSubscribed;
    private final @Nullable Consumer<? super Gap> onGap;

    RedisReactivePubSub(
            RedisPubSub<K, V> view,
            Consumer<? super Subscription<K>> onSubscribed,
            @Nullable Consumer<? super Gap> onGap) {
        this.view = view;
        this.onSubscribed = onSubscribed;
        this.onGap = onGap;
    }

    /**
     * The same view with an action for when the server has confirmed, ahead of the first message. It can keep the
     * subscription, to add and remove channels. It must not block, and what it throws fails the flux.
     */
    public RedisReactivePubSub<K, V> onSubscribed(Consumer<? super Subscription<K>> action) {
        return new RedisReactivePubSub<>(view, Objects.requireNonNull(action, "The action is null"), onGap);
    }

    /**
     * The same view with a handler for gaps, in place of a logged warning. It is called in the gap's place among the
     * messages, and what it throws fails the flux.
     */
    public RedisReactivePubSub<K, V> onGap(Consumer<? super Gap> handler) {
        return new RedisReactivePubSub<>(view, onSubscribed, Objects.requireNonNull(handler, "The handler is null"));
    }

    /** The messages of these channels. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final Flux<Message<K, V>> subscribe(K... channels) {
        return flux(subscription -> subscription.addAsync(channels));
    }

    /** The messages of the channels that match these glob patterns. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final Flux<Message<K, V>> psubscribe(K... patterns) {
        return flux(subscription -> subscription.addPatternsAsync(patterns));
    }

    /** The messages of these shard channels. */
    @SafeVarargs
    @SuppressWarnings("varargs") // The array is only read.
    public final Flux<Message<K, V>> ssubscribe(K... channels) {
        return flux(subscription -> subscription.addShardChannelsAsync(channels));
    }

    /** The messages of a subscription that starts with no channel. Add them through {@link #onSubscribed}. */
    public Flux<Message<K, V>> open() {
        return flux(CompletableFuture::completedFuture);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks act on every outcome.
    private Flux<Message<K, V>> flux(Function<Subscription<K>, CompletableFuture<Subscription<K>>> subscribing) {
        return Flux.create(sink -> {
            Mailbox<K, V> mailbox = view.mailbox(new Emitter(sink), 0);
            Subscription<K> subscription = view.subscription(mailbox);
            subscribing.apply(subscription).whenComplete((confirmed, failure) -> {
                if (failure != null) {
                    failUnlessCancelled(sink, failure);
                    return;
                }
                runOrFail(sink, () -> onSubscribed.accept(subscription));
                sink.onRequest(mailbox::request);
                mailbox.closed().thenRun(sink::complete);
            });
            sink.onDispose(subscription::close);
        });
    }

    private static void runOrFail(FluxSink<?> sink, Runnable usersCode) {
        try {
            usersCode.run();
        } catch (Throwable thrown) {
            failUnlessCancelled(sink, thrown);
        }
    }

    /** Reactor would log an error that comes after a cancellation as dropped. */
    private static void failUnlessCancelled(FluxSink<?> sink, Throwable failure) {
        if (!sink.isCancelled()) {
            sink.error(failure);
        }
    }

    private final class Emitter implements MessageListener<K, V> {
        private final FluxSink<Message<K, V>> sink;

        Emitter(FluxSink<Message<K, V>> sink) {
            this.sink = sink;
        }

        @Override
        public void onMessage(Message<K, V> message) {
            sink.next(message);
        }

        @Override
        public void onGap(Gap gap) {
            Consumer<? super Gap> handler = onGap;
            if (gap.reason() == Gap.Reason.ENDED) {
                failUnlessCancelled(
                        sink,
                        gap.cause() instanceof RedisException failure
                                ? failure
                                : new RedisException(
                                        ErrorCode.DISCONNECTED, false, "The server has ended the subscription.", null));
            } else if (handler == null) {
                MessageListener.super.onGap(gap);
            } else {
                runOrFail(sink, () -> handler.accept(gap));
            }
        }
    }
}
