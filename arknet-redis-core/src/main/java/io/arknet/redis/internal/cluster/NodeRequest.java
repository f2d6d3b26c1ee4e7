package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt at some of a call's sub-commands, on one node. Unlike the call, it only ever settles on the IO thread. */
final class NodeRequest extends Request<Void> {
    /** The call reports the failure, so a stack trace for each of thousands of these would be wasted. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    private static final RedisException UNSEEN = Node.RECALLED.toException("Part of a call", "a node", true);

    // What a cluster adds to the heap that a call holds.
    private static final int HEAP_PER_REQUEST = 300;
    private static final int HEAP_PER_SUB_COMMAND = 200;

    final Node node;
    final List<SubCommand> commands;

    /** The link of the call's unanswered node requests. */
    @Nullable
    NodeRequest earlier;

    private final ClusterCall call;
    private final boolean isFirstAttempt;
    private final int size;
    /** What it writes, unless that is just its one sub-command. Those change if they are sent again meanwhile. */
    private final @Nullable List<CommandSpec<?>> onWire;

    /** The sub-command whose replies are next, and how many of them it has had. */
    private int current;

    private int answered;
    /** Which of the call's commands the latest reply was for, or -1 if the call did not get that reply. */
    private int latestIndexInCall = -1;

    private boolean written;
    private boolean anyRan;
    private volatile boolean recalled;

    NodeRequest(ClusterCall call, Node node, List<SubCommand> commands) {
        this(call, node, commands, sizeOf(call, commands));
    }

    private NodeRequest(ClusterCall call, Node node, List<SubCommand> commands, int size) {
        super(costOf(call, commands, size));
        this.call = call;
        this.node = node;
        this.commands = commands;
        isFirstAttempt = commands.get(0).state() == SubCommand.State.NEW;
        this.size = size;
        onWire = commands.size() == 1 && size == commands.get(0).size() ? null : commandsOnWire();
        prepareFor(call.request);
    }

    private static int sizeOf(ClusterCall call, List<SubCommand> commands) {
        int size = call.closingWait == null ? 0 : 1;
        for (int i = 0; i < commands.size(); i++) {
            size += commands.get(i).sizeOnWire();
        }
        return size;
    }

    /** No more commands or bytes than the call, so that what fits the budget still does when it is split or redirected. */
    private static Cost costOf(ClusterCall call, List<SubCommand> commands, int size) {
        Request<?> whole = call.request;
        long bytes = 0;
        boolean blocks = call.closingWait != null;
        for (int i = 0; i < commands.size(); i++) {
            bytes += commands.get(i).bytes();
            blocks |= commands.get(i).blocks();
        }
        long heap = bytes >= whole.bytes()
                ? whole.heapBytes()
                : (long) ((double) bytes / whole.bytes() * whole.heapBytes());
        return new Cost(
                Math.min(size, whole.weight()),
                Math.min(bytes, whole.bytes()),
                heap + HEAP_PER_REQUEST + (long) HEAP_PER_SUB_COMMAND * commands.size(),
                blocks,
                false);
    }

    private List<CommandSpec<?>> commandsOnWire() {
        List<CommandSpec<?>> all = new ArrayList<>(size);
        for (SubCommand command : commands) {
            for (int i = 0; i < command.sizeOnWire(); i++) {
                all.add(command.commandOnWire(i));
            }
        }
        if (call.closingWait != null) {
            all.add(call.closingWait.command());
        }
        return all;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public CommandSpec<?> command(int index) {
        return onWire == null ? commands.get(0).command(index) : onWire.get(index);
    }

    /** What is left of a request that was partly answered is routed again, which could let later calls pass it. */
    @Override
    protected boolean isRepeatable(int replies) {
        return (replies == 0 || hasNothingBehindIt())
                && current < commands.size()
                && readsOnly()
                && commands.get(current).noteLoss();
    }

    @Override
    public boolean replaceArgument(int position, String argument) {
        return commands.get(0) instanceof SubCommand.Whole && call.request.replaceArgument(position, argument);
    }

    @Override
    public boolean hasDropped(int index) {
        return latestIndexInCall < 0 || call.request.hasDropped(latestIndexInCall);
    }

    @Override
    public void onProgress(long now, long roundTrip) {
        call.request.onProgress(now, roundTrip);
        if (call.request.deadline() > deadline()) {
            renewDeadline(now);
        }
    }

    @Override
    protected boolean claim() {
        if (current > 0 || answered > 0 || wouldPassRefusedCall()) {
            fail(Node.RECALLED);
        } else if (!isSettled() && !call.claim(commands.size())) {
            fail(Failure.CANCELLED);
        }
        written = super.claim();
        return written;
    }

    /** A pop is written only when its thread's earlier calls are back, and one of those may have closed the slot. */
    private boolean wouldPassRefusedCall() {
        return blocks()
                && isFirstAttempt
                && commands.get(0).isLoneBlocking()
                && call.router.barrier.holdsUp(commands.get(0));
    }

    @Override
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        for (int i = 0; i < commands.size(); i++) {
            commands.get(i).writeTo(writer, scriptsSent);
        }
        if (call.closingWait != null) {
            call.closingWait.command().writeTo(writer);
        }
    }

    @Override
    public void accept(int index, ReplyReader reply) {
        latestIndexInCall = -1;
        if (isSettled()) {
            // A transaction must still see its EXEC fail, which can mean that the connection has to go.
            if (commands.get(0) instanceof SubCommand.Whole whole && current == 0) {
                whole.acceptFromWire(index, reply);
            }
        } else if (current == commands.size()) {
            requireNonNull(call.closingWait).accept(reply, anyRan);
        } else {
            SubCommand command = commands.get(current);
            command.acceptFromWire(answered++, reply);
            latestIndexInCall = call.latestReplyIndex();
            if (answered == command.sizeOnWire()) {
                answered = 0;
                current++;
                anyRan |= command.refusal() == null || command.isScript();
                call.router.redirects.onAnswered(command);
            }
        }
    }

    @Override
    public void finish() {
        if (!isSettled()) {
            succeed(null);
            call.endPart();
        }
    }

    @Override
    protected void onFailed(Failure failure) {
        if (call.hasEnded()) {
            return;
        }
        List<SubCommand> unanswered = commands.subList(current, commands.size());
        if (failure.equals(Node.RECALLED)) {
            recalled = true;
            unanswered.forEach(call.router.redirects::onRecalled);
        } else {
            call.noteFailure(atNode(failure));
            unanswered.forEach(command -> call.router.redirects.onFailed(command, written));
        }
        call.endPart();
    }

    /** For any thread. One that has timed out still counts, since its caller may be timing out at the same moment. */
    boolean isUnanswered() {
        return !isSettled() || (hasFailed() && !recalled);
    }

    Failure atNode(Failure failure) {
        return new Failure(failure.code(), "at " + node.address() + ", " + failure.reason(), failure.cause());
    }

    @Override
    protected RedisException exception(Failure failure, boolean mayHaveRun) {
        return UNSEEN;
    }
}
