package io.arknet.redis.internal.discovery;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one sentinel's latest word on where the primary is, and on whether it is about to replace it. It asks whenever
 * the sentinel announces something, and every second in case an announcement is lost.
 */
final class Sentinel extends Monitor {
    /**
     * @param epoch grows with each failover, so that of two opinions the newer can be told
     * @param replicas empty unless they are watched
     */
    record Opinion(Address primary, long epoch, Map<Address, Health> replicas) {}

    private static final String FAILOVER_BEGUN = "+try-failover";

    /** The values of {@code failover-state} in which the sentinel still names the old primary. */
    private static final Set<String> BEFORE_PROMOTION =
            Set.of("wait_start", "select_slave", "send_slaveof_noone", "wait_promotion");

    private static final long POLL_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /** A sentinel takes at least 100 ms from the start of a failover to the promotion. */
    private static final long FAST_POLL_INTERVAL = TimeUnit.MILLISECONDS.toNanos(50);

    private static final long PEERS_INTERVAL = TimeUnit.SECONDS.toNanos(10);

    private final SentinelGroup group;

    private final String master;

    private @Nullable Opinion opinion;

    private @Nullable String replicasRefusal;
    private @Nullable String runId;
    private Map<Address, String> peers = Map.of();
    private long peersDueAt;
    private boolean awaited = true;
    private boolean subscriptionRefused;
    private boolean failingOver;

    /** Counts the signs of a failover, so that an answer from before the latest does not end the hold. */
    private int failoverSigns;

    Sentinel(Loop loop, Address address, DialerFactory dialers, ClientOptions options, SentinelGroup group) {
        super(loop, address, dialers, options);
        this.group = group;
        this.master = group.master();
    }

    @Override
    void refresh() {
        awaited = true;
        super.refresh();
    }

    @Override
    void recover() {
        super.recover();
        opinion = null;
    }

    /** Whether it has neither answered nor failed since {@link #refresh}. */
    boolean isAwaited() {
        return awaited;
    }

    /** What the other sentinels know it by, whatever its address; null if it has not said. */
    @Nullable
    String runId() {
        return runId;
    }

    /** The other sentinels that it sees up, with their run ids. */
    Map<Address, String> peers() {
        return peers;
    }

    @Nullable
    Opinion opinion() {
        return opinion;
    }

    /** Set if it will not list the replicas, which does not keep it from naming the primary. */
    @Nullable
    String replicasRefusal() {
        return replicasRefusal;
    }

    @Override
    public void onConnected(Connection fresh, ServerInfo server) {
        connection = fresh;
        fresh.sortWith((frame, due) ->
                !frame.isAggregate() || frame.count() != 3 || !frame.text().equals("message"));
        subscribeToFailovers(fresh);
        // The sentinel that leads a failover announces the switch only at its end, long after the promotion.
        for (String channel : List.of("+switch-master", "+promoted-slave")) {
            new InternalRequest("SUBSCRIBE", channel).sendOn(fresh, Deadlines.NEVER);
        }
        if (group.watchesReplicas()) {
            new InternalRequest("SUBSCRIBE", "+sdown").sendOn(fresh, Deadlines.NEVER);
        }
        send(fresh, id -> runId = id.asString(), refusal -> {}, "SENTINEL", "MYID");
        peersDueAt = loop.now();
        ask(fresh);
    }

    private void subscribeToFailovers(Connection fresh) {
        Consumer<RedisException> pollInstead = refusal -> {
            if (!subscriptionRefused) {
                Log.warn(
                        Log.CLIENT,
                        "The sentinel " + address + " refuses SUBSCRIBE " + FAILOVER_BEGUN + ", so it is polled every "
                                + TimeUnit.NANOSECONDS.toMillis(FAST_POLL_INTERVAL)
                                + " ms to hold writes in a failover; give its user the rights +subscribe &"
                                + FAILOVER_BEGUN,
                        null);
            }
            subscriptionRefused = true;
        };
        send(fresh, confirmation -> subscriptionRefused = false, pollInstead, "SUBSCRIBE", FAILOVER_BEGUN);
    }

    /** The epoch and the failover's state first: an address read afterwards cannot be older than they are. */
    @Override
    void ask(Connection asked) {
        if (loop.now() >= peersDueAt) {
            peersDueAt = loop.now() + PEERS_INTERVAL;
            send(asked, this::notePeers, refusal -> {}, "SENTINEL", "SENTINELS", master);
        }
        Map<Address, Health> replicas = new HashMap<>();
        if (group.watchesReplicas()) {
            send(
                    asked,
                    list -> noteReplicas(list, replicas),
                    this::noteReplicasRefused,
                    "SENTINEL",
                    "REPLICAS",
                    master);
        }
        query(asked, "MASTER", details -> askForAddress(asked, fieldsOf(details), replicas));
    }

