package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.call.PreparedRead;
import io.arknet.redis.internal.call.TransactionRequest;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The smallest part of a call that is routed, refused and sent again by itself: one command, or several that must stay
 * together. {@link ClusterCall} describes its life.
 */
abstract class SubCommand {
    enum State {
        NEW,
        /** In a node request. A closed slot stays closed until it is back. */
        SENT,
        /** In a node request, as a blocking command or behind one. It may never be back, so no slot waits for it. */
        BLOCKING,
        /** Behind the barrier. */
        WAITING,
        /** A script behind the barrier, which keeps its slot closed while a probe tests its refusal. */
        VERIFYING,
        ENDED;

        private boolean canBecome(State next) {
            return switch (this) {
                case NEW, WAITING -> next != NEW && next != VERIFYING;
                case SENT, BLOCKING, VERIFYING -> next == WAITING || next == VERIFYING || next == ENDED;
                case ENDED -> false;
            };
        }
    }

    /** Ties a sub-command to one node, in place of whichever owns its slot. */
    record Pin(Address node, Kind kind) {
        enum Kind {
            /** If it has a slot, that slot's owner takes over once the node is no longer a primary. */
            WHILE_PRIMARY,
            /** The same, but only once the node is failing too. */
            WHILE_ANSWERING,
            /** The caller has chosen the node, so a refusal is the answer. */
            CHOSEN,
            /** It tests the node's refusal of a script, so a refusal is the answer, and no other node will do. */
            PROBE
        }
    }

    /** What order is kept for: one thread's use of one key. */
    record Key(Thread origin, ByteBuffer name) {}

    static final Comparator<SubCommand> IN_ORDER = Comparator.comparingLong(command -> command.sequence);

    private static final CommandSpec<?> ASKING = CommandSpec.raw("ASKING");

    final ClusterCall call;
    final @Nullable Pin pin;

    /** Its place among all the client's sub-commands. */
    final long sequence;

    private State state = State.NEW;
    private int slot;
    private int refusals;
    private int losses;
    private @Nullable Set<Key> keys;
    private long blockedSince = Deadlines.NEVER;

    // The latest attempt.
    private @Nullable Node sentTo;
    private @Nullable Redirect refusal;
    private @Nullable String askingError;

    // What the latest refusal means for the next attempt.
    private @Nullable Address askAt;
    private boolean keysMayBeApart;

    /** @param slot its keys' slot, or {@link HashSlots#NONE} */
    SubCommand(ClusterCall call, int slot, @Nullable Pin pin) {
        this.call = call;
        this.slot = slot;
        this.pin = pin;
        this.sequence = call.router.nextSequence();
        call.beginPart();
    }

    abstract int size();

    abstract CommandSpec<?> command(int index);

    abstract long bytes();

    abstract void writeCommands(RespWriter writer, Set<String> scriptsSent);

    /** Takes one reply, and returns this attempt's refusal as far as that is known. */
    abstract @Nullable Redirect accept(int index, ReplyReader reply);

    /** The latest attempt is the last, so replies that were kept back go to the caller, even if they are a refusal. */
    void deliver() {}

    /** Whether the latest attempt ran nothing, and should be repeated as it is. */
    boolean needsResending() {
        return false;
    }

    /** Which command a redirect is about, and so has {@code ASKING} right before it. */
    int routedIndex() {
        return 0;
    }

    boolean blocks() {
        return size() == 1 && command(0).blockTime() != BlockTime.NONE;
    }

    final State state() {
        return state;
    }

    /** Only the {@link RedirectHandler} calls this. */
    final void moveTo(State next) {
        assert state.canBecome(next) : state + " cannot become " + next;
        state = next;
    }

    final void noteSentTo(Node node) {
        sentTo = node;
    }

    /** Takes the slot that a refusal names, and returns how many refusals came before. */
    final int noteRefusal(Redirect followed) {
        slot = followed.slot() >= 0 && pin == null && refusals == 0 ? followed.slot() : slot;
        keysMayBeApart = followed.isOfHalfMovedSlot() && keys().size() > 1;
        return refusals++;
    }

    /** Counts a loss with a connection. False if there have been too many to send it again. */
    final boolean noteLoss() {
        return losses++ < Request.MOST_RESENDS;
    }

    /** Sends the next attempt to this node with {@code ASKING}, or with null to the slot's owner. */
    final void askAt(@Nullable Address node) {
        askAt = node;
    }

    /** The slot has a new owner. In a later migration, {@code ASKING} could create a key that the source still has. */
    final void forgetMigration() {
        askAt = null;
        keysMayBeApart = false;
    }

    final int slot() {
        return slot;
    }

    final Node sentTo() {
        return requireNonNull(sentTo);
    }

    final @Nullable Redirect refusal() {
        return refusal;
    }

    final @Nullable String askingError() {
        return askingError;
    }

    final @Nullable Address askedNode() {
        return askAt;
    }

    /** Whether it has several keys, and was refused because their slot is half moved. */
    final boolean keysMayBeApart() {
        return keysMayBeApart;
    }

    final boolean isPinned(Pin.Kind kind) {
        return pin != null && pin.kind == kind;
    }

