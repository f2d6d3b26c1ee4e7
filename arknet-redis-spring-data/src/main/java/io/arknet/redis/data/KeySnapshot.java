package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.write;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key's value and expiry, as {@code DUMP} and {@code PTTL} gave them. */
final class KeySnapshot {
    private static final long NO_EXPIRY = -1;
    private static final long NO_KEY = -2;

    private final byte @Nullable [] payload;
    private final long ttlMillis;

    KeySnapshot(byte @Nullable [] payload, long ttlMillis) {
        this.payload = ttlMillis == NO_KEY ? null : payload;
        this.ttlMillis = ttlMillis;
    }

    /** The reads count as writes, which keeps them off a replica that is behind. */
    static Command<byte @Nullable []> dump(byte[] key) {
        return write("DUMP").key(key).returns(Replies::bytes);
    }

    static Command<Long> pttl(byte[] key) {
        return write("PTTL").key(key).returns(Reply::asLong);
    }

    KeySnapshot withPayload(byte @Nullable [] other) {
        return new KeySnapshot(other, ttlMillis);
    }

    boolean hasPayload(byte[] other) {
        return Arrays.equals(payload, other);
    }

    boolean exists() {
        return payload != null;
    }

    /** Whether a copy that was written this long ago can have expired. Servers round their clocks to milliseconds. */
    boolean mayExpireWithin(Duration age) {
        return ttlMillis != NO_EXPIRY && ttlMillis <= age.toMillis() + 2;
    }

    /** The command that makes a key what this one was, which may be missing. */
    Command<Reply> writeTo(byte[] key) {
        if (payload == null) {
            return write("DEL").key(key).returns(reply -> reply);
        }
        // To RESTORE, zero means no expiry.
        long millis = ttlMillis == NO_EXPIRY ? 0 : Math.max(1, ttlMillis);
        return write("RESTORE").key(key).arg(millis).arg(payload).arg("REPLACE").returns(reply -> reply);
    }
}
