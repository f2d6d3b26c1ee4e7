package io.arknet.redis.internal.command;

import io.arknet.redis.ClusterStatus;

/** Which of a cluster's slots a key or a command belongs to. */
public final class HashSlots {
    public static final int COUNT = ClusterStatus.SLOTS;

    /** The slot of a command without keys. */
    public static final int NONE = -1;

    /** The slot of a command whose keys are not all in one. */
    public static final int SEVERAL = -2;

    /** CRC-16/XMODEM of each byte. */
    private static final char[] CRC = new char[256];

    static {
        for (int value = 0; value < CRC.length; value++) {
            int crc = value << 8;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc << 1) ^ ((crc & 0x8000) == 0 ? 0 : 0x1021);
            }
            CRC[value] = (char) crc;
        }
    }

    private HashSlots() {}

    /** Only the hash tag counts, if there is one: what is between the first opening brace and the next closing one. */
    public static int of(byte[] key) {
        int open = indexOf('{', key, 0);
        int close = indexOf('}', key, open + 1);
        boolean tagged = close < key.length && close > open + 1;
        int end = tagged ? close : key.length;
        int crc = 0;
        for (int i = tagged ? open + 1 : 0; i < end; i++) {
            crc = (crc << 8) ^ CRC[((crc >> 8) ^ key[i]) & 0xff];
        }
        return crc & (COUNT - 1);
    }

    public static int of(CommandSpec<?> command) {
        if (command.onlyKey() > 0) {
            return of(command.argument(command.onlyKey()));
        }
        if (command.is(Trait.SHARD_CHANNEL) && command.argumentCount() > 1) {
            return of(command.argument(1));
        }
        return command.keys().map(position -> of(command.argument(position))).reduce(NONE, HashSlots::both);
    }

    /** How many arguments belong to each key if the command can be split by slot, and otherwise 0. */
    public static int splitWidth(CommandSpec<?> command) {
        Fanout fanout = command.fanout();
        int width = fanout == null ? 0 : fanout.argumentsPerKey();
        return width > 0 && (command.argumentCount() - 1) % width == 0 ? width : 0;
    }

    /** For a command without keys: the slot whose node gets all commands for the same channel or index, or NONE. */
    public static int affinityOf(CommandSpec<?> command) {
        int position = command.traits().affinity();
        return position > 0 && position < command.argumentCount() ? of(command.argument(position)) : NONE;
    }

    /** The slot of two things that must go together. */
    public static int both(int one, int other) {
        return one == NONE ? other : other == NONE || other == one ? one : SEVERAL;
    }

    private static int indexOf(char wanted, byte[] key, int from) {
        int at = from;
        while (at < key.length && key[at] != wanted) {
            at++;
        }
        return at;
    }
}
