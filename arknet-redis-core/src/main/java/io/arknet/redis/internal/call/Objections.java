package io.arknet.redis.internal.call;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Fanout;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import org.jspecify.annotations.Nullable;

/** Which commands are refused before they are sent, and why. Null means that there is no objection. */
final class Objections {

    /** The server's own limit, {@code proto-max-bulk-len}, past which it closes the connection. */
    private static final long LARGEST_COMMAND = 512L << 20;

    private Objections() {}

    static @Nullable Failure toLone(CommandSpec<?> command, Venue venue) {
        return needsItsWrites(command, venue) ? withoutWrites(command) : to(command, venue);
    }

    static @Nullable Failure to(Batch batch, Venue venue, boolean inTransaction) {
        boolean mayHaveWritten = false;
        CommandSpec<?> previous = null;
        for (int i = 0; i < batch.size(); i++) {
            CommandSpec<?> command = batch.command(i);
            Failure objection = toNext(command, previous, mayHaveWritten, venue, inTransaction);
            if (objection != null) {
                return objection;
            }
            mayHaveWritten |= !command.changesNothing();
            previous = command;
        }
        return null;
    }

    /** @param mayHaveWritten whether any command before it in its batch can change something */
    static @Nullable Failure toNext(
            CommandSpec<?> command,
            @Nullable CommandSpec<?> previous,
            boolean mayHaveWritten,
            Venue venue,
            boolean inTransaction) {
        if (inTransaction && command.awaitsDurability()) {
            return unsupported(command, "does not wait inside a transaction; run it on the lease afterwards");
        }
        if (inTransaction && (command.is(Trait.NOT_QUEUED) || command.is(Trait.LOGS_IN))) {
            return unsupported(command, "cannot be part of a transaction; run it on the lease beforehand");
        }
        if (needsItsWrites(command, venue) && !mayHaveWritten) {
            return withoutWrites(command);
        }
        if (venue == Venue.CLUSTER && previous != null && previous.awaitsDurability()) {
            return unsupported(previous, "must come last in its pipeline on a cluster");
        }
        return to(command, venue);
    }

    /** What a cluster would refuse only after the earlier parts of a pipeline had run. */
    static @Nullable Failure toParts(Batch batch, Venue venue) {
        Failure objection = null;
        for (int i = 0; i < batch.size() && venue == Venue.CLUSTER && objection == null; i++) {
            objection = toSlotsOf(batch.command(i));
        }
        return objection;
    }

    static @Nullable Failure toSlotsOf(CommandSpec<?> command) {
        return HashSlots.splitWidth(command) == 0 && HashSlots.of(command) == HashSlots.SEVERAL
                ? Failure.acrossSlots(command + "'s")
                : null;
    }

    /** @param slot that of the transaction's earlier commands */
    static @Nullable Failure toClusterTransaction(CommandSpec<?> command, int slot) {
        Fanout fanout = command.fanout();
        if (command.is(Trait.SCANS_KEYSPACE) || (fanout != null && fanout.target() != Fanout.Target.SLOTS)) {
            return unsupported(command, "covers every node of a cluster, so it cannot be part of a transaction");
        }
        return HashSlots.both(slot, HashSlots.of(command)) == HashSlots.SEVERAL
                ? Failure.acrossSlots("the transaction's")
                : null;
    }

    /** Off a lease, the next call may be on another connection, or even another server. */
    private static boolean needsItsWrites(CommandSpec<?> command, Venue venue) {
        return command.blockTime() != BlockTime.NONE && command.awaitsDurability() && venue != Venue.LEASE;
    }

    private static @Nullable Failure to(CommandSpec<?> command, Venue venue) {
        if (command.name().isEmpty()) {
            return new Failure(ErrorCode.INVALID_COMMAND, "a command needs a name as its first argument");
        }
        String malformation = command.malformation();
        if (malformation != null) {
            return new Failure(ErrorCode.INVALID_COMMAND, malformation);
        }
        Scope scope = command.scope();
        if (scope == Scope.NOWHERE) {
            return unsupported(
                    command,
                    "would break the rule of one reply for each request; "
                            + "use pubSub() for messages and the protocol option instead of HELLO");
        }
        if (scope != Scope.SHARED && venue != Venue.LEASE) {
            return unsupported(
                    command,
                    "would change a connection that others share; "
                            + "run it on a lease from a RedisPool, or use transaction() for MULTI and EXEC");
        }
        return null;
    }

    static @Nullable Failure toSizeOf(Request<?> request) {
        Failure objection = null;
        for (int i = 0; request.bytes() > LARGEST_COMMAND && i < request.size() && objection == null; i++) {
            objection = toSizeOf(request.command(i));
        }
        return objection;
    }

    static @Nullable Failure toSizeOf(CommandSpec<?> command) {
        long size = command.encodedSize();
        if (size <= LARGEST_COMMAND) {
            return null;
        }
        String reason = command + " has " + size + " bytes, and the server takes at most 512 MiB";
        return new Failure(ErrorCode.REQUEST_TOO_LARGE, reason + "; split the value");
    }

    private static Failure withoutWrites(CommandSpec<?> command) {
        return unsupported(command, "covers only its own connection's writes; put it in their pipeline or lease");
    }

    private static Failure unsupported(CommandSpec<?> command, String why) {
        return new Failure(ErrorCode.UNSUPPORTED_COMMAND, command.qualifiedName() + " " + why);
    }
}
