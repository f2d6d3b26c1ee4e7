package io.arknet.redis.internal.cluster;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the nodes that hold keys now, for a broadcast.
 *
 * <p>The slot map will not do. It may be seconds old, no redirect corrects a command without keys, and it never lists a
 * node that is importing its first slot. But a primary always knows where its own slots have gone or are going. So every
 * known primary is asked, and then every node that an answer names, until nobody is new.
 */
final class PrimarySearch {
    private final ClusterTopology topology;
    private final NodeViews reader;
    private final Runnable onAnswer;

    /** Each node that may hold keys, with the slots that it is said to own. */
    private final Map<Node, BitSet> candidates = new LinkedHashMap<>();

    private final Set<Node> importers = new HashSet<>();
    private final Map<Node, NodeQuery> queries = new HashMap<>();
    private final Map<Node, NodeView> views = new HashMap<>();

    /** The candidates that have answered, or are not waited for. */
    private final Set<Node> settled = new HashSet<>();

    private boolean started;

    PrimarySearch(ClusterTopology topology, NodeViews reader, Runnable onAnswer) {
        this.topology = topology;
        this.reader = reader;
        this.onAnswer = onAnswer;
    }

    /** A search that has started may miss a change from before a new call, which therefore needs its own. */
    boolean hasStarted() {
        return started;
    }

    /** Takes the answers that have come and asks the next questions. True once it is complete. */
    boolean advance() {
        if (!started) {
            topology.snapshot().shards().forEach(shard -> candidates.put(shard.primary(), shard.slots()));
            started = true;
        }
        int known;
        do {
            known = candidates.size();
            List.copyOf(candidates.keySet()).forEach(this::advance);
        } while (candidates.size() > known);
        return settled.size() == candidates.size();
    }

    /** The candidates that it is waiting for. */
    List<Address> awaited() {
        return candidates.keySet().stream()
                .filter(node -> !settled.contains(node))
                .map(Node::address)
                .toList();
    }

    private void advance(Node node) {
        NodeQuery query = queries.get(node);
        if (settled.contains(node) || (query != null && query.isPending())) {
            return;
        }
        Reply answer = query == null ? null : query.answer();
        NodeView view = answer == null ? null : reader.read(answer, node);
        boolean worthAsking = query == null || query.question != reader.question();
        if (view != null) {
            learn(view);
            views.put(node, view);
            settled.add(node);
        } else if (worthAsking && node.isReachable()) {
            queries.put(node, new NodeQuery(node, reader.question(), onAnswer));
        } else if (query != null || node.isPrimary() || node.isFailing()) {
            settled.add(node); // Otherwise it is new, and is being dialled.
        }
    }

    private void learn(NodeView view) {
        for (NodeView.Node node : view.nodes().values()) {
            boolean imports = view.migrations().values().stream()
                    .anyMatch(migration -> migration.targetId().equals(node.id()));
            Node candidate = imports || !node.ranges().isEmpty() ? topology.nodeAt(node.address()) : null;
            if (candidate != null) {
                candidates.computeIfAbsent(candidate, same -> new BitSet()).or(node.slots());
                if (imports) {
                    importers.add(candidate);
                }
            }
        }
        Node self = topology.find(view.self().address());
        if (self == null
                || !topology.snapshot().slotsOf(self).equals(view.self().slots())) {
            topology.refreshSoon();
        }
    }

    /** A silent node is included unless others own all its slots, so that the broadcast waits for it or fails. */
    List<Node> primaries() {
        BitSet confirmed = new BitSet();
        views.values().forEach(view -> confirmed.or(view.self().slots()));
        List<Node> primaries = new ArrayList<>();
        candidates.forEach((node, reputed) -> {
            NodeView view = views.get(node);
            boolean owns = view == null
                    ? reputed.stream().anyMatch(slot -> !confirmed.get(slot))
                    : !view.self().ranges().isEmpty();
            if (owns
                    || (importers.contains(node) && (view == null || view.self().isPrimary()))) {
                primaries.add(node);
            }
        });
        return primaries.isEmpty() ? topology.snapshot().primaries() : primaries;
    }

    /** The primaries and all replicas. */
    List<Node> nodes() {
        Stream<Node> replicas = views.values().stream()
                .flatMap(view -> view.nodes().values().stream()
                        .filter(node -> !node.failed()
                                && node.primaryId().equals(view.self().id())))
                .flatMap(node -> Stream.ofNullable(topology.nodeAt(node.address())));
        Stream<Node> listedReplicas = topology.snapshot().listed().stream().filter(node -> !node.isPrimary());
        return Stream.of(primaries().stream(), listedReplicas, replicas)
                .flatMap(group -> group)
                .distinct()
                .toList();
    }
}
