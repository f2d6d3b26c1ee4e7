package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.math.BigDecimal;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** How long the server may hold a command, in nanoseconds, read from its arguments so that raw ones count too. */
public final class BlockTime {
    public static final long NONE = 0;
    static final long FOREVER = Long.MAX_VALUE;

    /** It gets a connection of its own in case it blocks, but no more time than any other command. */
    static final long UNKNOWN = 1;

    /**
     * Where a blocking command's timeout is, and its unit.
     *
     * @param position counts from the end if it is negative
     * @param optional whether the timeout follows a {@code BLOCK} among the options that begin at the position
     */
    record Timeout(int position, boolean optional, boolean inSeconds) {
        static Timeout seconds(int position) {
            return new Timeout(position, false, true);
        }

        static Timeout millis(int position) {
            return new Timeout(position, false, false);
        }

        static Timeout millisAfterBlock(int firstOption) {
            return new Timeout(firstOption, true, false);
        }

        /** Which argument is the timeout, or 0. */
        private int positionIn(byte[][] arguments, int count) {
            if (optional) {
                return afterBlock(arguments, position, count);
            }
            return position < 0 ? count + position : position < count ? position : 0;
        }
    }

    private BlockTime() {}

    static long of(@Nullable Timeout timeout, byte[][] arguments, int count) {
        if (timeout == null) {
            return NONE;
        }
        int position = timeout.positionIn(arguments, count);
        return position == 0 ? NONE : parse(arguments[position], timeout.inSeconds ? 1000 : 1);
    }

    /** The command for what is left of its time, which must not round to zero: that means for ever. */
    public static CommandSpec<?> shorten(CommandSpec<?> command, long elapsedNanos) {
        Timeout timeout = command.traits().timeout();
        if (elapsedNanos == 0 || timeout == null || command.blockTime() == FOREVER) {
            return command;
        }
        int position = timeout.positionIn(command.arguments().toArray(byte[][]::new), command.argumentCount());
        long millis = Math.max(10, TimeUnit.NANOSECONDS.toMillis(command.blockTime() - elapsedNanos));
        String left = BigDecimal.valueOf(millis, timeout.inSeconds ? 3 : 0).toPlainString();
        return position == 0 ? command : command.with(position, left);
    }

    static long ofMillis(double millis) {
        return millis == 0 ? FOREVER : Math.max(1, (long) (millis * 1e6));
    }

    /** Walks the options as the server does, since a group, consumer or key may be called "block". */
    private static int afterBlock(byte[][] arguments, int firstOption, int count) {
        int position = 0;
        for (int i = firstOption; i < count - 1; i++) {
            switch (CommandSpec.firstWord(arguments[i])) {
                case "BLOCK" -> position = ++i;
                case "GROUP" -> i += 2;
                case "STREAMS" -> {
                    return position;
                }
                default -> {}
            }
        }
        return position;
    }

    private static long parse(byte[] argument, int millisPerUnit) {
        try {
            return ofMillis(Double.parseDouble(new String(argument, ISO_8859_1)) * millisPerUnit);
        } catch (NumberFormatException e) {
            return UNKNOWN; // The server judges it.
        }
    }
}
