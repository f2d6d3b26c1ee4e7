package io.arknet.redis.internal.topology;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Backoff;
import io.arknet.redis.internal.node.Node;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the slot map, one refresh at a time. It asks a node that is connected anyway. If there is none, or the last
 * one gave no map, it also dials the configured nodes, whose names may lead to a cluster that has moved altogether.
 */
final class TopologyRefresher {

    private static final long SHORTEST_INTERVAL = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long one node may keep the others from being asked. */
    private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(500);

    private final Loop loop;
    private final ClientOptions options;
    private final long interval;
    private final ClusterTopology topology;
    private final List<Seed> seeds;
    private final Alarm next;
    private final Backoff backoff = new Backoff();
    private long lastStart;

    /** Counts the maps received, so that an answer to a question from before the last can be ignored. */
    private int generation;

    private boolean asking;
    private boolean askAgain;
    private boolean stopped;

    TopologyRefresher(
            Loop loop, ClusterOptions cluster, ClientOptions options, DialerFactory dialers, ClusterTopology topology) {
        this.loop = loop;
        this.options = options;
        this.topology = topology;
        this.interval = cluster.refreshInterval().toNanos();
        this.next = new Alarm(loop, this::refresh);
        this.seeds = cluster.nodes().stream()
                .map(Address::parse)
                .map(address -> new Seed(address, dialers.to(address)))
                .toList();
    }

    void refreshSoon() {
        if (asking) {
            askAgain = true;
        } else if (!stopped) {
            next.ringBy(lastStart + SHORTEST_INTERVAL);
        }
    }

    void stop() {
        stopped = true;
        next.cancel();
    }

    /** Its connections and dials are gone, and the tasks that would have said so may be too. */
    void recover() {
        seeds.forEach(seed -> seed.busy = false);
        forgetFailures();
        generation++;
        asking = false;
        next.cancel();
        refreshSoon();
    }

    void refresh() {
        boolean unanswered = asking;
        asking = true;
        askAgain = false;
        lastStart = loop.now();
        next.ringBy(lastStart + PATIENCE + (unanswered ? backoff.next() : 0));
        Node informant = topology.informant();
        if (informant != null) {
            ask(requireNonNull(informant.connection()), informant.address(), Deadlines.NEVER, failure -> {});
        }
        if (informant == null || unanswered) {
            seeds.forEach(Seed::dial);
        }
    }

    /** Reports null for success, in a task of its own as the map does: both close connections. */
    private void ask(Connection connection, Address asked, long deadline, Consumer<@Nullable RedisException> outcome) {
        int askedIn = generation;
        var question = new SingleRequest<>(CommandSpec.raw("CLUSTER", "SLOTS"), asked.toString());
        Callbacks.whenDone(question, (reply, failure) -> {
            if (!stopped) {
                loop.execute(
                        () -> outcome.accept(failure == null ? take(reply, asked, askedIn) : (RedisException) failure));
            }
        });
        question.sendOn(connection, deadline);
    }

    private @Nullable RedisException take(Reply reply, Address asked, int askedIn) {
        if (stopped || askedIn != generation) {
            return null;
        }
        if (reply instanceof Reply.ErrorReply error) {
            return refused(asked, error.message());
        }
        List<SlotRange> map;
        try {
            map = SlotRange.allIn(reply, asked.host());
            if (map.isEmpty()) {
                String message = asked + " knows of no assigned slot; create the cluster, or let this node join it.";
                return new RedisException(ErrorCode.CONNECTION_FAILED, false, message, null);
            }
            topology.onMap(map);
        } catch (RuntimeException e) {
            String message = asked + " answered CLUSTER SLOTS with something other than slots and addresses.";
            return new HandshakeException(HandshakeException.Reason.CLUSTER, message, e);
        }
        generation++;
        forgetFailures();
        asking = false;
        backoff.reset();
        next.cancel();
        // Jittered, so that clients which started together do not ask together.
        next.ringBy(Deadlines.after(
                loop.now(), interval - ThreadLocalRandom.current().nextLong(interval / 5 + 1)));
        if (askAgain) {
            refreshSoon();
        }
        return null;
    }

    /** So that a seed which is slow to answer next time is not taken to have failed again. */
    private void forgetFailures() {
        seeds.forEach(seed -> seed.failure = null);
    }

    private static RedisException refused(Address asked, String error) {
        String said = asked + " answered CLUSTER SLOTS with \"" + ServerErrors.withoutArguments(error) + "\"; ";
        ServerError kind = ServerError.of(error);
        if (kind.means(ServerError.Meaning.TEMPORARY)) {
            return new RedisException(ErrorCode.CONNECTION_FAILED, false, said + "try again shortly.", null);
        }
        if (kind.means(ServerError.Meaning.BAD_LOGIN)) {
            return new HandshakeException(HandshakeException.Reason.LOGIN, said + "check username and password.", null);
        }
        String cure = kind == ServerError.NOPERM
                ? "give the user +cluster|slots."
                : "if it is a single server, set host and port instead of cluster.nodes; for a proxy that calls itself a cluster, set discover_cluster: false too.";
        return new HandshakeException(HandshakeException.Reason.CLUSTER, said + cure, null);
    }

    /** A configured node. Its connection lasts for one question. */
    private final class Seed implements Dialer.Outcome {
        private final Address address;
        private final Dialer dialer;
        private boolean busy;
        private @Nullable RedisException failure;

        Seed(Address address, Dialer dialer) {
            this.address = address;
            this.dialer = dialer;
        }

        void dial() {
            if (!busy) {
                busy = true;
                dialer.dial(loop.now(), this);
            }
        }

        @Override
        public void onReady(Connection connection, ServerInfo server) {
            Consumer<@Nullable RedisException> end = why -> {
                connection.close(Failure.CANCELLED);
                end(why);
            };
            if (asking && !stopped) {
                ask(connection, address, Deadlines.after(loop.now(), options.connectTimeout()), end);
            } else {
                end.accept(null);
            }
        }

        @Override
        public void onFailed(RedisException why) {
            end(why);
        }

        /** Once all have failed, a definite refusal is the failure to report, if there is one. */
        private void end(@Nullable RedisException why) {
            busy = false;
            failure = asking ? why : null;
            if (asking && !stopped && seeds.stream().allMatch(seed -> seed.failure != null)) {
                RedisException telling = seeds.stream()
                        .map(seed -> requireNonNull(seed.failure))
                        .max(Comparator.comparing(HandshakeException.class::isInstance))
                        .orElseThrow();
                forgetFailures();
                topology.onNoMap(telling);
            }
        }
    }
}
