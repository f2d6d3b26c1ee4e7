package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.RedisClient;
import java.util.Arrays;

/**
 * {@code SMOVE} to another slot. It adds and then removes, so whichever step fails, the member is in one of the two sets.
 *
 * <p>Moves of one member take turns through a lock beside each set. Otherwise two workers could both claim it, and two
 * moves in opposite directions could remove it from both sets.
 */
final class CrossSlotMove {
    private CrossSlotMove() {}

    static boolean run(RedisClient client, byte[] source, byte[] destination, byte[] member) {
        boolean sourceFirst = Arrays.compare(source, destination) < 0;
        KeyLock first = lock(client, sourceFirst ? source : destination, member);
        try {
            KeyLock second = lock(client, sourceFirst ? destination : source, member);
            try {
                return move(client, source, destination, member);
            } finally {
                second.release();
            }
        } finally {
            first.release();
        }
    }

    private static boolean move(RedisClient client, byte[] source, byte[] destination, byte[] member) {
        if (!client.call(COMMANDS.sismember(source, member).onPrimary())) {
            return false;
        }
        boolean added = client.call(COMMANDS.sadd(destination, member)) > 0;
        boolean removed = client.call(COMMANDS.srem(source, member)) > 0;
        if (added && !removed) {
            client.call(COMMANDS.srem(destination, member)); // A plain command took the member first.
        }
        return removed;
    }

    private static KeyLock lock(RedisClient client, byte[] set, byte[] member) {
        return KeyLock.take(client, AcrossSlots.keyBeside(set, ":moving:" + Arrays.hashCode(member)), "SMOVE");
    }
}
