package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.Command;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.args.SetOptions;
import java.time.Duration;
import java.util.List;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.data.redis.RedisSystemException;

/**
 * One {@code RENAME} of a key to another slot. It copies the value, then deletes the old key under {@code WATCH}, so
 * whichever step fails, the value is under one of the two names. Only the rename whose delete runs succeeds.
 *
 * <p>Renames of one key take turns through a lock, so the loser finds no key before it has written anything. A rename
 * that loses even so, to a plain command or because its lock ran out, undoes its copy.
 */
final class CrossSlotRename {
    private static final int ATTEMPTS = 8;
    private static final long LONGEST_PAUSE_MILLIS = 50;

    private final RedisClient client;
    private final RedisPool pool;
    private final byte[] oldKey;
    private final byte[] lockKey;
    private final Duration lockTtl;
    private final UndoableCopy copy;

    /** While this is set, the copy may be the only one. */
    private boolean mayHaveDeleted;

    CrossSlotRename(RedisClient client, RedisPool pool, byte[] oldKey, byte[] newKey) {
        this.client = client;
        this.pool = pool;
        this.oldKey = oldKey;
        this.lockKey = AcrossSlots.keyBeside(oldKey, ":renaming");
        this.lockTtl = client.options().commandTimeout();
        this.copy = new UndoableCopy(client, pool, newKey);
    }

    void run() {
        long lockedAt = lock();
        try {
            if (!moveOrUndo()) {
                // A failure here is thrown in its place: callers take "no such key" to mean that nothing changed.
                copy.undo();
                throw Failures.noSuchKey("RENAME failed: there is no such key");
            }
        } finally {
            copy.finish();
            // Any later, it could be another rename's.
            if (System.nanoTime() - lockedAt < lockTtl.toNanos()) {
                AcrossSlots.deleteExpiring(client, lockKey);
            }
        }
    }

    /** Returns a time just before the lock was taken. Waits long enough for that of a crashed process to expire. */
    private long lock() {
        Command<Boolean> take =
                COMMANDS.set(lockKey, new byte[] {'1'}, SetOptions.ifAbsent().expireAfter(lockTtl));
        long start = System.nanoTime();
        for (long pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            long now = System.nanoTime();
            if (client.call(take)) {
                return now;
            }
            if (now - start > 2 * lockTtl.toNanos()) {
                throw new ConcurrencyFailureException(
                        "RENAME across slots changed nothing, because other renames of the key did not end in time");
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RedisSystemException("RENAME across slots was interrupted, and changed nothing", e);
            }
        }
    }

    private boolean moveOrUndo() {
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

    /** False if there is no such key. One that changes before it is deleted is copied again. */
    private boolean move() {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try (Lease lease = pool.acquire(oldKey)) {
                SlotWatch watch = new SlotWatch(oldKey, lease, client);
                watch.watch(COMMANDS.watch(oldKey));
                KeySnapshot value =
                        new KeySnapshot(client.call(KeySnapshot.dump(oldKey)), client.call(KeySnapshot.pttl(oldKey)));
                if (!value.exists()) {
                    return false;
                }
                copy.overwriteWith(value);
                if (deleteOldKey(watch)) {
                    return true;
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
