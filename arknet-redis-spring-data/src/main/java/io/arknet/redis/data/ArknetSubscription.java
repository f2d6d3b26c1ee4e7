package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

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
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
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
import org.springframework.data.redis.connection.RedisInvalidSubscriptionException;
import org.springframework.data.redis.connection.Subscription;
import org.springframework.data.redis.connection.SubscriptionListener;
import org.springframework.util.Assert;

/**
 * Spring's subscription, as one of the client's, so that its messages keep their order across channels and patterns.
 *
 * <p>Messages reach the listener on the client's threads, one at a time. Notices of subscribing and leaving reach it on
 * the thread that made the change, and never inside another notice: the listener container subscribes from within one.
 */
final class ArknetSubscription implements Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(ArknetSubscription.class);

    /** A listener that waits this long in one message may be waiting for the thread that is unsubscribing. */
    private static final long STUCK_MILLIS = 50;

    /** One that is running gets so many times as long, since it may only have been descheduled or paused. */
    private static final int MOST_LOOKS_WHILE_RUNNING = 20;

    private record Topic(boolean isPattern, ByteBuffer name) {}

    private final RedisClient client;
    private final MessageListener listener;
    private final SubscriptionListener observer;
    private final boolean ofContainer = Callers.isListenerContainer();
    private final Set<Topic> topics = Collections.synchronizedSet(new LinkedHashSet<>());
    private final Queue<Runnable> notices = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean notifying = new AtomicBoolean();
    private final AtomicBoolean alive = new AtomicBoolean(true);
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    /** Held until a call's topics are noted. Their first message can come sooner, and its listener may unsubscribe. */
    private final ReentrantLock adding = new ReentrantLock();

    /** Made by the first call that subscribes. */
    private volatile io.arknet.redis.@Nullable Subscription<byte[]> subscription;

    /** The message that the listener has now. */
    private volatile @Nullable Message<byte[], byte[]> delivering;

    private volatile @Nullable Thread deliveringThread;

    ArknetSubscription(RedisClient client, MessageListener listener) {
        Assert.notNull(listener, "The listener is null");
        this.client = client;
        this.listener = listener;
        this.observer = listener instanceof SubscriptionListener observing
                ? observing
                : SubscriptionListener.NO_OP_SUBSCRIPTION_LISTENER;
    }

    /**
     * Subscribes to the first topics, and returns as Lettuce does. Only a listener container is held until the
     * subscription ends: with any driver but Lettuce's, it closes the connection as soon as this returns.
     */
    void run(Consumer<Subscription> start) {
        try {
            if (ofContainer) {
                runUntilEnded(start);
            } else {
                start.accept(this);
            }
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void runUntilEnded(Consumer<Subscription> start) {
        // Added before subscribing, which fails if the client has ended: a later listener could miss the end.
        Consumer<ConnectionEvent> endWithClient = event -> {
            if (event instanceof ConnectionEvent.Ended) {
                ended.complete(null);
            }
        };
        client.addConnectionListener(endWithClient);
        try {
            start.accept(this);
            ended.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RedisSystemException("The subscription's thread was interrupted", e);
        } catch (ExecutionException e) {
            throw new RedisConnectionFailureException(
                    "The subscription was lost, and could not be restored", e.getCause());
        } finally {
            client.removeConnectionListener(endWithClient);
        }
    }

    @Override
    public void subscribe(byte[]... channels) {
        add(false, channels);
    }

    @Override
    public void pSubscribe(byte[]... patterns) {
        add(true, patterns);
    }

    @Override
    public void unsubscribe() {
        remove(false, null);
    }

    @Override
    public void unsubscribe(byte @Nullable []... channels) {
        remove(false, channels);
    }

    @Override
    public void pUnsubscribe() {
        remove(true, null);
    }

    @Override
    public void pUnsubscribe(byte @Nullable []... patterns) {
        remove(true, patterns);
    }

    @Override
    public Collection<byte[]> getChannels() {
        return names(false);
    }

    @Override
    public Collection<byte[]> getPatterns() {
        return names(true);
    }

    @Override
    public MessageListener getListener() {
        return listener;
    }

    @Override
    public boolean isAlive() {
        return alive.get();
    }

    @Override
    public void close() {
        if (!alive.compareAndSet(true, false)) {
            return;
        }
        var open = subscription;
        if (open != null) {
            CompletableFuture<Void> unsubscribed = open.unsubscribe();
            // A container holds up every thread that adds a listener until this returns.
            if (!ofContainer) {
                awaitDelivery(unsubscribed);
            }
        }
        List.copyOf(topics).forEach(this::announceRemoved);
        ended.complete(null);
        deliverNotices();
    }

    private void add(boolean arePatterns, byte[][] names) {
        if (!isAlive()) {
            throw new RedisInvalidSubscriptionException("The subscription has ended; make a new one");
        }
        Assert.notEmpty(names, "There is no channel or pattern to subscribe to");
        List<Topic> added = topics(arePatterns, names);
        adding.lock();
        try {
            var open = subscription;
            if (open != null) {
                confirmed(arePatterns ? open.addPatternsAsync(names) : open.addAsync(names));
            } else if (!openWith(arePatterns, names)) {
                return;
            }
            for (Topic topic : added) {
                topics.add(topic);
                announceAdded(topic);
            }
        } finally {
            adding.unlock();
        }
        deliverNotices();
    }

    /** False if it was closed meanwhile. */
    private boolean openWith(boolean arePatterns, byte[][] names) {
        RedisPubSub<byte[], byte[]> pubSub = client.pubSub(Codec.bytes(), Codec.bytes());
        var opened = confirmed(
                arePatterns ? pubSub.psubscribeAsync(new Relay(), names) : pubSub.subscribeAsync(new Relay(), names));
        subscription = opened;
        if (!isAlive()) {
            opened.close(); // The thread that closed may not have seen it.
            return false;
        }
        return true;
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

    /** Without names, it removes all of the kind. */
    private void remove(boolean arePatterns, byte @Nullable [][] given) {
        byte[][] names;
        adding.lock();
        try {
            names = given == null || given.length == 0 ? names(arePatterns).toArray(byte[][]::new) : given;
        } finally {
            adding.unlock();
        }
        var open = subscription;
        if (!isAlive() || open == null || names.length == 0) {
            return;
        }
        List<Topic> removed = topics(arePatterns, names);
        awaitDelivery(arePatterns ? open.removePatterns(names) : open.remove(names));
        removed.forEach(this::announceRemoved);
        deliverNotices();
        // A container closes it after its last listener. If it has not, another thread is adding one.
        if (topics.isEmpty() && !ofContainer) {
            close();
        }
    }

    /** Waits for the server, and for earlier messages to be delivered as long as the listener keeps taking them. */
    private void awaitDelivery(CompletableFuture<Void> unsubscribed) {
        int looks = 0;
        while (looks < MOST_LOOKS_WHILE_RUNNING) {
            Object before = delivering;
            try {
                unsubscribed.get(STUCK_MILLIS, TimeUnit.MILLISECONDS);
                return;
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            } catch (ExecutionException | TimeoutException e) {
                looks = before != null && before == delivering ? looks + 1 : 0;
                if (unsubscribed.isDone()
                        || (looks > 0 && requireNonNull(deliveringThread).getState() != Thread.State.RUNNABLE)) {
                    return;
                }
            }
        }
    }

    private void announceRemoved(Topic topic) {
        topics.remove(topic);
        announce(topic, topic.isPattern() ? observer::onPatternUnsubscribed : observer::onChannelUnsubscribed);
    }

    private void announceAdded(Topic topic) {
        announce(topic, topic.isPattern() ? observer::onPatternSubscribed : observer::onChannelSubscribed);
    }

    private void announce(Topic topic, BiConsumer<byte[], Long> method) {
        long count = topics.size();
        notices.add(() -> method.accept(topic.name().array().clone(), count));
    }

    /** A thread that is already delivering notices takes the new ones too. */
    private void deliverNotices() {
        while (!notices.isEmpty() && notifying.compareAndSet(false, true)) {
            try {
                Runnable notice = notices.poll();
                if (notice != null) {
                    notice.run();
                }
            } catch (RuntimeException e) {
                LOG.warn("A subscription listener threw", e);
            } finally {
                notifying.set(false);
            }
        }
    }

    private List<byte[]> names(boolean ofPatterns) {
        return List.copyOf(topics).stream()
                .filter(topic -> topic.isPattern() == ofPatterns)
                .map(topic -> topic.name().array().clone())
                .toList();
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
            deliveringThread = Thread.currentThread();
            delivering = message;
            try {
                listener.onMessage(new DefaultMessage(message.channel(), message.payload()), message.pattern());
            } finally {
                delivering = null;
            }
        }

        @Override
        public void onGap(Gap gap) {
            if (gap.reason() == Gap.Reason.RECONNECTED) {
                List.copyOf(topics).forEach(ArknetSubscription.this::announceAdded);
                deliverNotices();
                return;
            }
            io.arknet.redis.MessageListener.super.onGap(gap);
            if (gap.reason() == Gap.Reason.ENDED) {
                ended.completeExceptionally(requireNonNullElseGet(gap.cause(), IllegalStateException::new));
                close();
            }
        }
    }
}
