package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Codec;
import io.arknet.redis.Gap;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Subscription;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.connection.ReactiveSubscription;
import org.springframework.data.redis.connection.ReactiveSubscription.ChannelMessage;
import org.springframework.data.redis.connection.ReactiveSubscription.PatternMessage;
import org.springframework.data.redis.connection.SubscriptionListener;
import reactor.core.Disposable;
import reactor.core.publisher.ConnectableFlux;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Spring's reactive subscription, as one of the client's, so that its messages keep their order across channels and
 * patterns. Thread-safe.
 *
 * <p>Its receivers share the messages, at the pace of the slowest; the rest wait in the client's bounded buffer. As on
 * Lettuce, messages are dropped while there is no receiver.
 */
final class ArknetReactiveSubscription implements ReactiveSubscription {
    private static final Logger LOG = LoggerFactory.getLogger(ArknetReactiveSubscription.class);
    private static final int PREFETCH = 32;

    private final Duration timeout;
    private final SubscriptionListener listener;
    private final ReactivePubSubGroup owner;
    private final ConnectableFlux<io.arknet.redis.Message<byte[], byte[]>> messages;
    private final Topics channels = new Topics(false);
    private final Topics patterns = new Topics(true);

    /** Set as {@link #messages} connects, which it does without waiting. */
    private volatile @Nullable Subscription<byte[]> subscription;

    /** Whether the server has confirmed a topic of {@link #subscription}. */
    private volatile boolean confirmed;

    private @Nullable Disposable connection;

    ArknetReactiveSubscription(RedisClient client, SubscriptionListener listener, ReactivePubSubGroup owner) {
        this.timeout = client.options().commandTimeout();
        this.listener = listener;
        this.owner = owner;
        this.messages = client.pubSub(Codec.bytes(), Codec.bytes())
                .reactive()
                .onSubscribed(opened -> {
                    confirmed = false;
                    subscription = opened;
                })
                .onGap(this::onGap)
                .open()
                // The client ends a subscription whose first call fails. The receivers stay for the next attempt.
                .repeat(() -> !confirmed)
                .onErrorMap(RedisException.class, Failures::translate)
                .doFinally(signal -> owner.forget(this))
                .publish(PREFETCH);
    }

    @Override
    public Mono<Void> subscribe(ByteBuffer... names) {
        return channels.add(names);
    }

    @Override
    public Mono<Void> pSubscribe(ByteBuffer... names) {
        return patterns.add(names);
    }

    @Override
    public Mono<Void> unsubscribe() {
        return channels.removeAll();
    }

    @Override
    public Mono<Void> unsubscribe(ByteBuffer... names) {
        return channels.remove(Arrays.asList(names));
    }

    @Override
    public Mono<Void> pUnsubscribe() {
        return patterns.removeAll();
    }

    @Override
    public Mono<Void> pUnsubscribe(ByteBuffer... names) {
        return patterns.remove(Arrays.asList(names));
    }

    @Override
    public Set<ByteBuffer> getChannels() {
        return channels.copy();
    }

    @Override
    public Set<ByteBuffer> getPatterns() {
        return patterns.copy();
    }

    @Override
    public Flux<Message<ByteBuffer, ByteBuffer>> receive() {
        return messages.map(ArknetReactiveSubscription::convert);
    }

    /** As on Lettuce, the receivers end with a {@link CancellationException}. */
    @Override
    public Mono<Void> cancel() {
        return Mono.when(unsubscribe(), pUnsubscribe())
                .doOnTerminate(this::close)
                .doOnCancel(this::close);
    }

    void close() {
        Disposable open;
        synchronized (this) {
            open = connection;
            connection = null;
        }
        if (open != null) {
            open.dispose();
        }
        channels.names.clear();
        patterns.names.clear();
    }

    private synchronized Subscription<byte[]> open() {
        if (connection == null || connection.isDisposed()) {
            // Without a subscriber that stays, messages would be held from one receiver to the next.
            messages.subscribe(dropped -> {}, ended -> {});
            connection = messages.connect();
        }
        return requireNonNull(subscription);
    }

