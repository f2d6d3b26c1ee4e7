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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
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
 * Spring's subscription, whose channels and patterns come and go one by one, so each has a subscription of the client's.
 *
 * <p>Messages reach the listener on the client's threads, one at a time. Notices of subscribing and leaving reach it on
 * the thread that is blocked in {@link #run}: the listener container subscribes from inside one notice, and cannot take
 * the next before that has returned.
 */
final class ArknetSubscription extends AbstractSubscription {
    private static final Logger LOG = LoggerFactory.getLogger(ArknetSubscription.class);
    /** How many topics are asked for before waiting for the server, which keeps within the client's budget. */
    private static final int WINDOW = 64;

    private record Topic(boolean isPattern, ByteBuffer name) {}

    private final RedisClient client;
    private final SubscriptionListener observer;
    private final Map<Topic, io.arknet.redis.Subscription> topics = new ConcurrentHashMap<>();
    private final BlockingQueue<Runnable> notices = new LinkedBlockingQueue<>();
    private final ReentrantLock delivering = new ReentrantLock();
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
        join(topics(false, channels));
    }

    @Override
    protected void doPsubscribe(byte[]... patterns) {
        join(topics(true, patterns));
    }

    @Override
    protected void doUnsubscribe(boolean all, byte[]... channels) {
        leave(topics(false, channels));
    }

    @Override
    protected void doPUnsubscribe(boolean all, byte[]... patterns) {
        leave(topics(true, patterns));
    }

    @Override
    protected void doClose() {
        leave(List.copyOf(topics.keySet()));
        notices.add(() -> ended = true);
    }

    private void join(List<Topic> wanted) {
        int window = Math.min(WINDOW, client.options().maxPendingCommands());
        for (int from = 0; from < wanted.size(); from += window) {
            Map<Topic, RedisFuture<io.arknet.redis.Subscription>> requests = new LinkedHashMap<>();
            List<Topic> part = wanted.subList(from, Math.min(wanted.size(), from + window));
            part.stream().filter(topic -> !topics.containsKey(topic)).forEach(t -> requests.put(t, request(t)));
            try {
                part.forEach(topic -> confirm(topic, requests.remove(topic)));
            } finally {
                requests.values().forEach(ArknetSubscription::giveUp);
            }
        }
    }

    private RedisFuture<io.arknet.redis.Subscription> request(Topic topic) {
        RedisPubSub<byte[], byte[]> pubSub = client.pubSub(Codec.bytes(), Codec.bytes());
        return topic.isPattern()
                ? pubSub.psubscribeAsync(new Relay(topic), topic.name().array())
                : pubSub.subscribeAsync(new Relay(topic), topic.name().array());
    }

    private void confirm(Topic topic, @Nullable RedisFuture<io.arknet.redis.Subscription> request) {
        if (request != null) {
            io.arknet.redis.Subscription granted = granted(request);
            // Another thread may have subscribed to the same, or closed everything, meanwhile.
            if (topics.putIfAbsent(topic, granted) != null || !isAlive()) {
                granted.close();
            }
        }
        announceJoined(topic);
    }

    private static io.arknet.redis.Subscription granted(RedisFuture<io.arknet.redis.Subscription> request) {
        try {
            return request.get();
        } catch (InterruptedException e) {
            giveUp(request);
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

    @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
    private static void giveUp(RedisFuture<io.arknet.redis.Subscription> request) {
        request.cancel(false);
        request.thenAccept(io.arknet.redis.Subscription::close);
    }

    private void leave(List<Topic> unwanted) {
        List<CompletableFuture<?>> confirmations = new ArrayList<>();
        List<Runnable> farewells = new ArrayList<>();
        for (Topic topic : unwanted) {
            io.arknet.redis.Subscription held = topics.remove(topic);
            if (held != null) {
                confirmations.add(held.unsubscribe());
            }
            farewells.add(notice(
                    topic, topic.isPattern() ? observer::onPatternUnsubscribed : observer::onChannelUnsubscribed));
        }
        try {
            CompletableFuture.allOf(confirmations.toArray(CompletableFuture<?>[]::new))
                    .get(client.options().commandTimeout().toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.debug("Delivery has stopped, but the server has not confirmed it", e);
        }
        notices.addAll(farewells);
    }

    private void announceJoined(Topic topic) {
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

    /** Hands one topic's messages to Spring's listener. */
    private final class Relay implements io.arknet.redis.MessageListener<byte[], byte[]> {
        private final Topic topic;

        Relay(Topic topic) {
            this.topic = topic;
        }

        @Override
        public void onMessage(Message<byte[], byte[]> message) {
            delivering.lock();
            try {
                getListener().onMessage(new DefaultMessage(message.channel(), message.payload()), message.pattern());
            } finally {
                delivering.unlock();
            }
        }

        @Override
        public void onGap(Gap gap) {
            if (gap.reason() == Gap.Reason.RECONNECTED) {
                announceJoined(topic);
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
