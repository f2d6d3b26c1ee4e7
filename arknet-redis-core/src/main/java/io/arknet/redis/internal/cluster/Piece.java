package io.arknet.redis.internal.cluster;

import io.arknet.redis.internal.call.TransactionRequest;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import io.arknet.redis.internal.topology.Redirect;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The least of a call that is routed, refused and sent again by itself: one command, or several that must not part. */
abstract class Piece {
    static final Comparator<Piece> IN_ORDER = Comparator.comparingLong(piece -> piece.sequence);

    /** What order is kept for: one thread's use of one key. */
    record Key(Thread origin, ByteBuffer name) {}

    private static final CommandSpec<?> ASKING = CommandSpec.raw("ASKING");

    final Dispatch dispatch;

    /** Its keys' slot, or {@link HashSlots#NONE}. With a {@link #node}, a slot by which to find that one's successor. */
    int slot;

    /** Set if it is meant for one node, not for whichever owns its keys. */
    @Nullable
    Address node;

    /** Whether its {@link #node} keeps it for as long as that answers, even if the map gives that node no slots. */
    boolean takesUnlistedNode;

    /** Where the latest attempt went. */
    @Nullable
    Node sentTo;

    /** Its place among all the client's pieces. */
    long sequence;

    boolean wantsReplica;

    /** Whether a refusal is its answer, as it is when the caller has chosen the node. */
    boolean takesAnyReply;

    /** Where the next attempt goes, with {@code ASKING}. */
    @Nullable
    Address askAt;

    /** Whether the present attempt has {@code ASKING}. */
    boolean asking;

    /** Whether the {@link Gates} count the present attempt as in flight. */
    boolean counted;

    /** The latest attempt's refusal. */
    @Nullable
    Redirect refusal;

    boolean hasWaited;

    /** Which of its call's commands it begins with. */
    int indexInCall;

    int refusals;
    /** How often it has been lost with a connection. */
    int losses;

    /** Its refusal may be a script's own invention, and is being checked. */
    boolean refusalInDoubt;

    /** It is that check, for another piece. */
    boolean isProbe;

    /** It has several keys, and was refused because their slot is half moved. */
    boolean keysMayBeApart;

    @Nullable
    String askingError;

    private @Nullable Set<Key> keys;
    private long blockedSince = Deadlines.NEVER;

    Piece(Dispatch dispatch, int slot) {
        this.dispatch = dispatch;
        this.slot = slot;
    }

    abstract int size();

    abstract CommandSpec<?> command(int index);

    abstract long bytes();

    abstract void writeCommands(RespWriter writer, Set<String> scriptsSent);

    /** Takes one reply, and sets {@link #refusal} by the last. */
    abstract void accept(int index, ReplyReader reply);

    /** Passes on the replies that it has kept back. */
    void deliver() {}

    /** Whether the latest attempt ran nothing, and should be repeated as it is. */
    boolean needsResending() {
        return false;
    }

    /** Which command {@code ASKING} must come right before. */
    int askingAt() {
        return 0;
    }

    final void writeTo(RespWriter writer, Set<String> scriptsSent) {
        askingError = null;
        if (asking && size() > 1) {
            dispatch.request().noteAsking();
            IntStream.range(0, sizeOnWire())
                    .forEach(index -> commandOnWire(index).writeTo(writer));
            return;
        }
        if (asking) {
            ASKING.writeTo(writer);
        }
        if (size() == 1 && blocks()) {
            // Blocking for the whole time again would outlast the call's deadline.
            long now = dispatch.traffic.now();
            blockedSince = Math.min(blockedSince, now);
            (blockedSince == now ? command(0) : BlockTime.shorten(command(0), now - blockedSince)).writeTo(writer);
        } else {
            writeCommands(writer, scriptsSent);
        }
    }

    boolean blocks() {
        return size() == 1 && command(0).blockTime() != BlockTime.NONE;
    }

    final boolean isScript() {
        return size() == 1 && command(0).is(Trait.SCRIPT);
    }

    /** Whether it keeps its place among the other pieces of its slot. */
    final boolean isOrdered() {
        return slot >= 0 && node == null && !wantsReplica && !dispatch.request().isUnordered();
    }

