package io.arknet.redis.internal.sentinel;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outbox;
import io.arknet.redis.internal.connection.Refusal;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.node.ReconnectingConnection;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.routing.Service;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The second shared connection of a client whose {@code read_from} is not {@code primary}.
 *
 * <p>Its link dials only the primary, and only under {@code replica_preferred}, so that reads never wait for a search.
 * The search goes on beside that whenever the link is not on a fit replica, and the link moves to what it finds.
 */
public final class ReplicaReads implements RequestSink, Service, ReconnectingConnection.Observer, Recoverable {
    private final IoThread io;
    private final SentinelDialer sentinels;
    private final boolean mayUsePrimary;
    private final Outbox outbox;
    private final ReconnectingConnection link;
    private final ReplicaFinder finder;

    /** Null while the link is on the primary, or nowhere. */
    private ReplicaFinder.@Nullable Found replica;

    private ReplicaFinder.@Nullable Found arriving;

    /** False until the link is dialling the primary, which it then keeps up with pauses of its own. */
    private boolean fallingBack;

    private boolean terminated;
    private volatile boolean closed;

    /** Set under {@code replica} while there is none. */
    private volatile @Nullable Failure lack;

    /** Make it before the dialer is first used. */
    public ReplicaReads(
            IoThread io,
            SentinelDialer sentinels,
            DialerFactory dialers,
            ConnectOptions target,
            ClientOptions options) {
        this.io = io;
        this.sentinels = sentinels;
        mayUsePrimary = target.readFrom() == ReadFrom.REPLICA_PREFERRED;
        outbox = new Outbox(io, options);
        outbox.allowReordering();
        link = new ReconnectingConnection(io, sentinels.using(dialers), outbox, target.endpoint(), this);
        finder = new ReplicaFinder(io, sentinels, dialers, options.connectTimeout(), this::moveTo, this::reviewSoon);
        sentinels.watchReplicas(this::review);
        io.register(this);
    }

    @Override
    public void recover() {
        replica = null;
        arriving = null;
        fallingBack = false;
        finder.recover();
        reviewSoon();
    }

    @Override
    public Stream<Budget> budgets() {
        return Stream.of(outbox.budget());
    }

    @Override
    public void submit(Request<?> request) {
        Failure none = lack;
        if (none == null || closed || request.size() == 0) {
            outbox.submit(request);
        } else {
            request.fail(none);
        }
    }

    private void review() {
        if (terminated) {
            return;
        }
        finder.dropTheDead();
        if (isOnReplica()) {
            lack = null; // One that was promoted may have been demoted again.
        }
        if (isOnFitReplica()) {
            return;
        }
        boolean searching = finder.search();
        if (mayUsePrimary) {
            if (!fallingBack || replica != null) {
                fallingBack = replica == null;
                link.dial(io.now());
            }
        } else if (sentinels.group().primary() != null && !isOnReplica() && (!searching || lack != null)) {
            Failure none = new Failure(
                    ErrorCode.NOT_CONNECTED,
                    "read_from is replica, and no replica is available (" + finder.whyNone()
                            + "); restore one, or set read_from: replica_preferred");
            lack = none;
            outbox.pump(); // Takes in what has just been submitted.
            outbox.failUnwritten(none);
        }
    }

    /** In a task of its own, because it closes connections. */
    private void reviewSoon() {
        io.execute(this::review);
    }

    private boolean isOnReplica() {
        return replica != null && !replica.address().equals(sentinels.group().primary());
    }

    private boolean isOnFitReplica() {
        return replica != null && finder.isFit(replica.address());
    }

    private void moveTo(ReplicaFinder.Found found) {
        arriving = found;
        link.moveTo(found.connection(), found.server());
        arriving = null;
    }

    @Override
    public boolean wantsDial() {
        return mayUsePrimary && !isOnFitReplica();
    }

    @Override
    public void onConnected(Connection connection, ServerInfo server) {
        replica = arriving;
        fallingBack = replica == null;
        lack = null;
        Object place = replica == null ? "the primary" : replica.address();
        Log.debug(Log.CLIENT, "Reading from " + place);
    }

    @Override
    public void onLost(RedisException why) {
        if (replica != null && why.code() == ErrorCode.TIMEOUT) {
            finder.passOver(replica.address(), "It has gone silent.");
        }
        replica = null;
        reviewSoon();
    }

    @Override
    public void onRefused(Refusal refusal) {
        if (replica != null && isOnFitReplica()) {
            finder.passOver(replica.address(), "It answers " + refusal + ".");
            reviewSoon();
        }
    }

    /** The client's other connection reports the primary's troubles. */
    @Override
    public void onDialFailed(RedisException why) {}

    @Override
    public void onPush(ReplyReader push) {}

    @Override
    public void refuse(Failure failure) {
        outbox.refuse(failure);
        closed = true;
    }

    @Override
    public void drain(Failure failure, Runnable whenIdle) {
        outbox.drain(failure, whenIdle);
    }

    @Override
    public void terminate(Failure failure) {
        terminated = true;
        link.terminate(failure);
    }
}
