package io.arknet.redis.internal.discovery;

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
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.RoleCheck;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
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
 * Dials whichever server its {@link ShardSource} names, and hands it over only if it says itself that it is a primary.
 *
 * <p>While a sentinel is about to promote a replica, writes {@linkplain FailoverHold wait} on all its connections.
 *
 * <p>When another is named, it closes every connection that it has made, at once: the old primary may be frozen, or
 * may go on accepting writes that will be thrown away. Their owners then do what they do after any loss.
 */
public final class PrimaryDialer implements ShardSource.Observer, Recoverable {
    private final Loop loop;

    private final Protocol protocol;
    private final Duration connectTimeout;
    private final ShardSource source;
    private final Set<Attempt> attempts = new LinkedHashSet<>();
    private final OpenConnections connections = new OpenConnections();
    /** Those who may pause before their next attempt, for up to a second that a switch should not have to wait. Weak, because a pool may close. */
    private final Set<Outcome> pausing = Collections.newSetFromMap(new WeakHashMap<>());

    private @Nullable Runnable replicaWatcher;
    private @Nullable Address primary;

    private boolean stopped;

    /** @param dialers for the servers that are asked: the sentinels, or else the listed servers */
    public PrimaryDialer(Loop loop, ConnectOptions target, ClientOptions options, DialerFactory dialers) {
        SentinelOptions sentinels = target.sentinel();
        List<Address> listed = (sentinels == null ? target.servers() : sentinels.nodes())
                .stream().map(Address::parse).toList();
        this.loop = loop;
        this.protocol = target.protocol();
        this.connectTimeout = options.connectTimeout();
        this.source = sentinels == null
                ? new ServerList(loop, listed, protocol, options, dialers, this)
                : new SentinelGroup(loop, sentinels.master(), listed, sentinels.clientOptions(options), dialers, this);
        loop.register(this);
    }

    /** Reads the sentinels' TLS files now, so that a bad one leaves no thread behind. */
    public static Function<IoThread, DialerFactory> loadSentinelDialers(
            ConnectOptions target, ClientOptions options, SocketDialer.Resolver resolver) {
        SentinelOptions sentinels = Objects.requireNonNull(target.sentinel());
        ClientOptions own = sentinels.clientOptions(options);
        try {
            return DialerFactory.load(sentinels.targets(target).get(0), own, resolver);
        } catch (InvalidOptionException e) {
            throw e.within("sentinel");
        }
    }

    /** A dialer for the primary, which reaches it with these options and TLS files. */
    public Dialer using(DialerFactory dialers) {
        return new Dialer() {
            private @Nullable Address latestAddress;
            private @Nullable Dialer latest;

            /** One for all connections to an address, which then share their control connection and new logins. */
            private Dialer to(Address address) {
                if (latest == null || !address.equals(latestAddress)) {
                    latest = dialers.to(address);
                    latestAddress = address;
                }
                return latest;
            }

            @Override
            public void dial(long since, Outcome outcome) {
                pausing.remove(outcome);
                Attempt attempt = new Attempt(this::to, since, outcome);
                attempts.add(attempt);
                source.refreshIfStale();
                loop.execute(attempt::proceed);
            }

            @Override
            public void reset(Connection connection, Runnable whenClean) {
                to(Objects.requireNonNull(primary)).reset(connection, whenClean);
            }
        };
    }

    /** Ignores its source from now on, whose sockets close with the IO thread. */
    public void stop() {
        stopped = true;
    }

    @Override
    public boolean isStopped() {
        return stopped;
    }

    /** Has its source look for the replicas too, and runs this after any news. Call it before the first dial. */
    public void watchReplicas(Runnable watcher) {
        replicaWatcher = watcher;
        source.watchReplicas();
    }

    /** Empty unless they are watched. */
    public Map<Address, Health> replicas() {
        return source.replicas();
    }

    /** Why no replica is in sync, as part of a sentence. */
    public String whyNoReplica() {
        return source.whyNoReplica();
    }

    /** Nothing is left of the attempts under way. Whoever made them dials again, and that asks the source. */
    @Override
    public void recover() {
        source.recover();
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
        if (!Objects.equals(primary, source.primary())) {
            primary = source.primary();
            Failure moved = new Failure(
                    ErrorCode.DISCONNECTED, "the " + source.name() + " have made " + primary + " the primary");
            connections.closeAll(moved);
            List.copyOf(pausing).forEach(Outcome::onTargetMoved);
            pausing.clear();
        }
        // After the switch, so that nothing is released to the old primary.
        connections.holdWrites(source.holdsWrites());
        List.copyOf(attempts).forEach(Attempt::proceed);

        if (replicaWatcher != null) {
            replicaWatcher.run();
        }
    }

    /** One dial. If the primary moves meanwhile it starts again there, and ignores what becomes of the first try. */
    private final class Attempt {
        private final DialerFactory dialers;
        private final long since;
        private final long deadline;
        private final Outcome outcome;
        private final Alarm unanswered = new Alarm(loop, () -> fail(source.failure()));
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
            if (address == null || (current == null && source.isRefreshing())) {
                unanswered.ringBy(deadline);
                if (!source.isRefreshing() && source.haveAllFailed()) {
                    fail(source.failure());
                }
            } else if (current == null || !current.address.equals(address)) {
                unanswered.cancel();
                current = new Try(address);
                try {
                    dialers.to(address).dial(since, new RoleCheck(loop, Role.PRIMARY, protocol, deadline, current));
                } catch (IllegalArgumentException e) {
                    fail(passing("The " + source.name() + " name a primary that is not an address.", e));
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
                if (current != this) {
                    connection.close(Failure.CANCELLED);
                    return;
                }
                end();
                connections.add(connection);
                source.noteOutcome(true);
                outcome.onReady(connection, server);
            }

            @Override
            public void onFailed(RedisException failure) {
                if (current != this) {
                    return;
                }
                source.noteOutcome(false);
                fail(Failure.introduced("The " + source.name() + " name " + address + " as the primary.", failure));
            }
        }
    }

    private static RedisException passing(String message, @Nullable Throwable cause) {
        return new RedisException(ErrorCode.CONNECTION_FAILED, false, message, cause);
    }
}
