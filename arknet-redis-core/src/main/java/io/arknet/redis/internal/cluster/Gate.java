package io.arknet.redis.internal.cluster;

import io.arknet.redis.internal.node.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The pieces that wait for one slot. */
final class Gate {
    /** What a piece counts as meanwhile, against which node's limits. */
    private record Charge(Node member, int commands, long heap) {}

    /** What a waiting command holds on the heap, beside its bytes. */
    private static final long HEAP_PER_COMMAND = 800;

    private final Map<Piece, Charge> parked = new LinkedHashMap<>();

    /** May still hold pieces that have left. */
    private final Map<Piece.Key, List<Piece>> refusedByKey = new HashMap<>();

    /** When the pause that a refusal asked for is over, or 0. */
    long notBefore;

    Set<Piece> pieces() {
        return parked.keySet();
    }

    void add(Piece piece, Node charged) {
        // A command that was split counts no more than it did whole.
        int commands = piece.dispatch.parked++ < piece.dispatch.request().size() ? piece.size() : 0;
        long heap = Math.min(
                piece.bytes() + HEAP_PER_COMMAND * commands,
                charged.parked().mostHeapFor(piece.dispatch.request()) - piece.dispatch.parkedHeap);
        parked.put(piece, new Charge(charged, commands, heap));
        charged.parked().overdraw(commands, piece.bytes(), heap);
        piece.dispatch.parkedHeap += heap;
        piece.hasWaited = true;
        // A lone pop may be waiting for its thread's next call, so that may pass it.
        if (piece.refusal != null && piece.isOrdered() && !piece.isLoneBlocking()) {
            piece.keys()
                    .forEach(key -> refusedByKey
                            .computeIfAbsent(key, same -> new ArrayList<>())
                            .add(piece));
        }
    }

    /** False if it was not here. */
    boolean remove(Piece piece) {
        Charge charge = parked.remove(piece);
        if (charge != null) {
            piece.dispatch.parked--;
            piece.dispatch.parkedHeap -= charge.heap;
            charge.member.parked().release(charge.commands, piece.bytes(), charge.heap);
        }
        return charge != null;
    }

    List<Piece> removeIf(Predicate<Piece> which) {
        List<Piece> removed = pieces().stream().filter(which).toList();
        removed.forEach(this::remove);
        refusedByKey
                .values()
                .removeIf(pieces -> pieces.removeIf(piece -> !parked.containsKey(piece)) && pieces.isEmpty());
        return removed;
    }

    /** Removes the refused pieces that had to come before one that has run. */
    List<Piece> removeOvertakenBy(Piece later) {
        List<Piece> overtaken = new ArrayList<>();
        for (Piece.Key key : later.keys()) {
            for (Piece earlier : refusedByKey.getOrDefault(key, List.of())) {
                boolean conflicts = earlier.sequence < later.sequence && !(earlier.isReadOnly() && later.isReadOnly());
                if (conflicts && remove(earlier)) {
                    overtaken.add(earlier);
                }
            }
        }
        return overtaken;
    }

    /** Removes all that can leave without overtaking an earlier piece on one of its keys. Reads may pass reads. */
    List<Piece> removeThoseInOrder() {
        Map<Piece.Key, Piece> lastWrite = new HashMap<>();
        Map<Piece.Key, List<Piece>> readsSince = new HashMap<>();
        Set<Piece> staying = new HashSet<>();
        for (Piece piece : pieces().stream().sorted(Piece.IN_ORDER).toList()) {
            for (Piece.Key key : piece.keys()) {
                List<Piece> reads = readsSince.computeIfAbsent(key, same -> new ArrayList<>());
                Stream<Piece> ahead = Stream.concat(
                        Stream.ofNullable(lastWrite.get(key)), piece.isReadOnly() ? Stream.empty() : reads.stream());
                if (ahead.anyMatch(earlier -> staying.contains(earlier) || couldPass(piece, earlier))) {
                    staying.add(piece);
                }
                if (piece.isReadOnly()) {
                    reads.add(piece);
                } else {
                    lastWrite.put(key, piece);
                    reads.clear();
                }
            }
        }
        // They ask the owner afresh, and can then leave together.
        staying.forEach(piece -> piece.askAt = null);
        return removeIf(piece -> !staying.contains(piece));
    }

    /** It could if they go to different nodes, or if the earlier may be refused again for a key that it lacks. */
    private static boolean couldPass(Piece piece, Piece earlier) {
        return !Objects.equals(earlier.askAt, piece.askAt)
                || (earlier.keysMayBeApart && !earlier.keys().equals(piece.keys()));
    }
}
