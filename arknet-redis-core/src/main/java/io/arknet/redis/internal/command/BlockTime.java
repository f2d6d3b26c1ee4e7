package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Locale;

/** How long the server may hold a command, in nanoseconds, read from its arguments so that raw ones count too. */
public final class BlockTime {
    public static final long NONE = 0;
    public static final long FOREVER = Long.MAX_VALUE;

    private BlockTime() {}

    static long of(String name, byte[][] arguments, int count) {
        if (count < 2) {
            return NONE;
        }
        return switch (name) {
            case "BLPOP", "BRPOP", "BRPOPLPUSH", "BLMOVE", "BZPOPMIN", "BZPOPMAX" -> parse(arguments[count - 1], 1000);
            case "BLMPOP", "BZMPOP" -> parse(arguments[1], 1000);
            case "WAIT", "WAITAOF" -> parse(arguments[count - 1], 1);
            case "XREAD", "XREADGROUP" -> ofStreamRead(arguments, count);
            default -> NONE;
        };
    }

    static long ofMillis(double millis) {
        return millis == 0 ? FOREVER : Math.max(1, (long) (millis * 1e6));
    }

    /** Walks the options as the server does, since a group, consumer or key may be called "block". */
    private static long ofStreamRead(byte[][] arguments, int count) {
        long time = NONE;
        for (int i = 1; i < count - 1; i++) {
            switch (new String(arguments[i], ISO_8859_1).toUpperCase(Locale.ROOT)) {
                case "BLOCK" -> time = parse(arguments[++i], 1);
                case "GROUP" -> i += 2;
                case "STREAMS" -> {
                    return time;
                }
                default -> {}
            }
        }
        return time;
    }

    private static long parse(byte[] argument, int millisPerUnit) {
        try {
            return ofMillis(Double.parseDouble(new String(argument, ISO_8859_1)) * millisPerUnit);
        } catch (NumberFormatException e) {
            return 1; // The server judges it; should it block after all, it does so on a connection of its own.
        }
    }
}
