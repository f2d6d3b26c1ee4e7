package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.Command;
import io.arknet.redis.args.RestoreOptions;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key's value and expiry, as {@code DUMP} and {@code PTTL} gave them. */
final class KeySnapshot {
    private final byte @Nullable [] payload;
    private final @Nullable Duration ttl;

    KeySnapshot(byte @Nullable [] payload, TimeToLive ttl) {
        this.payload = ttl.exists() ? payload : null;
        this.ttl = ttl.remaining();
    }

    /** A replica may be behind. */
    static Command<byte @Nullable []> dump(byte[] key) {
        return COMMANDS.dump(key).onPrimary();
    }

    static Command<TimeToLive> pttl(byte[] key) {
        return COMMANDS.pttl(key).onPrimary();
    }

    KeySnapshot withPayload(byte @Nullable [] other) {
        return new KeySnapshot(other, new TimeToLive(true, ttl));
    }

    boolean hasPayload(byte[] other) {
        return Arrays.equals(payload, other);
    }

    boolean exists() {
        return payload != null;
    }

    /** Whether a copy that was written this long ago can have expired. Servers round their clocks to milliseconds. */
    boolean mayExpireWithin(Duration age) {
        return ttl != null && ttl.toMillis() <= age.toMillis() + 2;
    }

    /** The command that makes a key what this one was, which may be missing. */
    Command<?> writeTo(byte[] key, boolean replace) {
        if (payload == null) {
            return COMMANDS.del(key);
        }
        RestoreOptions options = replace ? RestoreOptions.defaults().replace() : RestoreOptions.defaults();
        // RESTORE cannot be given a time to live of zero.
        return COMMANDS.restore(
                key, payload, ttl == null ? options : options.expireAfter(ttl.isZero() ? Duration.ofMillis(1) : ttl));
    }
}
