package io.arknet.redis.internal.cluster;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.Redirect;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a piece when an attempt is over: it ends, or it certainly did not run and goes again. */
final class Answers {

    private final Traffic traffic;
    private final Gates gates;
    private final ClusterTopology topology;
    private final Telemetry telemetry;

    Answers(Traffic traffic, Gates gates, ClusterTopology topology, Telemetry telemetry) {
        this.traffic = traffic;
        this.gates = gates;
        this.topology = topology;
        this.telemetry = telemetry;
    }

    /** It has had all its replies. */
    void onAnswered(Piece piece, Node from) {
        gates.onBack(piece);
        Redirect refusal = piece.refusal;
        if (refusal == null && piece.needsResending()) {
            piece.dispatch.noteNotRun();
            piece.askAt = piece.asking ? from.address() : null;
            gates.park(piece, from, 0);
        } else if (refusal == null || piece.takesAnyReply) {
            end(piece);
        } else if (!piece.isScript()) {
            piece.dispatch.noteNotRun();
            retry(piece, refusal, from);
        } else if (piece.slot >= 0 && refusal.couldBeAbout(piece.slot)) {
            verify(piece, from);
        } else {
            topology.refreshSoon();
            end(piece);
        }
    }

    /** It was taken back unwritten. */
    void onRecalled(Piece piece) {
        gates.onBack(piece);
        if (piece.isProbe) {
            // No other node can answer for this one, and its slot's gate must not wait.
            piece.dispatch.noteFailure(new Failure(ErrorCode.DISCONNECTED, piece.node + " was lost during a redirect"));
            onFailed(piece, false);
        } else {
            gates.park(piece, topology.snapshot().primaryFor(piece.slot), 0);
        }
    }

    void onFailed(Piece piece, boolean mayHaveRun) {
        gates.onBack(piece);
        if (mayHaveRun) {
            gates.onRan(piece);
        }
        piece.dispatch.endOne();
        gates.requestReview(); // Its call may have other pieces there.
    }

    private void end(Piece piece) {
        gates.onRan(piece);
        piece.end();
    }

    /**
     * A script can write and then return an error that looks like a redirect. So the node gets the same command again
     * with no script in it, and the redirect is believed only if that is turned away too.
     */
    private void verify(Piece script, Node from) {
        probe(script, from, script.asking, again -> {
            if (again == null) {
                end(script);
                return;
            }
            script.dispatch.noteNotRun();
            Node target =
                    again.kind() == ServerError.ASK && script.keys().size() > 1 ? topology.note(again, from) : null;
            if (target == null) {
                retry(script, again, from);
            } else {
                // The target's TRYAGAIN ends with the migration, perhaps before it could be verified. So it is asked
                // first.
                probe(
                        script,
                        target,
                        true,
                        there -> retry(script, there == null ? again : there, there == null ? from : target));
            }
        });
    }

    /** The script keeps its place at its gate until the probe's refusal, or null, is passed on. */
    private void probe(Piece script, Node node, boolean asking, Consumer<@Nullable Redirect> next) {
        Piece probe = new Piece.Part(
                script.dispatch, HashSlots.NONE, script.command(0).with(1, ""), reply -> {
                    Redirect refusal = Redirect.in(reply);
                    script.dispatch.noteNotRun();
                    script.refusalInDoubt = false;
                    if (gates.unpark(script)) {
                        next.accept(refusal != null && refusal.couldBeAbout(script.slot) ? refusal : null);
                    }
                });
        probe.node = node.address();
        probe.askAt = asking ? node.address() : null;
        probe.takesAnyReply = true;
        probe.isProbe = true;
        script.refusalInDoubt = true;
        gates.park(script, node, 0);
        traffic.sendSoon(List.of(probe));
    }

    private void retry(Piece piece, Redirect refusal, Node from) {
        Dispatch call = piece.dispatch;
        // A raw command's key is a guess, which the server may correct once. Twice means keys in several slots.
        boolean misplaced = refusal.slot() >= 0 && refusal.slot() != piece.slot;
        boolean hopeless = misplaced && (piece.refusals > 0 || piece.node != null);
        if (misplaced && !hopeless) {
            piece.slot = refusal.slot();
        }
        long pause = RetryPolicy.pauseAfter(
                refusal.kind(), piece.refusals++, call.request().deadline() - traffic.now());
        call.noteObstacle("the cluster kept refusing it with " + refusal.kind().prefix()
                + "; check CLUSTER INFO, and that no slot is stuck in a migration");
        telemetry.redirected(refusal.kind().prefix());
        Node named = topology.note(refusal, from);
        piece.askAt = refusal.kind() == ServerError.ASK && named != null ? named.address() : null;
        piece.keysMayBeApart = refusal.isOfHalfMovedSlot() && piece.keys().size() > 1;
        if (piece.wantsReplica && !from.isPrimary()) {
            from.rest();
        }
        if (piece.askingError != null) {
            String reason = from.address() + " refused ASKING (" + piece.askingError + "); give the user +asking";
            call.noteFailure(new Failure(ErrorCode.UNSUPPORTED_COMMAND, "its slot is moving, and " + reason));
        }
        if (pause != RetryPolicy.GIVE_UP && !hopeless) {
            gates.park(piece, from, pause);
        } else {
            piece.end();
        }
    }
}
