package io.arknet.redis.internal.node;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.DirectSockets;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server, and a client's connections to it: one that all callers share, and one for each blocking command. It opens
 * none until it is started. For the IO thread, except where a method says otherwise.
 *
 * <p>A node that is watched closely is in doubt while a reply is late. Nothing more is written to it meanwhile, so that
 * the calls which wait for it can still go to its successor.
 */
public final class Node implements ReconnectingConnection.Observer {
    /** Fails an unwritten request that should be routed again. No caller sees it. */
    public static final Failure RECALLED = new Failure(ErrorCode.DISCONNECTED, "it was taken back");

    /** A node in doubt may only be running a slow command, so it is reported as unreachable only after this silence. */
    private static final long REPORTED_SILENCE = TimeUnit.SECONDS.toNanos(2);

    private static final long REST = TimeUnit.SECONDS.toNanos(1);

    private final NodeSetup setup;
    private final Loop loop;
    private final String endpoint;
    private final @Nullable Address address;
    private final @Nullable Function<DialerFactory, Dialer> locator;
    private final OpenConnections connections = new OpenConnections();
    private final Dialer dialer;
    private final SendQueue sharedSendQueue;
    private final SendQueue blockingSendQueue;
    private final Budget parked;
    private final ReconnectingConnection shared;
    private final BlockingConnections blocking;
    private volatile @Nullable Connection connection;
    private volatile @Nullable DirectSockets direct;
    private volatile ServerInfo server = ServerInfo.UNKNOWN;
    private volatile boolean inDoubt;
    private @Nullable RedisException failure;
    private long restsUntil;
    private boolean started;
    private boolean primary;
    private boolean readsAllowed;
    private boolean wentSilent;
    private boolean peerSeemsDead;

    /** @throws IllegalArgumentException if the host is not a name or an IP address */
    public Node(NodeSetup setup, Address address) {
        this(setup, address.toString(), address, null);
    }

    /** A primary without an address of its own: the locator's dialers find it anew for each connection. */
    public Node(NodeSetup setup, String endpoint, Function<DialerFactory, Dialer> locator) {
        this(setup, endpoint, null, locator);
    }

    private Node(
            NodeSetup setup,
            String endpoint,
            @Nullable Address address,
            @Nullable Function<DialerFactory, Dialer> locator) {
        this.setup = setup;
        this.loop = setup.loop();
        this.endpoint = endpoint;
        this.address = address;
        this.locator = locator;
        dialer = dialer(setup.dialers());
        parked = new Budget(setup.options(), setup.queueSpace());
        blockingSendQueue = new SendQueue(loop, setup.options(), setup.queueSpace(), null);
        sharedSendQueue = new SendQueue(loop, setup.options(), setup.queueSpace(), blockingSendQueue);
        shared = new ReconnectingConnection(loop, dialer, sharedSendQueue, endpoint, this);
        blocking = new BlockingConnections(loop, dialer, blockingSendQueue, shared::expectedRole);
    }

    /** Begins to connect. Does nothing the second time. */
    public void start(long since) {
        if (!started) {
            blockingSendQueue.attach(blocking);
            shared.dial(since);
            started = true;
        }
    }

    /** What messages call it. For any thread. */
    public String endpoint() {
        return endpoint;
    }

    /** Every node has one, except a single shard's primary. For any thread. */
    public Address address() {
        return requireNonNull(address);
    }

    /** For further connections to it, which are closed when it is replaced. For any thread. */
    public Dialer dialer() {
        return dialer;
    }

    /** As {@link #dialer()}, with other options or TLS files. */
    public Dialer dialer(DialerFactory dialers) {
        return locator == null ? connections.tracking(dialers.to(address())) : locator.apply(dialers);
    }

    /** Takes every request, and passes the blocking ones on in their turn. For any thread. */
    public SendQueue sendQueue() {
        return sharedSendQueue;
    }

    /** As {@link DirectSockets#run}. For the request's own thread. */
    public boolean runDirectly(Request<?> request) {
        DirectSockets sockets = direct;
        return sockets != null && sockets.run(request);
    }

    /** Counts the calls that a router holds back for its slots. */
    public Budget parked() {
        return parked;
    }

    /** For any thread. */
    public Stream<Budget> budgets() {
        return Stream.concat(
                Stream.of(sharedSendQueue.budget(), blockingSendQueue.budget(), parked),
                Stream.ofNullable(direct).map(DirectSockets::budget));
    }

    /** Whether no call is on its connections or in their send queues. */
    public boolean isIdle() {
        return sendQueues().allMatch(sendQueue -> sendQueue.budget().commands() == 0);
    }

    /** The shared connection, if there is one now. */
    public @Nullable Connection connection() {
        return connection;
    }

    /** What it said of itself when it was last connected. For any thread. */
    public ServerInfo server() {
        return server;
    }

    /** Whether it serves slots in the latest snapshot. */
    public boolean isPrimary() {
        return primary;
    }

    /** Only its topology calls this. */
    public void setPrimary(boolean primary) {
        this.primary = primary;
    }

    /** For any thread. */
    public boolean isConnected() {
        return connection != null;
    }

