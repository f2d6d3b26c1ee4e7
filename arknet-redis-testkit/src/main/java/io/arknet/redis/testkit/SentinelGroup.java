package io.arknet.redis.testkit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real primary, its replica and three sentinels on free loopback ports. The sentinels replace a primary that has been
 * silent for a second.
 *
 * <pre>{@code
 * @RegisterExtension
 * SentinelGroup group = SentinelGroup.builder().build();
 * }</pre>
 *
 * <p>It starts and ends as a {@link RedisServer} does, but needs a local server program: it never runs in containers.
 */
public final class SentinelGroup extends ServerGroup {
    private static final String MASTER_NAME = "mymaster";
    private static final int SENTINELS = 3;

    /** They meet and learn sooner, and one that has been frozen does not then refuse to act for half a minute. */
    private static final String HASTE = "SENTINEL DEBUG publish-period 500 info-period 1000 tilt-trigger 3600000";

    private final Consumer<RedisServer.Builder> nodeSettings;
    private final Consumer<RedisServer.Builder> sentinelSettings;
    private final int replicas;
    private final @Nullable TestCertificates givenCertificates;
    private final List<RedisServer> nodes = new ArrayList<>();
    private final List<RedisServer> sentinels = new ArrayList<>();

    private SentinelGroup(Builder builder) {
        super(builder.flavors, builder.tls);
        nodeSettings = builder.nodeSettings;
        sentinelSettings = builder.sentinelSettings;
        replicas = builder.replicas;
        givenCertificates = builder.certificates;
    }

