package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import java.util.List;
import org.springframework.dao.ConcurrencyFailureException;

/**
 * One {@code RENAME} or {@code RENAMENX} of a key to another slot. It copies the value, then deletes the old key under {@code WATCH}, so
 * whichever step fails, the value is under one of the two names. Only the rename whose delete runs succeeds.
 *
 * <p>Renames of one key take turns through a lock, so the loser finds no key before it has written anything. A rename
 * that loses even so, to a plain command or because its lock ran out, undoes its copy.
 */
final class CrossSlotRename {
    private static final int ATTEMPTS = 8;

    private enum Outcome {
        MOVED,
        NO_SUCH_KEY,
        TARGET_EXISTS
    }

    private final RedisClient client;
    private final RedisPool pool;
    private final byte[] oldKey;
    private final boolean replaces;
    private final UndoableCopy copy;

    /** While this is set, the copy may be the only one. */
    private boolean mayHaveDeleted;

    CrossSlotRename(RedisClient client, RedisPool pool, byte[] oldKey, byte[] newKey, boolean replaces) {
        this.client = client;
        this.pool = pool;
        this.oldKey = oldKey;
        this.replaces = replaces;
        this.copy = new UndoableCopy(client, pool, newKey);
    }

    /** False if the new key exists and may not be replaced. */
    boolean run() {
        KeyLock lock = KeyLock.take(client, AcrossSlots.keyBeside(oldKey, ":renaming"), "RENAME");
        try {
            Outcome outcome = moveOrUndo();
            if (outcome == Outcome.NO_SUCH_KEY) {
                // A failure here is thrown in its place: callers take "no such key" to mean that nothing changed.
                copy.undo();
                throw Failures.noSuchKey("RENAME failed: there is no such key");
            }
            return outcome == Outcome.MOVED;
        } finally {
            copy.finish();
            lock.release();
        }
    }

    private Outcome moveOrUndo() {
        try {
            return move();
        } catch (RedisException | ConcurrencyFailureException failure) {
            try {
                if (!mayHaveDeleted) {
                    copy.undo();
                }
            } catch (RedisException undoFailure) {
                failure.addSuppressed(undoFailure);
            }
            throw failure;
        }
    }

    /** A key that changes before it is deleted is copied again. */
    private Outcome move() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            if (!replaces) {
                copy.undo(); // An earlier attempt's copy would be in the way.
            }
            try (Lease lease = pool.acquire(oldKey)) {
                SlotWatch watch = new SlotWatch(oldKey, lease, client);
                watch.watch(COMMANDS.watch(oldKey));
                KeySnapshot value =
                        new KeySnapshot(client.call(KeySnapshot.dump(oldKey)), client.call(KeySnapshot.pttl(oldKey)));
                if (!value.exists()) {
                    return Outcome.NO_SUCH_KEY;
                }
                if (!copy.write(value, replaces)) {
                    return Outcome.TARGET_EXISTS;
                }
                if (deleteOldKey(watch)) {
                    return Outcome.MOVED;
                }
            }
        }
        throw new ConcurrencyFailureException(
                "RENAME across slots gave up, because the key kept changing or its slot is moving. The old key is intact");
    }

    private boolean deleteOldKey(SlotWatch watch) {
        Transaction delete = new Transaction();
        delete.add(new Call<>(COMMANDS.del(oldKey), deleted -> deleted));
        try {
            // Before Redis 6.0.9 a key's expiry does not abort the transaction.
            return List.of(1L).equals(watch.run(delete));
        } catch (RedisException failure) {
            mayHaveDeleted = failure.mayHaveRun();
            throw failure;
        }
    }
}
