package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.RoleQuery;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.node.ReconnectingConnection;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.topology.SingleShardTopology;
import io.arknet.redis.internal.topology.TopologyListener;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The second shared connection of a Sentinel client whose {@code read_from} is not {@code primary}.
 *
 * <p>It redials only the primary, and only under {@code replica_preferred}, so that reads never wait for a search.
 * The search goes on beside that whenever it is not on a fit replica, and it moves to what the search finds. The
 * replica is chosen at random, so that many clients spread over them.
 */
public final class ReplicaReads
        implements RequestSink, Service, TopologyListener, ReconnectingConnection.Observer, Recoverable {
    private final Loop loop;
    private final SingleShardTopology topology;

    private final Protocol protocol;
    private final boolean mayUsePrimary;
    private final SendQueue sendQueue;
    private final ReconnectingConnection connection;
    /** The replicas whose failure has been logged since they last worked. */
    private final Set<Node> logged = new HashSet<>();
    /** Null while it is on the primary, or nowhere. */
    private @Nullable Node replica;

    private @Nullable Node arriving;
    private @Nullable Search search;
    private @Nullable String latestTrouble;
    /** False until it is dialling the primary, which it then keeps up with pauses of its own. */
    private boolean fallingBack;

    private boolean terminated;
    private volatile boolean closed;

    /** Set under {@code replica} while there is none. */
    private volatile @Nullable Failure lack;

    /** Make it before the topology starts. */
    public ReplicaReads(Loop loop, SingleShardTopology topology, ConnectOptions target, ClientOptions options) {
        this.loop = loop;
        this.topology = topology;
        topology.watchReplicas();
        protocol = target.protocol();
        mayUsePrimary = target.readFrom() == ReadFrom.REPLICA_PREFERRED;
        sendQueue = new SendQueue(loop, options);
        sendQueue.allowReordering();
        connection = new ReconnectingConnection(loop, topology.primary().dialer(), sendQueue, target.endpoint(), this);
        topology.addListener(this);
        loop.register(this);
    }

    @Override
    public void recover() {
        replica = null;
        arriving = null;
        fallingBack = false;
        search = null;
        reviewSoon();
    }

    @Override
    public Stream<Budget> budgets() {
        return Stream.of(sendQueue.budget());
    }

    @Override
    public void submit(Request<?> request) {
        Failure none = lack;
        if (none == null || closed || request.size() == 0) {
            sendQueue.submit(request);
        } else {
            request.fail(none);
        }
    }

    @Override
    public void onTick() {
        review();
    }

    @Override
    public void onRetired(Node gone) {
        logged.remove(gone);
    }

    private void review() {
        if (terminated) {
            return;
        }
        List<Node> inSync = topology.shard().replicas();

        if (search != null && !inSync.contains(search.candidate)) {
            search = null;
        }
        if (isOnReplica()) {
            lack = null; // One that was promoted may have been demoted again.
        }
        if (isOnFitReplica()) {
            return;
        }
        Node candidate = topology.shard()
                .readerFor(ReadFrom.REPLICA, ThreadLocalRandom.current().nextInt(), any -> true);
        if (search == null && candidate != null) {
            search = new Search(candidate);
            candidate.dialer().dial(loop.now(), search);
        }
        String whyNone = topology.whyNoReplica();
        if (mayUsePrimary) {
            if (!fallingBack || replica != null) {
                fallingBack = replica == null;
                connection.dial(loop.now());
            }
        } else if (whyNone != null && !isOnReplica() && (search == null || lack != null)) {
            String why = inSync.isEmpty() || latestTrouble == null ? whyNone : latestTrouble;
            Failure none = new Failure(
                    ErrorCode.NOT_CONNECTED,
                    "read_from is replica, and no replica is available (" + why
                            + "); restore one, or set read_from: replica_preferred");
            lack = none;
            sendQueue.pump(); // Takes in what has just been submitted.
            sendQueue.failUnwritten(none);
        }
    }

    /** In a task of its own, because it closes connections. */
    private void reviewSoon() {
        loop.executeUnlessStopped(this::review);
    }

    private boolean isOnReplica() {
        return replica != null && !topology.isPromoted(replica);
    }

    private boolean isOnFitReplica() {
        return replica != null
                && !replica.isResting()
                && topology.shard().replicas().contains(replica);
    }

    /** @param trouble a sentence */
    private void passOver(Node failed, String trouble) {
        failed.rest();
        latestTrouble = "The replica " + failed.endpoint() + " cannot be read from. " + trouble;
        if (logged.add(failed)) {
            Log.warn(Log.CLIENT, latestTrouble, null);
        }
        reviewSoon();
    }

    @Override
    public boolean wantsDial() {
        return mayUsePrimary && !isOnFitReplica();
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo server) {
        replica = arriving;
        fallingBack = replica == null;
        lack = null;
        Object place = replica == null ? "the primary" : replica.address();
        Log.debug(Log.CLIENT, "Reading from " + place);
    }

    @Override
    public void onLost(RedisException why) {
        if (replica != null && why.code() == ErrorCode.TIMEOUT) {
            passOver(replica, "It has gone silent.");
        }
        replica = null;
        reviewSoon();
    }

    @Override
    public void onRefused(ServerError refusal) {
        if (replica != null && isOnFitReplica()) {
            passOver(replica, "It answers " + refusal + ".");
        }
    }

    /** The client's other connection reports the primary's troubles. */
    @Override
    public void onDialFailed(RedisException why) {}

    @Override
    public void onPush(ReplyReader push) {}

    @Override
    public void refuse(Failure failure) {
        sendQueue.refuse(failure);
        closed = true;
    }

    @Override
    public void drain(Failure failure, Runnable whenIdle) {
        sendQueue.drain(failure, whenIdle);
    }

    @Override
    public void terminate(Failure failure) {
        terminated = true;
        connection.terminate(failure);
    }

    /** One attempt to connect to a replica, and to confirm that it serves reads. */
    private final class Search implements Dialer.Outcome {
        private final Node candidate;
        private final long deadline =
                Deadlines.after(loop.now(), sendQueue.options().connectTimeout());

        Search(Node candidate) {
            this.candidate = candidate;
        }

        @Override
        public void onReady(Connection found, ServerInfo server) {
            // One that has restarted as a primary may be empty.
            RoleQuery.askUnlessKnown(loop, found, server, protocol, deadline, role -> {
                if (role == Role.REPLICA) {
                    askIfServing(found, server);
                } else {
                    conclude(found, server, "It did not confirm that it is one.");
                }
            });
        }

        /** The handshake succeeds even on a server that is loading, or that serves nothing without its primary. */
        @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
        private void askIfServing(Connection found, ServerInfo server) {
            var ping = new InternalRequest("PING") {
                @Nullable
                String trouble = "It did not answer PING.";

                @Override
                public void accept(int index, ReplyReader reply) {
                    ServerError refusal = RetryPolicy.refusalIn(reply);
                    trouble = refusal == null ? null : "It answers " + refusal + ".";
                }
            };
            ping.whenComplete(Callbacks.internal(
                    (done, lost) -> loop.executeUnlessStopped(() -> conclude(found, server, ping.trouble))));
            ping.sendOn(found, deadline);
        }

        private void conclude(Connection found, ServerInfo server, @Nullable String trouble) {
            if (search == this && trouble == null && found.isOpen()) {
                search = null;
                logged.remove(candidate);
                arriving = candidate;
                connection.moveTo(found, server);
                arriving = null;
            } else {
                found.close(Failure.CANCELLED);
                fail(trouble == null ? "It closed the connection." : trouble);
            }
        }

        @Override
        public void onFailed(RedisException failure) {
            fail(String.valueOf(failure.getMessage()));
        }

        private void fail(String trouble) {
            if (search == this) {
                search = null;
                passOver(candidate, trouble);
            }
        }
    }
}
