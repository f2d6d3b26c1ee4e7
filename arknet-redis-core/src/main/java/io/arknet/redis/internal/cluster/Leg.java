package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One attempt at some of a call's pieces, on one node. Unlike the call, it only ever settles on the IO thread. */
final class Leg extends Request<Void> {
    /** The call reports the failure, so a stack trace for each of thousands of legs would be wasted. */
    private static final RedisException UNSEEN = Node.RECALLED.toException("Part of a call", "a node", true);

    // What a cluster adds to the heap that a call holds.
    private static final int HEAP_PER_LEG = 300;
    private static final int HEAP_PER_PIECE = 200;

    final Node member;

    /** The call's leg before this one. */
    final @Nullable Leg earlier;

    private final Dispatch dispatch;
    private final List<Piece> pieces;
    private final int size;
    private final long blockTime;
    private final long heapBytes;
    /** What it writes, unless that is just its one piece. The pieces change if they are sent again meanwhile. */
    private final @Nullable List<CommandSpec<?>> commands;

    /** The piece whose replies are next, and how many of them it has had. */
    private int current;

    private int answered;
    /** Which of the call's commands the latest reply was for, or -1 if the call did not get it. */
    private int lastIndexInCall = -1;

    private boolean written;
    private boolean anyRan;
    private volatile boolean recalled;

    Leg(Dispatch dispatch, Node member, List<Piece> pieces, @Nullable Leg earlier) {
        super(Math.min(bytesOf(pieces), dispatch.request().bytes()));
        this.dispatch = dispatch;
        this.member = member;
        this.pieces = pieces;
        this.earlier = earlier;
        int count = dispatch.closingWait == null ? 0 : 1;
        boolean blocked = false;
        for (int i = 0; i < pieces.size(); i++) {
            Piece piece = pieces.get(i);
            piece.sentTo = member;
            piece.asking = piece.askAt != null;
            piece.askAt = null;
            blocked |= piece.blocks();
            // Behind a blocking command it may stay in flight for ever, and nobody should wait for that.
            piece.counted = piece.isOrdered() && !blocked;
            count += piece.sizeOnWire();
        }
        size = count;
        commands = pieces.size() == 1 && count == pieces.get(0).size() ? null : commandsOnWire();
        Request<?> call = dispatch.request();
        heapBytes = call.hasNothingBehindIt()
                ? 0
                : (long) ((double) call.heapBytes() * bytes() / Math.max(1, call.bytes()))
                        + HEAP_PER_LEG
                        + (long) HEAP_PER_PIECE * pieces.size();
        blockTime = blocked || dispatch.closingWait != null ? dispatch.blockTime() : BlockTime.NONE;
        prepareFor(call);
    }

    private List<CommandSpec<?>> commandsOnWire() {
        List<CommandSpec<?>> all = new ArrayList<>(size);
        for (Piece piece : pieces) {
            for (int i = 0; i < piece.sizeOnWire(); i++) {
                all.add(piece.commandOnWire(i));
            }
        }
        if (dispatch.closingWait != null) {
            all.add(dispatch.closingWait.command());
        }
        return all;
    }

    private static long bytesOf(List<Piece> pieces) {
        long bytes = 0;
        for (int i = 0; i < pieces.size(); i++) {
            bytes += pieces.get(i).bytes();
        }
        return bytes;
    }

    List<Piece> pieces() {
        return pieces;
    }

    @Override
    public int size() {
        return size;
    }

    /** No more than the call, so that what fits the budget still does when it is split or redirected. */
    @Override
    public int weight() {
        return Math.min(size, dispatch.request().weight());
    }

    @Override
    public CommandSpec<?> command(int index) {
        return commands == null ? pieces.get(0).command(index) : commands.get(index);
    }

    @Override
    public long heapBytes() {
        return heapBytes;
    }

    /** What is left of a leg that was partly answered is routed afresh, which could let later calls pass it. */
    @Override
    protected boolean isRepeatable(int replies) {
        return (replies == 0 || hasNothingBehindIt())
                && current < pieces.size()
                && readsOnly()
                && pieces.get(current).losses++ < MOST_RESENDS;
    }

    @Override
    protected boolean hasDropped(int index) {
        return lastIndexInCall < 0 || dispatch.hasDropped(lastIndexInCall);
    }

    /** As a call of its own, because the slot may be moving. */
    @Override
    protected boolean putBack(CommandSpec<?> undo) {
        dispatch.traffic.putBack(undo);
        return true;
    }

    @Override
    public boolean hasNothingBehindIt() {
        return dispatch.request().hasNothingBehindIt();
    }

    @Override
    public void onProgress(long now) {
        dispatch.request().onProgress(now);
        if (dispatch.request().deadline() > deadline()) {
            renewDeadline(now);
        }
    }

    @Override
    public long blockTime() {
        return blockTime;
    }

    @Override
    protected boolean claim() {
        if (current > 0 || answered > 0 || (blocks() && dispatch.traffic.wouldOvertake(pieces.get(0)))) {
            fail(Node.RECALLED);
        } else if (!isSettled() && !dispatch.expose(pieces.size())) {
            fail(Failure.CANCELLED);
        }
        written = super.claim();
        return written;
    }

    @Override
    protected void writeTo(RespWriter writer, Set<String> scriptsSent) {
        for (int i = 0; i < pieces.size(); i++) {
            pieces.get(i).writeTo(writer, scriptsSent);
        }
        if (dispatch.closingWait != null) {
            dispatch.closingWait.command().writeTo(writer);
        }
    }

    @Override
    protected void accept(int index, ReplyReader reply) {
        lastIndexInCall = -1;
        if (isSettled()) {
            // A transaction must still see its EXEC fail, which can mean that the connection has to go.
            if (pieces.get(0) instanceof Piece.Whole whole && current == 0) {
                whole.acceptFromWire(index, reply);
            }
        } else if (current == pieces.size()) {
            requireNonNull(dispatch.closingWait).accept(reply, anyRan);
        } else {
            Piece piece = pieces.get(current);
            lastIndexInCall = piece.indexInCall + piece.ownIndex(answered);
            piece.acceptFromWire(answered++, reply);
            if (answered == piece.sizeOnWire()) {
                answered = 0;
                current++;
                anyRan |= piece.refusal == null || piece.isScript();
                dispatch.traffic.answers.onAnswered(piece, member);
            }
        }
    }

    @Override
    protected void finish() {
        if (!isSettled()) {
            succeed(null);
            dispatch.endOne();
        }
    }

    @Override
    protected void onFailed(Failure failure) {
        if (dispatch.hasEnded()) {
            return;
        }
        List<Piece> unanswered = pieces.subList(current, pieces.size());
        if (failure.equals(Node.RECALLED)) {
            recalled = true;
            unanswered.forEach(dispatch.traffic.answers::onRecalled);
        } else {
            dispatch.noteFailure(at(failure));
            unanswered.forEach(piece -> dispatch.traffic.answers.onFailed(piece, written));
        }
        dispatch.endOne();
    }

    /** For any thread. It stays so once it has timed out, which its caller may be doing at the same moment. */
    boolean isUnanswered() {
        return !isSettled() || (hasFailed() && !recalled);
    }

    Failure at(Failure failure) {
        return new Failure(failure.code(), "at " + member.address() + ", " + failure.reason(), failure.cause());
    }

    @Override
    protected RedisException exception(Failure failure, boolean mayHaveRun) {
        return UNSEEN;
    }
}
