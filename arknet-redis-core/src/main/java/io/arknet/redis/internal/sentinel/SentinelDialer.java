package io.arknet.redis.internal.sentinel;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.InvalidOptionException;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Dialer.Outcome;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.RoleQuery;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.OpenConnections;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Dials whichever server the sentinels name, and hands it over only if it says itself that it is a primary.
 *
 * <p>While a sentinel is about to promote a replica, writes {@linkplain FailoverHold wait} on all its connections.
 *
 * <p>When they name another, it closes every connection that it has made, at once: the old primary may be frozen, or
 * may go on accepting writes that will be thrown away. Their owners then do what they do after any loss.
 */
public final class SentinelDialer implements SentinelGroup.Observer, Recoverable {
    private final Loop loop;
    private final String endpoint;
    private final Protocol protocol;
    private final Duration connectTimeout;
    private final SentinelGroup group;
    private final Set<Attempt> attempts = new LinkedHashSet<>();
    private final OpenConnections connections = new OpenConnections();
    /** Those who may pause before their next attempt, for up to a second that a switch should not have to wait. Weak, because a pool may close. */
    private final Set<Outcome> pausing = Collections.newSetFromMap(new WeakHashMap<>());

    private @Nullable Runnable replicaWatcher;
    private @Nullable Address primary;
    private boolean unwatched;
    private boolean stopped;

    /** @param sentinelDialers for the sentinels themselves */
    public SentinelDialer(Loop loop, ConnectOptions target, ClientOptions options, DialerFactory sentinelDialers) {
        SentinelOptions sentinels = Objects.requireNonNull(target.sentinel());
        List<Address> listed = sentinels.targets(target).stream()
                .map(node -> new Address(node.host(), node.port()))
                .toList();
        this.loop = loop;
        this.endpoint = target.endpoint();
        this.protocol = target.protocol();
        this.connectTimeout = options.connectTimeout();
        this.group = new SentinelGroup(
                loop, sentinels.master(), listed, sentinels.clientOptions(options), sentinelDialers, this);
        loop.register(this);
    }

    /** Reads the sentinels' TLS files now, so that a bad one leaves no thread behind. */
    public static Function<IoThread, SentinelDialer> load(
            ConnectOptions target, ClientOptions options, SocketDialer.Resolver resolver) {
        SentinelOptions sentinels = Objects.requireNonNull(target.sentinel());
        ConnectOptions login = sentinels.targets(target).get(0);
        ClientOptions own = sentinels.clientOptions(options);
        try {
            Function<IoThread, DialerFactory> dialers = DialerFactory.load(login, own, resolver);
            return io -> new SentinelDialer(io, target, options, dialers.apply(io));
        } catch (InvalidOptionException e) {
            throw e.within("sentinel");
        }
    }

    /** A dialer for the primary, which reaches it with these options and TLS files. */
    public Dialer using(DialerFactory dialers) {
        return new Dialer() {
            @Override
            public void dial(long since, Outcome outcome) {
                pausing.remove(outcome);
                Attempt attempt = new Attempt(dialers, since, outcome);
                attempts.add(attempt);
                group.refreshIfStale();
                loop.execute(attempt::proceed);
            }

            @Override
            public void reset(Connection connection, Runnable whenClean) {
                dialers.to(Objects.requireNonNull(primary)).reset(connection, whenClean);
            }
        };
    }

    /** Ignores the sentinels from now on. Their sockets close with the IO thread. */
    public void stop() {
        stopped = true;
    }

    /** Has the sentinels asked for the replicas too, and runs this after any news. Call it before the first dial. */
    public void watchReplicas(Runnable watcher) {
        replicaWatcher = watcher;
        group.watchReplicas();
    }

    /** Null until a sentinel has named one. */
    public @Nullable Address primary() {
        return primary;
    }

    /** Empty unless they are watched. */
    public Map<Address, Health> replicas() {
        return group.replicas();
    }

    /** Why no replica is in sync, as part of a sentence. */
    public String whyNoReplica() {
        return group.replicas().isEmpty()
                ? Objects.requireNonNullElse(group.replicasRefusal(), "the sentinels list none")
                : "the sentinels see none that is up and linked to the primary";
    }

