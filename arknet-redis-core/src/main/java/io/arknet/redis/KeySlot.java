package io.arknet.redis;

import io.arknet.redis.internal.command.HashSlots;

/** Which of a cluster's slots a key belongs to, as {@code CLUSTER KEYSLOT} says, but without asking. */
public final class KeySlot {
    private KeySlot() {}

    /** The slot of a key that is sent as UTF-8. */
    public static int of(String key) {
        return of(Codec.utf8().encode(key));
    }

    /** The slot of a key as it is sent. If it has a hash tag, as {@code {user:1}:cart} does, only that counts. */
    public static int of(byte[] key) {
        return HashSlots.of(key);
    }
}
