package io.arknet.redis.internal.call;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.connection.Failure;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which commands are refused before they are sent, and why. Null means that there is no objection. */
final class Refusals {
    private static final Set<String> CONTAINERS = Set.of("CLIENT", "SCRIPT");
    private static final Set<String> NOT_QUEUED = Set.of("MULTI", "EXEC", "DISCARD", "WATCH", "RESET", "QUIT");

    private Refusals() {}

    static @Nullable Failure ofLone(CommandSpec<?> command, boolean onLease) {
        if (!onLease && command.name().equals("WAITAOF")) {
            return unsupported(command, "covers only its own connection's writes; put it in their pipeline or lease");
        }
        return of(command, onLease);
    }

    private static @Nullable Failure of(CommandSpec<?> command, boolean onLease) {
        if (command.name().isEmpty()) {
            return new Failure(ErrorCode.INVALID_COMMAND, "a command needs a name as its first argument");
        }
        Scope scope = command.scope();
        if (scope == Scope.NOWHERE) {
            return unsupported(
                    command,
                    "would break the rule of one reply for each request; "
                            + "use pubSub() for messages and the protocol option instead of HELLO");
        }
        if (scope != Scope.SHARED && !onLease) {
            return unsupported(
                    command,
                    "would change a connection that others share; "
                            + "run it on a lease from a RedisPool, or use transaction() for MULTI and EXEC");
        }
        return null;
    }

    static @Nullable Failure of(Batch batch, boolean onLease, boolean inTransaction) {
        for (int i = 0; i < batch.size(); i++) {
            CommandSpec<?> command = batch.command(i);
            Failure refusal = inTransaction && NOT_QUEUED.contains(command.name())
                    ? unsupported(command, "cannot be part of a transaction; run it on the lease beforehand")
                    : of(command, onLease);
            if (refusal != null) {
                return refusal;
            }
        }
        return null;
    }

    /** Fed in parts, its writes and its WAITAOF would go on different connections. */
    static boolean mustStayWhole(Batch batch, boolean onLease) {
        for (int i = 0; i < batch.size() && !onLease; i++) {
            if (batch.command(i).name().equals("WAITAOF")) {
                return true;
            }
        }
        return false;
    }

    private static Failure unsupported(CommandSpec<?> command, String why) {
        String name = command.name() + (CONTAINERS.contains(command.name()) ? " " + command.subcommand() : "");
        return new Failure(ErrorCode.UNSUPPORTED_COMMAND, name + " " + why);
    }
}
