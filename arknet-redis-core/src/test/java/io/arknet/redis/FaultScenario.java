package io.arknet.redis;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.SteeredIoThread;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server behind a relay that plays its DNS name, and the things that can befall the two. */
abstract class FaultScenario extends ClientScenario {
    /** Far enough from {@link #PATIENCE} that a test can let either pass alone. */
    static final Duration HEARTBEAT = ofHours(1);

    static final Duration LONG_WAIT = ofDays(1);

    private FaultRelay relay;
    private RedisServer successor;

    FaultRelay relay() {
        if (relay == null) {
            relay = own(FaultRelay.to(server()));
        }
        return relay;
    }

    ConnectOptions.Builder relayed() {
        return target(relay().url());
    }

    static ClientOptions.Builder patient() {
        return options().heartbeatInterval(HEARTBEAT);
    }

    RedisClient connectRelayed(Protocol protocol) {
        return connect(relayed().protocol(protocol), patient());
    }

    RedisClient connectRelayed() {
        return connectRelayed(Protocol.RESP3);
    }

    static PoolOptions.Builder poolOptions() {
        return PoolOptions.builder().acquireTimeout(LONG_WAIT).resetTimeout(LONG_WAIT);
    }

    RedisPool pool(ConnectOptions.Builder target, PoolOptions.Builder options) {
        io = new SteeredIoThread(tap);
        return clients.track(RedisPool.create(target.build(), patient().build(), options.build(), () -> io));
    }

    /** Takes a lease and returns it, and waits until the pool has reset its connection. */
    static long idOfIdleConnection(RedisPool pool) {
        long id;
        try (Lease lease = pool.acquire()) {
            id = connectionId(lease);
        }
        await().until(() -> pool.diagnostics().idle() == 1);
        return id;
    }

    /** The primary that takes over from {@link #server}. */
    RedisServer successor() {
        if (successor == null) {
            successor = own(RedisServer.builder()
                    .config("repl-diskless-sync-delay", "0")
                    .start());
        }
        return successor;
    }

    /** Makes the server a replica of its successor. The name still leads to it. */
    void demote() {
        server().command(
                        "REPLICAOF",
                        successor().host(),
                        Integer.toString(successor().port()));
        await().until(() -> info("replication").contains("master_link_status:up"));
    }

    void moveName() {
        relay().retarget(successor());
    }

    /** Makes the server a replica that has lost its primary, and serves nothing until it finds it. */
    void orphan() {
        FaultRelay nowhere = own(FaultRelay.to(server()));
        nowhere.blackhole();
        server().command("CONFIG", "SET", "replica-serve-stale-data", "no");
        server().command("REPLICAOF", nowhere.host(), Integer.toString(nowhere.port()));
    }

    String info(String section) {
        return (String) server().command("INFO", section);
    }

    /** How many errors with this prefix the server has given. */
    int errors(String prefix) {
        return figure("errorstats", "errorstat_" + prefix + ":count=");
    }

    /** Waits until the server has given this many more. */
    void awaitErrors(String prefix, int more) {
        int wanted = errors(prefix) + more;
        await().until(() -> errors(prefix) >= wanted);
    }

    int figure(String section, String label) {
        Matcher found = Pattern.compile(label + "(\\d+)").matcher(info(section));
        return found.find() ? Integer.parseInt(found.group(1)) : 0;
    }

    void awaitBlockedClients(int count) {
        await().until(() -> figure("clients", "\nblocked_clients:") == count);
    }

    /** Subscribes, and collects each message's payload and each gap's reason. */
    static List<Object> subscribe(RedisClient client, String channel) {
        return subscribe(client, channel, new CopyOnWriteArrayList<>());
    }

    static List<Object> subscribe(RedisClient client, String channel, List<Object> heard) {
        MessageListener<String, String> listener = new MessageListener<>() {
            @Override
            public void onMessage(Message<String, String> message) {
                heard.add(message.payload());
            }

            @Override
            public void onGap(Gap gap) {
                heard.add(gap.reason());
            }
        };
        client.pubSub().subscribe(listener, channel);
        return heard;
    }
}
