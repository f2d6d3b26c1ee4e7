package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.RedisClient;
import org.jspecify.annotations.Nullable;

/**
 * {@code RPOPLPUSH} to another slot. It pushes and then removes, so whichever step fails, the element is in one of the two
 * lists. Moves from one list take turns through a lock beside it, or two workers could both claim its last element.
 */
final class CrossSlotPop {
    private CrossSlotPop() {}

    static byte @Nullable [] run(RedisClient client, byte[] source, byte[] destination) {
        KeyLock lock = KeyLock.take(client, AcrossSlots.keyBeside(source, ":popping"), "RPOPLPUSH");
        try {
            while (true) {
                byte[] element = client.call(COMMANDS.lindex(source, -1).onPrimary());
                if (element == null) {
                    return null;
                }
                client.call(COMMANDS.lpush(destination, element));
                if (client.call(COMMANDS.lrem(source, -1, element)) > 0) {
                    return element;
                }
                client.call(COMMANDS.lrem(destination, 1, element)); // A plain command took the element first.
            }
        } finally {
            lock.release();
        }
    }
}
