package io.arknet.redis.internal.pubsub;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.Message;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.Subscription;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outbox;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.ReconnectingConnection;
import io.arknet.redis.internal.pubsub.Subscriber.State;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.status.DefaultGap;
import io.arknet.redis.internal.topology.TopologyListener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps the server's subscriptions in step with a client's listeners, over one connection that is opened on demand.
 *
 * <p>The table of who wants what changes only on the IO thread, and each change is written to the connection in the
 * same step. So the server sees the changes in the table's order, and one listener's leaving cannot undo another's
 * arrival.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks here act on every outcome.
public final class Subscriptions implements Subscribing, TopologyListener, ReconnectingConnection.Observer {
    /** Channels are the user's own state, and one call may name many: the budget for calls would be too tight. */
    private static final int MOST_PENDING_TOPICS = 1 << 20;

    private final IoThread io;
    private final ClientOptions options;
    private final String endpoint;
    private final Outbox outbox;
    private final ReconnectingConnection link;
    private final Listeners listeners;
    private final Set<Subscriber> subscribers = new LinkedHashSet<>();
    private final Map<Topic, Set<Subscriber>> byTopic = new HashMap<>();
    private volatile boolean started;
    private @Nullable Connection connection;

    public Subscriptions(IoThread io, Dialer dialer, String endpoint, ClientOptions options) {
        this.io = io;
        this.options = options;
        this.endpoint = endpoint;
        this.outbox = new Outbox(
                io, options.toBuilder().maxPendingCommands(MOST_PENDING_TOPICS).build());
        this.link = new ReconnectingConnection(io, dialer, outbox, endpoint, this);
        this.listeners = new Listeners(io);
    }

    @Override
    public Listeners listeners() {
        return listeners;
    }

    @Override
    public Request<Subscription> request(List<Topic> topics, Mailbox<?, ?> mailbox) {
        return subscribing(topics, mailbox);
    }

    Request<Subscription> subscribing(List<Topic> topics, Recipient mailbox) {
        Subscriber subscriber = new Subscriber(this, topics, mailbox);
        return new TopicRequest<Subscription>("SUBSCRIBE", topics, endpoint, subscriber) {
            @Override
            protected boolean claim() {
                boolean claimed = super.claim();
                if (claimed) {
                    add(subscriber);
                    whenComplete(
                            Callbacks.internal((handedOver, failure) -> settle(subscriber, handedOver == subscriber)));
                }
                return claimed;
            }

            @Override
            void confirmed() {
                subscriber.state = State.ACTIVE;
            }
        };
    }

    private static void settle(Subscriber subscriber, boolean handedOver) {
        if (!handedOver) {
            subscriber.close();
        }
    }

    @Override
    public void submit(Request<?> request) {
        outbox.submit(request);
        if (!started) {
            io.executeUnlessStopped(() -> {
                if (!started) {
                    started = true;
                    link.dial(io.now());
                }
            });
        }
    }

    private void add(Subscriber subscriber) {
        subscribers.add(subscriber);
        for (Topic topic : subscriber.topics) {
            byTopic.computeIfAbsent(topic, unused -> new LinkedHashSet<>()).add(subscriber);
        }
    }

    CompletableFuture<Void> removeLater(Subscriber subscriber) {
        CompletableFuture<Void> done = new GuardedFuture<>();
        if (!io.executeUnlessStopped(
                () -> remove(subscriber).whenComplete((confirmed, failure) -> done.complete(null)))) {
            done.complete(null);
        }
        return done;
    }

    private CompletableFuture<?> remove(Subscriber subscriber) {
        List<Topic> unwanted = new ArrayList<>();
        if (subscribers.remove(subscriber)) {
            for (Topic topic : subscriber.topics) {
                byTopic.computeIfPresent(topic, (same, all) -> all.remove(subscriber) && all.isEmpty() ? null : all);
                if (!byTopic.containsKey(topic)) {
                    unwanted.add(topic);
                }
            }
        }
        if (!unwanted.isEmpty() && connection != null) {
            subscriber.leaving = send(connection, "UNSUBSCRIBE", unwanted);
        }
        return subscriber.leaving;
    }

    private Request<?> send(Connection open, String verb, List<Topic> topics) {
        Request<?> request = new TopicRequest<>(verb, topics, endpoint, true);
        request.sendOn(open, Deadlines.after(io.now(), options.commandTimeout()));
        return request;
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo server) {
        connection = fresh;
        fresh.sortWith(Frames::isReply);
        for (Subscriber subscriber : List.copyOf(subscribers)) {
            if (subscriber.state != State.INACTIVE) {
                subscriber.state = State.RESTORING;
                send(fresh, "SUBSCRIBE", subscriber.topics)
                        .whenComplete(Callbacks.internal((confirmed, failure) -> restored(subscriber, fresh, failure)));
            }
        }
    }

