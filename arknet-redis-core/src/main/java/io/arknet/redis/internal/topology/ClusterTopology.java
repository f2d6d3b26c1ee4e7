package io.arknet.redis.internal.topology;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's shards, kept up to date from {@code CLUSTER SLOTS} and from redirects. Each node is connected. */
public final class ClusterTopology extends Topology {
    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(500);

    /** How long a deposed primary has to answer. A planned failover pauses it, up to the moment that it steps down. */
    private static final long LAST_WORD = TimeUnit.MILLISECONDS.toNanos(100);

    private final TopologyRefresher refresher;
    private final Alarm tick;
    private final Alarm farewell;
    private final ClusterReport report;

    /** The nodes that have lost all their slots and have not been heard from since, and when they lost them. */
    private final Map<Node, Long> deposedAt = new HashMap<>();

    private List<SlotRange> lastMap = List.of();
    private Map<String, Address> addressesById = Map.of();
    private int informants = ThreadLocalRandom.current().nextInt(1 << 16);
    private boolean started;

    ClusterTopology(Loop loop, ConnectOptions target, ClientOptions options, DialerFactory dialers) {
        this(loop, target, options, dialers, new CopyOnWriteArrayList<>());
    }

    /** @param listeners those of the topology that it takes over from, as a live list */
    ClusterTopology(
            Loop loop,
            ConnectOptions target,
            ClientOptions options,
            DialerFactory dialers,
            List<TopologyListener> listeners) {
        super(loop, target, options, dialers, listeners);
        this.refresher = new TopologyRefresher(loop, requireNonNull(target.cluster()), options, dialers, this);
        this.tick = new Alarm(loop, this::tick);
        this.farewell = new Alarm(loop, () -> nodes().forEach(this::giveUpIfGone));
        this.report = new ClusterReport(loop);
        addListener(new TopologyListener() {
            @Override
            public void onLost(Node node, RedisException why) {
                refreshSoon();
            }

            @Override
            public void onRetired(Node node) {
                deposedAt.remove(node);
                report.retire(node);
            }
        });
    }

    @Override
    public ClusterTopology asCluster() {
        return this;
    }

    @Override
    Node newNode(Address address) {
        return new Node(nodeSetup(dialers(), true), address);
    }

    @Override
    public String whyNoReplica() {
        return "the cluster lists none";
    }

    @Override
    public void start(long since) {
        if (!started && termination == null) {
            loop.register(this);
            started = true;
            refresher.refresh();
        }
    }

    @Override
    public void refreshSoon() {
        refresher.refreshSoon();
    }

    /** For any thread. */
    public ClusterReport report() {
        return report;
    }

    /** Of the nodes in the latest map. */
    public Map<String, Address> addressesById() {
        return addressesById;
    }

    /** Learns from a node's refusal, and returns the node that it names, if any. */
    public @Nullable Node note(Redirect redirect, Node from) {
        Node named = redirect.target() == null ? null : resolve(redirect.target(), from);
        if (redirect.isOfHalfMovedSlot()
                || (named != null && named == snapshot().ownerOf(redirect.slot()))) {
            return named;
        }
        // Only the owner's word counts. Anyone else's may be older than the map.
        if (named != null && named != from && snapshot().primaryFor(redirect.slot()) == from) {
            move(redirect.slot(), named);
        }
        refreshSoon();
        return named;
    }

    /** A replica takes its whole shard, and any other node only the slot. The refresh that follows does the rest. */
    private void move(int slot, Node to) {
        lastMap = List.of();
        Shard from = snapshot().shardFor(slot);
        if (to.isPrimary() && from.slots().cardinality() > 1) {
            setSnapshot(snapshot().withOwner(slot, to));
            listeners.forEach(listener -> listener.onSlotMoved(slot));
            return;
        }
        Map<Node, Shard> next = new HashMap<>();
        snapshot().shards().forEach(shard -> next.put(shard.primary(), shard));
        if (from.replicas().contains(to) && !to.isPrimary()) {
            List<Node> replicas = from.nodes().filter(node -> node != to).toList();
            next.remove(from.primary());
            next.put(to, new Shard(to, replicas, from.slots()));
        } else {
            next.put(from.primary(), from.withSlot(slot, false));
        }
        next.put(
                to,
                next.getOrDefault(to, new Shard(to, List.of(), new BitSet())).withSlot(slot, true));
        publish(next.values().stream());
    }

