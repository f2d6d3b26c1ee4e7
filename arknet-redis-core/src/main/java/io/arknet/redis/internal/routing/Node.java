package io.arknet.redis.internal.routing;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outbox;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import java.util.stream.Stream;

/** A client's connections to one server: one that all callers share, and one for each blocking command. */
public final class Node implements Link.Observer {
    private final Outbox sharedOutbox;
    private final Outbox blockingOutbox;
    private final Link link;
    private final BlockingConnections blocking;
    private final Link.Observer observer;
    private boolean wentSilent;
    private boolean peerSeemsDead;
    private volatile boolean connected;
    private volatile ServerInfo server = ServerInfo.UNKNOWN;

    public Node(
            Loop loop,
            Dialer dialer,
            String endpoint,
            ClientOptions options,
            QueueSpace space,
            Link.Observer observer) {
        this.observer = observer;
        blockingOutbox = new Outbox(loop, options, space, null);
        sharedOutbox = new Outbox(loop, options, space, blockingOutbox);
        link = new Link(loop, dialer, sharedOutbox, endpoint, this);
        blocking = new BlockingConnections(loop, dialer, blockingOutbox, link::expectedRole);
    }

    /** Begins to connect. Call it on the IO thread. */
    public void start(long since) {
        blockingOutbox.attach(blocking);
        link.dial(since);
    }

    /** Takes every request, and passes the blocking ones on to the other in their turn. */
    public Outbox outbox() {
        return sharedOutbox;
    }

    public List<Outbox> outboxes() {
        return List.of(sharedOutbox, blockingOutbox);
    }

    public boolean isConnected() {
        return connected;
    }

    public ServerInfo server() {
        return server;
    }

    public Stream<Budget> budgets() {
        return outboxes().stream().map(Outbox::budget);
    }

    @Override
    public void onConnected(Connection connection, ServerInfo info) {
        server = info;
        connected = true;
        observer.onConnected(connection, info);
        if (wentSilent) {
            blocking.closeThoseUnknownTo(connection, peerSeemsDead);
            wentSilent = peerSeemsDead = false;
        }
    }

    /** The server has said that it is a replica. */
    void lookForPrimary() {
        link.lookForPrimary();
    }

    @Override
    public void onDemoted() {
        observer.onDemoted();
    }

    @Override
    public void onLost(RedisException why) {
        connected = false;
        wentSilent |= why.code() == ErrorCode.TIMEOUT;
        observer.onSuspect();
        observer.onLost(why);
    }

    @Override
    public void onSuspect() {
        observer.onSuspect();
    }

    @Override
    public void onDialFailed(RedisException why) {
        observer.onDialFailed(why);
    }

    @Override
    public void onPush(ReplyReader push) {
        observer.onPush(push);
    }

    @Override
    public void onPeerSeemsDead() {
        peerSeemsDead = true;
    }

    /** Fails all later submissions. For any thread. */
    void refuse(Failure failure) {
        sharedOutbox.refuse(failure);
        blockingOutbox.refuse(failure);
    }

    /** Ends the commands that wait for data, present and future. */
    public void endBlocking(Failure failure) {
        outboxes().forEach(outbox -> outbox.failBlocked(failure));
    }

    /** Reports when the accepted requests have finished. */
    void drain(Failure failure, Runnable whenIdle) {
        sharedOutbox.drain(failure, () -> blockingOutbox.drain(failure, () -> blocking.whenNoneBusy(whenIdle)));
    }

    public void terminate(Failure failure) {
        connected = false;
        link.terminate(failure);
        blocking.terminate(failure);
    }
}
