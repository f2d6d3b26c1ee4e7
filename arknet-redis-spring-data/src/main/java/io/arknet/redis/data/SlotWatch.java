package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.KeySlot;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.ServerException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@code WATCH} on a cluster, whose lease serves one slot and never moves. If the slot does, the transaction is
 * aborted as if a watched key had changed, which its caller is already prepared to try again.
 */
final class SlotWatch {
    private final byte[] key;
    private final int slot;
    private final Lease lease;
    private final RedisClient client;
    private boolean slotMoved;

    SlotWatch(byte[] key, Lease lease, RedisClient client) {
        this.key = key.clone();
        this.slot = KeySlot.of(key);
        this.lease = lease;
        this.client = client;
    }

    /** One of the watched keys. */
    byte[] key() {
        return key;
    }

    /** Reads of the slot stay on the lease, since the client might ask a replica that is behind. */
    <T extends @Nullable Object> T call(Command<T> command) {
        if (command.isReadOnly() && isInSlot(command.keyArguments())) {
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

    private boolean isInSlot(List<byte[]> keys) {
        return !keys.isEmpty() && keys.stream().allMatch(other -> KeySlot.of(other) == slot);
    }

    /** Throws anything but a redirect. */
    private void noteMove(ServerException refusal) {
        if (!refusal.isRedirect()) {
            throw refusal;
        }
        slotMoved = true;
    }
}