    /** Nothing is left of the attempts under way. Whoever made them dials again, and that asks the sentinels. */
    @Override
    public void recover() {
        group.recover();
        while (!attempts.isEmpty()) {
            attempts.iterator().next().fail(passing("An error on the IO thread ended the attempt.", null));
        }
    }

    @Override
    public void onHoldBegun() {
        connections.holdWrites(true);
    }

    @Override
    public void onNews() {
        if (stopped) {
            return;
        }
        if (!Objects.equals(primary, group.primary())) {
            primary = group.primary();
            Failure moved = new Failure(ErrorCode.DISCONNECTED, "the sentinels have made " + primary + " the primary");
            connections.closeAll(moved);
            List.copyOf(pausing).forEach(Outcome::onTargetMoved);
            pausing.clear();
        }
        // After the switch, so that nothing is released to the old primary.
        connections.holdWrites(group.hold().review());
        List.copyOf(attempts).forEach(Attempt::proceed);
        if (primary != null && unwatched != group.haveAllFailed()) {
            unwatched = !unwatched;
            logWatchState();
        }
        if (replicaWatcher != null) {
            replicaWatcher.run();
        }
    }

    /** Calls go on working without sentinels, so nothing else would show that a failover would be missed. */
    private void logWatchState() {
        if (unwatched) {
            Log.warn(
                    Log.CLIENT,
                    "Staying with " + primary + " until a sentinel answers. "
                            + group.failure().getMessage(),
                    null);
        } else {
            Log.info(Log.CLIENT, "A sentinel answers again for " + endpoint);
        }
    }

    /** One dial. If the primary moves meanwhile it starts again there, and ignores what becomes of the first try. */
    private final class Attempt {
        private final DialerFactory dialers;
        private final long since;
        private final long deadline;
        private final Outcome outcome;
        private final Alarm unanswered = new Alarm(loop, () -> fail(group.failure()));
        private @Nullable Try current;

        Attempt(DialerFactory dialers, long since, Outcome outcome) {
            this.dialers = dialers;
            this.since = since;
            this.deadline = Deadlines.after(since, connectTimeout);
            this.outcome = outcome;
        }

        void proceed() {
            if (!attempts.contains(this)) {
                return;
            }
            Address address = primary;
            if (address == null || (current == null && group.isRefreshing())) {
                unanswered.ringBy(deadline);
                if (!group.isRefreshing() && group.haveAllFailed()) {
                    fail(group.failure());
                }
            } else if (current == null || !current.address.equals(address)) {
                unanswered.cancel();
                current = new Try(address);
                try {
                    dialers.to(address).dial(since, current);
                } catch (IllegalArgumentException e) {
                    fail(passing("The sentinels name a primary that is not an address.", e));
                }
            }
        }

        private void fail(RedisException failure) {
            pausing.add(outcome);
            end();
            outcome.onFailed(failure);
        }

        private void end() {
            unanswered.cancel();
            attempts.remove(this);
            current = null;
        }

        private final class Try implements Outcome {
            private final Address address;

            Try(Address address) {
                this.address = address;
            }

            @Override
            public void onReady(Connection connection, ServerInfo server) {
                connections.add(connection);
                RoleQuery.askUnlessKnown(
                        loop,
                        connection,
                        server,
                        protocol,
                        deadline,
                        role -> confirm(connection, server, role == Role.PRIMARY));
            }

            private void confirm(Connection connection, ServerInfo server, boolean isPrimary) {
                if (current == this && isPrimary && connection.isOpen()) {
                    end();
                    group.noteOutcome(true);
                    outcome.onReady(connection, new ServerInfo(server.name(), server.version(), Role.PRIMARY));
                    return;
                }
                connection.close(Failure.CANCELLED);
                onFailed(passing("It did not confirm that it is one; a failover may be under way.", null));
            }

            @Override
            public void onFailed(RedisException failure) {
                if (current != this) {
                    return;
                }
                group.noteOutcome(false);
                fail(Failure.introduced("The sentinels name " + address + " as the primary.", failure));
            }
        }
    }

    private static RedisException passing(String message, @Nullable Throwable cause) {
        return new RedisException(ErrorCode.CONNECTION_FAILED, false, message, cause);
    }
}
