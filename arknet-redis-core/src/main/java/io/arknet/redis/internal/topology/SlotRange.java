package io.arknet.redis.internal.topology;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One entry of the reply to {@code CLUSTER SLOTS}. */
public record SlotRange(
        int first, int last, Address primary, List<Address> replicas, Map<String, Address> addressesById) {
    /**
     * Reads a whole reply.
     *
     * @param askedHost the host of the node that answered, which stands in for one that is not given
     * @throws RuntimeException if the reply has another shape
     */
    public static List<SlotRange> allIn(Reply reply, String askedHost) {
        if (reply.isNull()) {
            throw new IllegalArgumentException("A null is not a slot map, though it reads as an empty list");
        }
        return reply.asList().stream()
                .map(entry -> of(entry.asList(), askedHost))
                .filter(range -> isKnown(range.primary))
                .toList();
    }

    private static SlotRange of(List<Reply> entry, String askedHost) {
        int last = (int) Objects.checkIndex(entry.get(1).asLong(), HashSlots.COUNT);
        int first = (int) Objects.checkIndex(entry.get(0).asLong(), last + 1);
        List<Address> nodes = entry.stream()
                .skip(2)
                .map(node -> addressOf(node.asList(), askedHost))
                .toList();
        Map<String, Address> addressesById = new HashMap<>();
        for (int i = 0; i < nodes.size(); i++) {
            List<Reply> node = entry.get(2 + i).asList();
            if (node.size() > 2 && isKnown(nodes.get(i))) {
                addressesById.put(node.get(2).asString(), nodes.get(i));
            }
        }
        return new SlotRange(
                first,
                last,
                nodes.get(0),
                nodes.stream().skip(1).filter(SlotRange::isKnown).toList(),
                addressesById);
    }

    /** A node whose address another has taken over stays in the map, with port 0, until it is forgotten. */
    private static boolean isKnown(Address node) {
        return node.port() != 0;
    }

    private static Address addressOf(List<Reply> node, String askedHost) {
        String host = node.get(0).isNull() ? "" : node.get(0).asString();
        if (host.equals("?")) {
            // It should announce a host name and has none. Its IP address is then among the extras.
            List<Reply> extras = node.size() > 3 ? node.get(3).asList() : List.of();
            int label = extras.indexOf(new Reply.BulkString("ip"));
            host = label < 0 ? "" : extras.get(label + 1).asString();
        }
        return new Address(
                host.isEmpty() ? askedHost : host, Math.toIntExact(node.get(1).asLong()));
    }
}
