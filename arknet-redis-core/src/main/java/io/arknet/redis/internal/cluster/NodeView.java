package io.arknet.redis.internal.cluster;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.topology.SlotRange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one node says of the cluster. Its word on its own slots is exact, while its word on the others' may be old.
 *
 * @param nodes by id, including the node itself
 * @param migrations the slots that the node is migrating or importing, unless the other side has failed
 */
record NodeView(Node self, Map<String, Node> nodes, Map<Integer, Migration> migrations) {
    record Range(int first, int last) {
        Range {
            Objects.checkFromToIndex(first, last + 1, HashSlots.COUNT);
        }
    }

    /** @param primaryId of the node that it replicates, or {@code -} */
    record Node(String id, Address address, String primaryId, boolean failed, long epoch, List<Range> ranges) {
        boolean isPrimary() {
            return primaryId.equals(NO_PRIMARY);
        }

        BitSet slots() {
            BitSet slots = new BitSet();
            ranges.forEach(range -> slots.set(range.first, range.last + 1));
            return slots;
        }
    }

    /** The epochs tell one migration of a slot from the next: a node that gets the slot back has a higher one. */
    record Migration(String sourceId, long sourceEpoch, String targetId, long targetEpoch) {}

    private static final String NO_PRIMARY = "-";
    private static final int FIRST_SLOT_FIELD = 8;
    private static final Pattern MOVING_SLOT = Pattern.compile("\\[(\\d+)-([<>])-(\\w+)]");

    /**
     * Reads a reply to {@code CLUSTER NODES}, or to {@code CLUSTER SLOTS}, which shows no migrations.
     *
     * @param announced the addresses in the slot map by node id, which are the ones that clients are meant to use
     * @throws RuntimeException if the reply has another shape
     */
    static NodeView of(Reply reply, Address asked, Map<String, Address> announced) {
        return reply instanceof Reply.Array
                ? ofSlots(SlotRange.allIn(reply, asked.host()), asked)
                : ofNodes(reply.asString(), asked, announced);
    }

    private static NodeView ofSlots(List<SlotRange> map, Address asked) {
        Map<String, Node> nodes = new LinkedHashMap<>();
        for (SlotRange range : map) {
            primaryAt(range.primary(), nodes).ranges.add(new Range(range.first(), range.last()));
        }
        return new NodeView(primaryAt(asked, nodes), nodes, Map.of());
    }

    private static Node primaryAt(Address address, Map<String, Node> nodes) {
        return nodes.computeIfAbsent(
                address.toString(), id -> new Node(id, address, NO_PRIMARY, false, 0, new ArrayList<>()));
    }

    private static NodeView ofNodes(String text, Address asked, Map<String, Address> announced) {
        List<Line> lines = text.lines().map(Line::of).toList();
        Line own = lines.stream()
                .filter(line -> line.hasFlag("myself"))
                .findFirst()
                .orElseThrow();
        Map<String, Node> nodes = new LinkedHashMap<>();
        for (Line line : lines) {
            Address address = line.id().equals(own.id()) ? asked : announced.get(line.id());
            nodes.put(line.id(), line.toNode(address != null ? address : line.addressLike(own, asked)));
        }
        Node self = Objects.requireNonNull(nodes.get(own.id()));
        Map<Integer, Migration> migrations = new HashMap<>();
        for (String field : own.slotFields()) {
            Matcher moving = MOVING_SLOT.matcher(field);
            Node other = moving.matches() ? nodes.get(moving.group(3)) : null;
            if (other != null && other.isPrimary() && !other.failed) {
                Node source = moving.group(2).equals(">") ? self : other;
                Node target = moving.group(2).equals(">") ? other : self;
                migrations.put(
                        Objects.checkIndex(Integer.parseInt(moving.group(1)), HashSlots.COUNT),
                        new Migration(source.id, source.epoch, target.id, target.epoch));
            }
        }
        return new NodeView(self, nodes, migrations);
    }

    @Nullable
    Node ownerOf(int slot) {
        return nodes.values().stream()
                .filter(node -> node.ranges.stream().anyMatch(range -> range.first <= slot && slot <= range.last))
                .findFirst()
                .orElse(null);
    }

    BitSet assignedSlots() {
        BitSet assigned = new BitSet();
        nodes.values().forEach(node -> assigned.or(node.slots()));
        return assigned;
    }

    /** A line of {@code CLUSTER NODES}: id, ip:port@bus,hostname, flags, primary, ping, pong, epoch, link, slots. */
    private record Line(List<String> fields) {
        static Line of(String text) {
            return new Line(List.of(text.split(" ")));
        }

        String id() {
            return fields.get(0);
        }

        boolean hasFlag(String flag) {
            return List.of(fields.get(2).split(",")).contains(flag);
        }

        List<String> slotFields() {
            return fields.subList(FIRST_SLOT_FIELD, fields.size());
        }

        Node toNode(Address address) {
            List<Range> ranges = new ArrayList<>();
            for (String field : slotFields()) {
                if (!field.startsWith("[")) {
                    String[] ends = field.split("-", 2);
                    ranges.add(new Range(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])));
                }
            }
            boolean failed = hasFlag("fail") || hasFlag("noaddr") || hasFlag("handshake");
            return new Node(id(), address, fields.get(3), failed, Long.parseLong(fields.get(6)), ranges);
        }

        /** Its address, in the form in which the client reaches the node that answered: by host name or by IP. */
        Address addressLike(Line answerer, Address asked) {
            Address direct = ipAndPort();
            if (asked.host().equals(answerer.hostname()) && !hostname().isEmpty()) {
                return new Address(hostname(), direct.port());
            }
            boolean sameMachine = direct.host().isEmpty()
                    || direct.host().equals(answerer.ipAndPort().host());
            return sameMachine ? new Address(asked.host(), direct.port()) : direct;
        }

        private Address ipAndPort() {
            return Address.parse(fields.get(1).split("[@,]", 2)[0]);
        }

        private String hostname() {
            String[] parts = fields.get(1).split(",", 3);
            return parts.length > 1 ? parts[1] : "";
        }
    }
}
