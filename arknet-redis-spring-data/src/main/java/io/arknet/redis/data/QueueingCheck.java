package io.arknet.redis.data;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Fanout;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.command.Trait;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * Refuses a command as it is queued, if the client would refuse the whole transaction for it. A transaction manager
 * calls {@code exec()} after the commit, where an exception is only logged. The commands queued so far stay.
 */
final class QueueingCheck {
    private static final long MAX_COMMAND_BYTES = 512L << 20;

    private final boolean onCluster;
    private int slot;

    /** @param slot the slot that a {@code WATCH} has tied the transaction to, or {@link HashSlots#NONE} */
    QueueingCheck(boolean onCluster, int slot) {
        this.onCluster = onCluster;
        this.slot = slot;
    }

    void admit(CommandSpec<?> command) {
        String malformation = command.malformation();
        if (malformation != null) {
            throw refusal(ErrorCode.INVALID_COMMAND, command, malformation);
        }
        if (command.encodedSize() > MAX_COMMAND_BYTES) {
            throw refusal(ErrorCode.REQUEST_TOO_LARGE, command, "it is larger than the server's limit of 512 MiB");
        }
        String objection = objectionTo(command);
        if (objection != null) {
            throw refusal(ErrorCode.UNSUPPORTED_COMMAND, command, objection);
        }
        if (onCluster) {
            slot = HashSlots.both(slot, HashSlots.of(command));
        }
    }

    private @Nullable String objectionTo(CommandSpec<?> command) {
        if (command.scope() == Scope.NOWHERE || command.is(Trait.LOGS_IN)) {
            return "it would break the rule of one reply for each request";
        }
        if (command.is(Trait.NOT_QUEUED)) {
            return "the server would run it at once";
        }
        if (command.awaitsDurability()) {
            return "it would not wait there; put it after the transaction, in one pipeline with it";
        }
        if (onCluster && coversEveryNode(command)) {
            return "it covers every node of a cluster";
        }
        if (onCluster && HashSlots.both(slot, HashSlots.of(command)) == HashSlots.SEVERAL) {
            return "the transaction's keys would be in different slots (CROSSSLOT); give them the same hash tag, as in"
                    + " {user:1}:name and {user:1}:cart";
        }
        return null;
    }

    private static boolean coversEveryNode(CommandSpec<?> command) {
        Fanout fanout = command.fanout();
        return command.is(Trait.SCANS_KEYSPACE) || (fanout != null && fanout.target() != Fanout.Target.SLOTS);
    }

    private static DataAccessException refusal(ErrorCode code, CommandSpec<?> command, String reason) {
        String message =
                command.qualifiedName() + " cannot be part of the transaction: " + reason + ". It did not run.";
        return Failures.translate(new RedisException(code, false, message, null));
    }
}
