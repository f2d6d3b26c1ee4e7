package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.RoleQuery;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Notices that the server has been demoted when no command says so: a replica answers reads, accepts {@code PUBLISH}
 * and keeps its subscribers. It asks the server for its role, and has the link look for the primary.
 *
 * <p>Under RESP2 it asks only for a client that uses pub/sub, because some proxies hang up on {@code HELLO}.
 */
final class RoleMonitor implements Recoverable {
    /** How often a server that has never been seen as a primary is given up for another look at its name. */
    private static final long REPLICA_INTERVAL = TimeUnit.SECONDS.toNanos(30);

    private final Loop loop;
    private final Protocol protocol;
    private final Duration interval;
    private final Node node;
    private final Service services;
    private volatile boolean used;
    private volatile boolean published;
    private @Nullable Connection connection;
    private @Nullable RoleQuery query;
    private long askedAt;
    private long nextLook;
    private boolean seenPrimary;
    private boolean demoted;

    RoleMonitor(Loop loop, Protocol protocol, ClientOptions options, Node node, Service services) {
        this.loop = loop;
        this.protocol = protocol;
        this.interval = options.heartbeatInterval();
        this.node = node;
        this.services = services;
    }

    /** For any thread. */
    void note(Request<?> request) {
        if (!used) {
            used = true;
        }
        for (int i = 0; i < request.size() && !published; i++) {
            if (request.command(i).is(Trait.PUBLISHES)) {
                published = true;
            }
        }
    }

    void onConnected(Connection fresh, Role role) {
        connection = fresh;
        askedAt = loop.now();
        if (role == Role.PRIMARY) {
            onPrimary();
        }
    }

    void onDemoted() {
        demoted = true;
    }

    @Override
    public void recover() {
        query = null;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    public void poll() {
        Connection asked = connection;
        if (asked == null || !asked.isOpen() || (query != null && !query.isDone()) || !isDue()) {
            return;
        }
        used = published = false;
        askedAt = loop.now();
        RoleQuery sent = new RoleQuery(protocol);
        query = sent;
        sent.whenComplete(Callbacks.internal((done, lost) -> loop.executeUnlessStopped(() -> onRole(sent.role()))));
        sent.sendOn(asked, Deadlines.NEVER);
    }

    private boolean isDue() {
        if (published || (demoted && seenPrimary && services.hasSubscriptions())) {
            return loop.now() >= askedAt + Role.PROBE_INTERVAL;
        }
        return loop.now() >= Deadlines.after(askedAt, interval)
                && ((used && protocol == Protocol.RESP3) || services.hasSubscriptions());
    }

    private void onRole(Role role) {
        if (role == Role.PRIMARY) {
            onPrimary();
        } else if (role == Role.REPLICA && (seenPrimary || loop.now() >= nextLook)) {
            nextLook = loop.now() + REPLICA_INTERVAL;
            node.lookForPrimary();
        }
    }

    private void onPrimary() {
        seenPrimary = true;
        if (demoted) {
            demoted = false;
            services.onPrimaryMoved();
        }
    }
}