    final boolean isLoneBlocking() {
        return blocks() && dispatch.request().size() == 1;
    }

    final int sizeOnWire() {
        return size() + (asking ? 1 : 0);
    }

    final CommandSpec<?> commandOnWire(int index) {
        return asking && index == askingAt() ? ASKING : command(ownIndex(index));
    }

    final void acceptFromWire(int index, ReplyReader reply) {
        if (!asking || index != askingAt()) {
            accept(ownIndex(index), reply);
        } else if (reply.isError()) {
            askingError = reply.text();
        }
    }

    final int ownIndex(int onWire) {
        return asking && onWire > askingAt() ? onWire - 1 : onWire;
    }

    /** Ends it with the latest attempt's replies, even if they are a refusal. */
    final void end() {
        deliver();
        dispatch.endOne();
    }

    final Set<Key> keys() {
        if (keys == null) {
            keys = commands()
                    .flatMap(command -> command.keys().mapToObj(command::argument))
                    .map(name -> new Key(dispatch.origin, ByteBuffer.wrap(name)))
                    .collect(Collectors.toSet());
        }
        return keys;
    }

    final boolean isReadOnly() {
        return command(askingAt()).changesNothing();
    }

    private Stream<CommandSpec<?>> commands() {
        return IntStream.range(0, size()).mapToObj(this::command);
    }

    /** One command of a call, or one node's or slot's share of it. */
    static class Part extends Piece {
        private final CommandSpec<?> command;
        private final Consumer<ReplyReader> receiver;
        private @Nullable ReplyReader refusedWith;

        Part(Dispatch dispatch, int slot, CommandSpec<?> command, Consumer<ReplyReader> receiver) {
            super(dispatch, slot);
            this.command = command;
            this.receiver = receiver;
        }

        @Override
        int size() {
            return 1;
        }

        @Override
        CommandSpec<?> command(int index) {
            return command;
        }

        @Override
        long bytes() {
            return command.encodedSize();
        }

        @Override
        void writeCommands(RespWriter writer, Set<String> scriptsSent) {
            command.writeTo(writer);
        }

        @Override
        void accept(int index, ReplyReader reply) {
            refusal = Redirect.in(reply);
            refusedWith = refusal == null ? null : reply.copy();
            if (refusal == null) {
                receiver.accept(reply);
            }
        }

        @Override
        void deliver() {
            if (refusedWith != null) {
                receiver.accept(refusedWith);
            }
        }
    }

    /** An entire call. Its request sees each attempt's replies, and is finished after the last. */
    static final class Whole extends Piece {
        private final Request<?> request;
        private boolean multiAccepted;
        private @Nullable Redirect firstError;

        Whole(Dispatch dispatch, int slot) {
            super(dispatch, slot);
            this.request = dispatch.request();
        }

        @Override
        int size() {
            return request.size();
        }

        @Override
        CommandSpec<?> command(int index) {
            return dispatch.command(index);
        }

        @Override
        long bytes() {
            return request.bytes();
        }

        @Override
        boolean blocks() {
            return dispatch.blocks();
        }

        @Override
        int askingAt() {
            return request.leadingErrands();
        }

        @Override
        boolean needsResending() {
            return dispatch.needsResending();
        }

        @Override
        void writeCommands(RespWriter writer, Set<String> scriptsSent) {
            dispatch.writeTo(writer, scriptsSent);
        }

        @Override
        void accept(int index, ReplyReader reply) {
            if (request instanceof TransactionRequest) {
                watchTransaction(index, reply);
            } else if (index == askingAt()) {
                refusal = Redirect.in(reply);
            }
            dispatch.accept(index, reply.rewind());
        }

        /** A redirect comes when a command is queued or in place of {@code EXEC}'s results; either way none has run. */
        private void watchTransaction(int index, ReplyReader reply) {
            if (index == 0) {
                multiAccepted = !reply.isError();
                firstError = null;
                return;
            }
            firstError = firstError == null ? Redirect.in(reply) : firstError;
            refusal = multiAccepted && reply.rewind().isError() ? firstError : null;
        }
    }
}