    /** Begins with a plain group that needs no password. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Starts the group, unless it is running, and waits until a failover could succeed.
     *
     * @throws IllegalStateException if there is no local server program or the group does not form; it says why
     */
    @Override
    public synchronized SentinelGroup start() {
        if (!nodes.isEmpty()) {
            return this;
        }
        requireProgram();
        try {
            nodes.add(node(nodeSettings).start());
            String port = Integer.toString(nodes.get(0).port());
            while (nodes.size() <= replicas) {
                nodes.add(node(nodeSettings)
                        .config("replicaof", Loopback.HOST, port)
                        .start());
            }
            // First, since a sentinel learns of replicas from the primary, and seldom asks again.
            await("the replicas to catch up", () -> nodes.stream().skip(1).allMatch(ClusterSurvey::isLinked));
            while (sentinels.size() < SENTINELS) {
                sentinels.add(startSentinel(port));
            }
            awaitStable();
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private RedisServer startSentinel(String primaryPort) {
        RedisServer.Builder sentinel = server(sentinelSettings)
                .config("sentinel", "monitor", MASTER_NAME, Loopback.HOST, primaryPort, "2")
                .config("sentinel", "down-after-milliseconds", MASTER_NAME, "1000")
                .config("sentinel", "failover-timeout", MASTER_NAME, "3000")
                .config("sentinel", "auth-user", MASTER_NAME, PEER)
                .config("sentinel", "auth-pass", MASTER_NAME, peerPassword());
        // Older sentinels have no users, and log in to each other with their own password.
        if (version().isAtLeast("Redis 6.2")) {
            sentinel.config("sentinel", "sentinel-user", PEER).config("sentinel", "sentinel-pass", peerPassword());
        }
        return sentinel.start();
    }

    private boolean knowsEveryone(RedisServer sentinel) {
        List<String> peers = ask(sentinel, "SENTINELS").stream()
                .filter(peer -> field(peer, "flags").equals("sentinel"))
                .map(peer -> field(peer, "port"))
                .toList();
        return namedBy(sentinel).equals(primary())
                && field(ask(sentinel, "MASTER"), "flags").equals("master")
                && seesReplicasInSync(sentinel)
                && awakeSentinels().allMatch(peer -> peer.equals(sentinel) || peers.contains(portOf(peer)));
    }

    private boolean seesReplicasInSync(RedisServer sentinel) {
        List<String> inSync = ask(sentinel, "REPLICAS").stream()
                .filter(replica -> field(replica, "flags").equals("slave")
                        && field(replica, "role-reported").equals("slave")
                        && field(replica, "master-link-status").equals("ok"))
                .map(replica -> field(replica, "port"))
                .toList();
        return awakeReplicas().allMatch(replica -> inSync.contains(portOf(replica)));
    }

    @Override
    public synchronized TestCertificates certificates() {
        return givenCertificates == null ? super.certificates() : givenCertificates;
    }

    /** The name under which the sentinels monitor the primary. */
    public String masterName() {
        return MASTER_NAME;
    }

    /** The sentinels, each as {@code 127.0.0.1:port}. */
    public List<String> sentinelAddresses() {
        return sentinels().stream()
                .map(sentinel -> sentinel.host() + ":" + sentinel.port())
                .toList();
    }

    /** The sentinels, to stop, freeze or command. A failover that nobody asks for takes two of them. */
    public synchronized List<RedisServer> sentinels() {
        if (sentinels.isEmpty()) {
            throw notRunning();
        }
        return List.copyOf(sentinels);
    }

    /**
     * The server that the best informed sentinel names now, even if it is stopped or frozen.
     *
     * @throws IllegalStateException if every sentinel is stopped or frozen
     */
    public synchronized RedisServer primary() {
        return namedBy(bestInformed());
    }

    /** The data servers that are not the {@link #primary()}, stopped and frozen ones included. */
    public synchronized List<RedisServer> replicas() {
        RedisServer primary = primary();
        return nodes.stream().filter(node -> !node.equals(primary)).toList();
    }

    /** The first of the {@link #replicas()}. */
    public RedisServer replica() {
        return replicas().get(0);
    }

    /**
     * Waits until a failover could succeed: the sentinels that are awake know each other, agree on a primary that
     * answers, and see every replica that is awake in sync.
     */
    public synchronized void awaitStable() {
        if (version().isAtLeast("Redis 7.0")) {
            awakeSentinels().forEach(sentinel -> sentinel.command(HASTE.split(" ", -1))); // A restart undoes it.
        }
        await(
                "the group to be stable",
                () -> awakeReplicas().allMatch(ClusterSurvey::isLinked)
                        && awakeSentinels().allMatch(this::knowsEveryone));
    }

    /** Waits until the replicas that are awake have all that the primary had been given when this was called. */
    public synchronized void awaitReplication() {
        long written = offsetOf(primary());
        await(
                "the replicas to catch up",
                () -> awakeReplicas()
                        .allMatch(replica -> ClusterSurvey.isLinked(replica) && offsetOf(replica) >= written));
    }

    /**
     * Returns the replica that takes over from this primary, as soon as it has: it is asked every 10 ms. The sentinels
     * may not name it yet.
     */
    public synchronized RedisServer awaitPromotion(RedisServer lostPrimary) {
        return awaitValue("a replica to take over", () -> heirOf(lostPrimary));
    }

    private Optional<RedisServer> heirOf(RedisServer old) {
        return nodes.stream()
                .filter(node -> !node.equals(old)
                        && node.isAwake()
                        && node.replication("role").equals("master"))
                .findFirst();
    }

    /**
     * Asks for a failover, and returns the new primary once every sentinel that is awake names it. As in production,
     * the old one takes writes for a few seconds more, until the sentinels make it a replica.
     */
    public synchronized RedisServer failover() {
        RedisServer old = primary();
        // A sentinel that has not yet seen it as a replica would undo its promotion.
        await(
                "the replicas to catch up",
                () -> !old.isAwake() || awakeSentinels().allMatch(this::seesReplicasInSync));
        return awaitValue("the failover", () -> {
            Optional<RedisServer> heir = heirOf(old);
            if (heir.isEmpty()) {
                bestInformed().command("SENTINEL", "FAILOVER", MASTER_NAME); // Refused while one is under way.
            }
            return heir.filter(
                    next -> awakeSentinels().allMatch(one -> namedBy(one).equals(next)));
        });
    }

    @Override
    synchronized List<RedisServer> members() {
        return Stream.concat(sentinels.stream(), nodes.stream()).toList();
    }

    /** Stops every server, frozen or not, and deletes the certificates. */
    @Override
    public synchronized void close() {
        super.close();
        sentinels.clear();
        nodes.clear();
    }

    private Stream<RedisServer> awakeSentinels() {
        return sentinels().stream().filter(RedisServer::isAwake);
    }

    private Stream<RedisServer> awakeReplicas() {
        return replicas().stream().filter(RedisServer::isAwake);
    }

    private RedisServer bestInformed() {
        return awakeSentinels()
                .max(Comparator.comparingLong(one -> Long.parseLong(field(ask(one, "MASTER"), "config-epoch"))))
                .orElseThrow(() -> new IllegalStateException("Every sentinel is stopped or frozen"));
    }

    private RedisServer namedBy(RedisServer sentinel) {
        List<?> address = ask(sentinel, "GET-MASTER-ADDR-BY-NAME");
        return nodes.stream()
                .filter(node -> address.contains(portOf(node)))
                .findFirst()
                .orElseThrow();
    }

    private static String portOf(RedisServer server) {
        return Integer.toString(server.port());
    }

    private static long offsetOf(RedisServer server) {
        return Long.parseLong(server.replication("master_repl_offset"));
    }

    private static List<?> ask(RedisServer sentinel, String subcommand) {
        return (List<?>) Objects.requireNonNull(sentinel.command("SENTINEL", subcommand, MASTER_NAME));
    }

    private static String field(Object namesAndValues, String name) {
        List<?> fields = (List<?>) namesAndValues;
        return String.valueOf(fields.get(fields.indexOf(name) + 1));
    }

    /** Describes a group. */
    public static final class Builder {
        private List<Flavor> flavors = List.of(Flavor.values());
        private Consumer<RedisServer.Builder> nodeSettings = node -> {};
        private Consumer<RedisServer.Builder> sentinelSettings = sentinel -> {};
        private int replicas = 1;
        private boolean tls;
        private @Nullable TestCertificates certificates;

        private Builder() {}

        /** Insists on one flavor. The default is whichever is found, Redis first. */
        public Builder flavor(Flavor flavor) {
            flavors = List.of(flavor);
            return this;
        }

        /** The default is 1. */
        public Builder replicas(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("A group needs at least one replica, not " + count);
            }
            replicas = count;
            return this;
        }

        /** Sets the password of the {@code default} user on the primary and the replica. */
        public Builder password(String password) {
            nodeSettings = nodeSettings.andThen(node -> node.password(password));
            return this;
        }

        /** Adds a user to the primary and the replica, as {@link RedisServer.Builder#user} does. */
        public Builder user(String name, String password, String... aclRules) {
            nodeSettings = nodeSettings.andThen(node -> node.user(name, password, aclRules));
            return this;
        }

        /** Sets the password of the {@code default} user on the sentinels. */
        public Builder sentinelPassword(String password) {
            sentinelSettings = sentinelSettings.andThen(sentinel -> sentinel.password(password));
            return this;
        }

        /** Adds a user to the sentinels, as {@link RedisServer.Builder#user} does. */
        public Builder sentinelUser(String name, String password, String... aclRules) {
            sentinelSettings = sentinelSettings.andThen(sentinel -> sentinel.user(name, password, aclRules));
            return this;
        }

        /** Every server accepts only TLS, with new certificates: see {@link SentinelGroup#certificates()}. */
        public Builder tls() {
            tls = true;
            return this;
        }

        /** Like {@link #tls()}, with certificates that you made and will close. */
        public Builder tls(TestCertificates certificates) {
            this.certificates = certificates;
            return tls();
        }

        /** Like {@link #tls()}, and the sentinels' clients must present a certificate. */
        public Builder sentinelMutualTls() {
            sentinelSettings = sentinelSettings.andThen(sentinel -> sentinel.config("tls-auth-clients", "yes"));
            return tls();
        }

        /** Makes the group without starting it, for {@code @RegisterExtension}. */
        public SentinelGroup build() {
            return new SentinelGroup(this);
        }

        /** Makes the group and starts it. */
        public SentinelGroup start() {
            return build().start();
        }
    }
}
