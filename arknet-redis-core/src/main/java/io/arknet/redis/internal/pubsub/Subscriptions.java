package io.arknet.redis.internal.pubsub;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.routing.Service;
import io.arknet.redis.internal.topology.Topology;
import io.arknet.redis.internal.topology.TopologyListener;
import io.arknet.redis.internal.topology.TopologySnapshot;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A client's subscribers, on any topology. It says which nodes a topic belongs on, opens a connection to each on demand,
 * and has the subscribers {@linkplain Subscriber#reconcile() reconcile} whenever either may have changed. For the IO
 * thread, except {@link #submit} and {@link #refuse}.
 */
public final class Subscriptions implements Service, RequestSink, TopologyListener, Recoverable {
    static final String LOG = "io.arknet.redis.RedisPubSub";

    private final Loop loop;
    private final Topology topology;
    private final ClientOptions options;
    private final Listeners listeners;
    private final Map<Node, SubscriberConnection> connections = new HashMap<>();
    private final Set<Subscriber> subscribers = new LinkedHashSet<>();
    private final Set<Subscriber> toReconcile = new LinkedHashSet<>();
    private final Alarm retry;
    private final Alarm deadlines;

    /** The one node for the topics whose messages reach every node, so that they keep their order. */
    private @Nullable Node defaultNode;

    private @Nullable Throwable lastFailure;
    private volatile @Nullable Failure refusal;
    private boolean disconnected;

    /** The threads are an unbounded pool, for listeners that have no executor of the user's. */
    public Subscriptions(Loop loop, Executor threads, Topology topology, ClientOptions options) {
        this.loop = loop;
        this.topology = topology;
        this.options = options;
        this.listeners = new Listeners(loop, threads);
        this.retry = new Alarm(loop, this::reconcile);
        this.deadlines = new Alarm(loop, this::timeOutAdditions);
        loop.register(this);
        topology.addListener(this);
    }

    public Listeners listeners() {
        return listeners;
    }

    /** Takes the requests that {@link Subscriber#addition} makes. */
    @Override
    public void submit(Request<?> request) {
        Subscriber.Addition<?> addition = (Subscriber.Addition<?>) request;
        loop.executeUnlessStopped(() -> {
            try {
                if (!failIfRefused(addition)) {
                    subscribers.add(addition.subscriber());
                    deadlines.ringBy(addition.deadline());
                    addition.subscriber().add(addition);
                }
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, addition);
                throw thrown;
            }
        });
        failIfRefused(addition); // Also here, because a loop that is just stopping can take a task and never run it.
    }

    private boolean failIfRefused(Request<?> request) {
        Failure refused = refusal;
        if (refused != null) {
            request.abandon(refused);
        }
        return refused != null;
    }

    void forget(Subscriber subscriber) {
        subscribers.remove(subscriber);
        toReconcile.remove(subscriber);
    }

    /**
     * A shard channel belongs with its slot. Each node announces only its own keys, so keyspace notifications belong on
     * every primary. Empty while the topology is unknown, and after shutdown.
     */
    List<SubscriberConnection> connectionsFor(Topic topic) {
        TopologySnapshot snapshot = topology.snapshot();
        if (disconnected || !snapshot.isKnown()) {
            return List.of();
        } else if (topic.kind() == Topic.Kind.SHARD) {
            return List.of(connectionTo(snapshot.primaryFor(slotOf(topic))));
        } else if (topic.isKeyspaceNotification()) {
            return snapshot.primaries().stream().map(this::connectionTo).toList();
        }
        defaultNode = defaultNode == null ? snapshot.primaryFor(HashSlots.NONE) : defaultNode;
        return List.of(connectionTo(defaultNode));
    }

    int slotOf(Topic topic) {
        return isCluster() && topic.kind() == Topic.Kind.SHARD ? HashSlots.of(topic.bytes()) : HashSlots.NONE;
    }

    private boolean isCluster() {
        return topology.asCluster() != null;
    }

    private SubscriberConnection connectionTo(Node node) {
        return connections.computeIfAbsent(node, same -> new SubscriberConnection(this, loop, node, options));
    }

    /**
     * Has a subscriber ask again for what it lacks, unless that cannot help.
     *
     * @param why null if the server has dropped a shard channel, as it does when the slot moves
     */
    boolean retryAfter(@Nullable Throwable why, Subscriber subscriber) {
        boolean passing = why instanceof ServerException refused
                ? ServerErrors.isTemporary(refused.error()) || (isCluster() && ServerErrors.isRedirect(refused.error()))
                : why != null || isCluster();
        if (passing) {
            lastFailure = why;
            topology.refreshSoon();
        }
        reconcileSoon(subscriber);
        return passing;
    }

    private void reconcileSoon(Subscriber subscriber) {
        if (!disconnected) {
            toReconcile.add(subscriber);
            retry.ringBy(loop.now() + RetryPolicy.LONGEST_PAUSE);
        }
    }

    private void reconcile() {
        List<Subscriber> due = List.copyOf(toReconcile);
        toReconcile.clear();
        due.forEach(Subscriber::reconcile);
    }

    private void timeOutAdditions() {
        var late = new Failure(ErrorCode.TIMEOUT, "the server did not confirm it in time", lastFailure);
        for (Subscriber subscriber : List.copyOf(subscribers)) {
            deadlines.ringBy(subscriber.failAdditionsDueBy(loop.polledAt(), late));
        }
    }

    void onSubscriberConnected() {
        lastFailure = null;
        toReconcile.addAll(subscribers);
        loop.execute(this::reconcile);
    }

    void onSubscriberDisconnected(RedisException why) {
        lastFailure = why;
        topology.refreshSoon();
        if (!options.reconnect()) {
            disconnect(Failure.notReconnecting(why));
            List.copyOf(subscribers).forEach(subscriber -> subscriber.end(why));
        }
    }

    @Override
    public void onChanged() {
        if (defaultNode != null && !defaultNode.isConnected()) {
            defaultNode = null;
        }
        subscribers.forEach(this::reconcileSoon);
    }

    @Override
    public void onTick() {
        if (defaultNode != null && !defaultNode.isConnected()) {
            onChanged();
        }
    }

    @Override
    public void onRetired(Node node) {
        SubscriberConnection gone = connections.get(node);
        if (gone != null) {
            defaultNode = node.equals(defaultNode) ? null : defaultNode;
            gone.terminate(new Failure(ErrorCode.DISCONNECTED, "its node has left the cluster"));
            connections.remove(node);
            onChanged();
        }
    }

    @Override
    public void onPrimaryMoved(Node node) {
        SubscriberConnection toReplica = connections.get(node);
        if (toReplica != null) {
            toReplica.close(new Failure(ErrorCode.DISCONNECTED, "its server is a replica now"));
        }
    }

    @Override
    public boolean hasSubscriptions() {
        return !subscribers.isEmpty();
    }

    /** Every connection has been closed, so every registration is lost and only what the subscribers want is left. */
    @Override
    public void recover() {
        retry.cancel();
        deadlines.cancel();
        deadlines.ringBy(loop.now());
        List.copyOf(subscribers).forEach(Subscriber::recover);
        onChanged();
    }

    @Override
    public void refuse(Failure failure) {
        refusal = failure;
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
        List.copyOf(subscribers).forEach(subscriber -> {
            if (failure.code() == ErrorCode.CLOSED) {
                subscriber.mailbox.close();
            } else {
                subscriber.end(failure.cause());
            }
        });
    }

    private void disconnect(Failure failure) {
        refusal = failure;
        disconnected = true;
        retry.cancel();
        deadlines.cancel();
        toReconcile.clear();
        List.copyOf(subscribers).forEach(subscriber -> subscriber.failAdditionsDueBy(Long.MAX_VALUE, failure));
        connections.values().forEach(connection -> connection.terminate(failure));
    }
}
