package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.args.SetOptions;
import java.time.Duration;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.data.redis.RedisSystemException;

/** A key that makes commands across slots take turns. It expires after {@code command_timeout}. */
final class KeyLock {
    private static final long LONGEST_PAUSE_MILLIS = 50;

    private final RedisClient client;
    private final byte[] key;
    private final long expiry;

    private KeyLock(RedisClient client, byte[] key, long expiry) {
        this.client = client;
        this.key = key;
        this.expiry = expiry;
    }

    /** Waits long enough for the lock of a crashed process to expire. Messages name the command. */
    static KeyLock take(RedisClient client, byte[] key, String command) {
        Duration ttl = client.options().commandTimeout();
        Command<Boolean> take =
                COMMANDS.set(key, new byte[] {'1'}, SetOptions.ifAbsent().expireAfter(ttl));
        long start = System.nanoTime();
        for (long pause = 1; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            long now = System.nanoTime();
            if (client.call(take)) {
                return new KeyLock(client, key, now + ttl.toNanos());
            }
            if (now - start > 2 * ttl.toNanos()) {
                throw new ConcurrencyFailureException(
                        command + " across slots changed nothing, because others on the key did not end in time");
            }
            try {
                Thread.sleep(pause);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new RedisSystemException(command + " across slots was interrupted, and changed nothing", e);
            }
        }
    }

    void release() {
        // Any later, it could be another's.
        if (System.nanoTime() - expiry < 0) {
            AcrossSlots.deleteExpiring(client, key);
        }
    }
}
