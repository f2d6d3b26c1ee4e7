package io.arknet.redis.internal.cluster;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Courier;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.node.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through a cluster. It ends when all its pieces and legs have, so a pipeline that fails on one node
 * still gets the other nodes' replies. It counts as written for as long as any piece is written and not refused.
 */
final class Dispatch extends Courier {
    final Traffic traffic;

    /** The thread that made it, whose calls keep their order. */
    final Thread origin;

    final boolean mayUseReplica;

    /** The node that the caller has chosen, if any. */
    final @Nullable Address node;

    @Nullable
    ClosingWait closingWait;

    // The links of OpenCalls.
    @Nullable
    Dispatch older;

    @Nullable
    Dispatch newer;

    /** Set if it has a broadcast. */
    @Nullable
    PrimarySearch search;

    /** By index, its commands that the client had to ask a server about. */
    private Map<Integer, Described> described = Map.of();

    /** @param rejecter a node that has no such command */
    private record Described(
            CommandSpec<?> command, @Nullable Node rejecter) {}

    private long describedBlockTime = BlockTime.NONE;

    /** How many of its pieces are at the gates. */
    int parked;

    long parkedHeap;

    private int unfinished;
    private int exposed;
    private @Nullable Failure failure;
    private boolean ended;

    // Also read by a caller who times out.
    private volatile @Nullable Leg latest;
    private @Nullable String obstacle;

    Dispatch(Request<?> request, Traffic traffic, @Nullable Address node, boolean mayUseReplica) {
        super(request);
        this.origin = request.origin();
        this.mayUseReplica = mayUseReplica;
        this.traffic = traffic;
        this.node = node;
    }

    /** The request's command, with its keys declared if a server has named them. */
    CommandSpec<?> command(int index) {
        Described known = described.isEmpty() ? null : described.get(index);
        return known == null ? request().command(index) : known.command;
    }

    /** The node that has said that it has no such command, if any. */
    @Nullable
    Node rejecterOf(int index) {
        Described known = described.isEmpty() ? null : described.get(index);
        return known == null ? null : known.rejecter;
    }

    void describe(int index, CommandSpec<?> command, @Nullable Node rejecter) {
        described = described.isEmpty() ? new HashMap<>() : described;
        described.put(index, new Described(command, rejecter));
        describedBlockTime = Math.max(describedBlockTime, command.blockTime());
    }

    boolean flushesEverything() {
        return IntStream.range(0, request().size())
                .anyMatch(index -> command(index).is(Trait.FLUSHES_EVERYTHING));
    }

    long blockTime() {
        return Math.max(request().blockTime(), describedBlockTime);
    }

    boolean blocks() {
        return blockTime() != BlockTime.NONE;
    }

    /** The call cannot end until whoever calls this has also called {@link #endOne}. */
    void begin() {
        leaveOutbox();
        obstacle = "it waited for earlier calls on its slot, which is moving";
        unfinished = 1;
    }

    void expect(int pieces) {
        unfinished += pieces;
    }

    Leg newLeg(Node member, List<Piece> pieces) {
        unfinished++;
        Leg earlier = latest;
        while (earlier != null && !earlier.isUnanswered()) {
            earlier = earlier.earlier;
        }
        Leg leg = new Leg(this, member, pieces, earlier);
        latest = leg;
        return leg;
    }

    /** Takes the right to write some pieces. */
    boolean expose(int pieces) {
        exposed += pieces;
        return claim();
    }

    /** A piece that was written has certainly not run. */
    void noteNotRun() {
        if (--exposed == 0) {
            unclaim();
        }
    }

    /** What to tell its caller if it times out with nothing in flight. */
    void noteObstacle(String reason) {
        obstacle = reason;
    }

    void noteFailure(Failure why) {
        failure = failure == null ? why : failure;
    }

    /** Whether nothing more of it should be sent, which would leave a hole in a pipeline. */
    boolean isOver() {
        return failure != null || request().isSettled();
    }

    /** A piece or a leg has ended. */
    void endOne() {
        if (ended || --unfinished > 0) {
            return;
        }
        ended = true;
        if (failure != null) {
            request().fail(failure);
        } else if (!request().isSettled()) {
            if (closingWait != null) {
                accept(request().size() - 1, closingWait.result());
            }
            finish();
        }
        traffic.onEnded(this);
    }

    boolean hasEnded() {
        return ended;
    }

    /** Ends it after an error that may have left its counts wrong. Its legs then report to nobody. */
    void abort() {
        ended = true;
        request().recover();
        for (Leg leg = latest; leg != null; leg = leg.earlier) {
            leg.fail(Failure.EXHAUSTED);
        }
    }

    @Override
    protected @Nullable Failure timeout() {
        for (Leg leg = latest; leg != null; leg = leg.earlier) {
            if (leg.isUnanswered()) {
                return leg.at(timeoutOf(leg));
            }
        }
        String reason = obstacle;
        return reason == null ? null : new Failure(ErrorCode.TIMEOUT, reason);
    }

    @Override
    protected void recall() {
        if (!ended) {
            traffic.recall(this);
        }
    }

    void abandonLegs() {
        for (Leg leg = latest; leg != null; leg = leg.earlier) {
            leg.abandon(Failure.CANCELLED);
        }
    }
}
