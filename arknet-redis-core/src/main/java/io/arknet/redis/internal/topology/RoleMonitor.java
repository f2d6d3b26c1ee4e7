package io.arknet.redis.internal.topology;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.HelloQuery;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import java.time.Duration;
import java.util.List;

/**
 * Notices that the server has been demoted when no command says so: a replica answers reads, accepts {@code PUBLISH}
 * and keeps its subscribers. It asks the server for its role, and has the node look for the primary.
 *
 * <p>Under RESP2 it asks only for a client that uses pub/sub, because some proxies hang up on {@code HELLO}.
 */
public final class RoleMonitor implements TopologyListener, Recoverable {

    private final Loop loop;
    private final Protocol protocol;
    private final Duration interval;
    private final Node node;
    private final List<TopologyListener> listeners;
    private volatile boolean used;
    private volatile boolean published;

    private boolean asking;
    private long askedAt;
    private long nextLook;
    private boolean seenPrimary;
    private boolean demoted;

    RoleMonitor(Loop loop, Protocol protocol, ClientOptions options, Node node, List<TopologyListener> listeners) {
        this.loop = loop;
        this.protocol = protocol;
        this.interval = options.heartbeatInterval();
        this.node = node;
        this.listeners = listeners;
    }

    /** For any thread. */
    public void note(Request<?> request) {
        if (!used) {
            used = true;
        }
        for (int i = 0; i < request.size() && !published; i++) {
            if (request.command(i).is(Trait.PUBLISHES)) {
                published = true;
            }
        }
    }

    @Override
    public void onConnected(Node same) {
        askedAt = loop.now();
        if (node.server().role() == Role.PRIMARY) {
            onPrimary();
        }
    }

    @Override
    public void onDemoted(Node same) {
        demoted = true;
    }

    @Override
    public void recover() {
        asking = false;
    }

    @Override
    public void poll() {
        Connection asked = node.connection();
        if (asked == null || !asked.isOpen() || asking || !isDue()) {
            return;
        }
        used = published = false;
        askedAt = loop.now();
        asking = true;
        HelloQuery.askRole(loop, asked, protocol, Deadlines.NEVER, this::onRole);
    }

    private boolean isDue() {
        if (published || (demoted && seenPrimary && anySubscriptions())) {
            return loop.now() >= askedAt + Role.PROBE_INTERVAL;
        }
        return loop.now() >= Deadlines.after(askedAt, interval)
                && ((used && protocol == Protocol.RESP3) || anySubscriptions());
    }

    private boolean anySubscriptions() {
        return listeners.stream().anyMatch(TopologyListener::hasSubscriptions);
    }

    private void onRole(Role role) {
        asking = false;
        if (role == Role.PRIMARY) {
            onPrimary();
        } else if (role == Role.REPLICA && (seenPrimary || loop.now() >= nextLook)) {
            nextLook = loop.now() + Role.PROBE_INTERVAL_FOR_REPLICA;
            node.lookForPrimary();
        }
    }

    private void onPrimary() {
        seenPrimary = true;
        if (demoted) {
            demoted = false;
            listeners.forEach(listener -> listener.onPrimaryMoved(node));
        }
    }
}