    private void restored(Subscriber subscriber, Connection on, @Nullable Throwable failure) {
        if (failure == null) {
            subscriber.state = State.ACTIVE;
            subscriber.mailbox.offer(new DefaultGap(Gap.Reason.RECONNECTED, 0, null));
        } else if (failure instanceof ServerException refusal && !ServerErrors.isTemporary(refusal.error())) {
            // Reconnecting would not help, and would disturb the other listeners.
            end(subscriber, refusal);
        } else {
            io.executeUnlessStopped(
                    () -> on.close(new Failure(ErrorCode.DISCONNECTED, "a subscription was not restored", failure)));
        }
    }

    private void end(Subscriber subscriber, @Nullable Throwable why) {
        subscriber.mailbox.offer(new DefaultGap(Gap.Reason.ENDED, 0, why));
        subscriber.state = State.INACTIVE;
        removeLater(subscriber);
    }

    @Override
    public void onPush(ReplyReader push) {
        if (push.count() < 3) {
            return;
        }
        switch (push.text()) {
            case "message" -> deliver(Topic.Kind.CHANNEL, push);
            case "pmessage" -> deliver(Topic.Kind.PATTERN, push);
            case "smessage" -> deliver(Topic.Kind.SHARD, push);
            // Unasked, when the channel's slot has moved to another server.
            case "sunsubscribe" ->
                subscribersOf(new Topic(Topic.Kind.SHARD, push.bulk(Codec.bytes()))).stream()
                        .filter(subscriber -> subscriber.state == State.ACTIVE)
                        .forEach(subscriber -> end(subscriber, null));
            default -> {}
        }
    }

    private void deliver(Topic.Kind kind, ReplyReader push) {
        byte[] name = push.bulk(Codec.bytes());
        boolean byPattern = kind == Topic.Kind.PATTERN;
        byte[] channel = byPattern ? push.bulk(Codec.bytes()) : name;
        if (push.isAggregate() || push.skipNull()) {
            return; // A RESP2 cache invalidation, which is not a published message.
        }
        var message = new Message<>(channel, push.bulk(Codec.bytes()), byPattern ? name : null);
        for (Subscriber subscriber : subscribersOf(new Topic(kind, name))) {
            if (subscriber.state == State.ACTIVE) {
                subscriber.mailbox.offer(message);
            }
        }
    }

    private Set<Subscriber> subscribersOf(Topic topic) {
        return byTopic.getOrDefault(topic, Set.of());
    }

    @Override
    public void onLost(RedisException why) {
        Connection lost = connection;
        if (lost != null && lost.isOpen()) {
            // A silent one must not confirm a subscription that its replacement knows nothing of.
            lost.close(new Failure(ErrorCode.DISCONNECTED, "the connection went silent", why));
        }
        connection = null;
        if (!subscribers.isEmpty()) {
            LoggerFactory.getLogger("io.arknet.redis.RedisPubSub").warn("Subscriptions paused. {}", why.getMessage());
        }
        onDialFailed(why);
    }

    @Override
    public void onDialFailed(RedisException why) {
        if (!options.reconnect()) {
            terminate(Failure.notReconnecting(why));
        }
    }

    @Override
    public boolean hasSubscriptions() {
        return !subscribers.isEmpty();
    }

    @Override
    public void onPrimaryMoved(Node node) {
        if (connection != null) {
            connection.close(new Failure(ErrorCode.DISCONNECTED, "its server is a replica now"));
        }
    }

    @Override
    public void refuse(Failure failure) {
        outbox.refuse(failure);
    }

    /** Takes no more messages, and lets the listeners have those that are buffered. */
    @Override
    public void drain(Failure failure, Runnable whenIdle) {
        disconnect(failure);
        listeners.whenIdle(whenIdle);
    }

    @Override
    public void terminate(Failure failure) {
        disconnect(failure);
        for (Subscriber subscriber : subscribers) {
            if (failure.code() == ErrorCode.CLOSED) {
                subscriber.mailbox.close();
            } else {
                subscriber.mailbox.offer(new DefaultGap(Gap.Reason.ENDED, 0, failure.cause()));
            }
        }
        subscribers.clear();
        byTopic.clear();
    }

    private void disconnect(Failure failure) {
        connection = null;
        link.terminate(failure);
    }
}
