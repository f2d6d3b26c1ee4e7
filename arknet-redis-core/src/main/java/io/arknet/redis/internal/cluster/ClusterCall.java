package io.arknet.redis.internal.cluster;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through a cluster. All of it runs on the IO thread, except where a method says otherwise.
 *
 * <p>The caller's request is never written itself. The {@link CommandSplitter} cuts it into {@link SubCommand}s, and the
 * {@link ClusterRouter} sends those for each node in one {@link NodeRequest}. Each sub-command is then in one
 * {@link SubCommand.State}, and only the {@link RedirectHandler} moves it to another:
 *
 * <pre>
 *          routed              answered or lost
 *   NEW ----------&gt; SENT or BLOCKING ----------&gt; ENDED
 *    |               ^   |        |                ^
 *    |      released |   |refused | a script       | the script
 *    | slot closed   |   v        v is refused     | made it up
 *    +------------&gt; WAITING &lt;--- VERIFYING --------+
 *                          confirmed
 * </pre>
 *
 * <p>Suppose that a node answers {@code MOVED}. The node request passes that reply to its sub-command, which keeps it
 * from the caller. The handler tells the topology of the slot's new owner, and puts the sub-command behind the
 * {@link SlotBarrier}. That closes the slot: later commands on it wait too, until all that was in flight for it has come
 * back. The barrier then releases them in their original order, and the router looks up the owner again. {@code ASK}
 * differs in that the topology stays as it is, and only the next attempt goes to the named node, behind {@code ASKING}.
 * {@code TRYAGAIN} and the like name no node, so the barrier also waits out a pause.
 *
 * <p>The call ends when all its sub-commands and node requests have, so a pipeline that fails on one node still gets the
 * other nodes' replies. Once it has failed nothing more is sent, and what waits ends unsent. It counts as "may have
 * run" for as long as any sub-command has been written and not refused.
 */
final class ClusterCall implements Request.Delegate {
    /** A command whose keys a server had to name. The rejecter is a node that has no such command. */
    private record Described(
            CommandSpec<?> command, @Nullable Node rejecter) {}

    final Request<?> request;
    final ClusterRouter router;
    final boolean readsFromReplica;

    /** The node that the caller has chosen, if any. */
    final @Nullable Address chosenNode;

    /** Set if it is a pipeline that ends with {@code WAIT}. */
    @Nullable
    ClosingWait closingWait;

    /** Set if it has a command for every node. */
    @Nullable
    PrimarySearch search;

    // The links of OpenCalls.
    @Nullable
    ClusterCall older;

    @Nullable
    ClusterCall newer;

    // Its sub-commands in any SlotQueue, and the queue space that they are charged.
    int waitingCommands;
    long waitingHeap;

    private @Nullable Map<Integer, Described> described;
    private boolean describedAsBlocking;

    /** Its sub-commands and node requests that have not ended, and one more until the router has started it. */
    private int unfinished = 1;

    /** Its sub-commands that have been written and not refused. */
    private int mayHaveRun;

    private int latestReplyIndex;
    private @Nullable Failure failure;
    private boolean ended;

    // Also read by a caller who times out.
    private volatile @Nullable NodeRequest latestRequest;
    private @Nullable String delay;

    ClusterCall(Request<?> request, ClusterRouter router, @Nullable Address chosenNode, boolean readsFromReplica) {
        this.request = request;
        this.router = router;
        this.chosenNode = chosenNode;
        this.readsFromReplica = readsFromReplica;
    }

    /** The request's command, with its keys declared if a server has named them. */
    CommandSpec<?> command(int index) {
        Described known = described == null ? null : described.get(index);
        return known == null ? request.command(index) : known.command;
    }

    /** The node that has said that it has no such command, if any. */
    @Nullable
    Node rejecterOf(int index) {
        Described known = described == null ? null : described.get(index);
        return known == null ? null : known.rejecter;
    }

    void describe(int index, CommandSpec<?> command, @Nullable Node rejecter) {
        described = described == null ? new HashMap<>() : described;
        described.put(index, new Described(command, rejecter));
        describedAsBlocking |= command.mayBlock();
    }

    boolean flushesEverything() {
        return IntStream.range(0, request.size())
                .anyMatch(index -> command(index).is(Trait.FLUSHES_EVERYTHING));
    }

    boolean blocks() {
        return request.blocks() || describedAsBlocking;
    }

    /** Keeps the call open until a matching {@link #endPart}. */
    void beginPart() {
        unfinished++;
    }

    /** Counts a node request as a part, and links it to the earlier ones that are unanswered. */
    void add(NodeRequest sent) {
        beginPart();
        NodeRequest earlier = latestRequest;
        while (earlier != null && !earlier.isUnanswered()) {
            earlier = earlier.earlier;
        }
        sent.earlier = earlier;
        latestRequest = sent;
    }

    /** Takes the right to write some sub-commands. False if the caller's request has settled. */
    boolean claim(int subCommands) {
        mayHaveRun += subCommands;
        return request.markWritten();
    }

    /** A sub-command that was written has certainly not run. */
    void noteNotRun() {
        if (--mayHaveRun == 0) {
            request.markUnwritten();
        }
    }

    /** Gives the caller's request the reply to one of its commands. */
    void accept(int index, ReplyReader reply) {
        latestReplyIndex = index;
        request.accept(index, reply);
    }

    int latestReplyIndex() {
        return latestReplyIndex;
    }

    /** What to tell the caller if the call times out with nothing in flight. */
    void noteDelay(String reason) {
        delay = reason;
    }

    /** The first failure is the one that the caller gets, when the last part has ended. */
    void noteFailure(Failure why) {
        failure = failure == null ? why : failure;
    }

    /** Whether nothing more of it may be sent, since that would leave a hole in a pipeline. */
    boolean hasFailed() {
        return failure != null || request.isSettled();
    }

    /** As {@link #hasFailed}, for a call that waits outside any send queue, where nothing else would time it out. */
    boolean hasFailedBy(long now) {
        if (!hasFailed() && request.deadline() <= now) {
            noteFailure(request.timeout());
        }
        return hasFailed();
    }

    /** The end of the last part completes the caller's request. */
    void endPart() {
        if (ended || --unfinished > 0) {
            return;
        }
        ended = true;
        if (failure != null) {
            request.fail(failure);
        } else if (!request.isSettled()) {
            if (closingWait != null) {
                request.accept(request.size() - 1, closingWait.result());
            }
            request.finish();
        }
        router.onEnded(this);
    }

    boolean hasEnded() {
        return ended;
    }

    /** Ends the call after an error that may have left its counts wrong. Its node requests then report nothing. */
    void abort() {
        ended = true;
        request.recover();
        for (NodeRequest sent = latestRequest; sent != null; sent = sent.earlier) {
            sent.fail(Failure.EXHAUSTED);
        }
    }

    @Override
    public @Nullable Failure timeout() {
        for (NodeRequest sent = latestRequest; sent != null; sent = sent.earlier) {
            if (sent.isUnanswered()) {
                return sent.atNode(sent.timeout());
            }
        }
        String reason = delay;
        return reason == null ? null : new Failure(ErrorCode.TIMEOUT, reason);
    }

    /** A call that was never routed has nothing under way, and a task for each in a flood would keep them all alive. */
    @Override
    public void cancel() {
        if (!ended && (latestRequest != null || delay != null)) {
            router.cancel(this);
        }
    }

    void abandonNodeRequests() {
        for (NodeRequest sent = latestRequest; sent != null; sent = sent.earlier) {
            sent.abandon(Failure.CANCELLED);
        }
    }
}
