package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.Codec;
import io.arknet.redis.ConnectionEvent;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.Message;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPubSub;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.DefaultMessage;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.Subscription;
import org.springframework.data.redis.connection.SubscriptionListener;
import org.springframework.data.redis.connection.util.AbstractSubscription;
import org.springframework.util.Assert;

/**
 * Spring's subscription, as one of the client's, so that its messages keep their order across channels and patterns.
 *
 * <p>Messages reach the listener on the client's threads, one at a time. Notices of subscribing and leaving reach it on
 * the thread that is blocked in {@link #run}: the listener container subscribes from inside one notice, and cannot take
 * the next before that has returned.
 */
final class ArknetSubscription extends AbstractSubscription {
    private static final Logger LOG = LoggerFactory.getLogger(ArknetSubscription.class);

    private record Topic(boolean isPattern, ByteBuffer name) {}

    private final RedisClient client;
    private final SubscriptionListener observer;
    private final Set<Topic> topics = Collections.synchronizedSet(new LinkedHashSet<>());
    private final BlockingQueue<Runnable> notices = new LinkedBlockingQueue<>();
    private final ReentrantLock opening = new ReentrantLock();
    /** Made by the first call that subscribes. */
    private volatile io.arknet.redis.@Nullable Subscription<byte[]> subscription;

    private volatile boolean closed;
    /** Set by the last notice, so only the blocked thread touches it. */
    private boolean ended;

    ArknetSubscription(RedisClient client, MessageListener listener) {
        super(listener);
        this.client = client;
        this.observer = listener instanceof SubscriptionListener observing
                ? observing
                : SubscriptionListener.NO_OP_SUBSCRIPTION_LISTENER;
    }

    /** Subscribes to the first topics, and returns when there are none left. */
    void run(Consumer<Subscription> start) {
        // Otherwise this thread would outlive the client, and keep the JVM alive.
        Consumer<ConnectionEvent> endWithClient = event -> {
            if (event instanceof ConnectionEvent.Ended) {
                notices.add(() -> ended = true);
            }
        };
        client.addConnectionListener(endWithClient);
        try {
            start.accept(this);
            while (!ended) {
                notices.take().run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RedisSystemException("The subscription's thread was interrupted", e);
        } finally {
            client.removeConnectionListener(endWithClient);
            close();
        }
    }

    @Override
    protected void doSubscribe(byte[]... channels) {
        add(false, channels);
    }

    @Override
    protected void doPsubscribe(byte[]... patterns) {
        add(true, patterns);
    }

    @Override
    protected void doUnsubscribe(boolean all, byte[]... channels) {
        remove(false, channels);
    }

    @Override
    protected void doPUnsubscribe(boolean all, byte[]... patterns) {
        remove(true, patterns);
    }

    @Override
    protected void doClose() {
        closed = true;
        var open = subscription;
        if (open != null && !awaitDelivery(open.unsubscribe())) {
            open.close();
        }
        List.copyOf(topics).forEach(this::announceRemoved);
        notices.add(() -> ended = true);
    }

    private void add(boolean arePatterns, byte[][] names) {
        List<Topic> added = topics(arePatterns, names);
        if (!openWith(arePatterns, names)) {
            var open = requireNonNull(subscription);
            confirmed(arePatterns ? open.addPatternsAsync(names) : open.addAsync(names));
        }
        for (Topic topic : added) {
            topics.add(topic);
            announceAdded(topic);
        }
    }

    /** False if an earlier call has made the client's subscription. */
    private boolean openWith(boolean arePatterns, byte[][] names) {
        opening.lock();
        try {
            if (subscription != null) {
                return false;
            }
            RedisPubSub<byte[], byte[]> pubSub = client.pubSub(Codec.bytes(), Codec.bytes());
            var opened = confirmed(
                    arePatterns
                            ? pubSub.psubscribeAsync(new Relay(), names)
                            : pubSub.subscribeAsync(new Relay(), names));
            subscription = opened;
            if (closed) {
                opened.close(); // The thread that closed may not have seen it.
            }
            return true;
        } finally {
            opening.unlock();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    private io.arknet.redis.Subscription<byte[]> confirmed(RedisFuture<io.arknet.redis.Subscription<byte[]>> request) {
        try {
            return request.get();
        } catch (InterruptedException e) {
            request.cancel(false);
            if (subscription == null) {
                request.thenAccept(io.arknet.redis.Subscription::close);
            }
            Thread.currentThread().interrupt();
            throw new RedisSystemException("Subscribing was interrupted", e);
        } catch (ExecutionException e) {
            RedisException failure = (RedisException) requireNonNull(e.getCause());
            // The listener container tries again after a connection failure, and after nothing else.
            throw failure.code() == ErrorCode.TIMEOUT
                    ? new RedisConnectionFailureException(String.valueOf(failure.getMessage()), failure)
                    : Failures.translate(failure);
        }
    }

    private void remove(boolean arePatterns, byte[][] names) {
        List<Topic> removed = topics(arePatterns, names);
        var open = subscription;
        if (open != null && names.length > 0) {
            awaitDelivery(arePatterns ? open.removePatterns(names) : open.remove(names));
        }
        removed.forEach(this::announceRemoved);
    }

    /** The wait is bounded, because the listener may need a lock that the caller holds. */
    private boolean awaitDelivery(CompletableFuture<Void> unsubscribed) {
        try {
            unsubscribed.get(client.options().commandTimeout().toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("The server has not confirmed an unsubscription, or the listener has not caught up", e);
        }
        return false;
    }

    private void announceRemoved(Topic topic) {
        topics.remove(topic);
        notices.add(
                notice(topic, topic.isPattern() ? observer::onPatternUnsubscribed : observer::onChannelUnsubscribed));
    }

    private void announceAdded(Topic topic) {
        notices.add(notice(topic, topic.isPattern() ? observer::onPatternSubscribed : observer::onChannelSubscribed));
    }

    private Runnable notice(Topic topic, BiConsumer<byte[], Long> method) {
        long count = topics.size();
        return () -> {
            try {
                method.accept(topic.name().array().clone(), count);
            } catch (RuntimeException e) {
                LOG.warn("A subscription listener threw", e);
            }
        };
    }

    private static List<Topic> topics(boolean arePatterns, byte[][] names) {
        Assert.noNullElements(names, "A channel or pattern is null");
        return Arrays.stream(names)
                .map(name -> new Topic(arePatterns, ByteBuffer.wrap(name.clone())))
                .distinct()
                .toList();
    }

    /** Hands the messages to Spring's listener. */
    private final class Relay implements io.arknet.redis.MessageListener<byte[], byte[]> {
        @Override
        public void onMessage(Message<byte[], byte[]> message) {

            getListener().onMessage(new DefaultMessage(message.channel(), message.payload()), message.pattern());
        }

        @Override
        public void onGap(Gap gap) {
            if (gap.reason() == Gap.Reason.RECONNECTED) {
                List.copyOf(topics).forEach(ArknetSubscription.this::announceAdded);
            } else if (gap.reason() == Gap.Reason.ENDED) {
                notices.add(() -> {
                    throw new RedisConnectionFailureException(
                            "The subscription was lost, and could not be restored", gap.cause());
                });
            } else {
                io.arknet.redis.MessageListener.super.onGap(gap);
            }
        }
    }
}
