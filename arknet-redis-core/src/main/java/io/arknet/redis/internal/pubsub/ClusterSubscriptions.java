package io.arknet.redis.internal.pubsub;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Subscription;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.Topology;
import io.arknet.redis.internal.topology.TopologyListener;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A cluster client's subscriptions: each node's own {@link Subscriptions}, and {@link Follower}s that move among them. */
public final class ClusterSubscriptions implements Subscribing, TopologyListener, Recoverable {
    private static final long RETRY_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    final IoThread io;
    final Topology topology;
    final ClientOptions options;
    final String endpoint;
    private final Listeners listeners;
    private final Map<Node, Subscriptions> nodes = new HashMap<>();
    private final Set<Follower> followers = new LinkedHashSet<>();
    private final Set<Follower> unsettled = new LinkedHashSet<>();
    private final Alarm review;
    private volatile @Nullable Failure refusal;

    public ClusterSubscriptions(IoThread io, Topology topology, String endpoint, ClientOptions options) {
        this.io = io;
        this.topology = topology;
        this.endpoint = endpoint;
        this.options = options;
        this.listeners = new Listeners(io);
        this.review = new Alarm(io, this::review);
        io.register(this);
    }

    @Override
    public Listeners listeners() {
        return listeners;
    }

    @Override
    public Request<Subscription> request(List<Topic> topics, Mailbox<?, ?> mailbox) {
        return new Follower(this, topics, mailbox).request;
    }

    @Override
    public void submit(Request<?> request) {
        Follower follower = ((Follower.Joining) request).follower();
        io.executeUnlessStopped(() -> {
            if (refusal == null && !request.isSettled()) {
                try {
                    followers.add(follower);
                    follower.takeSeats();
                } catch (Throwable thrown) {
                    IoThread.noteError(thrown, request);
                    throw thrown;
                }
            } else {
                failIfRefused(request);
            }
        });
        // Also here, because a loop that is just stopping can take a task and never run it.
        failIfRefused(request);
    }

    private void failIfRefused(Request<?> request) {
        Failure refused = refusal;
        if (refused != null) {
            request.abandon(refused);
        }
    }

    Subscriptions on(Node member) {
        return nodes.computeIfAbsent(
                member,
                same -> new Subscriptions(io, member.dialer(), member.address().toString(), options));
    }

    /** Has it look for its seats again, after a pause. */
    void retry(Follower follower) {
        if (refusal == null) {
            unsettled.add(follower);
            review.ringBy(io.now() + RETRY_PAUSE);
        }
    }

    void forget(Follower follower) {
        followers.remove(follower);
        unsettled.remove(follower);
    }

    private void review() {
        List<Follower> due = List.copyOf(unsettled);
        unsettled.clear();
        due.forEach(Follower::takeSeats);
    }

    @Override
    public void recover() {
        review.cancel();
        List.copyOf(followers).forEach(Follower::recover);
    }

    @Override
    public void onChanged() {
        followers.forEach(this::retry);
    }

    @Override
    public void onTick() {
        if (!nodes.keySet().stream().allMatch(Node::isConnected)) {
            onChanged();
        }
    }

    @Override
    public void onRetired(Node member) {
        Subscriptions gone = nodes.remove(member);
        if (gone != null) {
            gone.terminate(new Failure(ErrorCode.DISCONNECTED, "its node has left the cluster"));
        }
    }

    @Override
    public void refuse(Failure failure) {
        refusal = failure;
    }

    @Override
    public void drain(Failure failure, Runnable whenIdle) {
        disconnect(failure);
        listeners.whenIdle(whenIdle);
    }

    @Override
    public void terminate(Failure failure) {
        disconnect(failure);
        followers.forEach(follower -> follower.mailbox.close());
        followers.clear();
    }

    private void disconnect(Failure failure) {
        refusal = failure;
        review.cancel();
        unsettled.clear();
        List.copyOf(followers).forEach(follower -> follower.request.fail(failure));
        nodes.values().forEach(node -> node.terminate(failure));
    }
}
