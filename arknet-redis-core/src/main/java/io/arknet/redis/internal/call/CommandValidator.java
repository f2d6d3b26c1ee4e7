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

/** Which commands are refused before they are sent, and why. Null means that the command may be sent. */
public final class CommandValidator {

    /** The server's own limit, {@code proto-max-bulk-len}, past which it closes the connection. */
    private static final long LARGEST_COMMAND = 512L << 20;

    private CommandValidator() {}

    static @Nullable Failure checkAlone(CommandSpec<?> command, ConnectionMode mode) {
        return needsItsWrites(command, mode) ? withoutWrites(command) : check(command, mode);
    }

    static @Nullable Failure check(Batch batch, ConnectionMode mode, boolean inTransaction) {
        boolean mayHaveWritten = false;
        CommandSpec<?> previous = null;
        for (int i = 0; i < batch.size(); i++) {
            CommandSpec<?> command = batch.command(i);
            Failure failure = checkNext(command, previous, mayHaveWritten, mode, inTransaction);
            if (failure != null) {
                return failure;
            }
            mayHaveWritten |= !command.changesNothing();
            previous = command;
        }
        return null;
    }

    /** @param mayHaveWritten whether any command before it in its batch can change something */
    static @Nullable Failure checkNext(
            CommandSpec<?> command,
            @Nullable CommandSpec<?> previous,
            boolean mayHaveWritten,
            ConnectionMode mode,
            boolean inTransaction) {
        if (inTransaction && command.awaitsDurability()) {
            return unsupported(command, "does not wait inside a transaction; run it on the lease afterwards");
        }
        if (inTransaction && (command.is(Trait.NOT_QUEUED) || command.is(Trait.LOGS_IN))) {
            return unsupported(command, "cannot be part of a transaction; run it on the lease beforehand");
        }
        if (needsItsWrites(command, mode) && !mayHaveWritten) {
            return withoutWrites(command);
        }
        if (mode == ConnectionMode.CLUSTER && previous != null && previous.awaitsDurability()) {
            return unsupported(previous, "must come last in its pipeline on a cluster");
        }
        return check(command, mode);
    }

    /** What a cluster would refuse only after the earlier parts of a pipeline had run. */
    static @Nullable Failure checkParts(Batch batch, ConnectionMode mode) {
        Failure failure = null;
        for (int i = 0; i < batch.size() && mode == ConnectionMode.CLUSTER && failure == null; i++) {
            failure = checkSlotsOf(batch.command(i));
        }
        return failure;
    }

    static @Nullable Failure checkSlotsOf(CommandSpec<?> command) {
        return HashSlots.splitWidth(command) == 0 && HashSlots.of(command) == HashSlots.SEVERAL
                ? Failure.acrossSlots(command + "'s")
                : null;
    }

    /** Checks one command of a transaction whose earlier commands are on this slot. */
    public static @Nullable Failure checkClusterTransaction(CommandSpec<?> command, int slot) {
        Fanout fanout = command.fanout();
        if (command.is(Trait.SCANS_KEYSPACE) || (fanout != null && fanout.target() != Fanout.Target.SLOTS)) {
            return unsupported(command, "covers every node of a cluster, so it cannot be part of a transaction");
        }
        return HashSlots.both(slot, HashSlots.of(command)) == HashSlots.SEVERAL
                ? Failure.acrossSlots("the transaction's")
                : null;
    }

    /** Off a lease, the next call may be on another connection, or even another server. */
    private static boolean needsItsWrites(CommandSpec<?> command, ConnectionMode mode) {
        return command.blockTime() != BlockTime.NONE && command.awaitsDurability() && mode != ConnectionMode.LEASE;
    }

    private static @Nullable Failure check(CommandSpec<?> command, ConnectionMode mode) {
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
        if (scope != Scope.SHARED && mode != ConnectionMode.LEASE) {
            return unsupported(
                    command,
                    "would change a connection that others share; "
                            + "run it on a lease from a RedisPool, or use transaction() for MULTI and EXEC");
        }
        return null;
    }

    static @Nullable Failure checkSizeOf(Request<?> request) {
        Failure failure = null;
        for (int i = 0; request.bytes() > LARGEST_COMMAND && i < request.size() && failure == null; i++) {
            failure = checkSizeOf(request.command(i));
        }
        return failure;
    }

    static @Nullable Failure checkSizeOf(CommandSpec<?> command) {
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
