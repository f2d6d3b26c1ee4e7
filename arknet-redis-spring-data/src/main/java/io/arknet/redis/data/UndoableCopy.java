package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.Commands;
import io.arknet.redis.Lease;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The new key of a {@link CrossSlotRename}, which gets its earlier value back if the rename fails. A second key in its
 * slot says which rename wrote it last: two renames of one key write equal values, and the loser must not take away the
 * winner's.
 */
final class UndoableCopy {
    /** Outlasts a long pause of the JVM. Only a crash leaves the key to expire. */
    private static final Duration WRITER_TTL = Duration.ofMinutes(10);

    private static final int UNDO_ATTEMPTS = 3;
    private static final Commands<byte[], String> TEXT = Commands.of(Codec.bytes(), Codec.utf8());

    private final RedisClient client;
    private final RedisPool pool;
    private final byte[] key;
    private final byte[] writerKey;
    private final String id = UUID.randomUUID().toString();

    private @Nullable KeySnapshot replaced;
    private @Nullable KeySnapshot written;
    private long writtenAt;

    UndoableCopy(RedisClient client, RedisPool pool, byte[] key) {
        this.client = client;
        this.pool = pool;
        this.key = key;
        this.writerKey = AcrossSlots.keyBeside(key, ":renamed-by");
    }

    /** False if the key exists and may not be replaced. */
    boolean write(KeySnapshot value, boolean replace) {
        // The transaction would notice too, but only after taking the second key from a rename that is under way.
        if (!replace && client.call(COMMANDS.exists(key).onPrimary()) > 0) {
            return false;
        }
        RedisBatch<?, ?> batch = client.transaction();
        Queued<@Nullable String> writer = batch.call(readWriter());
        Queued<byte @Nullable []> before = batch.call(KeySnapshot.dump(key));
        Queued<TimeToLive> ttlBefore = batch.call(KeySnapshot.pttl(key));
        Queued<?> restored = batch.call(value.writeTo(key, replace));
        // The server may order a restored collection differently, so the value's own payload would not compare equal.
        Queued<byte @Nullable []> after = batch.call(KeySnapshot.dump(key));
        batch.call(TEXT.set(writerKey, id, WRITER_TTL));
        long sentAt = System.nanoTime();
        batch.execute();
        if (!replace && before.get() != null) {
            AcrossSlots.deleteExpiring(client, writerKey);
            return false;
        }
        restored.get();
        if (!isOwnCopy(writer.get(), before.get())) {
            replaced = new KeySnapshot(before.get(), ttlBefore.get());
        }
        written = value.withPayload(after.get());
        writtenAt = sentAt;
        return true;
    }

    /** Puts the earlier value back, unless someone else has written the key since. */
    void undo() {
        if (replaced == null) {
            return;
        }
        try (Lease lease = pool.acquire(key)) {
            Transaction restore = new Transaction();
            restore.add(new Call<>(replaced.writeTo(key, true), null));
            // The copy's expiry aborts the transaction as another's write does, so look again.
            for (int attempt = 0; attempt < UNDO_ATTEMPTS; attempt++) {
                lease.call(COMMANDS.watch(key, writerKey));
                if (!isOwnCopy(lease.call(readWriter()), lease.call(KeySnapshot.dump(key)))
                        || restore.run(lease) != null) {
                    return;
                }
            }
        }
    }

    /** Removes the second key, once there is nothing left to undo. */
    void finish() {
        if (replaced != null) {
            AcrossSlots.deleteExpiring(client, writerKey);
        }
    }

    private boolean isOwnCopy(@Nullable String writer, byte @Nullable [] payload) {
        if (written == null || !id.equals(writer)) {
            return false;
        }
        // The copy has the old key's time to live, so it is missing when that key's expiry failed the rename.
        return payload == null
                ? written.mayExpireWithin(Duration.ofNanos(System.nanoTime() - writtenAt))
                : written.hasPayload(payload);
    }

    private Command<@Nullable String> readWriter() {
        return TEXT.get(writerKey).onPrimary();
    }
}
