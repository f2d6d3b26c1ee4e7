package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps the pieces on each key in order while its slot moves.
 *
 * <p>A redirected piece starts again at the back of another connection, where later ones could pass it. So the first
 * refusal, or a change of owner, closes the slot's {@link Gate}. Refused pieces and new ones wait there until all that
 * was in flight for the slot has come back, and then leave in their original order. Other slots are not held up.
 */
final class Gates {
    /** Where pieces that keep no order wait out their pause. */
    private static final int UNORDERED = -1;

    private final Loop loop;
    private final Consumer<List<Piece>> sender;
    private final Alarm alarm;
    private final int[] inFlight = new int[HashSlots.COUNT];
    private final Map<Integer, Gate> closed = new HashMap<>();
    private boolean reviewRequested;

    /** The sender takes pieces of one call, in order. */
    Gates(Loop loop, Consumer<List<Piece>> sender) {
        this.loop = loop;
        this.sender = sender;
        this.alarm = new Alarm(loop, this::review);
    }

    boolean holdsUp(Piece piece) {
        return !closed.isEmpty() && piece.isOrdered() && closed.containsKey(piece.slot);
    }

    void onSlotMoved(int slot) {
        Gate gate = inFlight[slot] > 0 ? closed.computeIfAbsent(slot, same -> new Gate()) : closed.get(slot);
        if (gate != null) {
            // That migration is over. In a later one, ASKING could create a key that the old owner still has.
            for (Piece piece : gate.pieces()) {
                piece.askAt = null;
                piece.keysMayBeApart = false;
            }
        }
    }

    void onSent(Piece piece) {
        if (piece.counted) {
            inFlight[piece.slot]++;
        }
    }

    /** An attempt is over, one way or another. */
    void onBack(Piece piece) {
        if (piece.counted && --inFlight[piece.slot] == 0 && holdsUp(piece)) {
            requestReview();
        }
        piece.counted = false;
    }

    /** A piece has run, or may have. Refused ones that had to come before it end with their refusal. */
    void onRan(Piece piece) {
        if (holdsUp(piece)) {
            requireNonNull(closed.get(piece.slot)).removeOvertakenBy(piece).forEach(Piece::end);
        }
    }

    /** Keeps a piece, which meanwhile counts against the node's limits. */
    void park(Piece piece, Node charged, long pause) {
        Gate gate = closed.computeIfAbsent(gateOf(piece), same -> new Gate());
        if (pause > 0 && gate.notBefore == 0) {
            gate.notBefore = loop.now() + pause;
        }
        gate.add(piece, charged);
        requestReview();
    }

    /** Takes a piece back. False if it has ended meanwhile. */
    boolean unpark(Piece piece) {
        Gate gate = closed.get(gateOf(piece));
        requestReview();
        return gate != null && gate.remove(piece);
    }

    void requestReview() {
        if (!reviewRequested && !closed.isEmpty()) {
            reviewRequested = true;
            loop.execute(this::review);
        }
    }

    void terminate(Failure failure) {
        alarm.cancel();
        List<Gate> all = List.copyOf(closed.values());
        closed.clear();
        all.forEach(gate -> gate.removeIf(piece -> true).forEach(piece -> drop(piece, failure)));
    }

    /** Forgets all pieces, whose calls have been failed. */
    void clear() {
        closed.clear();
        Arrays.fill(inFlight, 0);
        reviewRequested = false;
        alarm.cancel();
    }

    private void review() {
        reviewRequested = false;
        long now = loop.now();
        List<Piece> leaving = new ArrayList<>();
        closed.entrySet().removeIf(entry -> opens(entry.getKey(), entry.getValue(), now, leaving));
        leaving.sort(Piece.IN_ORDER);
        for (int from = 0, to = 0; from < leaving.size(); from = to) {
            Dispatch call = leaving.get(from).dispatch;
            while (to < leaving.size() && leaving.get(to).dispatch == call) {
                to++;
            }
            List<Piece> pieces = List.copyOf(leaving.subList(from, to));
            if (hasEnded(call, now)) {
                pieces.forEach(piece -> drop(piece, requireNonNull(call.timeout())));
            } else {
                sender.accept(pieces);
            }
        }
        if (!leaving.isEmpty()) {
            requestReview(); // What stayed behind may be waiting for something that was never sent.
        }
    }

    /** Adds what may leave to the list, and tells whether the gate has done its work. */
    private boolean opens(int slot, Gate gate, long now, List<Piece> leaving) {
        leaving.addAll(gate.removeIf(piece -> hasEnded(piece.dispatch, now)));
        boolean opens = false;
        if (now < gate.notBefore) {
            alarm.ringBy(gate.notBefore);
        } else if ((slot == UNORDERED || inFlight[slot] == 0)
                && gate.pieces().stream().noneMatch(piece -> piece.refusalInDoubt)) {
            List<Piece> free = slot == UNORDERED ? gate.removeIf(piece -> true) : gate.removeThoseInOrder();
            leaving.addAll(free);
            gate.notBefore = 0;
            opens = gate.pieces().isEmpty() && free.stream().noneMatch(piece -> piece.keysMayBeApart);
        }
        gate.pieces().forEach(piece -> alarm.ringBy(piece.dispatch.request().deadline()));
        return opens;
    }

    private static int gateOf(Piece piece) {
        return piece.isOrdered() ? piece.slot : UNORDERED;
    }

    private static boolean hasEnded(Dispatch call, long now) {
        return call.isOver() || call.request().deadline() <= now;
    }

    private static void drop(Piece piece, Failure failure) {
        piece.dispatch.noteFailure(failure);
        piece.dispatch.endOne();
    }
}
