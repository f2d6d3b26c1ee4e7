package io.arknet.redis.internal.pubsub;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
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
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one node that a client's subscribers share, and who gets which topic's messages from it.
 *
 * <p>Each change to that table is written to the connection in the same step. So the server sees the changes in the
 * table's order, and one subscriber's leaving cannot undo another's arrival. A new socket starts with an empty table,
 * unless a {@link Handover} has prepared it.
 */
final class SubscriberConnection implements ReconnectingConnection.Observer {
    private static final CommandSpec<?> PING = CommandSpec.raw("PING");

    private final Subscriptions owner;
    private final Loop loop;
    private final ClientOptions options;
    private final String endpoint;
    private final Dialer dialer;
    private final ReconnectingConnection reconnecting;
    private final Map<Topic, Set<Registration>> byTopic = new HashMap<>();
    private @Nullable Connection connection;
    private @Nullable Handover handover;
    /** How many of the next messages the previous socket has delivered already. */
    private int duplicates;

    private boolean moving;
    private boolean started;

    SubscriberConnection(Subscriptions owner, Loop loop, Node node, ClientOptions options) {
        this.owner = owner;
        this.loop = loop;
        this.options = options;
        this.endpoint = node.endpoint();
        this.dialer = node.dialer();
        this.reconnecting = new ReconnectingConnection(loop, dialer, new SendQueue(loop, options), endpoint, this);
    }

    /** Returns nothing while no socket can take it. The subscribers are asked to reconcile once one can. */
    List<Registration> subscribe(Subscriber subscriber, List<Topic> topics) {
        if (!started) {
            reconnecting.dial(loop.now());
            started = true;
        }
        Connection open = connection;
        if (open == null || !open.isOpen() || (handover != null && handover.isComparing())) {
            return List.of();
        }
        List<Registration> batch = topics.stream()
                .map(topic -> new Registration(subscriber, topic, this))
                .toList();
        batch.forEach(added -> byTopic.computeIfAbsent(added.topic, same -> new LinkedHashSet<>())
                .add(added));
        var request = new TopicRequest<>(Topic.commands("SUBSCRIBE", topics), endpoint, true);
        Callbacks.whenDone(request, (confirmed, failure) -> {
            if (failure == null) {
                subscriber.onConfirmed(batch);
            } else {
                subscriber.onFailed(batch, batch.get(request.refusedAt()), failure);
            }
        });
        request.sendOn(open, Deadlines.NEVER); // A server that stays silent costs the connection.
        return batch;
    }

    /** The future completes when no more messages can come for them, or the server has not answered in time. */
    CompletableFuture<?> unsubscribe(List<Registration> batch, boolean drain) {
        batch.forEach(leaving -> leaving.state = drain && leaving.state == State.ACTIVE ? State.DRAINING : State.LOST);
        if (handover != null && handover.isComparing()) {
            return handover.ended.thenCompose(ended -> sendUnsubscribe(batch, drain));
        }
        return sendUnsubscribe(batch, drain);
    }

    private CompletableFuture<Boolean> sendUnsubscribe(List<Registration> batch, boolean drain) {
        List<Topic> unwanted = new ArrayList<>();
        for (Registration leaving : batch) {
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
        if (!moving) {
            dropRegistrations(); // An error in the middle of a move ends the old socket without word of its loss.
        }
        connection = fresh;
        fresh.sortWith(SubscriberConnection::isReply);
        owner.onSubscriberConnected();
    }

    /** The RESP type does not tell: RESP2 sends replies and messages as arrays, and RESP3 sends both as pushes. */
    static boolean isReply(ReplyReader frame, @Nullable CommandSpec<?> due) {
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
        Delivery delivery = Delivery.in(push);
        if (delivery != null) {
            deliver(delivery);
        } else if (push.rewind().count() >= 3 && push.text().equals("sunsubscribe")) {
            // Unasked, when the channel's slot has moved to another server.
            registrationsOf(new Topic(Topic.Kind.SHARD, push.bulk(Codec.bytes()))).stream()
                    .filter(Registration::isConfirmed)
                    .forEach(dropped -> dropped.subscriber.onFailed(List.of(dropped), dropped, null));
        }
    }

    private void deliver(Delivery delivery) {
        if (handover != null && handover.isComparing()) {
            handover.noteOnOld(delivery);
        }
        if (duplicates > 0) {
            duplicates--;
            return;
        }
        for (Registration registration : registrationsOf(delivery.topic())) {
            if (registration.getsMessages()) {
                registration.subscriber.mailbox.offer(delivery.message());
            }
        }
    }

    @Override
    public boolean replacesToLogIn() {
        if (handover == null && connection != null) {
            handover = new Handover(this, connection, () -> Deadlines.after(loop.now(), options.commandTimeout()));
            Callbacks.whenDone(handover.ended, (ended, never) -> {
                handover = null;
                if (connection != null) {
                    owner.onSubscriberConnected();
                }
            });
            dialer.dial(loop.now(), handover);
        }
        return true;
    }

    /** Those whose messages somebody gets. */
    Set<Topic> topics() {
        return byTopic.values().stream()
                .flatMap(Set::stream)
                .filter(registration -> registration.state != State.LOST)
                .map(registration -> registration.topic)
                .collect(Collectors.toSet());
    }

    /** Goes on with a socket that has the same topics, and has got these messages, the first few of them duplicates. */
    void moveTo(Connection fresh, ServerInfo server, List<Delivery> received, int alreadyDelivered) {
        moving = true;
        try {
            reconnecting.use(fresh, server);
        } finally {
            moving = false;
        }
        duplicates += alreadyDelivered;
        received.forEach(this::deliver);
    }

    @Override
    public void onLost(RedisException why) {
        if (moving) {
            return;
        }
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
        dropRegistrations();
        if (handover != null) {
            handover.giveUp();
        }
        if (old != null) {
            old.close(why);
        }
    }

    private void dropRegistrations() {
        duplicates = 0;
        byTopic.values().forEach(all -> all.forEach(registration -> registration.state = State.LOST));
        byTopic.clear();
    }

    void terminate(Failure why) {
        reconnecting.terminate(why);
        close(why);
    }
}
