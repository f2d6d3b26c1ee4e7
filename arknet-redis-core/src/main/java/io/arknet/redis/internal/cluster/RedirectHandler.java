package io.arknet.redis.internal.cluster;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.cluster.SubCommand.Pin;
import io.arknet.redis.internal.cluster.SubCommand.State;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves each sub-command from state to state, as {@link ClusterCall} describes. When an attempt is over, the sub-command
 * either ends, or certainly did not run and goes again: {@link #follow} leaves it with the {@link SlotBarrier}, which
 * hands it to {@link ClusterRouter#resend}.
 */
final class RedirectHandler {
    private final ClusterRouter router;
    private final SlotBarrier barrier;
    private final ClusterTopology topology;
    private final Telemetry telemetry;

    RedirectHandler(ClusterRouter router, SlotBarrier barrier, ClusterTopology topology, Telemetry telemetry) {
        this.router = router;
        this.barrier = barrier;
        this.topology = topology;
        this.telemetry = telemetry;
    }

    /** The sub-commands are going to a node, in this order and in one request. */
    void onSent(List<SubCommand> commands, Node node) {
        boolean blocked = false;
        for (int i = 0; i < commands.size(); i++) {
            SubCommand command = commands.get(i);
            blocked |= command.blocks();
            command.noteSentTo(node);
            command.moveTo(blocked ? State.BLOCKING : State.SENT);
            barrier.onSent(command);
        }
    }

    /** The sub-command's slot is closed, or has no replica to read from. */
    void onHeldBack(SubCommand command) {
        hold(command, ownerOf(command), command.wantsReplica() ? RetryPolicy.LONGEST_PAUSE : 0);
    }

    /** The sub-command has had all the replies to an attempt. */
    void onAnswered(SubCommand command) {
        barrier.onBack(command);
        Redirect refusal = command.refusal();
        if (refusal == null && command.needsResending()) {
            command.call.noteNotRun();
            hold(command, command.sentTo(), 0);
        } else if (refusal == null || command.isPinned(Pin.Kind.CHOSEN) || command.isPinned(Pin.Kind.PROBE)) {
            endAsRun(command);
        } else if (!command.isScript()) {
            command.call.noteNotRun();
            follow(command, refusal, command.sentTo());
        } else if (command.slot() >= 0 && refusal.couldBeAbout(command.slot())) {
            verify(command);
        } else {
            topology.refreshSoon();
            endAsRun(command);
        }
    }

    /** The sub-command was taken back unwritten, to be routed again. */
    void onRecalled(SubCommand command) {
        if (command.isPinned(Pin.Kind.PROBE)) {
            String reason = command.sentTo().address() + " was lost during a redirect";
            command.call.noteFailure(new Failure(ErrorCode.DISCONNECTED, reason));
            onFailed(command, false);
        } else {
            barrier.onBack(command);
            command.askAt(null);
            hold(command, ownerOf(command), 0);
        }
    }

    /** The sub-command's call has failed, so it ends without a reply. Recovery may repeat this. */
    void onFailed(SubCommand command, boolean mayHaveRun) {
        if (command.state() == State.ENDED) {
            return;
        }
        barrier.onBack(command);
        if (mayHaveRun) {
            endOvertakenBy(command);
        }
        command.moveTo(State.ENDED);
        command.call.endPart();
        barrier.requestReview(); // The call may have other sub-commands waiting there.
    }

    /** Learns from a refusal, and holds the sub-command for its next attempt if it should have one. */
    private void follow(SubCommand command, Redirect refusal, Node from) {
        ClusterCall call = command.call;
        ServerError kind = refusal.kind();
        long pause = RetryPolicy.pauseAfter(kind, command.noteRefusal(refusal), call.request.deadline() - router.now());
        call.noteDelay("the cluster kept refusing it with " + kind.prefix()
                + "; check CLUSTER INFO, and that no slot is stuck in a migration");
        telemetry.redirected(kind.prefix());
        Node named = topology.note(refusal, from);
        command.askAt(kind == ServerError.ASK && named != null ? named.address() : null);
        if (command.wantsReplica() && !from.isPrimary()) {
            from.rest();
        }
        if (command.askingError() != null) {
            String reason = from.address() + " refused ASKING (" + command.askingError() + "); give the user +asking";
            call.noteFailure(new Failure(ErrorCode.UNSUPPORTED_COMMAND, "its slot is moving, and " + reason));
        }
        // A raw command's slot is a guess, which the first refusal may correct. After that it has keys in several
        // slots.
        boolean namesAnotherSlot = refusal.slot() >= 0 && refusal.slot() != command.slot();
        if (pause == RetryPolicy.GIVE_UP || namesAnotherSlot) {
            end(command);
        } else {
            hold(command, from, pause);
        }
    }

    /**
     * A script can write and then return an error that looks like a redirect. So the node gets the same command again
     * with no script in it, and the redirect is believed only if that probe is refused too.
     */
    private void verify(SubCommand script) {
        Node from = script.sentTo();
        probe(script, from, script.askedNode() != null, confirmed -> {
            if (confirmed == null) {
                endAsRun(script);
                return;
            }
            script.call.noteNotRun();
            boolean mayLackKeys =
                    confirmed.kind() == ServerError.ASK && script.keys().size() > 1;
            Node target = mayLackKeys ? topology.note(confirmed, from) : null;
            if (target == null) {
                follow(script, confirmed, from);
            } else {
                // The target's TRYAGAIN could end before it was verified, so the target is probed first.
                probe(
                        script,
                        target,
                        true,
                        there -> follow(script, there == null ? confirmed : there, there == null ? from : target));
            }
        });
    }

    /** Passes on the probe's refusal, or null, unless the script has ended meanwhile. */
    private void probe(SubCommand script, Node node, boolean asking, Consumer<@Nullable Redirect> next) {
        Pin pin = new Pin(node.address(), Pin.Kind.PROBE);
        SubCommand probe = new SubCommand.Part(
                script.call, HashSlots.NONE, pin, script.command(0).with(1, ""), reply -> {
                    Redirect refusal = Redirect.in(reply);
                    script.call.noteNotRun();
                    if (barrier.remove(script)) {
                        next.accept(refusal != null && refusal.couldBeAbout(script.slot()) ? refusal : null);
                    }
                });
        probe.askAt(asking ? node.address() : null);
        script.moveTo(State.VERIFYING);
        barrier.add(script, node, 0);
        router.resend(List.of(probe));
    }

    private void hold(SubCommand command, Node charged, long pause) {
        command.moveTo(State.WAITING);
        barrier.add(command, charged, pause);
    }

    private void endAsRun(SubCommand command) {
        endOvertakenBy(command);
        end(command);
    }

    /** Refused sub-commands that had to come before one that may have run cannot go again. Their refusal is their answer. */
    private void endOvertakenBy(SubCommand later) {
        if (barrier.holdsUp(later)) {
            barrier.removeOvertakenBy(later).forEach(this::end);
        }
    }

    private void end(SubCommand command) {
        command.moveTo(State.ENDED);
        command.deliver();
        command.call.endPart();
    }

    private Node ownerOf(SubCommand command) {
        return topology.snapshot().primaryFor(command.slot());
    }
}
