package io.arknet.redis.internal.pubsub;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Message;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.ReconnectingConnection;
import io.arknet.redis.internal.pubsub.Registration.State;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one node that a client's subscribers share, and who gets which topic's messages from it.
 *
 * <p>Each change to that table is written to the connection in the same step. So the server sees the changes in the
 * table's order, and one subscriber's leaving cannot undo another's arrival. A new socket starts with an empty table.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks here act on every outcome.
final class SubscriberConnection implements ReconnectingConnection.Observer {
    private static final CommandSpec<?> PING = CommandSpec.raw("PING");

    private final Subscriptions owner;
    private final Loop loop;
    private final ClientOptions options;
    private final String endpoint;
    private final ReconnectingConnection reconnecting;
    private final Map<Topic, Set<Registration>> byTopic = new HashMap<>();
    private @Nullable Connection connection;
    private boolean started;

    SubscriberConnection(Subscriptions owner, Loop loop, Node node, ClientOptions options) {
        this.owner = owner;
        this.loop = loop;
        this.options = options;
        this.endpoint = node.endpoint();
        this.reconnecting =
                new ReconnectingConnection(loop, node.dialer(), new SendQueue(loop, options), endpoint, this);
    }

    /** Returns nothing while there is no socket. The subscribers are asked to reconcile once there is. */
    List<Registration> subscribe(Subscriber subscriber, List<Topic> topics) {
        if (!started) {
            reconnecting.dial(loop.now());
            started = true;
        }
        Connection open = connection;
        if (open == null || !open.isOpen()) {
            return List.of();
        }
        List<Registration> batch = topics.stream()
                .map(topic -> new Registration(subscriber, topic, this))
                .toList();
        batch.forEach(added -> byTopic.computeIfAbsent(added.topic, same -> new LinkedHashSet<>())
                .add(added));
        var request = new TopicRequest<>(Topic.commands("SUBSCRIBE", topics), endpoint, true);
        request.whenComplete(Callbacks.internal((confirmed, failure) -> {
            if (failure == null) {
                subscriber.onConfirmed(batch);
            } else {
                subscriber.onFailed(batch, batch.get(request.refusedAt()), failure);
            }
        }));
        request.sendOn(open, Deadlines.NEVER); // A server that stays silent costs the connection.
        return batch;
    }

    /** The future completes when no more messages can come for them, or the server has not answered in time. */
    CompletableFuture<?> unsubscribe(List<Registration> batch, boolean drain) {
        List<Topic> unwanted = new ArrayList<>();
        for (Registration leaving : batch) {
            leaving.state = drain && leaving.state == State.ACTIVE ? State.DRAINING : State.LOST;
            Set<Registration> all = registrationsOf(leaving.topic);
            if (all.contains(leaving) && all.stream().noneMatch(Registration::isWanted)) {
                unwanted.add(leaving.topic);
            }
        }
        Connection open = connection;
        if (open == null || !open.isOpen() || (unwanted.isEmpty() && !drain)) {
            batch.forEach(this::remove);
            return CompletableFuture.completedFuture(true);
        }
        // Where other subscribers keep all the topics, a PING shows when the earlier messages have come.
        List<CommandSpec<?>> commands = unwanted.isEmpty() ? List.of(PING) : Topic.commands("UNSUBSCRIBE", unwanted);
        var request = new TopicRequest<>(commands, endpoint, true);
        var removed = request.whenComplete(Callbacks.internal((confirmed, failure) -> batch.forEach(this::remove)));
        request.sendOn(open, Deadlines.after(loop.now(), options.commandTimeout()));
        return removed;
    }

    private void remove(Registration gone) {
        byTopic.computeIfPresent(gone.topic, (same, all) -> all.remove(gone) && all.isEmpty() ? null : all);
    }

    private Set<Registration> registrationsOf(Topic topic) {
        return byTopic.getOrDefault(topic, Set.of());
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo server) {
        connection = fresh;
        fresh.sortWith(SubscriberConnection::isReply);
        owner.onSubscriberConnected();
    }

    /** The RESP type does not tell: RESP2 sends replies and messages as arrays, and RESP3 sends both as pushes. */
    private static boolean isReply(ReplyReader frame, @Nullable CommandSpec<?> due) {
        if (!frame.isAggregate()) {
            return true;
        }
        if (due == null || frame.count() < 2) {
            return false;
        }
        String kind = frame.text();
        if (due.argumentCount() == 1) {
            return kind.equals("pong"); // Only a PING names no topic.
        }
        // The name too, because the server also confirms unsubscriptions that nobody asked for.
        return kind.equalsIgnoreCase(due.name()) && Arrays.equals(frame.bulk(Codec.bytes()), due.argument(1));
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
                registrationsOf(new Topic(Topic.Kind.SHARD, push.bulk(Codec.bytes()))).stream()
                        .filter(Registration::isConfirmed)
                        .forEach(dropped -> dropped.subscriber.onFailed(List.of(dropped), dropped, null));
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
        for (Registration registration : registrationsOf(new Topic(kind, name))) {
            if (registration.getsMessages()) {
                registration.subscriber.mailbox.offer(message);
            }
        }
    }

    @Override
    public void onLost(RedisException why) {
        if (!byTopic.isEmpty()) {
            Log.warn(Subscriptions.LOG, "Subscriptions paused. " + why.getMessage(), null);
        }
        // One that has only gone silent must not confirm a subscription that its replacement knows nothing of.
        close(new Failure(ErrorCode.DISCONNECTED, "the connection went silent", why));
        owner.onSubscriberDisconnected(why);
    }

    @Override
    public void onDialFailed(RedisException why) {
        owner.onSubscriberDisconnected(why);
    }

    /** Closes the socket. Another is dialled unless it has been terminated. */
    void close(Failure why) {
        Connection old = connection;
        connection = null;
        byTopic.values().forEach(all -> all.forEach(registration -> registration.state = State.LOST));
        byTopic.clear();
        if (old != null) {
            old.close(why);
        }
    }

    void terminate(Failure why) {
        reconnecting.terminate(why);
        close(why);
    }
}
