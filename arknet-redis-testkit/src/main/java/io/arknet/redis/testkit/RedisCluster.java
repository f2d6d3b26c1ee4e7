package io.arknet.redis.testkit;

import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A real cluster on free loopback ports: by default three primaries with a replica each, which takes over when its
 * primary has been silent for a second.
 *
 * <pre>{@code
 * @RegisterExtension
 * static RedisCluster cluster = RedisCluster.builder().build();
 * }</pre>
 *
 * <p>It starts and ends as a {@link RedisServer} does, but needs a local server program: it never runs in containers.
 * Its methods ask the servers afresh, pass over those that are stopped or frozen, and leave no connection open. Those
 * that wait throw {@link IllegalStateException}, with the servers' logs, after 45 seconds.
 */
public final class RedisCluster extends ServerGroup {
    /** Enough to try every slot many times over. */
    private static final int KEY_ATTEMPTS = 1_000_000;

    private final int primaries;
    private final int replicasPerPrimary;
    private final Duration nodeTimeout;
    private final boolean tls;
    private final boolean mutualTls;
    private final Consumer<RedisServer.Builder> settings;
    private final ClusterElections elections;
    private @Nullable ClusterFormation formation;

    private RedisCluster(Builder builder) {
        super(builder.flavors, builder.tls);
        primaries = builder.primaries;
        replicasPerPrimary = builder.replicasPerPrimary;
        nodeTimeout = builder.nodeTimeout;
        tls = builder.tls;
        mutualTls = builder.mutualTls;
        settings = builder.settings;
        elections = new ClusterElections(this, nodeTimeout);
    }

    /** Begins with a plain cluster that needs no password. */
    public static Builder builder() {
        return new Builder();
    }

    /** The slot of a key, or of its hash tag if it has one. */
    public static int slot(String key) {
        return HashSlots.of(key);
    }

