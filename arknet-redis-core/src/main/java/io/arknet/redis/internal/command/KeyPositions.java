package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.stream.IntStream;

/**
 * Finds a command's keys among its arguments, in ascending order. For a malformed command it gives what it can, possibly
 * past the last argument, and leaves the judgement to the server.
 */
@FunctionalInterface
interface KeyPositions {
    KeyPositions NONE = command -> IntStream.empty();
    KeyPositions FIRST = at(1);

    IntStream in(CommandSpec<?> command);

    default KeyPositions and(KeyPositions later) {
        return command -> IntStream.concat(in(command), later.in(command));
    }

    static KeyPositions at(int... positions) {
        return command -> IntStream.of(positions);
    }

    /** As in {@code COMMAND INFO}: a negative last position counts from the end. */
    static KeyPositions range(int first, int last, int step) {
        return new Range(first, last, step);
    }

    record Range(int first, int last, int step) implements KeyPositions {
        @Override
        public IntStream in(CommandSpec<?> command) {
            int end = last < 0 ? command.argumentCount() + last : last;
            return IntStream.iterate(first, position -> position <= end, position -> position + step);
        }
    }

    /** The keys follow their number, which is at this position. */
    static KeyPositions counted(int position) {
        return counted(position, 1);
    }

    static KeyPositions counted(int position, int step) {
        return command -> {
            int left = command.argumentCount() - position - 1;
            try {
                int keys = left > 0 ? Integer.parseInt(new String(command.argument(position), ISO_8859_1)) : 0;
                return IntStream.range(0, Math.min(keys, left)).map(key -> position + 1 + key * step);
            } catch (NumberFormatException e) {
                return IntStream.empty();
            }
        };
    }

    /** The first half of what follows {@code STREAMS}. */
    static IntStream streams(CommandSpec<?> command) {
        int first = after(command, "STREAMS", 1);
        return IntStream.range(first, first + (command.argumentCount() - first) / 2);
    }

    /** The key of a {@code STORE} option from this position on. Of several the server takes the last. */
    static KeyPositions destination(int from) {
        return command -> {
            int last = -1;
            for (int at = from; at < command.argumentCount(); at = nextOption(command, at)) {
                last = command.keyword(at).startsWith("STORE") ? at + 1 : last;
            }
            return last < 0 ? IntStream.empty() : IntStream.of(last);
        };
    }

    /** The third argument or, if that is empty, all that follows {@code KEYS}. */
    static IntStream migrated(CommandSpec<?> command) {
        return command.argumentCount() > 3 && command.argument(3).length == 0
                ? IntStream.range(after(command, "KEYS", 6), command.argumentCount())
                : IntStream.of(3);
    }

    private static int after(CommandSpec<?> command, String keyword, int from) {
        int at = from;
        while (at < command.argumentCount() && !command.keyword(at).equals(keyword)) {
            at = nextOption(command, at);
        }
        return Math.min(at + 1, command.argumentCount());
    }

    /** Steps over an option's values that are free text, and so may spell another option. */
    private static int nextOption(CommandSpec<?> command, int at) {
        return at
                + switch (command.keyword(at)) {
                    case "AUTH2", "GROUP" -> 3;
                    case "AUTH", "BY", "GET", "STORE", "STOREDIST" -> 2;
                    default -> 1;
                };
    }
}