    /** The wait is bounded, because a receiver that has no demand never catches up. */
    private Mono<Void> delivered(CompletableFuture<Void> unsubscribed) {
        return Mono.fromFuture(unsubscribed, true).timeout(timeout, Mono.empty());
    }

    private void onGap(Gap gap) {
        LOG.warn("A subscription missed messages: {}, {} counted", gap.reason(), gap.dropped(), gap.cause());
        if (gap.reason() == Gap.Reason.RECONNECTED) {
            channels.names.forEach(channels::announceAdded);
            patterns.names.forEach(patterns::announceAdded);
        }
    }

    private static Message<ByteBuffer, ByteBuffer> convert(io.arknet.redis.Message<byte[], byte[]> message) {
        ByteBuffer channel = ByteBuffer.wrap(message.channel());
        ByteBuffer payload = ByteBuffer.wrap(message.payload());
        byte[] pattern = message.pattern();
        return pattern == null
                ? new ChannelMessage<>(channel, payload)
                : new PatternMessage<>(ByteBuffer.wrap(pattern), channel, payload);
    }

    /** The channels, or the patterns, that the server has confirmed. */
    private final class Topics {
        private final boolean arePatterns;
        private final Set<ByteBuffer> names = ConcurrentHashMap.newKeySet();

        Topics(boolean arePatterns) {
            this.arePatterns = arePatterns;
        }

        Set<ByteBuffer> copy() {
            return names.stream().map(Topics::copyOf).collect(Collectors.toUnmodifiableSet());
        }

        Mono<Void> add(ByteBuffer[] given) {
            List<ByteBuffer> added = CommandGroup.each(Arrays.asList(given), Topics::copyOf);
            return Mono.defer(() -> {
                Subscription<byte[]> open = open();
                owner.track(ArknetReactiveSubscription.this);
                RedisFuture<?> request =
                        arePatterns ? open.addPatternsAsync(arrays(added)) : open.addAsync(arrays(added));
                // Cancelling reaches only the copy, so topics that the server confirms at that moment are still noted.
                return Mono.fromFuture(request.thenRun(() -> noteAdded(added)).copy())
                        .doFinally(signal -> request.cancel(false))
                        .onErrorResume(
                                RedisException.class,
                                failure ->
                                        // A retry must find the subscription that replaces the one which has ended.
                                        (confirmed ? Mono.<Void>empty() : delivered(open.unsubscribe()))
                                                .then(Mono.error(Failures.translate(failure))));
            });
        }

        Mono<Void> removeAll() {
            return Mono.defer(() -> remove(names));
        }

        Mono<Void> remove(Collection<ByteBuffer> given) {
            List<ByteBuffer> removed = CommandGroup.each(given, Topics::copyOf);
            return Mono.defer(() -> {
                Subscription<byte[]> open = subscription;
                if (open == null || removed.isEmpty()) {
                    return Mono.empty();
                }
                List<ByteBuffer> held = removed.stream().filter(names::remove).toList();
                return delivered(arePatterns ? open.removePatterns(arrays(removed)) : open.remove(arrays(removed)))
                        .doOnSuccess(done -> held.forEach(name -> announce(
                                name,
                                arePatterns ? listener::onPatternUnsubscribed : listener::onChannelUnsubscribed)));
            });
        }

        void announceAdded(ByteBuffer name) {
            announce(name, arePatterns ? listener::onPatternSubscribed : listener::onChannelSubscribed);
        }

        private void noteAdded(List<ByteBuffer> added) {
            confirmed = true;
            for (ByteBuffer name : added) {
                names.add(name);
                announceAdded(name);
            }
        }

        private void announce(ByteBuffer name, BiConsumer<byte[], Long> notice) {
            try {
                notice.accept(bytes(name).clone(), (long) channels.names.size() + patterns.names.size());
            } catch (RuntimeException e) {
                LOG.warn("A subscription listener threw", e);
            }
        }

        private static ByteBuffer copyOf(ByteBuffer name) {
            return ByteBuffer.wrap(bytes(name).clone());
        }
    }
}
