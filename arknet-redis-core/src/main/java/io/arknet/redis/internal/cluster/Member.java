package io.arknet.redis.internal.cluster;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Errand;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.routing.Link;
import io.arknet.redis.internal.routing.Node;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node of a cluster: its connections, its part in the slot map, and whether it answers.
 *
 * <p>A cluster can replace a frozen primary well within {@code command_timeout}, so waiting for that is too slow. Each
 * node gets a {@code PING} every other tick, and is in doubt from the next tick on, for as long as it sends
 * nothing at all: a busy node may take long to reach the {@code PING}. Nothing more is
 * written to it meanwhile, so that the calls which wait for it can still go to its successor.
 */
public final class Member implements Link.Observer {
    /** A node in doubt may only be running a slow command, so it is reported as unreachable only after this silence. */
    private static final long REPORTED_SILENCE = TimeUnit.SECONDS.toNanos(2);

    private final Loop loop;
    private final Address address;
    private final NodeDialer dialer;
    private final Node node;
    private final Topology.Observer observer;
    private volatile @Nullable Connection connection;
    private @Nullable Errand ping;
    private boolean pingIsDue;
    private long lastTick;
    private boolean started;
    private volatile boolean inDoubt;
    private boolean readsAllowed;
    private @Nullable RedisException failure;

    // Its part in the map, which the topology keeps.
    List<ClusterStatus.SlotRange> slots = List.of();
    List<Member> replicas = List.of();
    /** It has lost all its slots, and has not been heard from since. */
    boolean deposed;
    /** When a map or a redirect last named it. */
    long namedAt;

    /** Until when reads prefer another node, because it has refused one as a replica. */
    long restsUntil;

    /** What waits at the {@link Gates} for its slots. */
    final Budget parked;

    Member(
            Loop loop,
            Address address,
            Dialer direct,
            ClientOptions options,
            QueueSpace space,
            Topology.Observer observer) {
        this.loop = loop;
        this.address = address;
        this.parked = new Budget(options, space);
        this.dialer = new NodeDialer(direct);
        this.observer = observer;
        this.node = new Node(loop, dialer, address.toString(), options, space, this);
    }

    public Address address() {
        return address;
    }

    /** For further connections to it, which are closed when it is given up. */
    public Dialer dialer() {
        return dialer;
    }

    public boolean isPrimary() {
        return !slots.isEmpty();
    }

    public boolean isConnected() {
        return node.isConnected();
    }

    /** For any thread. */
    public boolean isReachable() {
        return node.isConnected() && !inDoubt;
    }

    /** Whether users are told that it is reachable. For any thread. */
    boolean isReportedReachable() {
        Connection current = connection;
        return node.isConnected()
                && (!inDoubt || (current != null && loop.now() - current.heardAt() < REPORTED_SILENCE));
    }

    /** Unlike being unreachable, this is not true of a node that is being dialled for the first time. */
    boolean isFailing() {
        return failure != null || inDoubt;
    }

    BitSet slotSet() {
        BitSet set = new BitSet();
        slots.forEach(range -> set.set(range.first(), range.last() + 1));
        return set;
    }

    Stream<Budget> budgets() {
        return Stream.concat(node.budgets(), Stream.of(parked));
    }

    Node node() {
        return node;
    }

    @Nullable
    Connection connection() {
        return connection;
    }

    /** Set once it has been unreachable for so long that nobody should wait for it. */
    public @Nullable Failure longOutage() {
        return node.outbox().longOutage();
    }

    /** Why the latest attempt to connect failed, if it did. */
    public @Nullable RedisException failure() {
        return failure;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    void tick() {
        if (ping != null) {
            doubt(connection == null || connection.heardAt() <= lastTick);
        } else if (connection != null && pingIsDue) {
            Errand sent = new Errand("PING");
            ping = sent;
            sent.whenComplete(Callbacks.internal((answered, lost) -> {
                if (ping == sent && lost == null) {
                    ping = null;
                    deposed = false;
                    doubt(false);
                }
            }));
            sent.sendOn(connection, Deadlines.NEVER);
        }
        pingIsDue = !pingIsDue;
        lastTick = loop.now();
    }

    void start() {
        node.start(loop.now());
        started = true;
    }

    /** An error on the IO thread has closed its connections. */
    void recover() {
        connection = null;
        ping = null;
        node.outboxes().forEach(outbox -> outbox.hold(inDoubt));
        if (!started) {
            start();
        }
    }

    private void doubt(boolean doubted) {
        if (inDoubt != doubted) {
            inDoubt = doubted;
            node.outboxes().forEach(outbox -> outbox.hold(doubted));
        }
    }

    /** Not for a primary: once demoted, it would run scripts until their first write instead of redirecting them. */
    void allowReads(boolean allowed) {
        if (readsAllowed != allowed) {
            readsAllowed = allowed;
            sendReadMode();
        }
    }

    private void sendReadMode() {
        if (connection == null) {
            return;
        }
        new Errand(readsAllowed ? "READONLY" : "READWRITE") {
            @Override
            protected void accept(int index, ReplyReader reply) {
                if (reply.isError() && readsAllowed) {
                    Log.warn(
                            Log.CLIENT,
                            "read_from cannot use " + address + ", which refused READONLY: " + reply.text(),
                            null);
                }
            }
        }.sendOn(connection, Deadlines.NEVER);
    }

    /** Gives the unwritten requests back to be routed afresh. */
    void recall() {
        node.outboxes().forEach(outbox -> outbox.failUnwritten(Leg.RECALLED));
    }

    /** Fails all that is written to it, on any connection. */
    void sever() {
        recall();
        deposed = false;
        String reason = "it stopped answering, and the cluster has replaced it";
        dialer.sever(new Failure(ErrorCode.DISCONNECTED, reason), address.toString());
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo server) {
        connection = fresh;
        failure = null;
        deposed = false;
        doubt(false);
        if (readsAllowed) {
            sendReadMode();
        }
        observer.onConnected(this);
    }

    @Override
    public void onLost(RedisException why) {
        connection = null;
        ping = null;
        observer.onLost(this, why);
    }

    @Override
    public void onDialFailed(RedisException why) {
        failure = why;
        observer.onDialFailed(this, why);
    }

    @Override
    public void onPush(ReplyReader push) {
        observer.onPush(push);
    }
}
