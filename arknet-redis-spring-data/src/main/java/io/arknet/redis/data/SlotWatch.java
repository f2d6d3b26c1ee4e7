package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerErrors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code WATCH} on a cluster, whose lease serves one slot and never moves. If the slot does, the transaction is
 * aborted as if a watched key had changed, which its caller is already prepared to try again.
 */
final class SlotWatch {
    private final int slot;
    private final Lease lease;
    private final RedisClient client;
    private boolean slotMoved;

    SlotWatch(byte[] key, Lease lease, RedisClient client) {
        this.slot = HashSlots.of(key);
        this.lease = lease;
        this.client = client;
    }

    int slot() {
        return slot;
    }

    /** Reads of the slot stay on the lease, since the client might ask a replica that is behind. */
    <T extends @Nullable Object> T call(Command<T> command) {
        CommandSpec<T> spec = CommandSpec.of(command);
        if (spec.isReadOnly() && HashSlots.of(spec) == slot) {
            try {
                return lease.call(command);
            } catch (ServerException refusal) {
                noteMove(refusal);
            }
        }
        return client.call(command);
    }

    void watch(Command<Void> watch) {
        try {
            lease.call(watch);
        } catch (ServerException refusal) {
            noteMove(refusal);
        }
    }

    /** As {@link Transaction#run}. */
    @Nullable
    List<@Nullable Object> run(Transaction transaction) {
        try {
            return slotMoved ? null : transaction.run(lease);
        } catch (ServerException refusal) {
            noteMove(refusal);
            return null;
        }
    }

    /** Throws anything but a redirect. A discarded transaction has that as its cause. */
    private void noteMove(ServerException refusal) {
        ServerException first = refusal.getCause() instanceof ServerException queueing ? queueing : refusal;
        if (refusal.mayHaveRun() || !ServerErrors.isRedirect(first.error())) {
            throw refusal;
        }
        slotMoved = true;
    }
}