    private void askForAddress(Connection asked, Map<String, String> details, Map<Address, Health> replicas) {
        long epoch = Long.parseLong(details.getOrDefault("config-epoch", "0"));
        boolean beforePromotion = BEFORE_PROMOTION.contains(details.getOrDefault("failover-state", "none"));
        if (beforePromotion) {
            group.hold().onInProgress(this);
            noteFailover();
        }
        int signs = failoverSigns;
        query(asked, "GET-MASTER-ADDR-BY-NAME", named -> {
            List<Reply> parts = named.asList();
            int port = Integer.parseInt(parts.get(1).asString());
            if (!beforePromotion && signs == failoverSigns) {
                failingOver = false;
                group.hold().onNone(this);
            }
            report(new Opinion(new Address(parts.get(0).asString(), port), epoch, replicas), null);
        });
    }

    private void noteFailover() {
        failingOver = true;
        failoverSigns++;
        group.onFailoverSeen();
    }

    private void notePeers(Reply list) {
        Map<Address, String> up = new HashMap<>();
        for (Reply peer : list.asList()) {
            Map<String, String> fields = fieldsOf(peer);
            if (Health.of(fields) != Health.DOWN) {
                up.put(addressIn(fields), fields.getOrDefault("runid", ""));
            }
        }
        peers = up;
    }

    private static Address addressIn(Map<String, String> fields) {
        return Address.parse(fields.get("ip") + ":" + fields.get("port"));
    }

    private void noteReplicas(Reply list, Map<Address, Health> replicas) {
        replicasRefusal = null;
        for (Reply replica : list.asList()) {
            Map<String, String> fields = fieldsOf(replica);
            replicas.put(addressIn(fields), Health.of(fields));
        }
    }

    private void noteReplicasRefused(RedisException why) {
        if (replicasRefusal == null) {
            Log.warn(Log.CLIENT, "read_from finds no replica: " + why.getMessage(), null);
        }
        replicasRefusal = why.getMessage();
    }

    private void query(Connection asked, String subcommand, Consumer<Reply> next) {
        send(asked, next, refusal -> report(null, refusal), "SENTINEL", subcommand, master);
    }

    /** With no deadline of its own: a sentinel that stays silent loses its connection. */
    private void send(Connection asked, Consumer<Reply> next, Consumer<RedisException> ifRefused, String... words) {
        InternalRequest.send(asked, List.of(words), in -> {
            Reply reply = in.reply();
            if (reply instanceof Reply.ErrorReply error) {
                ifRefused.accept(refused(words[0] + " " + words[1], error));
            } else {
                next.accept(reply);
            }
        });
    }

    private static Map<String, String> fieldsOf(Reply details) {
        List<Reply> parts = details.asList();
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i < parts.size(); i += 2) {
            fields.put(parts.get(i).asString(), parts.get(i + 1).asString());
        }
        return fields;
    }

    private RedisException refused(String command, Reply.ErrorReply error) {
        String message = address + " answered " + command + " with \""
                + ServerErrors.withoutArguments(error.message())
                + "\"; check sentinel.master, that this is a sentinel's port, and the user's rights.";
        return new HandshakeException(HandshakeException.Reason.SENTINEL, message, null);
    }

    private void report(@Nullable Opinion latest, @Nullable RedisException why) {
        opinion = latest;
        failure = why;
        awaited = false;
        boolean urgent = latest != null && (failingOver || subscriptionRefused);
        poll.ringBy(loop.now() + (urgent ? FAST_POLL_INTERVAL : POLL_INTERVAL));
        // In a task of its own: what follows closes other connections, and runs their callers' callbacks.
        loop.execute(group::review);
    }

    @Override
    public void onPush(ReplyReader announcement) {
        List<Reply> parts = announcement.reply().asList();
        if (parts.get(1).asString().equals(FAILOVER_BEGUN)
                && parts.get(2).asString().startsWith("master " + master + " ")) {
            group.hold().onBegun(this);
            noteFailover();
        }
        askIfConnected();
    }

    @Override
    public void onLost(RedisException why) {
        group.hold().onDisconnected(this);
        super.onLost(why);
        report(null, why);
    }

    @Override
    public void onDialFailed(RedisException why) {
        report(null, why);
    }
}