    final boolean wantsReplica() {
        return call.readsFromReplica && slot >= 0 && pin == null;
    }

    /** Whether it keeps its place among the other sub-commands of its slot. */
    final boolean isOrdered() {
        return slot >= 0 && pin == null && !call.readsFromReplica && call.request.order() != Request.Order.ANY;
    }

    final boolean isLoneBlocking() {
        return blocks() && call.request.size() == 1;
    }

    final boolean isScript() {
        return size() == 1 && command(0).is(Trait.SCRIPT);
    }

    final boolean isReadOnly() {
        return command(routedIndex()).changesNothing();
    }

    final Set<Key> keys() {
        if (keys == null) {
            keys = IntStream.range(0, size())
                    .mapToObj(this::command)
                    .flatMap(command -> command.keys().mapToObj(command::argument))
                    .map(name -> new Key(call.request.origin(), ByteBuffer.wrap(name)))
                    .collect(Collectors.toSet());
        }
        return keys;
    }

    /** Its own commands, and {@code ASKING} if this attempt has that. */
    final int sizeOnWire() {
        return size() + (askAt == null ? 0 : 1);
    }

    final CommandSpec<?> commandOnWire(int index) {
        return isAsking(index) ? ASKING : command(ownIndex(index));
    }

    final void writeTo(RespWriter writer, Set<String> scriptsSent) {
        askingError = null;
        if (askAt != null && size() > 1) {
            if (call.request instanceof PreparedRead read) {
                read.onPreparationInterrupted();
            }
            IntStream.range(0, sizeOnWire())
                    .forEach(index -> commandOnWire(index).writeTo(writer));
            return;
        }
        if (askAt != null) {
            ASKING.writeTo(writer);
        }
        if (size() == 1 && blocks()) {
            // Blocking for the whole time again would outlast the call's deadline.
            long now = call.router.now();
            blockedSince = Math.min(blockedSince, now);
            BlockTime.shorten(command(0), now - blockedSince).writeTo(writer);
        } else {
            writeCommands(writer, scriptsSent);
        }
    }

    final void acceptFromWire(int index, ReplyReader reply) {
        if (!isAsking(index)) {
            refusal = accept(ownIndex(index), reply);
        } else if (reply.isError()) {
            askingError = reply.text();
        }
    }

    private boolean isAsking(int onWire) {
        return askAt != null && onWire == routedIndex();
    }

    private int ownIndex(int onWire) {
        return askAt != null && onWire > routedIndex() ? onWire - 1 : onWire;
    }

    /** One command of a call, or one node's or slot's share of it. */
    static class Part extends SubCommand {
        private final CommandSpec<?> command;
        private final Consumer<ReplyReader> receiver;
        private @Nullable ReplyReader refusedWith;

        Part(ClusterCall call, int slot, @Nullable Pin pin, CommandSpec<?> command, Consumer<ReplyReader> receiver) {
            super(call, slot, pin);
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
        @Nullable
        Redirect accept(int index, ReplyReader reply) {
            Redirect redirect = Redirect.in(reply);
            refusedWith = redirect == null ? null : reply.copy();
            if (redirect == null) {
                receiver.accept(reply);
            }
            return redirect;
        }

        @Override
        void deliver() {
            if (refusedWith != null) {
                receiver.accept(refusedWith);
            }
        }
    }

    /** An entire call. Its request sees each attempt's replies, and is finished after the last attempt. */
    static final class Whole extends SubCommand {
        private boolean multiAccepted;
        private @Nullable Redirect firstRedirect;

        Whole(ClusterCall call, int slot, @Nullable Pin pin) {
            super(call, slot, pin);
        }

        @Override
        int size() {
            return call.request.size();
        }

        @Override
        CommandSpec<?> command(int index) {
            return call.command(index);
        }

        @Override
        long bytes() {
            return call.request.bytes();
        }

        @Override
        boolean blocks() {
            return call.blocks();
        }

        @Override
        int routedIndex() {
            return size() > 1 && call.request instanceof PreparedRead read ? read.readIndex() : 0;
        }

        @Override
        boolean needsResending() {
            ServerError refusal = call.request.refusal();
            return refusal != null && refusal.means(ServerError.Meaning.NEEDS_SOURCE);
        }

        @Override
        void writeCommands(RespWriter writer, Set<String> scriptsSent) {
            call.request.writeTo(writer, scriptsSent);
        }

        @Override
        @Nullable
        Redirect accept(int index, ReplyReader reply) {
            Redirect redirect = call.request instanceof TransactionRequest
                    ? refusalOfTransaction(index, reply)
                    : index == routedIndex() ? Redirect.in(reply) : refusal();
            call.accept(index, reply.rewind());
            return redirect;
        }

        /** A redirect comes when a command is queued or in place of {@code EXEC}'s results; either way none has run. */
        private @Nullable Redirect refusalOfTransaction(int index, ReplyReader reply) {
            if (index == 0) {
                multiAccepted = !reply.isError();
                firstRedirect = null;
            } else if (firstRedirect == null) {
                firstRedirect = Redirect.in(reply);
            }
            return multiAccepted && reply.rewind().isError() ? firstRedirect : null;
        }
    }
}