    private @Nullable Node resolve(Address target, Node from) {
        Address address = target;
        if (!target.hasHost()) {
            List<Address> onThatPort = nodes().stream()
                    .map(Node::address)
                    .filter(known -> known.port() == target.port())
                    .toList();
            address = onThatPort.size() == 1
                    ? onThatPort.get(0)
                    : new Address(from.address().host(), target.port());
        }
        return nodeAt(address);
    }

    /** A reachable node, another each time. A primary if possible: a node that is just back may be wrong. */
    public @Nullable Node informant() {
        for (List<Node> group : List.of(snapshot().primaries(), snapshot().listed())) {
            List<Node> reachable = group.stream().filter(Node::isReachable).toList();
            if (!reachable.isEmpty()) {
                return reachable.get(Math.floorMod(informants++, reachable.size()));
            }
        }
        return null;
    }

    /** @throws IllegalArgumentException if the map names something that is not an address */
    void onMap(List<SlotRange> map) {
        if (map.equals(lastMap)) {
            return;
        }
        Map<Node, BitSet> slots = new HashMap<>();
        Map<Node, List<Node>> replicas = new HashMap<>();
        Map<String, Address> ids = new HashMap<>();
        for (SlotRange range : map) {
            ids.putAll(range.addressesById());
            Node primary = node(range.primary());
            slots.computeIfAbsent(primary, same -> new BitSet()).set(range.first(), range.last() + 1);
            replicas.computeIfAbsent(
                    primary, same -> range.replicas().stream().map(this::node).toList());
        }
        addressesById = ids;
        publish(slots.entrySet().stream()
                .map(own -> new Shard(own.getKey(), replicas.getOrDefault(own.getKey(), List.of()), own.getValue())));
        lastMap = map;
    }

    void onNoMap(RedisException why) {
        listeners.forEach(listener -> listener.onNoMap(why));
    }

    private void publish(Stream<Shard> shards) {
        TopologySnapshot last = snapshot();
        TopologySnapshot next = last.with(shards.filter(shard -> !shard.slots().isEmpty())
                .sorted(Comparator.comparing(shard -> shard.primary().endpoint()))
                .toList());

        last.primaries().forEach(node -> deposedAt.put(node, loop.now()));
        next.primaries().forEach(deposedAt::remove);
        report.include(next.listed());
        setSnapshot(next);
        IntStream.range(0, HashSlots.COUNT)
                .filter(slot -> last.ownerOf(slot) != next.ownerOf(slot))
                .forEach(slot -> listeners.forEach(listener -> listener.onSlotMoved(slot)));
        next.listed().forEach(node -> node.allowReads(target().readFrom() != ReadFrom.PRIMARY && !node.isPrimary()));
        tick.ringBy(loop.now() + TICK);
        farewell.ringBy(loop.now() + LAST_WORD);
        listeners.forEach(TopologyListener::onChanged);
    }

    private void tick() {
        tick.ringBy(loop.now() + TICK);
        nodes().forEach(this::giveUpIfGone);
        if (!snapshot().primaries().stream().allMatch(Node::isReachable)) {
            refreshSoon();
        }
        listeners.forEach(TopologyListener::onTick);
    }

    /** One that has stepped down in good order still answers, with redirects, so it is left to finish. */
    private void giveUpIfGone(Node node) {
        Long deposed = deposedAt.get(node);
        if (deposed != null && !node.isReachable()) {
            deposedAt.remove(node);
            node.recall();
            node.sever("it stopped answering, and the cluster has replaced it");
        } else if (deposed != null && node.isHeardSince(deposed)) {
            deposedAt.remove(node);
        }
        retireIfForgotten(node);
    }

    @Override
    public void recover() {
        super.recover();
        if (termination != null) {
            return;
        }
        lastMap = List.of();
        tick.cancel();
        farewell.cancel();
        if (snapshot().isKnown()) {
            publish(snapshot().shards().stream());
        }
        refresher.recover();
    }

    @Override
    public void terminate(Failure failure) {
        refresher.stop();
        tick.cancel();
        farewell.cancel();
        super.terminate(failure);
    }
}