    /** For any thread. */
    public boolean isReachable() {
        return connection != null && !inDoubt;
    }

    /** Whether users are told that it is reachable. For any thread. */
    public boolean isReportedReachable() {
        return isReachable() || isHeardSince(loop.now() - REPORTED_SILENCE);
    }

    /** For any thread. */
    public boolean isHeardSince(long time) {
        Connection current = connection;
        return current != null && current.heardAt() > time;
    }

    /** Unlike being unreachable, this is not true of a node that is being dialled for the first time. */
    public boolean isFailing() {
        return failure != null || inDoubt;
    }

    /** Why the latest attempt to connect failed, if it did. */
    public @Nullable RedisException failure() {
        return failure;
    }

    /** Set once it has been unreachable for so long that nobody should wait for it. */
    public @Nullable Failure longOutage() {
        return sharedSendQueue.longOutage();
    }

    /** It has failed a read as a replica, so reads go elsewhere for a moment. */
    public void rest() {
        restsUntil = loop.now() + REST;
    }

    public boolean isResting() {
        return loop.now() < restsUntil;
    }

    /** For a cluster's replica. A primary, once demoted, would run scripts until their first write, not redirect them. */
    public void allowReads(boolean allowed) {
        if (readsAllowed != allowed) {
            readsAllowed = allowed;
            sendReadMode();
        }
    }

    private void sendReadMode() {
        if (connection == null) {
            return;
        }
        InternalRequest.send(connection, List.of(readsAllowed ? "READONLY" : "READWRITE"), reply -> {
            if (reply.isError() && readsAllowed) {
                String message = "read_from cannot use " + endpoint + ", which refused READONLY: " + reply.text();
                Log.warn(Log.CLIENT, message, null);
            }
        });
    }

    /** The server has said that it is a replica. */
    public void lookForPrimary() {
        shared.lookForPrimary();
    }

    /** Gives the unwritten requests back to be routed afresh. */
    public void recall() {
        sendQueues().forEach(sendQueue -> sendQueue.failUnwritten(RECALLED));
    }

    /** Fails all that is written to it, on any connection that its dialers have made. */
    public void sever(String reason) {
        connections.sever(new Failure(ErrorCode.DISCONNECTED, reason), endpoint);
    }

    /** An error on the IO thread has closed its connections, and may have come between any two steps. */
    public void recover() {
        onLate(inDoubt);
        start(loop.now());
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo info) {
        server = info;
        failure = null;
        connection = fresh;
        direct = fresh.allowDirectSockets(sharedSendQueue::isIdle);
        if (inDoubt) {
            onLate(false);
        }
        if (readsAllowed) {
            sendReadMode();
        }
        setup.listeners().forEach(listener -> listener.onConnected(this));
        if (wentSilent) {
            blocking.closeThoseUnknownTo(fresh, peerSeemsDead);
            wentSilent = peerSeemsDead = false;
        }
    }

    @Override
    public boolean wantsCloseWatch() {
        return setup.watchedClosely();
    }

    @Override
    public void onLate(boolean late) {
        inDoubt = late;
        sendQueues().forEach(sendQueue -> sendQueue.hold(late));
    }

    @Override
    public void onLost(RedisException why) {
        connection = null;
        if (direct != null) {
            direct.retire();
        }
        wentSilent |= why.code() == ErrorCode.TIMEOUT;
        onSuspect();
        setup.listeners().forEach(listener -> listener.onLost(this, why));
    }

    @Override
    public void onSuspect() {
        setup.listeners().forEach(listener -> listener.onSuspect(this));
    }

    @Override
    public void onRefused() {
        setup.listeners().forEach(listener -> listener.onRefused(this));
    }

    @Override
    public void onDemoted() {
        setup.listeners().forEach(listener -> listener.onDemoted(this));
    }

    @Override
    public void onDialFailed(RedisException why) {
        failure = why;
        setup.listeners().forEach(listener -> listener.onDialFailed(this, why));
    }

    @Override
    public void onPush(ReplyReader push) {
        setup.listeners().forEach(listener -> listener.onPush(this, push));
    }

    @Override
    public void onPeerSeemsDead() {
        peerSeemsDead = true;
    }

    private Stream<SendQueue> sendQueues() {
        return Stream.of(sharedSendQueue, blockingSendQueue);
    }

    /** Fails all later submissions. For any thread. */
    public void refuse(Failure why) {
        sharedSendQueue.refuse(why);
        blockingSendQueue.refuse(why);
    }

    /** Ends the commands that wait for data, present and future. */
    public void endBlocking(Failure why) {
        sendQueues().forEach(sendQueue -> sendQueue.failBlocked(why));
    }

    /** Reports when the accepted requests have finished. */
    public void drain(Failure why, Runnable whenIdle) {
        Runnable drainBlocking = () -> blockingSendQueue.drain(why, () -> blocking.whenUnused(whenIdle));
        sharedSendQueue.drain(why, () -> shared.afterDirectCalls(drainBlocking));
    }

    public void terminate(Failure why) {
        connection = null;
        shared.terminate(why);
        blocking.terminate(why);
    }
}