    /**
     * Starts the cluster, unless it is running, and waits until it is {@linkplain #awaitStable() stable}.
     *
     * @throws IllegalStateException if there is no local server program or the cluster does not form; it says why
     */
    @Override
    public synchronized RedisCluster start() {
        if (formation != null) {
            return this;
        }
        requireProgram();
        ClusterFormation forming = new ClusterFormation();
        formation = forming;
        try {
            // The primaries first, since each refuses commands for its first two seconds.
            for (int i = 0; i < primaries * (1 + replicasPerPrimary); i++) {
                forming.add(i % primaries, node(this::configure));
            }
            forming.join(this);
            awaitStable();
            return this;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void configure(RedisServer.Builder node) {
        node.config("cluster-enabled", "yes")
                .config("cluster-node-timeout", Long.toString(nodeTimeout.toMillis()))
                .config("cluster-replica-validity-factor", "0")
                .config("cluster-migration-barrier", "1000")
                .config("cluster-require-full-coverage", "no")
                .config("repl-ping-replica-period", "1");
        if (version().isAtLeast("Redis 6.2")) {
            node.config("cluster-allow-replica-migration", "no");
        }
        if (tls) {
            node.config("tls-cluster", "yes").config("tls-auth-clients", mutualTls ? "yes" : "no");
        }
        settings.accept(node);
    }

    /** Every server, in an order that never changes, to stop, freeze or command. */
    public List<RedisServer> servers() {
        return formation().servers();
    }

    /** The {@link #servers()}, each as {@code 127.0.0.1:port}. */
    public List<String> nodes() {
        return servers().stream().map(node -> node.host() + ":" + node.port()).toList();
    }

    /** The servers that own slots now, in the order of their first. A lost one counts until it is replaced. */
    public List<RedisServer> primaries() {
        return survey().primaries();
    }

    /** The servers that are replicas now, even if they are stopped or frozen. */
    public List<RedisServer> replicas() {
        return survey().replicas();
    }

    /** Those of the {@link #replicas()} that follow this server. */
    public List<RedisServer> replicasOf(RedisServer primary) {
        return survey().replicasOf(member(primary));
    }

    /** The server that owns a slot now. A slot that is half moved still belongs to its old primary. */
    public RedisServer primaryOf(int slot) {
        HashSlots.check(slot, 1);
        return survey().primaryOf(slot);
    }

    /** The server that owns a key's slot now. */
    public RedisServer primaryOf(String key) {
        return primaryOf(slot(key));
    }

    /**
     * The prefix and the lowest number that together make a key which this primary owns now. Nothing is stored.
     *
     * @throws IllegalArgumentException if the server owns no slot, or the prefix has a hash tag that leads elsewhere
     */
    public String keyOn(RedisServer primary, String prefix) {
        BitSet owned = survey().fact(member(primary)).slots();
        return IntStream.range(0, KEY_ATTEMPTS)
                .mapToObj(number -> prefix + number)
                .filter(key -> owned.get(slot(key)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "The server on port " + primary.port() + " owns no key that starts with '" + prefix + "'"));
    }

    /** Moves one slot, as {@link #moveSlots} does. */
    public void moveSlot(int slot, RedisServer to) {
        moveSlots(slot, 1, to);
    }

    /**
     * Moves slots and their keys to a primary, by the steps of {@code redis-cli} and up to eight at a time, and waits
     * until the nodes know. Clients may use them meanwhile. Slots that are already there stay.
     *
     * <p>Do not move one of several slots straight back. Redis 7.0 can then believe older gossip, which leaves the slot
     * with no owner.
     */
    public void moveSlots(int first, int count, RedisServer to) {
        HashSlots.check(first, count);
        ClusterSurvey before = survey();
        SlotMover.moveAll(first, count, () -> new SlotMover(before, member(to), peerPassword()));
        awaitSlotAgreement();
    }

    /** Marks a slot as moving to another primary, and leaves the rest to the caller. No key has moved yet. */
    public SlotMove beginMove(int slot, RedisServer to) {
        RedisServer from = primaryOf(slot);
        if (from.equals(to)) {
            throw new IllegalArgumentException("The server on port " + to.port() + " already owns slot " + slot);
        }
        try (SlotMover mover = moverTo(to)) {
            mover.begin(slot, from);
        }
        return new SlotMove(this, slot, from, to);
    }

    /**
     * Returns the replica that takes over from a stopped or frozen primary, as soon as it has: it is asked every 10 ms.
     * Other nodes may not know yet. An election needs most of the primaries, so at least three in all.
     */
    public RedisServer awaitPromotion(RedisServer lostPrimary) {
        List<RedisServer> heirs = formation().partnersOf(member(lostPrimary));
        if (heirs.isEmpty()) {
            throw new IllegalStateException("The cluster has no replicas, so none can take over");
        }
        return elections.awaitWinner(heirs);
    }

    /**
     * Swaps a replica with its running primary by {@code CLUSTER FAILOVER}, which loses no write, and waits until the
     * cluster is {@linkplain #awaitStable() stable}. A server cannot win twice within four node timeouts, or four
     * seconds if that is longer, so this may wait that long first.
     */
    public void failOver(RedisServer replica) {
        elections.elect(member(replica));
    }

    /**
     * Waits until the servers that are neither stopped nor frozen agree on slots and roles and report
     * {@code cluster_state:ok}, and each replica among them is in sync and in every {@code CLUSTER SLOTS}. So a lost
     * primary has been replaced if it can be, and one that came back after that is a replica.
     */
    public void awaitStable() {
        ClusterFormation running = formation();
        await("the cluster to be stable", () -> running.survey().isStable());
    }

    /** Waits until the replicas have all that their primaries had been given when this was called. */
    public void awaitReplication() {
        ClusterSurvey now = survey();
        for (RedisServer primary : now.answeringPrimaries()) {
            long written = offset(primary);
            await(
                    "the replicas to catch up",
                    () -> now.replicasOf(primary).stream()
                            .filter(RedisServer::isAwake)
                            .allMatch(replica -> ClusterSurvey.isLinked(replica) && offset(replica) >= written));
        }
    }

    /** Deletes every key, and waits until the replicas have too. */
    public void flushAll() {
        survey().answeringPrimaries().forEach(primary -> primary.command("FLUSHALL"));
        awaitReplication();
    }

    /** Stops every server, frozen or not, and deletes the certificates. */
    @Override
    public synchronized void close() {
        super.close();
        formation = null;
    }

    @Override
    synchronized List<RedisServer> members() {
        return formation == null ? List.of() : formation.servers();
    }

    SlotMover moverTo(RedisServer target) {
        return new SlotMover(survey(), member(target), peerPassword());
    }

    void awaitSlotAgreement() {
        await("the nodes to agree on the slots", () -> survey().agreesOnSlots());
    }

    private synchronized ClusterFormation formation() {
        if (formation == null) {
            throw notRunning();
        }
        return formation;
    }

    private ClusterSurvey survey() {
        return formation().survey();
    }

    private RedisServer member(RedisServer server) {
        if (!servers().contains(server)) {
            throw new IllegalArgumentException("The server is not one of this cluster's");
        }
        return server;
    }

    private static long offset(RedisServer server) {
        return Long.parseLong(server.replication("master_repl_offset"));
    }

    /** Describes a cluster. */
    public static final class Builder {
        private List<Flavor> flavors = List.of(Flavor.values());
        private int primaries = 3;
        private int replicasPerPrimary = 1;
        private Duration nodeTimeout = Duration.ofSeconds(1);
        private boolean tls;
        private boolean mutualTls;
        private Consumer<RedisServer.Builder> settings = node -> {};

        private Builder() {}

        /** Insists on one flavor. The default is whichever is found, Redis first. */
        public Builder flavor(Flavor flavor) {
            flavors = List.of(flavor);
            return this;
        }

        /** How many primaries share the slots, evenly. The default is 3, the fewest that can replace a lost one. */
        public Builder primaries(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("A cluster needs at least one primary, not " + count);
            }
            primaries = count;
            return this;
        }

        /** The default is 1, and 0 is allowed. */
        public Builder replicasPerPrimary(int count) {
            if (count < 0) {
                throw new IllegalArgumentException("A primary cannot have " + count + " replicas");
            }
            replicasPerPrimary = count;
            return this;
        }

        /** How long a node may be silent before the others give it up. The default is a second. */
        public Builder nodeTimeout(Duration timeout) {
            if (timeout.toMillis() < 1) {
                throw new IllegalArgumentException("The node timeout must be at least a millisecond, not " + timeout);
            }
            nodeTimeout = timeout;
            return this;
        }

        /** Sets the password of the {@code default} user on every node. */
        public Builder password(String password) {
            return onEveryNode(node -> node.password(password));
        }

        /** Adds a user to every node, as {@link RedisServer.Builder#user} does. */
        public Builder user(String name, String password, String... aclRules) {
            return onEveryNode(node -> node.user(name, password, aclRules));
        }

        /** Adds a line to every node's file, as {@link RedisServer.Builder#config} does. It overrides the defaults. */
        public Builder config(String name, String... values) {
            return onEveryNode(node -> node.config(name, values));
        }

        private Builder onEveryNode(Consumer<RedisServer.Builder> setting) {
            settings = settings.andThen(setting);
            return this;
        }

        /** Clients and nodes speak only TLS, with new certificates: see {@link RedisCluster#certificates()}. */
        public Builder tls() {
            tls = true;
            return this;
        }

        /** Like {@link #tls()}, and clients must present a certificate. */
        public Builder mutualTls() {
            mutualTls = true;
            return tls();
        }

        /** Makes the cluster without starting it, for {@code @RegisterExtension}. */
        public RedisCluster build() {
            return new RedisCluster(this);
        }

        /** Makes the cluster and starts it. */
        public RedisCluster start() {
            return build().start();
        }
    }
}
